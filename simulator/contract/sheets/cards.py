"""A card sheet: a row for each card, and what it makes of a deck."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from simulator.contract.decks import (
    COPIES,
    KIND,
    LIKE,
    Card,
    CardPool,
    changed,
    is_prose,
    kind_named,
    language_of,
    value_of,
)
from simulator.contract.effects.syntax import NOTHING
from simulator.contract.rules import Rule
from simulator.contract.sheets.rows import card_rows, remarks_on
from simulator.files.disk import digest
from simulator.files.errors import PakliError, noting, within
from simulator.files.names import check_name, fold, match
from simulator.files.values import show
from simulator.sheets.records import Records, SheetCell, SheetRecord, read_records

MOST_FAULTS = 12
_NAMES = ("card name", "card", "név", "kártya neve", "lap neve", "kártyanév", "megnevezés", "elnevezés", "kártya",
          "lap", "title", "cím", "cardname", "names", "cards")  # fmt: skip
_COUNTS = ("count", "quantity", "qty", "amount", "number of copies", "card count", "how many", "pcs", "darab", "db",
           "darabszám", "mennyiség", "példány", "példányszám")  # fmt: skip
_ROW_NUMBERS = ("number", "no", "nr", "num", "n", "id", "index", "row", "order", "szam", "sorszam")
_TRUTHS = {
    "1": True,
    "x": True,
    "y": True,
    "igen": True,
    "igaz": True,
    "0": False,
    "n": False,
    "nem": False,
    "hamis": False,
}


class Sheet(str):
    """The file's name as the user gave it, which is how the rule is shown and saved, with what the file holds."""

    table: Records

    @classmethod
    def of(cls, name: str, table: Records) -> "Sheet":
        sheet = cls(name)
        sheet.table = table
        return sheet

    def cell_of(self, card: str, column: str) -> str:
        """Its place in words, if it is filled in."""
        rows = (x for x in self.table.records if (name := x.get("name")) and fold(name.text) == fold(card))
        return next((f"{self}: {x.place(cell)}" for x in rows if (cell := x.get(column))), "")

    def __repr__(self) -> str:
        return f"Sheet({str(self)!r}, {digest(self.table)})"


def name_column(traits: Collection[str]) -> str:
    return next(name for name in ("name", *_NAMES) if not match(name, traits))


def read_sheet(data: bytes, name: str, traits: Mapping[str, Rule], with_kinds: bool) -> Sheet:
    names = name_column(traits)
    headings: dict[str, tuple[str, ...]] = {names: _NAMES, **{trait: (f"trait {trait}",) for trait in traits}}
    headings |= {
        name: (f"trait {name}", own.meaning) for name, own in traits.items() if language_of(own) and own.meaning
    }
    headings |= {COPIES: _COUNTS, LIKE: (), **({KIND: ()} if with_kinds else {})}
    table = read_records(data, name, headings, has_prose=any(map(is_prose, traits.values())))
    return Sheet.of(name, table.saying(name, *remarks_on(table, names, bool(traits[COPIES].default))))


def cell_value(trait: Rule, cell: SheetCell) -> Any:
    text = cell.text
    if trait.choices:
        return trait.read(match(cell.shown or text, trait.choices) or text)
    if trait.parse:
        return trait.read((cell.lines or cell.shown or text) if is_prose(trait) else text)
    if isinstance(trait.default, bool):
        return trait.read(_TRUTHS.get(fold(text), text))
    text = cell.shown if cell.shown and cell.shown.endswith("%") else text
    with suppress(PakliError):
        if not re.fullmatch(r".*[.,]\d{3}", text):  # 1,000 could be one or a thousand
            return trait.read(text.replace("\N{MINUS SIGN}", "-").replace(",", "."))
    raise PakliError(f"'{text}' cannot be used. Write a whole number from {trait.low} to {trait.high}.")


def _with_accents(name: str) -> str:
    return re.sub("[- ]", "_", kind_named(name))


