"""Seat 1 answers questions. It could know the answers to the first seven, and can only guess at the last four."""

from pakli.script import Card, Player, Script, Trait, Zone


class Chip(Card):
    red = Trait(False, "its colour")
    chipped = False


class Guest(Player):
    hand = Zone(seen_by="owner")
    bag = Zone(seen_by="nobody")
    right = 0


class Quiz(Script):
    best_score = "highest"
    cards = [
        Chip("red", copies=20, red=True),
        Chip("white", copies=20),
        Chip("spare red", red=True),
        Chip("spare white"),
    ]
    pot = Zone(seen_by="nobody")
    shelf = Zone()
    spare = Zone(starts_with=lambda chip: chip.name.startswith("spare"))

    def grade(self, player, question, is_right):
        player.right += is_right
        self.count(question, is_right)

    def ask_about(self, player, pips):
        self.grade(player, "die_passed_on", player.decide("even") == (pips % 2 == 0))

    def spot(self, player, chip):
        return player.decide("picked_red") == chip.red

    def play(self):
        me, host = self.seats[0], self.seats[1]
        pips = self.roll()
        self.grade(me, "die", (me.play("size", ["small", "large"]) == "large") == (pips > 3))
        self.ask_about(me, self.roll())
        self.pot.deal(1, self.shelf)
        self.shelf.top.chipped = self.roll() > 3
        self.grade(me, "mark", me.decide("chipped") == self.shelf.top.chipped)
        self.pot.deal(3, me.hand)
        me.hand.move_all(me.bag)
        me.bag.shuffle()
        self.grade(me, "own_bag", me.decide("mostly_red") == (sum(chip.red for chip in me.bag) > 1))
        doors = [(host.choose("door", [self.pick(["left", "right"])]), 0)]  # no learner sees into a list of tuples
        self.grade(me, "last_answer", me.decide("went_left") == (doors[0][0] == "left"))
        dice = [self.roll() for _ in range(3)]
        self.grade(me, "dice", me.decide("last_is_low") == (dice[2] < 4))
        self.grade(me, "named_card", self.spot(me, self.pick(list(self.spare))))
        self.grade(me, "shuffled", me.decide("pot_red") == self.pot.top.red)
        self.pot.shuffle()
        self.pot.deal(1, host.hand)
        self.grade(me, "other_hand", me.decide("host_red") == any(chip.red for chip in host.hand))
        host.hand.move_all(self.pot)
        for is_red in (True, False):
            next(chip for chip in self.spare if chip.red == is_red).move(host.hand)
        kept = host.choose("hide", host.hand)
        kept.move(host.bag)
        host.hand.move_all(host.bag)
        host.bag.shuffle()
        host.bag.show()  # both are seen again, but not which of them was kept
        is_found = me.decide("hid_red") == kept.red
        self.grade(me, "hidden_choice", is_found)
        host.right += not is_found
        calls = self.all_choose("call", lambda player: ["odd", "even"])
        self.grade(host, "at_once", calls[0] == calls[1])
        me.right += calls[0] != calls[1]

    def score(self, player):
        return player.right
