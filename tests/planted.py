"""A game with planted card values. Each of two seats plays one of its two cards, and the higher score wins.

A coin makes one seat the favourite, for 1 point. An ace scores 2. Blanks and confetti do nothing.
"""

from pakli.script import Card, Player, Rule, Script, Zone

DECK = {"ace": 2, "blank": 3, "confetti": 3}


class Seat(Player):
    hand = Zone(seen_by="owner")
    favoured = False
    points = 0


class Planted(Script):
    deck = {kind: Rule(copies, f"{kind} cards", low=0, high=6) for kind, copies in DECK.items()}
    pile = Zone(seen_by="nobody")
    played = Zone()

    def cards(self):
        return [Card(kind, self.deck[kind]) for kind in DECK]

    def check(self):
        return "the deck is too small to deal." if sum(self.deck[kind] for kind in DECK) < 4 else None

    def play(self):
        favourite = self.pick(self.seats)
        favourite.favoured, favourite.points = True, 1
        for player in self.seats:
            self.pile.deal(2, player.hand)
        for player in self.seats:
            player.play("begin", ["think"])  # the cards study swaps as a turn opens, but never the card just chosen
            card = player.play("card", player.hand, new_turn=False)
            card.move(self.played)
            if card.kind == "ace":
                player.points += 2
            else:
                card.no_effect()

    def score(self, player):
        return player.points
