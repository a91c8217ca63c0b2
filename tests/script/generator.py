"""Random scripts that use all of the Python that compiles, and some that may be refused.

Whatever they work out ends up in `self.total`.
"""

import random
import re
import textwrap

from tests.script.support import text_of

# In a template, {n} is a number, {b} a truth, {t} a text, {p} a player, {z} a zone, {c} a card or None, and {N}, {P}
# and {C} are lists of numbers, players and cards. The first few of each sort hold no other.
FORMS = {
    "n": (6, [
        "a", "b", "3", "-7", "self.total % 11", "self.turns", "({n} + {n})", "({n} - {n})", "({n} * {n} % 97)",
        "({n} // ({n} or 2))", "({n} % ({n} or -3))", "({n} & {n})", "({n} ^ {n})", "({n} >> 1)", "(-{n})", "(~{n})",
        "({n} % 5) ** 2", "abs({n})", "min({n}, {n})", "max({n}, {n}, {n})", "len({N})", "len({z})", "sum({N})",
        "max({N}, default={n})", "min({N}, key=lambda v: v % 3, default=0)", "({n} if {b} else {n})", "int({b})",
        "({n} and {n})", "{p}.seat", "{p}.points", "WORTH[{t}]", "COLOURS.index({t})", "{N}.count({n})",
        "sum(c.value + c.marked for c in {C})", "len({{c.colour for c in {C}}})", "divmod({n}, 4)[1]", "self.roll(9)",
        "next((v for v in {N} if v > {n}), -1)", "[*{N}, 0][-1]", "len(GRID[{n} % 3])", "self.helper({n}, {N})",
        "sum(i * v for i, v in enumerate({N}, 2))", "sum(v * w for v, w in zip({N}, reversed({N})))",
        "(k.value if (k := {c}) else 0)", "max([(v % 4, v) for v in {N}], default=(0, 0))[1]",
        "{p}.choose('number', range(1 + {n} % 4))", "self.pick([1, *{N}])", "self.rounds",
        "{{'red': 1, 'green': 2, 'blue': 3}}[{t}]", "self.pair({n})[1]", "(self.maybe or 5)",
        "len(self.place or self.middle)", "sum(c.tapped + (c.label == 'red') for c in {C})", "max(ODD)",
        "self.tree({n} % 4, {N}[:4])", "sum(c.value + WORTH[c.colour] for c in self.market if c.colour != {t})",
        "TABLE[{t}]['cost']", "TABLE[{t}]['steps'][-1]",
        "self.announce(card.value if card else {n})", "self.announce(sum(c.colour == {t} for c in {C}[:1]))",
        "sum(v * i for i, (v, w) in zip(range(9), enumerate(reversed({N}))))",
    ]),
    "b": (2, [
        "flag", "True", "({n} < {n})", "({n} == {n})", "({n} <= {n} < {n})", "({n} >= {n})", "(not {b})",
        "({b} and {b})", "({b} or {b})", "({t} == {t})", "({t} in ('red', 'blue'))", "({n} in {N})", "({p} is {p})",
        "({c} is None)", "({c} in {C})", "bool({N})", "any(v > {n} for v in {N})", "all({N})", "({p} not in {P})",
        "(({n}, {n}) < ({n}, {n}))", "{p}.decide('sure')", "(self.who == {p})", "({b} ^ {b})",
        "({c} == {c})", "(self.maybe is None)", "({n} in ODD)", "any(c.colour == {t} for c in self.market)",
    ]),
    "t": (2, [
        "self.mode", "COLOURS[a % 3]", "COLOURS[{n} % 3]", "(self.mode if {b} else 'blue')",
        "({p}.choose('colour', COLOURS[:2], or_else='none') or self.mode)",
    ]),
    "p": (3, [
        "first", "second", "actor", "{p}.left", "{p}.right", "(self.who or {p})", "self.leaders[0]",
        "max(self.seats, key=lambda q: (q.points, len(q.hand)))", "{p}.choose('player', self.seats)",
    ]),
    "z": (4, ["self.deck", "self.bag", "self.middle", "self.market", "{p}.hand", "{p}.row", "({z} if {b} else {z})"]),
    "c": (2, [
        "card", "self.which", "min({C}, key=lambda c: c.value, default=None)", "{p}.point('spot', {C}[:9], 'no')",
        "actor.play('card', actor.hand, 'pass', new_turn=flag)", "(self.bag.random() if self.bag else None)",
        "{p}.choose('buy', [c for c in self.market if c.colour != {t} and not c.face_down], 'no')",
        "{p}.choose('take', [c for c in self.market if c.value > 3 and c.colour != self.mode], 'no')",
        "self.all_choose('at_once', lambda q: q.hand, or_else='pass')[{p}]", "(card and card.guard)",
        "{p}.choose('open', [c for z in (self.middle, first.row, second.row) for c in z if not c.face_down], 'no')",
    ]),
    "N": (2, [
        "list(xs)", "list(range(4))", "[{n}, {n}]", "list(range({n} % 6, 0, -2))", "[v + 1 for v in {N} if {b}]",
        "[v for v in {N} if v % 2]", "sorted({N})", "sorted({N}, key=lambda v: v % 3, reverse={b})", "{N}[1:]",
        "{N}[{n} % 5 - 2 : {n}]", "({N} + {N})[:20]", "([{n}] * 2)", "({N} or [{n}])", "sorted(set({N}))",
        "[c.value for c in {C}]", "list(GRID[{n} % 3])", "[v - w for v in {N}[:3] for w in (1, 2) if v != w]",
    ]),
    "P": (1, ["self.seats", "{p}.others", "self.starting_with({p})", "[q for q in {P} if q.points < {n}]"]),
    "C": (1, [
        "list(self.middle)", "list({z})", "{z}[-2:]", "[c for c in {z} if c.colour == {t}]", "list(reversed({z}))",
        "sorted({C}, key=lambda c: (-c.value, WORTH[c.colour]))",
    ]),
}  # fmt: skip
SIMPLE = [
    "a = {n} % 1000", "b = {n} % 1000", "a, b = b, {n} % 50", "a += {n} % 9", "flag = {b}", "actor = {p}", "card = {c}",
    "self.total = (31 * self.total + {n}) % 99991", "self.total = (31 * self.total + {n}) % 99991",
    "self.total = (self.total + sum(i * v for i, v in enumerate({N}))) % 99991", "{p}.points += {n} % 5",
    "self.word = {t}", "self.who = {p} if {b} else None", "self.which = {c}", "xs = {N}[:30]", "xs.append({n})",
    "xs.insert({n}, 4)", "xs.reverse()", "xs.sort(key=lambda v: -v % 7)", "xs += {N}[:2]", "b = xs.pop() if xs else 0",
    "xs, ys = list(ys), list(xs)", "if 3 in xs:\n    xs.remove(3)", "if xs:\n    xs[{n} % len(xs)] -= 1",
    "{z}.shuffle()", "if card:\n    card.move({z}, face_down={b}, bottom={b})", "if card:\n    card.marked += 1",
    "{z}.show({p})", "{z}.move_all({z})",
    "self.deck.deal(min(2, len(self.deck)), {z})", "self.count('event', {n} % 3)",
    "self.end_round([])", "if card:\n    card.label = card.guard = None",
    "self.end_round({P})", "if {n} % 23 == 0:\n    self.finish('early', {p})", "if {n} % 29 == 1:\n    return",
    "b = xs[{n} % 9]", "self.maybe = {n} % 9 if {b} else None", "self.place = {z} if {b} else None",
    "if card:\n    card.tapped = {b}", "if card:\n    card.label = {t} if {b} else None",
    "if card:\n    card.guard = {c}", "for c in {C}:\n    c.tapped = not c.tapped", "if card:\n    card.show({p})",
    "xs.extend(v for v in {N}[:3] if v not in xs[:9])", "print(f'{{sorted(xs)}}', [c.value for c in actor.hand])",
]  # fmt: skip
# In Python, these share a list or go through one bit by bit. Each must do just that, or be refused.
MAKING = [*["[1, 2, 3]", "list(xs)", "{N}[:5]"] * 3, "xs", "EMPTY", "GRID[1]", "self.past", "self.pair(2)[0]", "[]"]
SHARING = [
    "vs = us", "vs = list(us)", "vs = us if {b} else [7]", "vs = us or [7]", "vs = self.same(us)", "vs, _ = us, 1",
    "vs, us = self.both(us)", "vs = (us, [7])[flag]", "vs = self.grown(us)", "vs = us[:]", "us, vs = self.twice()",
    "row = (us, [7])\nrow = (row[1], row[0])\nus, vs = row", "vs = us + (us := [8])", "vs = [7]\nus, vs = vs, us",
    "vs = self.early(us, {b})", *["vs = [7]", "vs = [4, 5, 6]"] * 4,
]  # fmt: skip
USING = [
    "pass", "us.append(4)", "vs.append(5)", "vs += [6]", "if us:\n    us[0] = 9", "us.reverse()", "vs.clear()",
    "for v in us:\n    us = [v]\n    a += v", "for v in us:\n    us[-1] += 1\n    a += v",
    "for v in us:\n    us[-1] = 0\n    us = [v, v]\n    a += v", "for v in us:\n    vs.append(v)",
    "for c, v in zip(self.deck, us):\n    c.move(self.middle)\n    us[-1] += 1\n    a += v",
    "for v, w in zip(us, (a + u for u in vs)):\n    a = (v + w) % 50", "us.extend(v for v in vs if v not in us)",
    "us.extend(set(vs))", "a += self.pick({{1, 8, 16, *us}})", "a += sum(i * v for i, v in enumerate({{8, 1, *vs}}))",
    "for i, v in enumerate(reversed(us)):\n    us[0] = i\n    a += v", "take = us.count\nus = [3]\na += take(3)",
    "add = self.adder(b)\nb += 1\na += add(1)", "seat = actor.decide\nactor = actor.left\na += seat('sure')",
    "a += sum((c.value for c in self.deck), self.drawn())", "print(us.pop() if us else self.roll())",
    "a += sum(sorted(enumerate(set(us)))[0]) if us else 0", "us.sort(key=vs.count)", "a += self.through(us, us.append)",
]  # fmt: skip
# Each goes into a class, and the number uses it.
SPECIAL = [
    ("Tile", "def __eq__(self, other):\n    return other is not None and self.value == other.value", "({c} == {c})"),
    ("Tile", "def __bool__(self):\n    return self.value > 2", "bool({c})"),
    ("Tile", "def __repr__(self):\n    return 'tile'", "1"),
    ("Seat", "def __len__(self):\n    return self.points", "bool({p})"),
    ("Seat", "def __init__(self):\n    self.points = 9", "{p}.points"),
    ("Seat", "def __getattr__(self, name):\n    return 4", "{p}.points"),
    ("Seat", "def __index__(self):\n    return 0", "[5, 6, 7, 8][{p}]"),
    ("Seat", "@functools.cached_property\ndef rich(self):\n    return self.points > 1", "bool({p}.rich)"),
    ("Seat", "@property\ndef rich(self):\n    return self.points > 1", "{p}.rich"),
    ("Seat", "@functools.cache\ndef worth(self):\n    return self.points", "{p}.worth()"),
    ("Seat", "@staticmethod\ndef double(n):\n    return 2 * n", "{p}.double({n} % 9)"),
    ("Seat", "@classmethod\ndef usual(cls):\n    return 2", "{p}.usual()"),
    ("Trial", "def __setattr__(self, name, value):\n    pass", "1"),
    ("Trial", "def lazy(self):\n    return 1\n    yield", "bool(self.lazy())"),
    ("Trial", "tally = collections.defaultdict(int)", "self.tally[{n}]"),
    ("Trial", "pairs = collections.namedtuple('Pair', 'x y')(3, 4)", "self.pairs[1]"),
]  # fmt: skip
BLOCKS = [
    "if {b}:\n{body}", "if {b}:\n{body}\nelif {b}:\n{body}\nelse:\n{body}", "for actor in {P}:\n{loop}",
    "for b in {N}[:4]:\n{loop}\nelse:\n{body}", "for card in {z}:\n{loop}", "for a in ys:\n{loop}",
    "while {b} and self.roll() > 2:\n{loop}",
]  # fmt: skip
METHODS = """
market = Zone(ordered=False, starts_with=lambda card: card.value == 4)

def tree(self, depth, items):
    if not depth or self.seats[0].decide("prune"):
        return len(items)
    rest = [item + depth for item in items[1:]]
    return self.tree(depth - 1, rest) + sum(rest) - self.tree(depth - 1, items) % 7

def helper(self, n, items, times=2):
    for place, item in enumerate(items):
        if item == n:
            return place * times
        n -= self.seats[0].decide("deep") if item == 2 else 0
    return n

def pair(self, n):
    def twice(m):
        return 2 * m + n
    return ([n], twice(n)) if n > 0 else ([], -1)

def same(self, items):
    return items

def early(self, items, at_once):
    if at_once:
        return items
    return [1]

def both(self, items):
    return items, items

def twice(self):
    one = [1]
    other = one
    return one, other

def grown(self, items):
    items += [2]
    return items

def adder(self, n):
    return lambda m: m + n

def drawn(self):
    self.deck.deal(min(1, len(self.deck)), self.middle)
    return 0

def through(self, items, do):
    for item in items:
        if item == 1:
            do(2)
    return len(items)
"""


