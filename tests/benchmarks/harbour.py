"""A deck-building duel with a market row: ships bring coins and cannons, and more beside another of their flag."""

from pakli.script import Card, Player, Script, Trait, Zone


class Ship(Card):
    cost = Trait(0, "its price")
    coins = Trait(0, "to spend this turn")
    cannons = Trait(0, "damage to the rival")
    repairs = Trait(0, "hull regained")
    draws = Trait(0, "more cards this turn")
    flag = Trait("none", "its fleet", choices=["none", "red", "blue"])


class Admiral(Player):
    deck = Zone(seen_by="nobody", starts_with=lambda ship: ship.cost == 0)
    hand = Zone(seen_by="owner")
    at_sea = Zone()
    discard = Zone()
    hull, purse = 50, 0

    def draw(self, count):
        for _ in range(count):
            if not self.deck:
                self.discard.move_all(self.deck)
                self.deck.shuffle()
            if self.deck:
                self.deck.deal(1, self.hand)


class Harbour(Script):
    cards = [
        Ship("skiff", copies=16, coins=1),
        Ship("raft", copies=4, cannons=1),
        Ship("ferry", copies=6, cost=2, coins=2, flag="blue"),
        Ship("barge", copies=5, cost=4, coins=4, flag="blue"),
        Ship("tender", copies=5, cost=3, repairs=4, coins=1, flag="blue"),
        Ship("clipper", copies=4, cost=6, coins=2, draws=2, flag="blue"),
        Ship("sloop", copies=6, cost=1, cannons=2, flag="red"),
        Ship("brig", copies=5, cost=3, cannons=2, draws=1, flag="red"),
        Ship("frigate", copies=5, cost=5, cannons=6, flag="red"),
        Ship("flagship", copies=3, cost=8, cannons=8, draws=1, flag="red"),
        Ship("yacht", copies=4, cost=5, coins=1, repairs=1),
    ]
    yard = Zone(seen_by="nobody")
    row = Zone()

    def sail(self, player, rival):
        while player.hand:
            ship = next(ship for ship in player.hand)
            has_ally = ship.flag != "none" and any(other.flag == ship.flag for other in player.at_sea)
            ship.move(player.at_sea)
            player.purse += ship.coins + (has_ally and ship.flag == "blue")
            rival.hull -= ship.cannons + 2 * (has_ally and ship.flag == "red")
            player.hull += ship.repairs
            player.draw(ship.draws)

    def shop(self, player):
        is_first = True
        while True:
            self.yard.deal(min(len(self.yard), 5 - len(self.row)), self.row)
            within_reach = [ship for ship in self.row if ship.cost <= player.purse]
            if not (ship := player.play("buy", within_reach, or_else="done", new_turn=is_first)):
                return
            player.purse, is_first = player.purse - ship.cost, False
            ship.move(player.discard)

    def play(self):
        for player in self.seats:
            player.draw(3 + 2 * player.seat)
        for _ in range(100):
            for player in self.seats:
                self.sail(player, player.others[0])
                if player.others[0].hull <= 0:
                    self.finish("sunk", player)
                self.shop(player)
                player.purse = 0
                player.at_sea.move_all(player.discard)
                player.draw(5)

    def score(self, player):
        return player.hull
