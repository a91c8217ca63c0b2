"""A playtest log: a sheet with a row for each game that people played."""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from experiments.planning.config import parse_changes
from experiments.planning.plan import Plan
from experiments.planning.variants import label_of
from experiments.stored.tables import BASELINE
from simulator.contract.game import Game
from simulator.contract.seats.casting import ALWAYS, MIRROR, NEVER
from simulator.contract.setup import Setup
from simulator.engine.tally import MAX_TURNS
from simulator.files.errors import PakliError, within
from simulator.files.names import did_you_mean, find, fold, match
from simulator.files.values import real_number, whole_number
from simulator.sheets.records import Records, SheetRecord, about_rows, is_dash, read_records
from simulator.sheets.tables import find_table
from simulator.sheets.writing import file_of, next_row

WINNER, TURNS, ROUNDS, MINUTES, ENDING, PLAYERS, VARIANT = HEADINGS = {
    "winner": ("winners", "winning seat", "won by", "result", "győztes", "nyertes"),
    "turns": ("number of turns", "lépések"),
    "rounds": ("number of rounds", "fordulók"),
    "minutes": ("mins", "min", "duration", "perc"),
    "ending": ("end", "befejezés"),
    "players": ("number of players", "player count", "játékosok"),
    "variant": ("rules", "változat"),
}
GAME = ("game", "game name", "game title", "game played", "which game", "name of game", "játék", "játék neve")
CAST = ("decks", "roles", "paklik", "szerepek")  # those of the seats, in their order
WINNING_ROLES, SEATED = "winning roles", "seated"
MAX_RULE_SETS, MAX_CASTS, MAX_MINUTES = 30, 200, 1440
NOBODY, WON, LOST = "nobody", "won", "lost"
_NOBODY = (NOBODY, "none", "draw", "tie", "senki", "dontetlen", LOST, "loss", "no", "nem")
_EVERYBODY = (WON, "win", "yes", "all", "igen")


@dataclass
class Evenings:
    """The games that were played under one set of rules. Each has the columns that its row fills in.

    A winner is the set of winning sides. In a game with roles, a row may have the `WINNING_ROLES`, and those that
    were `SEATED`. `unread` are the rows that give the seats' roles wrongly.
    """

    setup: Setup
    games: list[dict[str, Any]] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)

    def all_of(self, column: str) -> list[Any]:
        return [game[column] for game in self.games if column in game]

    def by_cast(self) -> dict[tuple[int, ...], "Evenings"]:
        """The games with the same roles in the same seats, under rules that pin those. The cast () is unknown."""
        found: dict[tuple[int, ...], Evenings] = {}
        names, may_mirror = list(self.setup.game.roles), self.setup.casting.mirror != ALWAYS
        for game in self.games:
            if (cast := game.get(SEATED, ())) not in found:
                pins = {f"seat.{seat}": names[role] for seat, role in enumerate(cast, 1)}
                setup = self.setup.changed(pins | ({} if may_mirror else {MIRROR: NEVER})) if cast else self.setup
                found[cast] = Evenings(setup)
            found[cast].games.append(game)
        return found


def _is_serial(text: str) -> bool:
    """A column called `game` may also number or date the games."""
    return bool(re.fullmatch(r"(?i)(game|játék|no|nr|[a-z])?[\W\d_]*(st|nd|rd|th|játék)?", text))


def _is_about(text: str, game: Game) -> bool:
    """Spaces and punctuation make no other game."""
    typed, *own = (re.sub(r"[\W_]", "", fold(name)) for name in (text, game.title, game.name))
    return typed in own


def _game_of(record: SheetRecord, game: Game) -> str:
    texts = (cell.text for cell in record.cells if cell.column in GAME and not cell.fault)
    return next((text for text in texts if _is_about(text, game) or not _is_serial(text)), "")


def _figures(record: SheetRecord) -> SheetRecord:
    cells = (cell for cell in record.cells if cell.column not in GAME and cell.text != "?" and not is_dash(cell.text))
    return SheetRecord(record.row, tuple(cells))