class Generator:
    def __init__(self, seed):
        self.luck = random.Random(seed)

    def fill(self, template, depth, in_loop=False):
        generator = self

        class Parts(dict):
            def __missing__(self, sort):
                if sort in ("body", "loop"):
                    return textwrap.indent(generator.body(depth - 1, in_loop or sort == "loop"), "    ")
                return generator.expression(sort, min(depth, 3) - 1, template)

        return template.format_map(Parts())

    def expression(self, sort, depth, around):
        """Python forbids := in some parts of a comprehension."""
        plain, forms = FORMS[sort]
        while True:
            text = self.fill(self.luck.choice(forms if depth >= 0 else forms[:plain]), depth)
            if ":=" not in text or not (" for " in around or "lambda" in around):
                return text

    def body(self, depth, in_loop, count=2):
        lines = []
        for _ in range(count):
            nested = depth > 2 and self.luck.random() < 0.35
            lines.append(self.fill(self.luck.choice(BLOCKS if nested else SIMPLE), max(depth, 2), in_loop))
            if in_loop and self.luck.random() < 0.15:
                lines.append(self.fill(f"if {{b}}:\n    {self.luck.choice(['break', 'continue'])}", 1))
        return "\n".join(lines)


def random_script(seed, parts=5, risky=False):
    """A `risky` one may be refused."""
    start = "a, b, flag, actor, card, xs, ys = 1, 2, False, first, None, [3, 1], [2, 5]\n"
    start += "if self.roll() > 3:\n    card = self.which = self.deck.top\n    self.who, self.maybe = second, 2\n"
    start += "    self.place, card.guard, card.label = self.bag, card, 'red'\n"
    generator = Generator(seed)  # a die skips some parts, so that one which always slips does not hide the rest
    lines = [f"if self.roll(3) > 1:\n{textwrap.indent(generator.body(4, False), '    ')}" for _ in range(parts)]
    owner, member, use = generator.luck.choice(SPECIAL)
    if is_special := risky and generator.luck.random() < 0.2:
        lines.append(generator.fill(f"self.total += {use}", 1))
    elif risky:
        making, sharing, using = map(generator.luck.choice, (MAKING, SHARING, USING))
        total = "self.total = (self.total + sum(i * v for i, v in enumerate(us + vs, 1)) + len(us)) % 99991"
        lines.append(generator.fill(f"us = {making}\n{sharing}\n{using}\n{total}", 1))
    body = textwrap.indent("\n".join(lines), "    ")
    text = text_of(f"{start}for _ in range(3):\n{body}\nself.total += a + b + flag + sum(xs) + actor.seat", METHODS)
    if is_special:
        text = re.sub(rf"class {owner}.*\n", lambda found: f"{found[0]}{textwrap.indent(member, '    ')}\n", text)
    return f"import collections, functools\n{text}"
