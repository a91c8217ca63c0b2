"""Tricks, for two sides. Everyone has five cards and must follow suit, and the highest card of the suit that was led
takes the trick. The side with more tricks wins. With `alone`, seat 1 faces the other three, and needs fewer."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

SUITS = ("acorn", "bell", "heart", "leaf")
RANKS = ("seven", "ten", "under", "over", "king", "ace")
HAND = 5


class SuitedCard(Card):
    suit = Trait("acorn", "its suit", choices=SUITS)
    rank = Trait(1, "from 1 for a seven to 6 for an ace")


class Partner(Player):
    hand = Zone(seen_by="owner")
    tricks = 0


class Tricks(Script):
    players = 4
    alone = Rule(False, "seat 1 plays alone against three", source="house")
    soloist_needs = Rule(2, "tricks with which a lone seat wins", source="house", low=1, high=HAND)
    cards = [
        SuitedCard(f"{suit} {name}", kind=name, suit=suit, rank=rank)
        for suit in SUITS
        for rank, name in enumerate(RANKS, 1)
    ]
    standing_unit = "tricks"
    deck = Zone(seen_by="nobody")
    trick = Zone()
    played = Zone()
    taker = None  # who holds the trick so far

    def sides(self):
        if self.alone:
            return {"soloist": [0], "defenders": [1, 2, 3]}
        return {"odd": [0, 2], "even": [1, 3]}

    def play(self):
        for player in self.seats:
            self.deck.deal(HAND, player.hand)
        self.taker = self.seats[0]
        for _ in range(HAND):
            self.play_trick(self.taker)

    def play_trick(self, leader):
        best = leader.play("card", leader.hand)
        best.move(self.trick)
        for player in leader.others:
            following = [card for card in player.hand if card.suit == best.suit]
            card = player.play("card", following) if following else player.play("card", player.hand)
            card.move(self.trick)
            if card.suit == best.suit and card.rank > best.rank:
                best, self.taker = card, player
        self.taker.tricks += 1
        self.trick.move_all(self.played)

    def score(self, player):
        """The tricks of the player's side. A soloist has a head start, so as to be ahead with enough of them."""
        tricks = sum(other.tricks for other in self.seats if other.side == player.side)
        if self.alone and player.seat == 0:
            return tricks + HAND + 1 - 2 * self.soloist_needs
        return tricks
