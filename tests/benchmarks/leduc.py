"""Leduc poker: a private card each, a shared one, and two rounds of betting with at most two raises."""

from pakli.script import Card, Player, Script, Trait, Zone


class Court(Card):
    rank = Trait(0, "the higher wins")


class Gambler(Player):
    hand = Zone(seen_by="owner")
    stake, chips = 0, 0


class Leduc(Script):
    best_score, standing_unit = "highest", "chips"
    cards = [Court(name, copies=2, rank=rank) for rank, name in enumerate(["jack", "queen", "king"])]
    deck = Zone(seen_by="nobody")
    board = Zone()
    opener = 0

    def settle(self, winner):
        loser = winner.others[0]
        winner.chips, loser.chips = loser.stake, -loser.stake
        self.finish("won", winner)

    def betting(self, size):
        player, raises, acted = self.seats[0], 0, 0
        while acted < 2 or self.seats[0].stake != self.seats[1].stake:
            rival = player.others[0]
            options = ["fold", "call"] if rival.stake > player.stake else ["call"]
            move = player.play("bet", options, or_else="raise" if raises < 2 else None)
            if move == "fold":
                self.settle(rival)
            player.stake = rival.stake + size * (move is None)
            if move is None and size == 2 and not raises:
                self.opener = 1 + player.seat
            player, raises, acted = rival, raises + (move is None), acted + 1

    def strength(self, player):
        rank = sum(card.rank for card in player.hand)
        return rank + 10 * (rank == self.board.top.rank)

    def play(self):
        for player in self.seats:
            player.stake = 1
            self.deck.deal(1, player.hand)
        self.betting(2)
        self.deck.deal(1, self.board)
        self.betting(4)
        first, second = self.seats[0], self.seats[1]
        if self.strength(first) != self.strength(second):
            self.settle(first if self.strength(first) > self.strength(second) else second)

    def score(self, player):
        return player.chips
