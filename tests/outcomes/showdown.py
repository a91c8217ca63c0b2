"""A game small enough to work out exactly. Each seat plays one of its two cards, and the first seat adds 1.

The sides with the highest mean share the win, and a lone side needs a mean of `goal`. `flaw` breaks it in one of the
ways that a report must lead with.
"""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

VALUES = [0, 1, 1, 2, 3, 4, 5, 12]
KINDS = ["plain"] * 7 + ["ace"]
TEAMS = ["none", "pairs", "one_against_three", "together", "undeclared"]
FLAWS = ["none", "drawn", "stalls", "first_wins", "no_chance", "no_ace"]
DRAWN, STALLS, FIRST_WINS, NO_CHANCE, NO_ACE = range(1, 6)
SIDES = {"pairs": [[0, 2], [1, 3]], "one_against_three": {"fox": [0], "geese": [1, 2, 3]}, "together": "all"}


class Figure(Card):
    value = Trait(0, "its figure")
    number = Trait(0, "its place in VALUES")


class Seat(Player):
    hand = Zone(seen_by="owner")
    shown = 0


class Showdown(Script):
    players = Rule(4, "seats", low=1, high=4)
    teams = Rule("none", "who plays together", choices=TEAMS)
    goal = Rule(4, "what a lone side needs", low=0, high=20)
    flaw = Rule(0, "its place in FLAWS", low=0, high=NO_ACE)
    cards = [Figure(str(n), kind=KINDS[n], value=value, number=n) for n, value in enumerate(VALUES)]
    endings = {"plain": "all have played", "ace": "the last card was the ace"}
    deck = Zone(seen_by="nobody")
    played = Zone()

    def check(self):
        return "needs four." if self.teams not in ("none", "together") and self.players < 4 else None

    def sides(self):
        return SIDES.get(self.teams)

    def play(self):
        for player in self.seats:
            if self.flaw == NO_CHANCE:
                next(card for card in self.deck if card.number == player.seat).move(player.hand)
            else:
                self.deck.deal(2, player.hand)
        for player in self.seats:
            card = player.play("show", player.hand)
            card.move(self.played)
            player.shown = card.value
            if player.seat == 0:
                player.shown += 50 if self.flaw == FIRST_WINS else 1
        if self.flaw == STALLS and self.seats[1].shown < 5:
            self.finish("unfinished")
        is_ace = self.played.top.value == 12 and self.flaw != NO_ACE
        self.finish("ace" if is_ace else "plain", self.winners())

    def mean(self, player):
        """Of the player's side, times 12."""
        if self.teams == "undeclared":
            return 6 * (player.shown + player.left.left.shown)
        figures = [other.shown for other in self.seats if other.side == player.side]
        return 12 * sum(figures) // len(figures)

    def winners(self):
        best = max(self.mean(player) for player in self.seats)
        if self.teams == "together" or self.players == 1:
            best = max(best, 12 * self.goal)
        is_drawn = self.flaw == DRAWN and self.seats[1].shown < 5
        return [player for player in self.seats if self.mean(player) == best and not is_drawn]

    def score(self, player):
        return player.shown
