"""Lanterns, for three. The deck has 32 lanterns: four colours, ranked 1 to 8. Each player gets a hidden hand of nine,
and the other five stay unseen. The game lasts nine nights, and the first seat hosts the first.

The host calls the wind, high or low, and launches any lantern. The others launch one each in seat order, of the host's
colour if they can. The highest lantern of that colour wins the night, or the lowest in a low wind. The winner gains the
rank of each opponent's lantern of that colour, but loses the rank of each that clashes with it, and then invites an
opponent to host the next night. After the last night the best score wins. If it is shared, nobody does.

Colours are numbers, and no shared zone is open, so that none of the script's words says who is winning a night.
"""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

COLOURS = ("red", "gold", "green", "blue")


class Lantern(Card):
    colour = Trait(0, "its place in COLOURS")
    rank = Trait(1, "its rank")


class Guest(Player):
    hand = Zone(seen_by="owner")
    sky = Zone()
    played = Zone()
    points = 0


class Lanterns(Script):
    players = 3
    nights = Rule(9, "nights in a game, and lanterns in a hand", low=5, high=10)
    cards = [
        Lantern(f"{name} {rank}", kind="lantern", colour=colour, rank=rank)
        for colour, name in enumerate(COLOURS)
        for rank in range(1, 9)
    ]
    endings = {"dawn": "one player had the best score", "tie": "the best score was shared"}
    deck = Zone(seen_by="nobody")
    wind, colour, best = None, 0, None

    def play(self):
        for player in self.seats:
            self.deck.deal(self.nights, player.hand)
        winner = self.night(self.seats[0])
        while winner.hand:
            winner = self.night(winner.choose("invite", winner.others))
        if len(self.leaders) == 1:
            self.finish("dawn", self.leaders)
        self.finish("tie")

    def night(self, host):
        self.wind = host.choose("wind", ["high", "low"])
        self.best = host.play("launch", host.hand)
        self.best.move(host.sky)
        self.colour, winner = self.best.colour, host
        for player in host.others:
            matching = [card for card in player.hand if card.colour == self.colour]
            card = player.play("launch", matching) if matching else player.play("launch", player.hand)
            card.move(player.sky)
            if card.colour == self.colour and (card.rank > self.best.rank) == (self.wind == "high"):
                self.best, winner = card, player
        for player in winner.others:
            card = player.sky.top
            winner.points += card.rank if card.colour == self.colour else -card.rank
        for player in self.seats:
            player.sky.move_all(player.played)
        self.best = None
        return winner

    def score(self, player):
        return player.points
