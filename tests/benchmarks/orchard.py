"""An engine that is built slowly: trees give fruit, presses make cider of it, and cider pays for halls, which win."""

from pakli.script import Card, Player, Script, Trait, Zone


class Building(Card):
    cost = Trait(0, "in coins")
    fruit = Trait(0, "grown each turn")
    pressed = Trait(0, "fruit made into 3 coins each turn")
    fame = Trait(0, "points at the end")


class Farmer(Player):
    farm = Zone(ordered=False)
    coins = 3


class Orchard(Script):
    cards = [
        Building("bush", copies=20, cost=3, fruit=1),
        Building("tree", copies=20, cost=8, fruit=3),
        Building("press", copies=14, cost=7, pressed=2),
        Building("mill", copies=8, cost=20, pressed=7),
        Building("bench", copies=30, cost=2, fame=1),
        Building("barn", copies=14, cost=12, fame=5),
        Building("hall", copies=10, cost=40, fame=22),
    ]
    store = Zone(ordered=False)

    def play(self):
        for _ in range(24):
            for player in self.seats:
                fruit = sum(own.fruit for own in player.farm)
                cider = min(fruit, sum(own.pressed for own in player.farm))
                player.coins += self.roll(2) + 3 * cider + (fruit - cider) // 2
                within_reach = [own for own in self.store if own.cost <= player.coins]
                if building := player.play("build", within_reach, or_else="save"):
                    player.coins -= building.cost
                    building.move(player.farm)

    def score(self, player):
        return sum(own.fame for own in player.farm)