def _of_one_game(log: Records, game: Game) -> tuple[Sequence[SheetRecord], list[str]]:
    """The rows of this game, and what has to be said of the rest."""
    named = {record.row: own for record in log.records if (own := _game_of(record, game))}
    others = {row: own for row, own in named.items() if not _is_about(own, game)}
    if not others:
        return log.records, []
    titles = list({re.sub(r"[\W\d_]+$", "", fold(own)): own for own in others.values()}.values())
    if len(others) == len(named):
        if titles[1:]:
            raise PakliError(
                f"it has games of '{titles[0]}' and of '{titles[1]}', and none of {game.title}. Write {game.title} in "
                "the rows of this game, or rename that column if it names no games."
            )
        return log.records, [f"its games of '{titles[0]}' are taken for games of {game.title}."]
    for record in (record for record in log.records if record.row not in named):
        raise PakliError(f"row {record.row} names no game, and the log has '{titles[0]}' too. Fill in its game.")
    why = f"left out, for naming another game than {game.title}, such as '{titles[0]}'."
    return [own for own in log.records if own.row not in others], about_rows(list(others), f"is {why}", f"are {why}")


def _labels(game: Game) -> tuple[str, ...]:
    return (*GAME, *(CAST if game.roles else ()))


def read_log(data: bytes, name: str, game: Game) -> Records:
    """The rows of one game, without the cells that say nothing."""
    log = read_records(data, name, HEADINGS, loose=True, labels=_labels(game))
    with within(name):
        records, doubts = _of_one_game(log, game)
        filled = tuple(map(_figures, records))
        for record in filled:
            record.check()
    return log._replace(records=filled).saying(name, warnings=doubts)


def log_entry(data: bytes, name: str, game: Game, entry: Mapping[str, Any], needed: Sequence[str]) -> bytes:
    """The bytes that add a game to a log, in the columns that it has. An empty log gets all the headings first."""
    if (suffix := PurePath(name).suffix.lower()) not in (".csv", ".tsv", ".txt"):
        raise PakliError(f"{name}: a row can be added only to a .csv or .tsv file. Name one of those.")
    head = b""
    if not data.strip().removeprefix(codecs.BOM_UTF8).strip():
        head = file_of([[*HEADINGS, *[f"{game.role_word}s"] * bool(game.roles), GAME[0]]], suffix)
        head = head.removeprefix(codecs.BOM_UTF8) if data else head
    grid, rows, top, columns, _ = find_table(data + head, name, HEADINGS, any_heading=True, labels=_labels(game))
    for column in set(needed) - set(columns.values()):
        raise PakliError(f"{name}: it has no column '{column}', which this row needs. Add that heading.")
    row = [entry.get(columns.get(place, ""), "") for place in range(len(top))]
    for place in (place for place, column in columns.items() if column in GAME):
        texts = [text for own in range(rows.stop, len(grid.rows)) if (text := grid.text(own, place))]
        numbered = texts and all(_is_serial(text) and not _is_about(text, game) for text in texts)
        row[place] = "" if numbered else game.title
    return head + next_row(data + head, name, grid, row)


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
    if roles := setup.game.roles:
        hint = did_you_mean(text, roles, f"The {setup.game.role_word}s are: {', '.join(roles)}.")
        raise PakliError(
            f"'{text}' is no {setup.game.role_word}, no seat from 1 to {setup.players}, and not {NOBODY}. {hint}"
        )
    raise PakliError(
        f"'{text}' is no seat. Write the winner's place in the order of play, from 1 to {setup.players}, several as "
        f"1+2, or {NOBODY}."
    )


def _roles_in(game: Game, text: str) -> list[int] | None:
    """None unless it names nothing else."""
    parts = [text] if match(text, game.roles) else re.split(r"(?i)[+,;&/]|\s(?:and|vs?\.?|against)\s", text)
    names = [match(part, game.roles) for part in parts]
    return [list(game.roles).index(name) for name in names if name] if all(names) else None


