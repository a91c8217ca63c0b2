"""Random guessing games, and their exact odds from a model that shares nothing with Pakli.

Five cards are shuffled, dealt, passed, peeked at and laid face down, and then seat 1 is asked about one that it cannot
see. The model follows every way in which that can go, with all that seat 1 sees on the way.
"""

import itertools
import random
import textwrap
from collections import Counter, defaultdict
from typing import NamedTuple

SCRIPT = """\
from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Thing(Card):
    value = Trait(0)


class Guesser(Player):
    hand = Zone(seen_by="owner")


class Guessing(Script):
    case, twins = Rule(0, high=999), Rule(False)
    deck, pile, table = Zone("nobody"), Zone("nobody"), Zone(starts_with=lambda card: card.name == "bomb")
    answer = 0

    def cards(self):
        plain = [Thing(f"plain {{n}}", (2, 0, 1, 1)[n - 1] if self.twins else 1, value=n) for n in (1, 2, 3, 4)]
        return [Thing("bomb", value=0), *plain]

    def score(self, player):
        return 0

    def play(self):
        me, you = self.seats
        kept, guess = self.table.top, 1
        you.play("start", [0])
{cases}
        self.finish("guessed", me if guess == self.answer else you)
"""
CODE = {"deck": "self.deck", "pile": "self.pile", "table": "self.table", "mine": "me.hand", "yours": "you.hand"}
PILES = ("deck", "pile", "table")


class World(NamedTuple):
    """A zone is a tuple of (piece, face down). Seat 2's hand is kept sorted. `seen` is all that seat 1 saw."""

    deck: tuple
    pile: tuple = ()
    table: tuple = ((0, False),)
    mine: tuple = ()
    yours: tuple = ()
    kept: int = 0
    seen: tuple = ()

    def put(self, **zones):
        return self._replace(**{name: tuple(sorted(x) if name == "yours" else x) for name, x in zones.items()})

    def see(self, *things):
        return self._replace(seen=(*self.seen, *things))


