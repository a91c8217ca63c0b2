"""Showdown for chips: each seat gets its figure times `stake`, less `ante`."""

from showdown import Figure, Seat, Showdown  # noqa: F401

from pakli.script import Rule


class Chips(Showdown):
    stake = Rule(1, "chips for each point", low=1, high=10**8)
    ante = Rule(4, "chips paid", low=-(10**9), high=10**9)
    best_score = "Highest"
    standing_unit = "chips"

    def winners(self):
        return None

    def score(self, player):
        return player.shown * self.stake - self.ante