class _DeckReader:
    """With `inventing`, a row with an unknown name needs no model. `blank` is what an empty cell says where it does not
    keep the game's value: a deleted effect must be gone."""

    def __init__(self, deck: CardPool, sheet: Sheet, inventing: bool) -> None:
        self.deck, self.inventing, self.counted = deck, inventing, COPIES in sheet.table.columns
        self.blank = {
            name: trait.default
            for name, trait in deck.traits.items()
            if name in sheet.table.columns and (is_prose(trait) or name in deck.lists)
        }
        self.rows: dict[str, list[tuple[SheetRecord, SheetCell]]] = {}
        for record, name in card_rows(sheet.table, name_column(deck.traits), deck):
            kind = deck.of_kind(name.text)
            self.rows.setdefault(kind[0] if len(kind) == 1 else fold(name.text), []).append((record, name))
        if not self.rows:
            raise PakliError("it lists no cards. Add a row for each, under the headings.")
        self._check_spellings()
        self._check_row_numbers(sheet.table.columns)

    def _check_spellings(self) -> None:
        """Names match without their accents, so two that differ in nothing else would become one card."""
        for key, rows in self.rows.items():
            own = [(record, name) for record, name in rows if not (self.deck.knows(key) and name.text.isascii())]
            for record, name in own:
                first = own[0][1].text
                if fold(name.text) == fold(first) and _with_accents(name.text) != _with_accents(first):
                    with record.at(name):
                        raise PakliError(
                            f"'{name.text}' differs from '{first}' in row {own[0][0].row} only in its accents. Spell "
                            "them alike, or give one another name."
                        )

    def _check_row_numbers(self, columns: Sequence[str]) -> None:
        """A column that numbers the rows must not pass for a trait of the same name."""
        known, names = self.deck.spare | self.deck.own, name_column(self.deck.traits)
        rows = sorted((record, key) for key, own in self.rows.items() for record, _ in own)
        for column in (own for own in columns if own in self.deck.traits and fold(own) in _ROW_NUMBERS):
            cells = [(cell, record, key) for record, key in rows if (cell := record.get(column))]
            texts = [cell.text for cell, _, _ in cells]
            leading = columns.index(column) < columns.index(names) and len(set(texts)) == len(rows)
            if len(rows) < 2 or not (leading or texts == [str(n + 1) for n in range(len(rows))]):
                continue
            for cell, record, key in cells:
                if key in known and cell.text != show(known[key].traits[column]) and fold(cell.heading) == fold(column):
                    with record.at(cell):
                        raise PakliError(
                            f"is {cell.text} the {column} of '{known[key].name}', or does this column number the rows? "
                            f"Call it 'trait {column}' if it is the trait, and 'row no' if it is not."
                        )

    def _model(self, key: str) -> tuple[Card, str]:
        """The card as it is where its cells are empty, and the key of the game's card behind it if it is new."""
        deck, rows = self.deck, self.rows[key]
        spelling = min(name.text for _, name in rows)
        likes = [(record, like) for record, _ in rows if LIKE not in deck.traits and (like := record.get(LIKE))]
        found = []
        for record, like in likes:
            with record.at(like):
                found.append(deck.invented(spelling, like.text))
                if found[-1] != found[0]:
                    raise PakliError(f"'{like.text}' is not the model in row {likes[0][0].row}. Make them agree.")
        if found or key in deck.cards or key in deck.spare:
            return found[0] if found else (changed((deck.spare | deck.cards)[key], self.blank), "")
        with rows[0][0].at(rows[0][1]):
            check_name(spelling, "card")
            if kind := deck.of_kind(spelling):
                raise PakliError(
                    f"'{spelling}' is a kind with {len(kind)} different cards. Give each a row of its own, such as "
                    f"'{deck.name_of(kind[0])}'."
                )
            described = any(cell.column in deck.traits.keys() - {COPIES} for cell in rows[0][0].cells)
            if not (deck.own or described) and self.counted and not rows[0][0].get(COPIES):
                raise PakliError(f"'{spelling}' has no count. Fill it in, or start the row with # if it is no card.")
            if not (self.inventing and (described or not deck.own)):
                raise deck.unknown(
                    spelling, "A new card needs a model in a column 'like'. A row with # in front is skipped."
                )
        blank = {name: trait.default for name, trait in deck.traits.items() if name != COPIES}
        return Card(spelling, kind_named(spelling), 1, blank), ""

    def _row(self, model: Card, record: SheetRecord, is_own: bool) -> Card:
        keeps_copies = is_own and (self.counted or self.deck.lists)
        card = replace(model, copies=model.copies if keeps_copies else self.deck.traits[COPIES].default)
        for cell in record.cells:
            with record.at(cell):
                if cell.column == KIND:
                    check_name(cell.text, "kind")
                    card = replace(card, kind=self.deck.proper_kind(cell.text))
                elif cell.column in self.deck.traits and (cell.column, cell.text) != (COPIES, str(card.copies)):
                    card = changed(card, {cell.column: cell_value(self.deck.traits[cell.column], cell)})
        return card

    def card(self, key: str) -> tuple[Card, str]:
        """Repeated rows add up."""
        (model, behind), rows = self._model(key), self.rows[key]
        cards = [self._row(model, record, key in self.deck.own) for record, _ in rows]
        most, total = max(model.copies, self.deck.traits[COPIES].high or 0), 0
        for (record, name), card in zip(rows, cards, strict=True):
            with record.at(name):
                ours, first = ({KIND: x.kind, **x.traits} for x in (card, cards[0]))
                for trait in (trait for trait in first if first[trait] != ours[trait] and trait not in self.deck.lists):
                    raise PakliError(
                        f"'{name.text}' has {trait} {show(ours[trait])} here, and {show(first[trait])} in row "
                        f"{rows[0][0].row}. Make them agree, or give one of them a new name and a model under 'like'."
                    )
                if len(rows) > 1 and self.counted and not any(map(record.get, self.deck.counts)):
                    raise PakliError(f"'{name.text}' has several rows, and this one has no count. Fill it in.")
                if (total := total + card.copies) > most:
                    raise PakliError(f"that makes {total} copies of '{name.text}', and the limit is {most}. Use fewer.")
        added = [name for name in self.deck.counts if name in self.blank or name == COPIES]
        return changed(cards[0], {name: sum(value_of(card, name) for card in cards) for name in added}), behind

    def cards(self) -> dict[str, tuple[Card, str]]:
        """Raises the faults of all cards at once."""
        found, faults = {}, []
        for key in self.rows:
            try:
                found[key] = self.card(key)
            except PakliError as error:
                if error.__cause__:  # the game's own code failed
                    raise
                faults.append(str(error))
        if faults:
            more = [f"And {len(faults) - MOST_FAULTS} more rows."] * (len(faults) > MOST_FAULTS)
            raise PakliError("\n".join(faults[:MOST_FAULTS] + more))
        return found


