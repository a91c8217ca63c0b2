"""A config's deck as a list, as a sheet, and as the faces of cards to print."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from experiments.planning.config import parse_changes
from experiments.planning.plan import Plan
from experiments.planning.request import Request
from experiments.stored.tables import BASELINE, Row
from experiments.studies.registry import WHOLE_CONFIG
from simulator.contract.decks import COPIES, KIND
from simulator.contract.effects.language import free_text
from simulator.contract.setup import Setup
from simulator.contract.sheets.cards import name_column, rows_of
from simulator.files.names import find, unused
from simulator.sheets.writing import file_of


def with_variant(request: Request, variant: str | None) -> tuple[Plan, str]:
    """A plan, and the variant's name in it. `variant` is one of the config's, or changes as they are typed."""
    plan = request.plan(WHOLE_CONFIG)
    if variant and "=" in variant and variant not in plan.variants:
        plan = replace(request, variants={variant: parse_changes(variant)}).plan(WHOLE_CONFIG)
    return plan, find(variant or BASELINE, plan.variants, "variant")


@dataclass(frozen=True)
class DeckListing:
    """`notes` say what was assumed or left out in reading its sheet."""

    setup: Setup
    notes: list[str]

    @classmethod
    def of(cls, config: str | Path | Mapping[str, Any], rules: Mapping[str, Any], variant: str | None) -> "DeckListing":
        plan, name = with_variant(Request("cards", config, rules), variant)
        setup = plan.variants[name]
        sheets = [sheet.table for sheet in (*plan.game.sheets, setup.sheet) if sheet]
        return cls(setup, [*plan.notes, *(note for sheet in sheets for note in (*sheet.warnings, *sheet.notes))])

    @property
    def rows(self) -> list[Row]:
        name, kind = name_column(self.setup.game.trait), unused(KIND, self.setup.game.trait)
        return [{name: card.name, kind: card.kind, COPIES: card.copies, **card.traits} for card in self.setup.cards]

    @property
    def faces(self) -> list[Row]:
        """Each with its `name`, its kind's name in the game's language or its deck's, its `lines`, `copies` and any
        `colour`. `asides` are the lines that are free text."""
        game, faces = self.setup.game, []
        texts = [name for name, trait in game.trait.items() if trait.parse is free_text]
        for deck, card in itertools.product([*game.decks, COPIES], self.setup.in_deck.values()):
            if not (copies := card.copies if deck == COPIES else self.setup.in_box_for(deck, card)):
                continue
            meaning = game.kinds.get(card.kind) if deck == COPIES else deck
            face = {"name": card.name, "meaning": meaning or "", "lines": game.words_on(card), "copies": copies}
            face["asides"] = [line for name in texts for line in card.traits[name].splitlines()]
            faces.append(face | {"colour": card.traits.get("colour", card.traits.get("color", ""))})
        return faces

    def sheet(self, suffix: str) -> bytes:
        return file_of(map(list, rows_of(self.setup.edited, with_kinds=bool(self.setup.game.sheet))), suffix)
