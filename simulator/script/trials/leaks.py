"""Looks for a secret that reaches a player. A game is played again with one hidden thing changed: where two cards were
dealt, how a shuffle fell, or what another seat chose unseen. If a seat has seen the same, it must be told the same."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.setup import Setup
from simulator.engine.narration import game_fault
from simulator.script.compiler.frames import ITEM, WORD, Frame
from simulator.script.compiler.ir import Line
from simulator.script.game import CompiledScript
from simulator.script.layout import shown_name
from simulator.script.runtime.asking import SECRET
from simulator.script.runtime.history import is_named, seen_as_named
from simulator.script.runtime.memory import MAX_NUMBER, OWN, TOKEN
from simulator.script.tables import references
from simulator.script.telling import with_sizes
from simulator.script.trials.playouts import Playout

STEPS_PER_GAME, MOST_GAMES = 10, 10  # short games are played up to so many times as often, to make up these steps
_HIDDEN_LUCK = ("pile", "picks")
_HELD_OUT = ("offers", "marks_on_offer")  # in a random order, for a hand
_MEND = "first, work it out after the choice, or pass it through self.announce() if it is said aloud"


class _Snapshot(NamedTuple):
    """A position as bytes, the move that was made there, and the zone and place of its card if it names a face."""

    state: bytes
    move: int
    place: tuple[int, int] | None


def _stack(script: CompiledScript, own: Any) -> Iterator[tuple[Frame, int, int]]:
    """For each call that is waiting: its frame, where that begins, and its site."""
    frame, start = script.frames["run"], 0
    while True:
        yield frame, start, (site := int(own["stack"][start // WORD]))
        if not (callee := frame.function.sites[site].callee):
            return
        frame, start = script.frames[callee], start + frame.extent[site]


def _seen_by(script: CompiledScript, own: Any, seat: int) -> tuple[Any, ...]:
    return [site for *_, site in _stack(script, own)], own["announced"], own["witnessed"][seat]


def _where(own: Any, card: int) -> tuple[int, int]:
    return int(own["zone"][card]), int(own["place"][card])


def _card_moves(playout: Playout) -> dict[tuple[int, int], int]:
    own, declining = playout.own, len(playout.setup.cards)
    return {
        _where(own, own["offered"][move]): move for move in playout.legal if own["offers_cards"] and move != declining
    }


def _named(playout: Playout, reference: int) -> Any:
    """All that a made-up world keeps of a name for a card."""
    own, card = playout.own, reference & TOKEN
    if reference < 0:
        return None
    is_seen = seen_as_named(with_sizes(own, playout.setup), reference, int(playout.table["seat"]))
    face = own["face"][card] if is_seen else None
    zone, place = _where(own, card) if is_named(reference, own["stamp"][card]) else (None, None)
    return face, zone, place if zone is not None and playout.setup.rules[OWN].ordered[zone] else None


def _told(playout: Playout) -> Iterator[tuple[str, Line | None, Any]]:
    """All that the mover's strategy is given or may imagine with: what it is, where it comes from, and its value."""
    unit, own, table = playout.script.unit, playout.own, playout.table
    yield "the list of options", None, playout.legal
    pointed_at = (_where(own, card) for card in own["offered"][: own["places"]])
    ordered = playout.setup.rules[OWN].ordered
    yield "the order of the options", None, [(zone, place * ordered[zone]) for zone, place in pointed_at]
    for variable in unit.shown:
        lines = " and ".join(map(str, sorted(unit.set_at[variable])))
        what = f"'{variable.name}', which is in the open and is set in line {lines},"
        yield what, None, table["values"][shown_name(unit.outline, variable)].tolist()
    yield "a variable", None, [_named(playout, int(x)) for x in own["values"][references(unit, 0)["values"]]]
    yield "a mark on a card", None, table["marks"].tobytes() if unit.marks else b""
    sealed = own["sealed_options"].reshape(-1, MAX_NUMBER + 1) if own["sealed"].any() else ()
    yield "the options of a secret", None, [x[:n].tolist() for x, n in zip(sealed, own["sealed"], strict=False)]
    yield "a name inside announce()", None, own["hint_faces"].tolist()
    in_order = [table[name].tobytes() for name in table.dtype.names if name not in _HELD_OUT]
    yield "the view", None, (in_order, playout.states["seats"][0, table["seat"]].tobytes())
    for frame, start, site in _stack(playout.script, own):
        labels = frame.function.labels
        for name, offset, size_offset, holds_cards in sorted(frame.saved[site], key=lambda x: x.name not in labels):
            held = [int(own["stack"][(start + (size_offset or offset)) // WORD])]
            if size_offset:
                held = own["stack"].view(np.int32)[(start + offset) // ITEM :][: held[0]].tolist()
            what, line, *_ = labels.get(name, ("something that is worked out before this line asks", None))
            yield what, line, [_named(playout, card) for card in held] if holds_cards else held


class _Trial:
    """One that is played at random, and others that part from it."""

    def __init__(self, setup: Setup, luck: random.Random) -> None:
        self.setup, self.luck, self.real, self.other = (
            setup,
            luck,
            Playout(setup, luck.getrandbits(32)),
            Playout(setup, 0),
        )
        self.steps = [_Snapshot(self.real.states.tobytes(), 0, None)]
        self._seen = self.real.own["placed"].copy()

    def positions(self) -> Iterator[None]:
        for move in self.real.at_random(self.luck):
            place = next((place for place, own in _card_moves(self.real).items() if own == move), None)
            self.steps.append(_Snapshot(self.real.states.tobytes(), move, place))
            self._seen |= self.real.own["placed"]
            yield

    def _state(self, step: int) -> Any:
        return np.frombuffer(self.steps[step].state, self.real.states.dtype)[0]

    def _go_back(self, step: int) -> None:
        self.other.states.view(np.uint8)[:] = np.frombuffer(self.steps[step].state, np.uint8)

    def _follows(self, step: int, move: int | None = None, other_luck: bool = False) -> bool:
        """Make the real game's moves from a step on. False if the mover would have seen anything else."""
        other, viewer = self.other, int(self.real.table["seat"])
        for n in range(step, len(self.steps) - 1):
            if move is None:
                move = _card_moves(other).get(place) if (place := self.steps[n].place) else self.steps[n].move
            if move is None or (n and move not in other.legal) or not other.step(move):
                return False
            move, after = None, self._state(n + 1)
            if other.table["over"] or other.table["seat"] != after["table"]["seat"]:
                return False
            if _seen_by(other.script, other.own, viewer) != _seen_by(other.script, after["hidden"][OWN], viewer):
                return False
            for stream in _HIDDEN_LUCK if other_luck and n == step else ():
                other.states["luck"][stream] = after["luck"][stream]
        return True

    def dealt_otherwise(self) -> str | None:
        """Each of these gives what was changed, if the mover cannot have noticed."""
        self._go_back(0)
        own, pools = self.other.own, self.other.own["pool"]
        unseen = [card for card in range(own["tokens"]) if not self._seen[card] >> self.real.table["seat"] & 1]
        handled = [card for card in unseen if self.real.own["zone"][card] != own["zone"][card]] or unseen
        for _ in range(20 * bool(unseen)):
            a, b = self.luck.choice(self.luck.choice([handled, unseen])), self.luck.choice(unseen)
            if pools[a] == pools[b] and own["face"][a] != own["face"][b]:
                for name in ("zone", "place", "placed", "stamp"):
                    own[name][[a, b]] = own[name][[b, a]]
                for card in (a, b):
                    own["cards"][int(own["zone"][card]) * len(own["face"]) + int(own["place"][card])] = card
                names = " and ".join(self.setup.cards[own["face"][card]].name for card in (a, b))
                return f"when {names} change places" if self._follows(0) else None
        return None

    def _recent(self, steps: list[int]) -> int:
        return self.luck.choice(steps[-3:])

    def shuffled_otherwise(self) -> str | None:
        streams = [[self._state(n)["luck"][name].tobytes() for name in _HIDDEN_LUCK] for n in range(len(self.steps))]
        if not (lucky := [n for n in range(len(streams) - 1) if streams[n] != streams[n + 1]]):
            return None
        self._go_back(step := self._recent(lucky))
        for stream in _HIDDEN_LUCK:
            self.other.states["luck"][stream] = self.luck.getrandbits(63), self.luck.getrandbits(32)
        return "when a shuffle or a blind draw falls another way" if self._follows(step, other_luck=True) else None

    def chosen_otherwise(self) -> str | None:
        theirs = [n for n, step in enumerate(self.steps[:-1]) if step.place or (n and self._is_secret(n))]
        if not (theirs := [n for n in theirs[-12:] if self._state(n)["table"]["seat"] != self.real.table["seat"]]):
            return None
        self._go_back(step := self._recent(theirs))
        seat, is_secret = self.other.table["seat"] + 1, self._is_secret(step)
        moves = set(self.other.legal if is_secret else _card_moves(self.other).values()) - {self.steps[step].move}
        follows = moves and self._follows(step, self.luck.choice(sorted(moves)))
        return f"when seat {seat} chooses {'otherwise in secret' if is_secret else 'another card'}" if follows else None

    def _is_secret(self, step: int) -> bool:
        return self.real.script.unit.choices[self._state(step)["table"]["decision"]].how == SECRET

    def looks_the_same(self) -> bool:
        """A script is not to blame for what Pakli shows of the zones."""
        for playout in (self.real, self.other):
            playout.call("show_view")
        zones = [name for name in ("cards", "unplaced") if name in self.real.table.dtype.names]
        return all(self.real.table[name].tobytes() == self.other.table[name].tobytes() for name in zones)

    def compare(self, change: str) -> None:
        real = self.real
        for (what, line, value), (*_, changed) in zip(_told(real), _told(self.other), strict=True):
            if value != changed:
                hidden, first = (
                    ("secret", "Reveal it") if change.endswith("secret") else ("hidden card", "Show the cards")
                )
                problem = (
                    f"{what} gives away a {hidden}. It changes {change}, though seat {real.table['seat'] + 1}, who "
                    f"is to choose, cannot see that. {first} {_MEND}"
                )
                raise game_fault(
                    self.setup,
                    real.states[0],
                    None,
                    problem,
                    line or real.script.trouble(self.setup, real.states[0])[1],
                )


def look_for_leaks(setup: Setup, games: int, seed: int) -> int:
    """Raises PakliError at a leak. Returns how many positions could be compared."""
    luck, compared, steps = random.Random(seed), 0, 0
    for played in range(MOST_GAMES * games):
        if played >= games and steps >= STEPS_PER_GAME * games:
            break
        game = _Trial(setup, luck)
        for _ in game.positions():
            steps += 1
            only_counts = game.real.script.unit.choices[game.real.table["decision"]].only_counts
            if luck.random() * len(game.steps) < 7 and not only_counts:
                for part in (game.dealt_otherwise, game.shuffled_otherwise, game.chosen_otherwise):
                    if (change := part()) and game.looks_the_same():
                        game.compare(change)
                        compared += 1
    return compared