def lay_out(deck: CardPool, sheet: Sheet, inventing: bool) -> None:
    """Make the sheet the whole deck. Its models are the game's cards, whatever it says of those."""
    with noting(sheet.table.decoding), within(sheet):
        reader = _DeckReader(deck, sheet, inventing)
        found = reader.cards()
    deck.cards = {key: changed(card, dict.fromkeys(deck.counts, 0)) for key, card in deck.cards.items()}
    for key, (card, model) in sorted(found.items()):
        deck.cards[key] = card
        deck.models |= {key: model} if model else {}
    deck.listed = set(found)


def rows_of(deck: CardPool, with_kinds: bool) -> Iterator[Iterable[Any]]:
    """The headings and rows of a sheet that gives this very deck."""
    traits = [trait for trait in deck.traits if trait != COPIES]
    known: Mapping[str, Card] = deck.spare | deck.own
    extra = [LIKE] * (LIKE not in traits) + [KIND] * with_kinds
    yield [name_column(traits), COPIES, *extra, *traits]
    for key in deck.keys:
        card, model = deck.cards[key], deck.models.get(key, "")
        like = known[model].name if model in known and fold(known[model].name) == model else model
        inherited = known.get(key, card).traits  # where a cell is empty
        values = ["none" if card.traits[x] is None and inherited[x] is not None else card.traits[x] for x in traits]
        for place, trait in enumerate(traits):
            if language_of(deck.traits[trait]) and values[place] == NOTHING and not model:
                values[place] = ""
        yield [deck.name_of(key), card.copies, *({LIKE: like, KIND: card.kind}[x] for x in extra), *values]
