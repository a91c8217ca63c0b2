"""Sheets made on the spot, and what Pakli reads in them. Nothing here compiles a game."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import openpyxl

from simulator.contract.rules import Rule
from simulator.contract.setup import Setup
from simulator.games import deka

FILLER = [["blue 1", 20], ["red 1", 20], ["green 1", 20]]  # enough cards to deal
TRAITS = [Rule("food", 0, "", low=0, high=9), Rule("sign", "+", "", choices=["+", "-", "50%"])]


def saved(content, name=None):
    name = name or ("deck.xlsx" if content[:2] == b"PK" else "deck.csv")
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def _told(cards, sheet):
    return {card.name: card for card in cards if card.copies}, "\n".join([*sheet.table.warnings, *sheet.table.notes])


def on_deka(content, name=None):
    """The cards by name, and all that is said of the sheet."""
    setup = Setup(deka.GAME, {"sheet": saved(content, name)})
    return _told(setup.cards, setup.sheet)


def as_own_cards(content, name=None):
    """The same for a game that takes its cards from the sheet."""
    game = replace(deka.GAME, kinds={}, traits=TRAITS, uninherited=(), spare_cards=(), cards=saved(content, name))
    return _told(game.own_cards({}), game.sheet)


def counts(cards):
    return {name: card.copies for name, card in cards.items()}


def book(rows, merged=(), formats=None, hidden=(), results=None, calculated=False):
    """`results` are what is stored for formulas, by cell. Unless `calculated`, the file asks to be worked out."""
    workbook, plain, data = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    tab = workbook.active
    for row in rows:
        tab.append(row)
    for cells in merged:
        tab.merge_cells(cells)
    for cell, form in (formats or {}).items():
        tab[cell].number_format = form
    for line in hidden:
        (tab.row_dimensions if isinstance(line, int) else tab.column_dimensions)[line].hidden = True
    workbook.calculation.fullCalcOnLoad = None if calculated else True
    workbook.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(data, "w") as target:
        for part in source.namelist():
            text = source.read(part).decode()
            for cell, value in (results or {}).items():
                sort = "n" if not isinstance(value, str) else "e" if value.startswith("#") else "str"
                stored = rf'<c r="{cell}" t="{sort}">\1<v>{value}</v></c>'
                text = re.sub(rf'<c r="{cell}"[^>]*>(<f>.*?</f>).*?</c>', stored, text)
            target.writestr(part, text)
    return data.getvalue()
