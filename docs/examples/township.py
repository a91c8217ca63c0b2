"""A deck-builder for two: buy better money, then land, before the castles run out."""

from pakli.script import Card, Player, Script, Trait, Zone

FIRST_DECK = {"penny": 7, "meadow": 3}


class Asset(Card):
    cost = Trait(0, "its price")
    coins = Trait(0, "what it pays")
    points = Trait(0, "what it is worth at the end", low=-1)
    draws = Trait(0, "cards that you draw when you hire it")


class Mayor(Player):
    hand, deck = Zone("owner"), Zone("nobody")
    table, spent = Zone(), Zone()
    purse, goes = 0, 0

    def draw(self, count):
        if count > len(self.deck):
            count -= len(self.deck)
            self.deck.deal(len(self.deck), self.hand)
            self.spent.move_all(self.deck)
            self.deck.shuffle()
        self.deck.deal(min(count, len(self.deck)), self.hand)


class Township(Script):
    cards = [
        Asset("penny", 60, coins=1),
        Asset("shilling", 40, cost=3, coins=2),
        Asset("crown", 30, cost=6, coins=3),
        Asset("meadow", 14, cost=2, points=1),
        Asset("farm", 8, cost=5, points=3),
        Asset("castle", 8, cost=8, points=6),
        Asset("swamp", 10, points=-1),
        Asset("clerk", 10, cost=4, draws=3),
    ]
    market = Zone(ordered=False)
    endings = {"castles": "the last castle was bought", "sold_out": "three piles were bought up"}

    def play(self):
        for player in self.seats:
            for name, copies in FIRST_DECK.items():
                for _ in range(copies):
                    next(card for card in self.market if card.name == name).move(player.spent)
            player.draw(5)
        sold_out = 0
        while True:
            for player in self.seats:
                bought = self.take_turn(player)
                if bought and not any(card.alike(bought) for card in self.market):
                    sold_out += 1
                    if bought.name == "castle" or sold_out == 3:
                        self.finish("castles" if bought.name == "castle" else "sold_out", self.winner())

    def take_turn(self, player):
        if clerk := player.choose("hire", [card for card in player.hand if card.draws], or_else="nobody"):
            clerk.move(player.table)
            player.draw(clerk.draws)
        player.hand.move_all(player.table)
        player.purse = sum(card.coins for card in player.table)
        bought = player.play("buy", [card for card in self.market if card.cost <= player.purse], or_else="nothing")
        if bought:
            bought.move(player.spent)
        player.table.move_all(player.spent)
        player.draw(5)
        player.purse, player.goes = 0, player.goes + 1
        return bought

    def winner(self):
        """Of two who are level, the one who had fewer goes."""
        fewest = min(player.goes for player in self.leaders)
        best = [player for player in self.leaders if player.goes == fewest]
        return best[0] if len(best) == 1 else None

    def score(self, player):
        return sum(card.points for zone in (player.hand, player.deck, player.table, player.spent) for card in zone)
