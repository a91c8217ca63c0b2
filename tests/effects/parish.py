"""A deck-builder with 280 cards, whose effects are in a sheet. parish_coded.py has them as code."""

from pakli.script import Card, Deck, Effect, Player, Script, Trait, Zone, verb


class Asset(Card):
    cost = Trait(0, "its price")
    points = Trait(0, "its worth at the end", low=-1)
    sort = Trait("helper", "how it is used", choices=["helper", "money", "land"])
    barks = Trait(False, "it can be shown to keep your hand whole")
    on_use = Effect()


class Squire(Player):
    hand, deck = Zone("owner"), Zone("nobody")
    spent, table = Zone(), Zone()
    purse, hires, buys, owed, goes = 0, 0, 0, 0, 0

    @verb("Draw {count}")
    def draw(self, count):
        for _ in range(count):
            if not self.deck:
                self.spent.move_all(self.deck)
                self.deck.shuffle()
            if self.deck:
                self.deck.deal(1, self.hand)

    @verb("Take {count} coin(s)")
    def coins(self, count):
        self.purse += count

    @verb("Hire {count} more", name="hires")
    def more_hires(self, count):
        self.hires += count

    @verb("Buy {count} more", name="buys")
    def more_buys(self, count):
        self.buys += count

    @verb("You are owed {count} coin(s) this turn")
    def lend(self, count):
        self.owed += count

    @verb("Collect what you are owed")
    def collect(self):
        self.purse, self.owed = self.purse + self.owed, 0

    @verb("card that you drop from your hand")
    def dropped(self):
        cards = self.choose_several("drop", self.hand, up_to=len(self.hand))
        for card in cards:
            card.move(self.spent)
        return len(cards)

    @verb("Your rival keeps only {count} cards")
    def seize(self, count):
        rival = self.left
        dogs = [card for card in rival.hand if card.barks]
        if dogs and rival.decide("bark"):
            dogs[0].show()
        else:
            for card in rival.choose_several("give_up", rival.hand, exactly=len(rival.hand) - count):
                card.move(rival.spent)

    @verb("Melt money into some that costs up to {count} more")
    def recoin(self, count):
        if old := self.choose("melt", [card for card in self.hand if card.sort == "money"], or_else="done"):
            old.move(self.game.ruins)
            if offer := [x for x in self.game.market if x.sort == "money" and x.cost <= old.cost + count]:
                self.game.gain(self.choose("gain", offer), self.hand)

    @verb("Pull a card down, and gain one that costs up to {count} more")
    def rebuild(self, count):
        if self.hand:
            old = self.choose("pull_down", self.hand)
            old.move(self.game.ruins)
            self.make(old.cost + count)

    @verb("Gain a card that costs up to {count}")
    def make(self, count):
        if offer := [card for card in self.game.market if card.cost <= count]:
            self.game.gain(self.choose("gain", offer), self.spent)

    @verb("Use a helper {count} times")
    def order(self, count):
        if helper := self.choose("order", [card for card in self.hand if card.sort == "helper"], or_else="nobody"):
            helper.move(self.table)
            for _ in range(count):
                helper.on_use(self)


class Parish(Script):
    cards = "parish.csv"
    seconds_per_turn = 20
    starter = Deck()
    market, ruins = Zone(ordered=False), Zone()
    sold_out, is_settled = 0, False

    def gain(self, card, zone):
        card.move(zone)
        if not any(other.alike(card) for other in self.market):
            self.sold_out += 1
            self.is_settled |= card.cost == 8

    def play(self):
        for player in self.seats:
            player.draw(5)
        while True:
            for player in self.seats:
                self.use_hand(player)
                self.shop(player)
                if self.is_settled or self.sold_out >= 3:
                    fewest = min(leader.goes for leader in self.leaders)
                    best = [leader for leader in self.leaders if leader.goes == fewest]
                    self.finish("castles" if self.is_settled else "sold_out", best[0] if len(best) == 1 else None)

    def use_hand(self, player):
        player.hires, player.buys, player.owed, player.goes = 1, 1, 0, player.goes + 1
        while player.hires:
            helper = player.choose("hire", [card for card in player.hand if card.sort == "helper"], or_else="nobody")
            if not helper:
                break
            player.hires -= 1
            helper.move(player.table)
            helper.on_use(player)
        for card in player.hand:
            if card.sort == "money":
                card.move(player.table)
                card.on_use(player)

    def shop(self, player):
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
