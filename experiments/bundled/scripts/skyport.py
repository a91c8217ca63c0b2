"""Skyport, a deck-builder for two. Launch your airships, spend their coins on better ones from the market, and shoot
the other port down. The cards are in skyport.csv, and each word in their effects is a verb below."""

from pakli.script import Card, Deck, Effect, Player, Rule, Script, Trait, Zone, verb

FACTIONS = ["none", "traders", "corsairs", "monks", "tinkers"]


class Airship(Card):
    cost = Trait(0, "its price in coins", high=12)
    faction = Trait("none", "whose flag it flies", choices=FACTIONS)
    on_launch = Effect("launch")
    on_scrap = Effect("scrap it")
    flavour = Trait("", "a line that is only printed")


class Captain(Player):
    hand = Zone(seen_by="owner")
    deck = Zone(seen_by="nobody")
    sky = Zone()
    dock = Zone()
    walls, coins = 0, 0

    @verb("Gain {count} coin(s)")
    def gain(self, count):
        self.coins += count

    @verb("Deal {count} damage")
    def damage(self, count):
        self.left.walls -= count
        if self.left.walls <= 0:
            self.game.finish("breached", self)

    @verb("Repair {count} wall(s)")
    def repair(self, count):
        self.walls += count

    @verb("Draw {count} card(s)", high=10)
    def draw(self, count):
        for _ in range(count):
            if not self.deck:
                self.dock.move_all(self.deck)
                self.deck.shuffle()
            if self.deck:
                self.deck.deal(1, self.hand)

    @verb("Retire up to {count} card(s) from your dock", high=5)
    def retire(self, count):
        for ship in self.choose_several("retire", self.dock, up_to=count):
            ship.move(self.game.scrapyard)

    @verb("Your rival discards {count} card(s)", high=5)
    def raid(self, count):
        for ship in self.left.choose_several("discard", self.left.hand, exactly=count):
            ship.move(self.left.dock)

    @verb("another ship of its faction is in your sky")
    def ally(self, card):
        return any(ship != card and ship.faction == card.faction for ship in self.sky)

    @verb("the {faction} are in your sky", each="ship of the {faction} in your sky")
    def ship(self, faction):
        return sum(ship.faction == faction for ship in self.sky)

    def launch(self):
        """The whole hand goes up at once, so allies always see each other. Whatever is drawn follows."""
        while self.hand:
            fleet = list(self.hand)
            self.hand.move_all(self.sky)
            for ship in fleet:
                ship.on_launch(self)

    def scrap(self):
        while ship := self.choose("scrap", [ship for ship in self.sky if ship.on_scrap], or_else="done"):
            ship.move(self.game.scrapyard)
            ship.on_scrap(self)
            self.launch()


class Skyport(Script):
    walls = Rule(40, "walls that a port starts with", low=10, high=80)
    first_hand = Rule(3, "cards in the first player's first hand", low=1, high=5)
    market_size = Rule(5, "ships on offer", low=3, high=8)
    cards = "skyport.csv"
    starter = Deck("what each player begins with")
    shipyard = Zone(seen_by="nobody")
    market = Zone(ordered=False)
    scrapyard = Zone()
    endings = {"breached": "a port's walls fell"}
    standing_unit = "walls"
    seconds_per_turn = 30  # a guess, until games are timed

    def play(self):
        self.restock()
        for player in self.seats:
            player.walls = self.walls
            player.draw(self.first_hand if player.seat == 0 else 5)
        while self.turns < 100:
            for player in self.seats:
                self.take_turn(player)
        self.finish("unfinished")

    def take_turn(self, player):
        player.begin_turn()
        player.launch()
        player.scrap()
        while ship := player.play("buy", self.within_reach(player), or_else="done", new_turn=False):
            player.coins -= ship.cost
            ship.move(player.dock)
            self.restock()
        player.coins = 0
        player.sky.move_all(player.dock)
        player.draw(5)

    def within_reach(self, player):
        return [ship for ship in self.market if ship.cost <= player.coins]

    def restock(self):
        while self.shipyard and len(self.market) < self.market_size:
            self.shipyard.deal(1, self.market)

    def score(self, player):
        return player.walls
