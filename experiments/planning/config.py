"""The shape of a config file, and the command-line changes that go on top of one."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from simulator.contract.settings import CARD
from simulator.files.documents import Names, Real, Shape, Truth, Whole, reading
from simulator.files.errors import PakliError
from simulator.files.names import fold
from simulator.files.values import as_list, real_number, show, whole_number

MAX_GAMES = 10**10
MAX_VARIANTS = 500
MAX_LINEUPS = 20


def game_count(value: Any) -> int:
    games = whole_number(value)
    if not 1 <= games <= MAX_GAMES:
        raise PakliError(f"{games:,} is out of range. Play 1 to {MAX_GAMES:,} games.")
    return games


def _count_or_share(value: Any) -> int | str:
    if not (isinstance(value, str) and value.strip().endswith("%")):
        return game_count(value)
    if not 0 < real_number(value) <= 100:
        raise PakliError(f"{value} is out of range. Use a share above 0%, up to 10000%.")
    return value.strip()


def _seats(value: Any) -> Any:
    value = as_list(value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return [name.strip() for item in value for name in item.split(",")]
    return value


Games = Annotated[int, reading(game_count)]
Share = Annotated[int | str, reading(_count_or_share)]  # a number of games, or a percentage of the config's
Seats = Annotated[list[str], reading(_seats), Field(min_length=1)]
Keys = dict[str, Any]  # a TOML table whose keys depend on the game


class LineupConfig(Shape):
    seats: Seats
    rotate: Truth = True
    games: Games | None = None


AnyLineup = Annotated[LineupConfig, reading(lambda value: value if isinstance(value, Mapping) else {"seats": value})]


class Range(Shape):
    min: Real | None = None
    max: Real | None = None


class Config(Shape):
    """The keys that every run has. The registry of studies adds a table for each study."""

    title: str = Field(default="", max_length=200)
    game: str
    games: Games = 100_000
    seed: Whole = Field(default=1, ge=0, lt=2**63)
    precision: Real | None = Field(default=None, gt=0, lt=0.5)
    seconds_per_turn: Real | None = Field(default=None, gt=0)
    lineups: Annotated[list[AnyLineup], reading(as_list)] = Field(default=[], max_length=MAX_LINEUPS)
    studies: Names = Field(default=[])
    playtests: Annotated[str, reading(show)] | None = None
    mend: str | None = None
    rules: Keys = Field(default={})
    variants: dict[str, Keys] = Field(default={})
    sweep: Keys = Field(default={})
    tolerance: dict[str, Annotated[Real, Field(ge=0)]] = Field(default={})
    strategies: dict[str, Keys] = Field(default={})

    def count(self, games: int | str) -> int:
        return games if isinstance(games, int) else max(1, round(self.games * real_number(games)))

    def saved(self) -> dict[str, Any]:
        """As plain data that reads back as the same config."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=False) | {
            "games": self.games,
            "seed": self.seed,
        }


def read_value(key: str, text: str) -> Any:
    try:
        if text.startswith("{") and fold(key).startswith(CARD):
            return parse_changes(text[1:].removesuffix("}"))
        return json.loads(text) if text.startswith("[") else text.strip("\"'") if text[0] in "\"'" else text
    except (ValueError, RecursionError):
        raise PakliError(f"cannot read the list in '{key}={text}'. Check its brackets and commas.") from None


def parse_changes(text: str) -> dict[str, Any]:
    """Read `deck.cat=0,target=8`. A comma or an equals sign inside brackets or double quotes is part of the text."""
    parts, depth = [[""]], 0
    for piece in re.findall(r'"[^"]*"|.', text, re.DOTALL):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == "," and depth == 0:
            parts.append([""])
        elif piece == "=" and len(parts[-1]) == 1:
            parts[-1].append("")
        else:
            parts[-1][-1] += piece
    changes: dict[str, Any] = {}
    for part in parts:
        key, value, *_ = (piece.strip() for piece in (*part, ""))
        if not (key and value):
            raise PakliError(f"cannot read '{text}'. Write RULE=VALUE, with commas between several.")
        if key in changes:
            raise PakliError(f"'{text}' sets {key} twice. Keep one.")
        changes[key] = read_value(key, value)
    return changes


def merge_changes(texts: Sequence[str]) -> dict[str, Any]:
    return parse_changes(",".join(texts)) if texts else {}
