"""Night Bazaar: buy spices before you know which of them will be in fashion.

Each spice has a face-down demand card, which says what one sack of it is worth at the end. Everyone starts with
3 secret goods and 5 coins, and 4 goods lie face up in the market. On your turn, do one thing: buy a good from the
market into your hand; sell a good from your hand for its cost plus 1; pay 1 coin to peek at a demand card; or work
for 2 coins. Buying a lantern lets you look at a random card in a rival's hand and, if you like, swap the lantern
for it. After 8 rounds the demand cards are turned up. You score sacks times
demand for each spice, 3 for having the most sacks of a spice, and 1 for every 3 coins.
"""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

SPICES = ["pepper", "saffron", "clove"]


class Good(Card):
    spice = Trait("none", "which spice it is", choices=["none", *SPICES])
    sacks = Trait(0, "how many sacks")
    cost = Trait(0, "its price in coins")
    demand = Trait(0, "on a demand card, points per sack")


class Trader(Player):
    hand = Zone(seen_by="owner")
    coins = 5

    def sacks(self, spice):
        return sum(card.sacks for card in self.hand if card.spice == spice)


class NightBazaar(Script):
    players = Rule(3, "players at the table", low=2, high=4)
    rounds = Rule(8, "rounds in a game", low=3, high=12)
    peek_cost = Rule(1, "coins to peek at a demand card", low=0, high=5)
    cards = (
        [Good(f"small {s}", copies=7, spice=s, sacks=1, cost=2) for s in SPICES]
        + [Good(f"big {s}", copies=4, spice=s, sacks=2, cost=4) for s in SPICES]
        + [Good("lantern", copies=4, cost=1)]
        + [Good(f"demand {n}", copies=1, kind="demand", demand=n) for n in (0, 1, 2, 4)]
    )
    deck = Zone(seen_by="nobody")
    demands = Zone(seen_by="nobody", starts_with=lambda card: card.kind == "demand")
    market = Zone()
    discard = Zone()

    def play(self):
        for player in self.seats:
            self.deck.deal(3, player.hand)
        self.deck.deal(4, self.market)
        for _ in range(self.rounds):
            for player in self.seats:
                self.take_turn(player)
                if self.deck and len(self.market) < 4:
                    self.deck.deal(1, self.market)
            self.end_round()
        self.demands.show()

    def take_turn(self, player):
        affordable = [card for card in self.market if card.cost <= player.coins]
        actions = ["work"] + (["buy"] if affordable else []) + (["sell"] if player.hand else [])
        actions += ["peek"] if player.coins >= self.peek_cost else []
        action = player.play("action", actions)
        if action == "buy":
            card = player.choose("buy", affordable)
            player.coins -= card.cost
            card.move(player.hand)
            if card.name == "lantern":
                rival = player.choose("rival", [p for p in player.others if p.hand], or_else="nobody")
                if rival:
                    seen = rival.hand.random()
                    seen.show(player)
                    if player.decide("swap", about=seen):
                        seen.move(player.hand)
                        card.move(rival.hand)
        elif action == "sell":
            card = player.choose("sell", player.hand)
            player.coins += card.cost + 1
            card.move(self.discard)
        elif action == "peek":
            player.coins -= self.peek_cost
            spice = player.choose("peek", SPICES)
            self.demands[SPICES.index(spice)].show(player)
        else:
            player.coins += 2

    def score(self, player):
        total = player.coins // 3
        for spice, card in zip(SPICES, self.demands, strict=False):
            total += player.sacks(spice) * card.demand
            if all(player.sacks(spice) > other.sacks(spice) for other in player.others):
                total += 3
        return total
