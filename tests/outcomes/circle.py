"""Three roles in a planted circle. Each seat throws a die, and adds 2 if its role beats the other's. The first seat
adds 1 more, and rock its `heft`. Rock also holds a pebble, which does nothing, and so do some others."""

from pakli.script import Card, Player, Rule, Script, Zone

BEATS = {"rock": "<b>scissors", "paper": "rock", "<b>scissors": "paper"}


class Thrower(Player):
    hand = Zone(seen_by="owner")
    total = 0


class Circle(Script):
    heft = Rule(0, "what rock adds", low=0, high=9)
    roles = list(BEATS)
    cards = [Card("pebble", 5), Card("leaf", 5)]
    endings = {"thrown": "both have thrown"}
    deck = Zone(seen_by="nobody")

    def play(self):
        first, second = self.seats[0], self.seats[1]
        first.total = 1
        for player in self.seats:
            if BEATS[player.role] == player.left.role:
                player.total += 2
            if player.role == "rock":
                player.total += self.heft
                self.pick([card for card in self.deck if card.name == "pebble"]).move(player.hand)
        for player in self.seats:
            self.deck.deal(1, player.hand)
        for player in self.seats:
            player.play("throw", player.hand)
            player.total += self.roll()
            if player.total > 100:
                player.decide("forgotten")
        self.finish("thrown", first if first.total > second.total else second)

    def score(self, player):
        return player.total
