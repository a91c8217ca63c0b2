"""A card is played once. Each verb that runs leaves its number and its amount in `trail`."""

from pakli.script import Card, Effect, Player, Script, Trait, Zone, verb


class Tool(Card):
    colour = Trait("red", "its colour", choices=["red", "green", "blue", "sky blue"])
    on_play = Effect("when you play it")
    on_echo = Effect("when it is echoed")
    lore = Trait("", "a story")


class Smith(Player):
    hand = Zone("owner", starts_with=lambda card: card.name == "Dire Wolf")
    trail = 0

    def note(self, number, amount):
        self.trail = (self.trail * 1009 + number * 211 + amount) % 1_000_003

    @verb("Gain {count} coin(s)", low=-5)
    def gain(self, count):
        self.note(1, count)

    @verb("Deal {count} damage to a rival, or to a wall")
    def hit(self, count):
        self.note(2, count)

    @verb("Draw {count} card(s)", name="draw", high=9)
    def take(self, count=1):
        self.note(3, count)

    @verb("Ring the bell")
    def ring_bell(self):
        self.note(4, 1)

    @verb("Fetch {count} {name}(s)")
    def fetch(self, count, name):
        self.note(5, count * sum(card.name == name for card in self.game.shelf))

    @verb("Echo it")
    def echo(self, card):
        card.on_echo(self)

    @verb("Pay {count}")
    def pay(self, count):
        self.note(6, count)
        return count < 6

    @verb("Hire a {name}")
    def hire(self, name):
        self.fetch(1, name)

    @verb("it is red")
    def red(self, card):
        return card.colour == "red"

    @verb("the shelf has {colour}", each="{colour} card on the shelf")
    def shelved(self, colour):
        return sum(card.colour == colour for card in self.game.shelf)

    @verb("your trail is a multiple of {number}", low=1)
    def multiple(self, number):
        return self.trail % number == 0


class Bench(Script):
    cards = "bench.csv"
    shelf = Zone()

    def play(self):
        self.seats[0].begin_turn()
        next(card for card in self.shelf if card.name == "Anvil").on_play(self.seats[0])

    def score(self, player):
        return player.trail
