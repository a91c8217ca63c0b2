"""parish.py with a trait or a branch for each effect, and a loop that deals the first decks."""

from pakli.script import Card, Player, Script, Trait, Zone


class Asset(Card):
    cost, points = Trait(0), Trait(0, low=-1)
    sort = Trait("helper", choices=["helper", "money", "land"])
    coins, draws, hires, buys = Trait(0), Trait(0), Trait(0), Trait(0)


class Squire(Player):
    hand, deck = Zone("owner"), Zone("nobody")
    spent, table = Zone(), Zone()
    purse, hires, buys, owed, goes = 0, 0, 0, 0, 0

    def draw(self, count):
        for _ in range(count):
            if not self.deck:
                self.spent.move_all(self.deck)
                self.deck.shuffle()
            if self.deck:
                self.deck.deal(1, self.hand)

    def make(self, most):
        if offer := [card for card in self.game.market if card.cost <= most]:
            self.game.gain(self.choose("gain", offer), self.spent)

    def use(self, helper):
        self.draw(helper.draws)
        self.hires += helper.hires
        self.buys += helper.buys
        self.purse += helper.coins
        if helper.name == "sieve":
            held = len(self.hand)
            while card := self.choose("drop", self.hand, or_else="done"):
                card.move(self.spent)
            self.draw(held - len(self.hand))
        elif helper.name == "lender":
            self.owed += 1
        elif helper.name == "bailiff":
            dogs = [card for card in self.left.hand if card.name == "dog"]
            if dogs and self.left.decide("bark"):
                dogs[0].show()
            else:
                while len(self.left.hand) > 3:
                    self.left.choose("give_up", self.left.hand).move(self.left.spent)
        elif helper.name == "mint":
            if old := self.choose("melt", [card for card in self.hand if card.sort == "money"], or_else="done"):
                old.move(self.game.ruins)
                if offer := [x for x in self.game.market if x.sort == "money" and x.cost <= old.cost + 3]:
                    self.game.gain(self.choose("gain", offer), self.hand)
        elif helper.name == "mason" and self.hand:
            old = self.choose("pull_down", self.hand)
            old.move(self.game.ruins)
            self.make(old.cost + 2)
        elif helper.name == "shed":
            self.make(4)
        elif helper.name == "steward":
            helpers = [card for card in self.hand if card.sort == "helper"]
            if other := self.choose("order", helpers, or_else="nobody"):
                other.move(self.table)
                for _ in range(2):
                    self.use(other)


class CodedParish(Script):
    cards = [
        Asset("penny", 60, sort="money", coins=1),
        Asset("shilling", 40, sort="money", cost=3, coins=2),
        Asset("crown", 30, sort="money", cost=6, coins=3),
        Asset("meadow", 14, sort="land", cost=2, points=1),
        Asset("farm", 8, sort="land", cost=5, points=3),
        Asset("castle", 8, sort="land", cost=8, points=6),
        Asset("swamp", 10, sort="land", points=-1),
        Asset("sieve", 10, cost=2, hires=1),
        Asset("fair", 10, cost=5, draws=1, hires=1, buys=1, coins=1),
        Asset("lender", 10, cost=3, draws=1, hires=1),
        Asset("bailiff", 10, cost=4, coins=2),
        Asset("dog", 10, cost=2, draws=2),
        Asset("clerk", 10, cost=4, draws=3),
        Asset("hamlet", 10, cost=3, draws=1, hires=2),
        *(Asset(name, 10, cost=cost) for name, cost in (("mint", 5), ("mason", 4), ("shed", 3), ("steward", 4))),
    ]
    market, ruins = Zone(ordered=False), Zone()
    sold_out, is_settled = 0, False

    def gain(self, card, zone):
        card.move(zone)
        if not any(other.alike(card) for other in self.market):
            self.sold_out += 1
            self.is_settled |= card.name == "castle"

    def play(self):
        for player in self.seats:
            for n in range(10):
                next(card for card in self.market if card.name == ("penny" if n < 7 else "meadow")).move(player.spent)
            player.draw(5)
        while True:
            for player in self.seats:
                self.take_turn(player)
                if self.is_settled or self.sold_out >= 3:
                    fewest = min(leader.goes for leader in self.leaders)
                    best = [leader for leader in self.leaders if leader.goes == fewest]
                    self.finish("castles" if self.is_settled else "sold_out", best[0] if len(best) == 1 else None)

    def take_turn(self, player):
        player.hires, player.buys, player.owed, player.goes = 1, 1, 0, player.goes + 1
        while player.hires and (
            helper := player.choose("hire", [card for card in player.hand if card.sort == "helper"], or_else="nobody")
        ):
            player.hires -= 1
            helper.move(player.table)
            player.use(helper)
        for card in player.hand:
            if card.sort == "money":
                card.move(player.table)
                player.purse += card.coins
                if card.name == "shilling":
                    player.purse, player.owed = player.purse + player.owed, 0
        for n in range(player.buys):
            offer = [card for card in self.market if card.cost <= player.purse]
            if not (bought := player.play("buy", offer, or_else="nothing", new_turn=n == 0)):
                break
            player.purse -= bought.cost
            self.gain(bought, player.spent)
        player.purse = 0
        player.table.move_all(player.spent)
        player.hand.move_all(player.spent)
        player.draw(5)

    def score(self, player):
        return sum(card.points for zone in (player.hand, player.deck, player.spent, player.table) for card in zone)
