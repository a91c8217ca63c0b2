"""Looks for a secret that reaches a player: two cards that a seat has never seen change faces, and the game is played
again with the same pieces moved. If all that happened in the open is the same, the seat must be told the same."""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from simulator.contract.setup import Setup
from simulator.engine.narration import game_fault
from simulator.jit.masks import WIDTH
from simulator.script.layout import OWN, shown_name
from simulator.script.lowering.context import Line
from simulator.script.runtime.asking import CARD
from simulator.script.trials.sittings import Sitting

_IN_THE_OPEN = ("site", "size", "zone", "place", "down", "announced")
_MEND = "Show the cards first, work it out after the choice, or pass it through self.announce() if it is said aloud"


def _course(sitting: Sitting) -> bytes:
    return b"".join(part.tobytes() for part in (sitting.table["seat"], *(sitting.own[name] for name in _IN_THE_OPEN)))


def _token(sitting: Sitting, move: int) -> int | None:
    """The piece of card behind a move that names a face."""
    by_face = sitting.script.program.choices[sitting.table["decision"]].of == CARD
    return int(sitting.own["offered"][move]) if by_face and move < len(sitting.setup.cards) else None


def _told(sitting: Sitting) -> Iterator[tuple[str, Line | None, Any]]:
    """All that the mover's strategy is given or may imagine with: what it is, where it comes from, and its value."""
    program, own, frame = sitting.script.program, sitting.own, sitting.script.program.frame
    sitting.call("show_view")
    yield "the list of options", None, sitting.legal
    for variable in program.sorts:
        if variable in program.shown:
            lines = " and ".join(map(str, sorted(program.set_at[variable])))
            what = f"'{variable.name}', which is in the open and is set in line {lines},"
            yield what, None, sitting.table["values"][shown_name(program.outline, variable)].tolist()
    yield "a mark on a card", None, own["marks"].tolist()
    yield "the view", None, (sitting.table.tobytes(), sitting.states["seats"][0, sitting.table["seat"]].tobytes())
    for name in sorted(frame.live[own["site"] - 1], key=lambda name: (name not in program.run.labels, name)):
        value = own["frame"][frame.offsets[name] // 8]
        starts = [frame.offsets[array] // 4 for array, size in program.run.lists.items() if size == name]
        items = [own["frame"].view(np.int32)[start : start + value].tolist() for start in starts]
        what, line = program.run.labels.get(name, ("a value that is kept during this choice", None))
        yield what, line, (value, items)


def _pair(sitting: Sitting, luck: random.Random, zones: np.ndarray) -> tuple[int, int] | None:
    """Two cards that the mover cannot tell apart. `zones` says in which each has lain."""
    own, rules = sitting.own, sitting.setup.rules[OWN]
    seen = (own["known"] | own["once_known"]) >> int(sitting.table["seat"]) & 1
    unseen = [card for card in range(len(sitting.setup.deck)) if not seen[card]]
    handled = [card for card in unseen if zones[card].sum() > 1] or unseen
    for _ in range(20 * bool(unseen)):
        a, b = luck.choice(luck.choice([handled, unseen])), luck.choice(unseen)
        holds = rules.holds.reshape(-1, WIDTH)
        fit = all(holds[zones[one], own["face"][other]].all() for one, other in ((a, b), (b, a)))
        if fit and rules.back[a] == rules.back[b] and own["face"][a] != own["face"][b]:
            return a, b
    return None


def _play_again(setup: Setup, seed: int, pair: tuple[int, int], steps: list[Any]) -> Sitting | None:
    """None if the game takes another course, as it may: the players' own options hang on their cards."""
    sitting = Sitting(setup, seed)
    sitting.own["face"][list(pair)] = sitting.own["face"][list(reversed(pair))]
    move = 0
    for course, then, token in steps:
        if (sitting.own["site"] and move not in sitting.legal) or not sitting.step(move) or _course(sitting) != course:
            return None
        move = then if token is None else int(sitting.own["face"][token])
        if _token(sitting, move) != token:  # it has become one of two identical cards, and the other is on offer
            return None
    return sitting


def look_for_leaks(setup: Setup, games: int, seed: int) -> int:
    """Raises PakliError at a leak. Returns how many positions could be compared."""
    luck, compared = random.Random(seed), 0
    for _ in range(games):
        real, steps = Sitting(setup, deal := luck.getrandbits(32)), list[Any]()
        tokens, zones = np.arange(len(setup.deck)), np.zeros((len(setup.deck), max(1, real.script.outline.zones)), bool)
        zones[tokens, real.own["zone"][tokens]] = True
        for move in real.at_random(luck):
            steps.append((_course(real), move, _token(real, move)))
            zones[tokens, real.own["zone"][tokens]] = True
            pair = _pair(real, luck, zones) if luck.random() * len(steps) < 6 else None
            if pair and (other := _play_again(setup, deal, pair, steps)):
                compared += 1
                for (what, line, value), (*_, changed) in zip(_told(real), _told(other), strict=True):
                    if value != changed:
                        names = " and ".join(setup.cards[real.own["face"][card]].name for card in pair)
                        problem = (
                            f"{what} gives away a hidden card. It changes when {names} change places, though seat "
                            f"{real.table['seat'] + 1}, who is to choose, has seen neither. {_MEND}"
                        )
                        line = line or real.script.trouble(real.states[0])[1]
                        raise game_fault(setup, real.states[0], None, problem, line)
    return compared
