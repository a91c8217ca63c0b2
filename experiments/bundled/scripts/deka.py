"""Deka: two players, open hands, and the first to hold ten cards wins."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

COLOURS = ("blue", "orange", "green", "yellow", "purple", "black", "red")
COLOURED = {"star": {"steals": 1}, "plus1": {"draws": 1}}
GREY = {"plus2": {"draws": 2}, "plus3": {"draws": 3, "requests": True}}
GREY |= {"die": {"rolls": True}, "ask": {"requests": True}}


class DekaCard(Card):
    colour = Trait("grey", "a grey card can be played at any time", choices=(*COLOURS, "grey"))
    number = Trait(0, "0 is none. A card with one can start the pile, and is shed to the die", high=7)
    steals = Trait(0, "random cards that you take from the opponent", high=5)
    swaps = Trait(False, "you exchange hands")
    rolls = Trait(False, "you roll the die")
    draws = Trait(0, "cards that you draw", high=9)
    opponent_draws = Trait(0, "cards that the opponent draws", high=9)
    requests = Trait(False, "you request a colour of whoever has the next turn")
    again = Trait(False, "the next turn is yours too")


class Holder(Player):
    hand = Zone()


class Deka(Script):
    target = Rule(10, "holding this many cards or more wins", low=2, high=30)
    hand_size = Rule(4, "cards dealt to each player", low=1, high=29)
    second_seat_extra = Rule(0, "extra cards dealt to seat 2", source="house", high=28)
    deck = {"number": Rule(7, "cards of each number 1 to 7", source="assumed", low=1, high=20, readings=[4, 10])}
    deck |= {kind: Rule(1, f"{kind} cards a colour", source="assumed", high=5, readings=[2]) for kind in COLOURED}
    deck |= {kind: Rule(2, f"grey {kind} cards", source="assumed", high=10, readings=[1, 4]) for kind in GREY}
    number_colours = Rule("own", "a number has one colour, or all", source="assumed", choices=("own", "grid"))
    match_number = Rule(False, "a number card may also go on the same number", source="house")
    must_play = Rule(True, "false: drawing is always one of the choices")
    play_drawn = Rule(False, "a card drawn as your turn is played at once if it fits", source="assumed")
    die_sides = Rule(6, "sides of the die", source="assumed", low=1, high=7, readings=[7])
    die_top = Rule("shed", "the top card after a roll", source="assumed", choices=("shed", "die"))
    request_lasts = Rule("one_turn", "how long it binds", source="assumed", choices=("one_turn", "until_played"))
    last_card = Rule("effect_first", "what your last card does", source="assumed", choices=("effect_first", "loses"))
    max_turns = Rule(1000, "a game is unfinished after this many turns", source="house", low=1, high=30000)
    endings = {"target": "a hand reached the target", "emptied": "a hand ran out", "draw": "both hands ran out"}
    standing_unit, rare = "cards", ["draw"]
    pile, middle, request = Zone("nobody"), Zone(), None

    def cards(self):
        cards = [DekaCard(kind, self.deck[kind], **does) for kind, does in GREY.items()]
        for kind, does in COLOURED.items():
            cards += [DekaCard(f"{c} {kind}", self.deck[kind], kind=kind, colour=c, **does) for c in COLOURS]
        for n in range(1, 8):
            colours = [COLOURS[(n - 1 + i * (self.number_colours == "grid")) % 7] for i in range(self.deck["number"])]
            cards += [DekaCard(f"{c} {n}", colours.count(c), kind="number", colour=c, number=n) for c in COLOURS]
        return cards

    def check(self):
        if not 2 * self.hand_size + self.second_seat_extra < sum(card.copies for card in self.cards()):
            return "the deck is too small for the opening hands. Add cards, or lower hand_size."
        if self.target <= self.hand_size + self.second_seat_extra:
            return "target must be above every opening hand. Raise it, or lower hand_size or second_seat_extra."

    def play(self):
        while not any(card.number for card in self.pile) or not self.seats[0].hand:
            for player in self.seats:
                player.hand.move_all(self.pile)
            self.pile.shuffle()
            for player in self.seats:
                self.pile.deal(self.hand_size + player.seat * self.second_seat_extra, player.hand)
        self.pick(card for card in self.pile if card.number).move(self.middle)
        player = self.seats[0]
        while self.turns < self.max_turns:
            card = self.take_turn(player, player.left)
            for winner in self.starting_with(player):
                if len(winner.hand) >= self.target:
                    self.finish("target", winner)
            if len(holding := [other for other in self.seats if other.hand]) < 2:
                self.finish("emptied" if holding else "draw", holding)
            player = player if card and card.again else player.left
        self.finish("unfinished")

    def fits(self, card):
        top = self.middle.top
        if self.request or card.colour == "grey":
            return card.colour in ("grey", self.request)
        return top.colour in ("grey", card.colour) or (self.match_number and 0 < card.number == top.number)

    def draw(self, player, count):
        for _ in range(count):
            if not self.pile:
                for card in self.middle[:-1]:
                    card.move(self.pile)
                self.pile.shuffle()
            self.pile.deal(min(1, len(self.pile)), player.hand)

    def take_turn(self, player, opponent):
        fitting, size = [card for card in player.hand if self.fits(card)], len(player.hand)
        if not (card := player.play("card", fitting, or_else=None if fitting and self.must_play else "draw")):
            self.draw(player, 1)
            if not (self.play_drawn and len(player.hand) > size and self.fits(player.hand.top)):
                self.request = self.request if self.request_lasts == "until_played" else None
                return None
            card = player.play("drawn", [player.hand.top], new_turn=False)
        card.move(self.middle)
        self.request = None
        if not player.hand and self.last_card == "loses":
            self.finish("emptied", opponent)
        for _ in range(min(card.steals, len(opponent.hand))):
            opponent.hand.random().move(player.hand)
        for held in [*player.hand, *opponent.hand] if card.swaps else []:
            held.move(held.owner.left.hand)
        if card.rolls:
            self.roll_die(player, card)
        self.draw(player, card.draws)
        self.draw(opponent, card.opponent_draws)
        self.request = player.choose("colour", COLOURS, about=card) if card.requests else None
        return card

    def roll_die(self, roller, die):
        rolled = self.roll(self.die_sides)
        for player in self.starting_with(roller):
            hit = [card for card in player.hand if card.number == rolled]
            for card in sorted(hit, key=lambda card: (*COLOURS, "grey").index(card.colour)):
                card.move(self.middle)
            if hit and self.die_top == "die":
                die.move(self.middle)
            self.draw(player, 0 if hit else 1)

    def score(self, player):
        return len(player.hand)