def _result(evenings: Evenings, record: SheetRecord) -> dict[str, Any]:
    """A winner who is named by role has a seat only where the log says who had which."""
    setup, winner, listed = evenings.setup, record.get(WINNER), next(filter(None, map(record.get, CAST)), None)
    cast = _roles_in(setup.game, listed.text) if listed else None
    if listed and len(cast or ()) != setup.players:
        evenings.unread.append(record.row)
        cast = None
    seated = {SEATED: tuple(cast)} if cast else {}
    if not winner:
        return seated
    with within(f"column '{winner.heading}'"):
        try:
            sides = _winners(setup, winner.text)
        except PakliError:
            if not (roles := _roles_in(setup.game, winner.text)):
                raise
            if not cast:
                return {WINNING_ROLES: frozenset(roles)}
            if any(cast.count(role) != 1 for role in roles):
                raise PakliError(f"'{winner.text}' is not that of just one seat in this row. Write the seat.") from None
            sides = frozenset(setup.sides.of_seat[cast.index(role)] for role in roles)
    winning = frozenset(role for seat, role in enumerate(cast or ()) if setup.sides.of_seat[seat] in sides)
    return seated | {WINNER: sides} | ({WINNING_ROLES: winning} if cast or not sides else {})


def _length(text: str) -> int:
    if not 1 <= (length := whole_number(re.sub(r"[.,]0$", "", text))) <= MAX_TURNS:
        raise PakliError(f"{length:,} is out of range. Write 1 to {MAX_TURNS:,}, or leave it empty if nobody counted.")
    return length


def _minutes(text: str) -> float:
    number = re.fullmatch(r"(?i)([0-9]+(?:[.,][0-9]{1,2})?)\s*(mins?|minutes?|perc)?", text)
    if not (number and 0 < (minutes := real_number(number[1].replace(",", "."))) <= MAX_MINUTES):
        raise PakliError(f"'{text}' cannot be used. Write the minutes as a number, such as 12 or 7.5, up to a day's.")
    return minutes


def _rules(plan: Plan, record: SheetRecord) -> tuple[str, Setup]:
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


def _cells(setup: Setup, record: SheetRecord) -> Iterator[tuple[str, Any]]:
    readers: Mapping[str, Callable[[str], Any]] = {
        ENDING: lambda text: find(text, setup.game.ending_names, "ending"),
        MINUTES: _minutes,
        **dict.fromkeys((TURNS, ROUNDS), _length),
    }
    for cell in record.cells:
        if cell.column in readers:
            with within(f"column '{cell.heading}'"):
                yield cell.column, readers[cell.column](cell.text)


def evenings_in(log: Records, plan: Plan) -> dict[str, Evenings]:
    """By the name of their rules. Rows that come to the same rules go together, under the config's name for those."""
    found = {name: Evenings(setup) for name, setup in plan.variants.items()}
    names: dict[Any, str] = {}
    for record in log.records:
        with within(f"row {record.row}"):
            if (typed := (record.get(VARIANT), record.get(PLAYERS))) not in names:
                name, setup = _rules(plan, record)
                alike = (known for known, own in found.items() if own.setup.plays_like(setup))
                names[typed] = name if name in found else next(alike, name)
                found.setdefault(names[typed], Evenings(setup))
            own = found[names[typed]]
            own.games.append(_result(own, record) | dict(_cells(own.setup, record)))
        if sum(bool(own.games) for own in found.values()) > MAX_RULE_SETS:
            raise PakliError(
                f"its games have over {MAX_RULE_SETS} different sets of rules. Split it into several logs."
            )
    if sum(len(set(own.all_of(SEATED))) for own in found.values()) > MAX_CASTS:
        raise PakliError(f"its games have over {MAX_CASTS} different match-ups. Split it into several logs.")
    return {name: own for name, own in found.items() if own.games}
