"""The decks that players bring. Each is a trait of the cards, which says how many copies it holds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simulator.contract.decks import COPIES, Card, CardPool, changed
from simulator.contract.rules import Rule
from simulator.contract.sheets.cards import Sheet, cell_value, name_column, read_sheet
from simulator.contract.sheets.rows import card_rows
from simulator.files.errors import PakliError, noting, within
from simulator.files.names import did_you_mean, fold
from simulator.files.sources import read_data

DeckList = Sheet | Mapping[Any, Any] | None  # None leaves the counts to the cards themselves


def read_list(name: str, given: Any, folder: Path, count: Rule) -> DeckList:
    """From a file's name, the lines of a list, or a count for each card."""
    with within(f"the deck {name}"):
        if given is None or isinstance(given, Sheet | Mapping):
            return given
        if isinstance(given, list | tuple) and all(isinstance(line, str) for line in given):
            return read_sheet("\n".join(given).encode(), "its list", {COPIES: count}, False)
        if not isinstance(given, str | Path):
            raise PakliError(
                'cards= is a file such as "fire.txt", lines such as ["3 imp"], or counts such as {"imp": 3}.'
            )
        file = Path(given).name
        return read_sheet(read_data(folder / given, file), file, {COPIES: count}, False)


def _key(pool: CardPool, name: str) -> str:
    if fold(name) not in pool.cards:
        hint = did_you_mean(name, map(pool.name_of, pool.cards), "Add it to the game's cards, or put # before it.")
        raise PakliError(f"unknown card '{name}'. {hint}")
    return fold(name)


def _counts(pool: CardPool, given: Sheet | Mapping[Any, Any]) -> Counter[str]:
    counts, rule = Counter[str](), pool.traits[COPIES]
    if not isinstance(given, Sheet):
        for card, count in given.items():
            with within(str(card)):
                counts[_key(pool, str(card))] += rule.read(count)
        return counts
    with noting(given.table.decoding), within(given):
        for record, name in card_rows(given.table, name_column(pool.traits), pool):
            cell = record.get(COPIES)
            with record.at(cell or name):
                counts[_key(pool, name.text)] += cell_value(rule, cell) if cell else 1
    return counts


def with_lists(cards: Sequence[Card], lists: Mapping[str, DeckList], count: Rule) -> Sequence[Card]:
    for name, given in lists.items():
        if given is not None:
            with within(f"the deck {name}"):
                counts = _counts(pool := CardPool({COPIES: count}, {}, cards), given)
            cards = [changed(card, {name: counts[key]}) for key, card in pool.cards.items()]
    return cards
