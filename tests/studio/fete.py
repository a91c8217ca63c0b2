"""Each guest lays out prizes from a hidden hand, and the most points win. The host begins with a lead."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Prize(Card):
    points = Trait(0, "what it scores", high=20)
    note = Trait("", "a word about it")


class Guest(Player):
    hand = Zone(seen_by="owner")
    stand = Zone()


class Fete(Script):
    rounds = Rule(2, "prizes that each lays out", low=1, high=4)
    hand_size = Rule(4, "prizes dealt to each", low=1, high=6)
    head_start = Rule(2, "points that the host begins with", low=0, high=9, source="assumed", says="A lead of {}")
    doubled = Rule(False, "prizes count twice")
    tie = Rule("shared", "who wins a tie", choices=["shared", "guest"])
    cards = "fete.csv"
    box = Zone(seen_by="nobody")

    def check(self):
        if self.rounds > self.hand_size:
            return "rounds must not be more than hand_size."

    def play(self):
        for player in self.seats:
            self.box.deal(self.hand_size, player.hand)
        for _ in range(self.rounds):
            for player in self.seats:
                player.play("lay", player.hand).move(player.stand)

    def score(self, player):
        points = sum(prize.points for prize in player.stand) * (2 if self.doubled else 1)
        return 2 * (points + self.head_start) if player == self.seats[0] else 2 * points + (self.tie == "guest")
