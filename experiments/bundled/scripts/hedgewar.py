"""Hedgewar, a duel. Each general brings a deck, sends creatures into the field, and attacks until the other's burrow
falls. The cards and the four decks are in hedgewar.csv, and each word in their effects is a verb below."""

from pakli.script import Card, Deck, Effect, Player, Rule, Script, Trait, Zone, verb


class Creature(Card):
    cost = Trait(1, "its price in acorns", high=8)
    attack = Trait(0, "the damage that it deals", high=12)
    health = Trait(0, "the damage that fells it. A card without any is a trick, and does not stay", high=12)
    guard = Trait(False, "it must be attacked first")
    on_play = Effect("when played")
    on_dawn = Effect("at your dawn")
    on_fall = Effect("when it falls")
    flavour = Trait("", "a line that is only printed")
    wounds, fury = 0, 0

    def hurt(self, amount):
        owner = self.owner
        if self in owner.field:
            self.wounds += amount
            if self.wounds >= self.health:
                self.move(owner.heap)
                self.on_fall(owner)


class General(Player):
    hand = Zone(seen_by="owner")
    deck = Zone(seen_by="nobody")
    field = Zone()
    heap = Zone()
    burrow, acorns = 0, 0

    @verb("Deal {amount} damage to the enemy burrow")
    def damage(self, amount):
        self.left.burrow -= amount
        if self.left.burrow <= 0:
            self.game.finish("fallen", self)

    @verb("Deal {amount} damage to an enemy creature")
    def sting(self, amount):
        if self.left.field:
            self.choose("sting", self.left.field).hurt(amount)

    @verb("Deal {amount} damage to every enemy creature")
    def storm(self, amount):
        for creature in self.left.field:
            creature.hurt(amount)

    @verb("Give one of your creatures +{amount} attack")
    def enrage(self, amount):
        if self.field:
            self.choose("enrage", self.field).fury += amount

    @verb("Mend your burrow by {amount}")
    def mend(self, amount):
        self.burrow += amount

    @verb("Draw {count} card(s)", high=10)
    def draw(self, count):
        self.deck.deal(min(count, len(self.deck)), self.hand)

    @verb("Gain {count} acorn(s)")
    def gain(self, count):
        self.acorns += count

    @verb("you have a creature", each="creature in your field")
    def friend(self):
        return len(self.field)

    @verb("your heap has {count} or more cards")
    def compost(self, count):
        return len(self.heap) >= count

    def charge(self, creature):
        guards = [enemy for enemy in self.left.field if enemy.guard]
        targets = guards or list(self.left.field)
        enemy = self.choose("attack", targets, or_else=None if guards else "burrow", about=creature)
        if enemy:
            blow = enemy.attack + enemy.fury
            enemy.hurt(creature.attack + creature.fury)
            creature.hurt(blow)
        else:
            self.damage(creature.attack + creature.fury)


class Hedgewar(Script):
    burrow = Rule(25, "the damage that a burrow can take", low=5, high=60)
    second_bonus = Rule(2, "further acorns in the second player's first turn", low=0, high=4)
    cards = "hedgewar.csv"
    wasps = Deck("cheap and quick, and goes for the burrow")
    badgers = Deck("guards first, and giants later")
    mice = Deck("many small friends")
    toadstools = Deck("thrives on what has fallen")
    endings = {"fallen": "a burrow fell", "winter": "winter came, and the stronger burrow won"}
    standing_unit = "burrow"
    seconds_per_turn = 30  # a guess, until games are timed

    def check_deck(self, cards):
        if len(cards) < 20 or any(card.copies > 3 for card in cards):
            return "a deck has at least 20 cards, and at most 3 of each"

    def play(self):
        for player in self.seats:
            player.burrow = self.burrow
            player.draw(4)
        self.seats[1].acorns = self.second_bonus
        for day in range(1, 21):
            for player in self.seats:
                self.take_turn(player, day)
        self.finish("winter", self.leaders)

    def take_turn(self, player, day):
        player.begin_turn()
        player.gain(min(day, 8))
        player.draw(1)
        veterans = list(player.field)
        for creature in veterans:
            creature.on_dawn(player)
        while card := player.play("play", [c for c in player.hand if c.cost <= player.acorns], "done", new_turn=False):
            player.acorns -= card.cost
            card.move(player.field if card.health else player.heap)
            card.on_play(player)
        player.acorns = 0
        for creature in veterans:
            if creature in player.field and creature.attack + creature.fury:
                player.charge(creature)

    def score(self, player):
        return player.burrow
