"""A small market. Each turn a player rolls for coins and buys a ware. Most points win, with a die for luck.

A ware has as many points as it costs, plus one, and a matching pair adds the rule `bonus`.
"""

from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Ware(Card):
    cost = Trait(1, "its price", high=9)
    points = Trait(0, "what it scores", low=-9, high=20)
    matches = Trait(False, "one of the pair")


class Buyer(Player):
    basket = Zone()
    luck = 0


class Stall(Script):
    visits = Rule(3, "turns for each", low=1, high=4)
    shown = Rule(5, "wares on offer", low=2, high=12)
    bonus = Rule(0, "points for the pair", low=0, high=30)
    cards = [Ware(f"w{n}", 2, cost=n % 4 + 1, points=n % 4 + 2, matches=n in (1, 6)) for n in range(12)]
    stock = Zone(seen_by="nobody")
    stall = Zone(ordered=False)

    def play(self):
        for _ in range(self.visits):
            for player in self.seats:
                self.stock.deal(min(len(self.stock), self.shown - len(self.stall)), self.stall)
                player.begin_turn()
                coins = self.roll(4) + 1
                if ware := player.choose("buy", [ware for ware in self.stall if ware.cost <= coins], or_else="pass"):
                    ware.move(player.basket)
        for player in self.seats:
            player.luck = self.roll(12)

    def score(self, player):
        has_pair = len({ware.name for ware in player.basket if ware.matches}) > 1
        return sum(ware.points for ware in player.basket) + self.bonus * has_pair + player.luck
