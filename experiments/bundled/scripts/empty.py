"""A game to make your own. As it stands, the players lay down cards in turn, and the most points win."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone


class MyCard(Card):
    points = Trait(0, "what it is worth")


class MyPlayer(Player):
    hand = Zone(seen_by="owner")
    table = Zone()


class MyGame(Script):
    players = Rule(2, "players at the table", low=2, high=4)
    plays = Rule(3, "cards that each player lays down, of a hand of five", low=1, high=5)
    cards = [MyCard("small", copies=30, points=1), MyCard("big", copies=20, points=3)]
    deck = Zone(seen_by="nobody")

    def play(self):
        for player in self.seats:
            self.deck.deal(5, player.hand)
        for _ in range(self.plays):
            for player in self.seats:
                card = player.play("card", player.hand)
                card.move(player.table)

    def score(self, player):
        return sum(card.points for card in player.table)
