"""A playtest log: a sheet with a row for each game that people played."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from experiments.planning.config import parse_changes
from experiments.planning.plan import Plan
from experiments.planning.variants import label_of
from experiments.stored.tables import BASELINE
from simulator.contract.setup import Setup
from simulator.engine.tally import MAX_TURNS
from simulator.files.errors import PakliError, within
from simulator.files.names import find, fold, match
from simulator.files.values import real_number, whole_number
from simulator.sheets.records import Record, Records, is_total, read_records

WINNER, TURNS, ROUNDS, MINUTES, ENDING, PLAYERS, VARIANT = HEADINGS = {
    "winner": ("winners", "winning seat", "won by", "result", "győztes", "nyertes"),
    "turns": ("number of turns", "lépések"),
    "rounds": ("number of rounds", "fordulók"),
    "minutes": ("mins", "min", "duration", "perc"),
    "ending": ("end", "befejezés"),
    "players": ("number of players", "player count", "játékosok"),
    "variant": ("rules", "változat"),
}
MAX_RULE_SETS, MAX_MINUTES = 30, 1440
NOBODY, WON, LOST = "nobody", "won", "lost"
_NOBODY = (NOBODY, "none", "draw", "tie", "senki", "dontetlen", LOST, "loss", "no", "nem")
_EVERYBODY = (WON, "win", "yes", "all", "igen")


@dataclass
class Evenings:
    """The games that were played under one set of rules. Each has the columns that its row fills in.

    A winner is the set of winning sides.
    """

    setup: Setup
    games: list[dict[str, Any]] = field(default_factory=list)

    def all_of(self, column: str) -> list[Any]:
        return [game[column] for game in self.games if column in game]


def read_log(data: bytes, name: str) -> Records:
    """A comment needs a space after its #, so that no game is lost for a #1 or a spreadsheet's #N/A."""
    return read_records(data, name, HEADINGS, any_heading=True, comment="# ")


def _winners(setup: Setup, text: str) -> frozenset[int]:
    """A bare number is a seat, even where sides go by numbers."""
    sides = setup.sides
    if not text.isdigit() and (side := match(re.sub(r"(?i)^side\s*", "", text), sides.names)):
        return frozenset([sides.names.index(side)])
    if fold(text) in _NOBODY:
        return frozenset()
    if fold(text) in _EVERYBODY and sides.against_game:
        return frozenset([0])
    seats = re.sub(r"(?i)\b(seats?|players?|and)|[.,]0$|[+,;&/#]", " ", text).split()
    if seats and set(seats) <= {str(seat + 1) for seat in range(setup.players)}:
        return frozenset(sides.of_seat[int(seat) - 1] for seat in seats)
    if sides.against_game:
        raise PakliError(f"'{text}' cannot be used. Write {WON} or {LOST}.")
    raise PakliError(
        f"'{text}' is no seat. Write the winner's place in the order of play, from 1 to {setup.players}, several as "
        f"1+2, or {NOBODY}."
    )


def _length(text: str) -> int:
    if not 1 <= (length := whole_number(re.sub(r"[.,]0$", "", text))) <= MAX_TURNS:
        raise PakliError(f"{length:,} is out of range. Write 1 to {MAX_TURNS:,}, or leave it empty if nobody counted.")
    return length


def _minutes(text: str) -> float:
    number = re.fullmatch(r"(?i)([0-9]+(?:[.,][0-9]{1,2})?)\s*(mins?|minutes?|perc)?", text)
    if not (number and 0 < (minutes := real_number(number[1].replace(",", "."))) <= MAX_MINUTES):
        raise PakliError(f"'{text}' cannot be used. Write the minutes as a number, such as 12 or 7.5, up to a day's.")
    return minutes


def _rules(plan: Plan, record: Record) -> tuple[str, Setup]:
    """A variant of the config's, or else changes as they are typed after --variant."""
    name, setup = BASELINE, plan.baseline
    if cell := record.get(VARIANT):
        with within(f"column '{cell.heading}'"):
            if "=" in cell.text and not match(cell.text, plan.variants):
                name, setup = cell.text, setup.changed(parse_changes(cell.text))
            else:
                setup = plan.variants[name := find(cell.text, plan.variants, "variant")]
    if cell := record.get(PLAYERS):
        with within(f"column '{cell.heading}'"):
            if (players := whole_number(cell.text)) != setup.players:
                if PLAYERS not in setup.game.rule:
                    raise PakliError(
                        f"{setup.game.title} is for {setup.players} players. Correct that, or take it out."
                    )
                change = label_of({PLAYERS: players})
                name, setup = change if name == BASELINE else f"{name},{change}", setup.changed({PLAYERS: players})
    return name, setup


def _cells(setup: Setup, record: Record) -> Iterator[tuple[str, Any]]:
    readers: Mapping[str, Callable[[str], Any]] = {
        WINNER: lambda text: _winners(setup, text),
        ENDING: lambda text: find(text, setup.game.ending_names, "ending"),
        MINUTES: _minutes,
        **dict.fromkeys((TURNS, ROUNDS), _length),
    }
    for cell in record.cells:
        if cell.column in readers and cell.text not in ("-", "?"):
            with within(f"column '{cell.heading}'"):
                yield cell.column, readers[cell.column](cell.text)


def evenings_in(log: Records, plan: Plan) -> dict[str, Evenings]:
    """By the name of their rules. Rows that come to the same rules go together, under the config's name for those."""
    found = {name: Evenings(setup) for name, setup in plan.variants.items()}
    names: dict[Any, str] = {}
    for record in (record for record in log.records if not is_total(record.cells[0].text)):
        with within(f"row {record.row}"):
            if (typed := (record.get(VARIANT), record.get(PLAYERS))) not in names:
                name, setup = _rules(plan, record)
                alike = (known for known, own in found.items() if own.setup.plays_like(setup))
                names[typed] = name if name in found else next(alike, name)
                found.setdefault(names[typed], Evenings(setup))
            found[names[typed]].games.append(dict(_cells(found[names[typed]].setup, record)))
        if sum(bool(own.games) for own in found.values()) > MAX_RULE_SETS:
            raise PakliError(
                f"its games have over {MAX_RULE_SETS} different sets of rules. Split it into several logs."
            )
    return {name: own for name, own in found.items() if own.games}
