"""Towers, for one player or for a table that wins or loses together. In turn, put a card on one of three towers, on
the highest that is lower than the card, and draw. Build enough floors before someone has no card that fits."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

KINDS = ("low", "middle", "high")


class Floor(Card):
    height = Trait(1, "it fits on a tower whose top is lower")


class Builder(Player):
    hand = Zone(seen_by="owner")


def top_of(tower):
    return tower.top.height if tower else 0


class Towers(Script):
    players = Rule(2, "players at the table", low=1, high=4)
    hand_size = Rule(4, "cards in a hand", low=2, high=8)
    goal = Rule(22, "this many floors win", low=5, high=40)
    sides = "all"
    cards = [Floor(str(n + 1), kind=KINDS[n // 16], height=n + 1) for n in range(48)]
    endings = {"built": "the floors were built", "stuck": "a player had no card that fits"}
    standing_unit = "floors"
    deck = Zone(seen_by="nobody")
    west, north, east = Zone(), Zone(), Zone()
    floors = 0

    def towers_for(self, card):
        return [tower for tower in (self.west, self.north, self.east) if top_of(tower) < card.height]

    def play(self):
        for player in self.seats:
            self.deck.deal(self.hand_size, player.hand)
        player = self.seats[0]
        while self.floors < self.goal:
            fitting = [card for card in player.hand if self.towers_for(card)]
            if not fitting:
                self.finish("stuck")
            card = player.play("floor", fitting)
            card.move(max(self.towers_for(card), key=top_of))
            self.floors += 1
            if self.deck:
                self.deck.deal(1, player.hand)
            player = player.left
        self.finish("built", self.seats)

    def score(self, player):
        return self.floors
