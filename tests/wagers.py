"""Two small games whose best play is known.

pennies: each seat picks a side of a coin in secret. Seat 1 wins if they differ. Two tails lose for it, and two heads
lose half the time. So each should pick heads two times in three, and seat 1 then wins two games in three.

keys: each seat plays three of its five cards, in turns, and the higher sum wins. A key is worth nothing, but a second
key wins outright. Whoever goes by the sums never finds that.
"""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

WORTH = {"key": 0, "one": 1, "two": 2, "three": 3}


class Token(Card):
    worth = Trait(0, "what it adds to the sum")


class Seat(Player):
    hand = Zone(seen_by="owner")
    total = 0
    keys = 0


class Wagers(Script):
    sort = Rule("keys", "which game", choices=["pennies", "keys"])
    dealt = Rule(5, "cards in a hand", low=3, high=6)
    keys_win = Rule(True, "a second key wins", source="assumed")
    cards = [Token(name, 8, worth=worth) for name, worth in WORTH.items()]
    endings = {"shown": "both seats played", "keys": "two keys were played"}
    deck = Zone(seen_by="nobody")
    played = Zone()

    def play(self):
        if self.sort == "pennies":
            self.play_pennies()
        else:
            self.play_keys()

    def play_pennies(self):
        calls = self.all_choose("call", lambda player: ["heads", "tails"])
        lucky = calls[1] == "heads" and self.roll(2) == 2
        self.finish("shown", self.seats[0] if lucky or calls[0] != calls[1] else self.seats[1])

    def play_keys(self):
        for player in self.seats:
            self.deck.deal(self.dealt, player.hand)
        for _ in range(3):
            for player in self.seats:
                card = player.play("play", player.hand)
                card.move(self.played)
                player.total += card.worth
                if card.kind == "key":
                    player.keys += 1
                if player.keys == 2 and self.keys_win:
                    self.finish("keys", player)
        self.finish("shown", self.leaders[0] if len(self.leaders) == 1 else None)

    def score(self, player):
        return player.total