class Game:
    def __init__(self, seed, twins=False):
        self.luck, self.lines = random.Random(seed), []
        self.twins = twins
        self.value = (0, 1, 1 if self.twins else 2, 3, 4)
        self.worlds = {World(tuple((piece, False) for piece in x)): 1 / 24 for x in itertools.permutations(range(1, 5))}

    @classmethod
    def random(cls, seed):
        game = cls(seed, twins=seed % 2 == 0)
        for _ in range(game.luck.randint(3, 9)):
            deeds = [game.move] * 6 + [game.shuffle] * 3 + [game.peek, game.keep, game.move_all]
            game.luck.choice(deeds)() if len(game.worlds) < 1500 else None
        game.luck.choice([game.ask_value, game.ask_value, game.ask_point, game.ask_kept])()
        return game

    def filled(self, zones=CODE):
        world = next(iter(self.worlds))
        return self.luck.choice([zone for zone in zones if getattr(world, zone)] or [None])

    def branch(self, line, outcomes):
        """`outcomes(world)` lists worlds that are equally likely."""
        self.lines.append(line)
        found = defaultdict(float)
        for world, chance in self.worlds.items():
            for after in (own := outcomes(world)):
                found[after] += chance / len(own)
        self.worlds = found

    def taking(self, zone, how=None):
        """Code for one card of a zone, and for a world each place that it may have, with what seat 1 then knows."""
        if zone in PILES:
            return f"{CODE[zone]}.top", lambda world: [(world, len(getattr(world, zone)) - 1)]
        if zone == "mine":
            return "me.hand.random()", lambda world: [(world.see(n), n) for n in range(len(world.mine))]
        ways = ["you.hand.random()", "me.point('draw', you.hand)", *["you.choose('own', you.hand)"] * (not self.twins)]
        return how or self.luck.choice(ways), lambda world: [(world, n) for n in range(len(world.yours))]

    def arrive(self, world, pieces, target, down):
        seen = [self.value[piece] for piece in pieces if target in ("table", "mine") and not down]
        return world.put(**{target: getattr(world, target) + tuple((piece, down) for piece in pieces)}).see(*seen)

    def move(self, source=None, target=None):
        source = source or self.filled()
        target = target or self.luck.choice([zone for zone in CODE if zone != source])
        (code, places), down = self.taking(source), target == "table" and self.luck.random() < 0.6

        def moved(world, place):
            cards = getattr(world, source)
            return self.arrive(
                world.put(**{source: cards[:place] + cards[place + 1 :]}), [cards[place][0]], target, down
            )

        line = f"{code}.move({CODE[target]}, face_down={down})"
        if source in PILES and self.luck.random() < 0.5:
            line = f"{CODE[source]}.deal(1, {CODE[target]}, face_down={down})"
        self.branch(line, lambda world: [moved(*pair) for pair in places(world)])

    def move_all(self, source=None, target=None):
        if source := source or self.filled([*PILES, "yours"]):
            target = target or self.luck.choice([zone for zone in ("deck", "pile", "yours") if zone != source])

            def outcomes(world):
                pieces = [piece for piece, _ in getattr(world, source)]
                orders = itertools.permutations(pieces) if source == "yours" else [pieces]
                return [self.arrive(world.put(**{source: ()}), order, target, False) for order in orders]

            self.branch(f"{CODE[source]}.move_all({CODE[target]})", outcomes)

    def shuffle(self, zone=None):
        def shuffled(world, order):
            faces = [None if down else self.value[piece] for piece, down in order if zone == "table"]
            return world.put(**{zone: order}).see(*faces)

        if zone := zone or self.filled(PILES):
            orders = itertools.permutations
            self.branch(f"{CODE[zone]}.shuffle()", lambda x: [shuffled(x, y) for y in orders(getattr(x, zone))])

    def show_hand(self):
        self.branch("you.hand.show(me)", lambda x: [x.see(*sorted(self.value[piece] for piece, _ in x.yours))])

    def peek(self):
        if (zone := self.filled([*PILES, "yours"])) == "yours" and self.luck.random() < 0.3:
            self.show_hand()
        elif zone:
            code, places = self.taking(zone)
            self.branch(f"{code}.show(me)", lambda x: [y.see(self.value[getattr(y, zone)[n][0]]) for y, n in places(x)])

    def keep(self, zone=None):
        code, places = self.taking(zone := zone or self.filled())
        self.branch(f"kept = {code}", lambda x: [y._replace(kept=getattr(y, zone)[n][0]) for y, n in places(x)])

    def settle(self, lines, worth):
        """`worth(world)` gives, for each option, the answers that are equally likely and whether each one wins."""
        self.code = "\n".join([*self.lines, *lines])
        wins, answers = defaultdict(Counter), defaultdict(Counter)
        for world, chance in self.worlds.items():
            for option, outcomes in enumerate(worth(world)):
                for answer, won in outcomes:
                    wins[world.seen][option] += won * chance / len(outcomes)
                    answers[world.seen][answer] += (option == 0) * chance / len(outcomes)
        self.best = sum(max(own.values()) for own in wins.values())
        self.first = sum(own[1] for own in answers.values())
        self.agreement = sum(sum(p * p for p in own.values()) / own.total() for own in answers.values())

    def ask(self, code, options, answers):
        lines = [f"guess = me.play('guess', range({options}))", f"self.answer = int({code})"]
        self.settle(lines, lambda x: [[(own, own == n) for own in answers(x)] for n in range(options)])

    def ask_value(self, zone=None):
        code, places = self.taking(
            zone := zone or self.filled(["deck", "pile", "yours"]) or self.filled(), "you.hand.random()"
        )
        self.ask(f"{code}.value", 5, lambda x: [self.value[getattr(x, zone)[n][0]] for _, n in places(x)])

    def ask_kept(self, zone=None):
        if not zone and self.luck.random() < 0.3:
            return self.ask("kept.value", 5, lambda x: [self.value[x.kept]])
        if (zone := zone or self.filled()) in PILES:
            return self.ask(f"kept == {CODE[zone]}.top", 2, lambda x: [x.kept == getattr(x, zone)[-1][0]])
        return self.ask(f"kept in {CODE[zone]}", 2, lambda x: [any(x.kept == piece for piece, _ in getattr(x, zone))])

    def ask_point(self, zone=None):
        if not (zone := zone or self.filled([*PILES, "yours"])):
            return self.ask_value()

        def worth(world):
            found = [(self.value[piece] < 2,) * 2 for piece, _ in getattr(world, zone)]
            return [found] if zone == "yours" else [[own] for own in found]

        return self.settle([f"self.answer = int(me.point('find', {CODE[zone]}).value < 2)"], worth)


def bomb():
    game = Game(0)
    game.move("table", "deck"), game.shuffle("deck"), game.ask_value("deck")
    return game


def old_maid():
    game = Game(0)
    game.move("table", "yours"), game.move("deck", "yours"), game.move("deck", "yours"), game.ask_point("yours")
    return game


def named_card():
    game = Game(0)
    game.move("table", "deck"), game.shuffle("deck"), game.ask_kept("deck")
    return game


def secret_choice():
    game = Game(0)
    game.move_all("deck", "yours")
    game.keep("yours"), game.show_hand()
    game.ask("kept.value", 5, lambda world: [game.value[world.kept]])
    return game


def script_of(games):
    cases = (f"if self.case == {n}:\n{textwrap.indent(game.code, '    ')}" for n, game in enumerate(games))
    return SCRIPT.format(cases=textwrap.indent("\n".join(cases), " " * 8))
