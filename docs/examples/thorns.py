"""Thorns, for penalty points. Everyone plays a card, and the highest takes them all, with their thorns. Of equal cards
the first counts. Whoever took the cards leads next. The fewer thorns, the better."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

THORNS = {"daisy": 0, "thistle": 1, "rose": 3, "cactus": 8}
HEIGHTS = {"daisy": range(1, 13), "thistle": range(2, 13, 2), "rose": (3, 6, 9, 12), "cactus": (5, 10)}


class Plant(Card):
    height = Trait(1, "the highest plant takes the trick")
    thorns = Trait(0, "penalty points for whoever takes it")


class Gardener(Player):
    hand = Zone(seen_by="owner")
    taken = Zone()


class Thorns(Script):
    players = Rule(3, "players at the table", low=2, high=4)
    hand_size = Rule(6, "cards in a hand", source="assumed", low=1, high=6, readings=[4])
    best_score = "lowest"
    standing_unit = "thorns"
    cards = [
        Plant(f"{kind} {height}", kind=kind, height=height, thorns=THORNS[kind])
        for kind, heights in HEIGHTS.items()
        for height in heights
    ]
    deck = Zone(seen_by="nobody")
    trick = Zone()

    def play(self):
        for player in self.seats:
            self.deck.deal(self.hand_size, player.hand)
        taker = self.seats[0]
        for _ in range(self.hand_size):
            highest = 0
            for player in self.starting_with(taker):
                card = player.play("plant", player.hand)
                card.move(self.trick)
                if card.height > highest:
                    highest, taker = card.height, player
            self.trick.move_all(taker.taken)

    def score(self, player):
        return sum(card.thorns for card in player.taken)
