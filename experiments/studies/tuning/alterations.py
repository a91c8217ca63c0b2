"""What to do at a real table to get from one set of rules to another: the rows of the table `changes`."""

from collections.abc import Iterator
from dataclasses import replace

from experiments.stored.tables import Row
from simulator.contract.setup import Setup
from simulator.files.values import show


def _rules(before: Setup, after: Setup) -> Iterator[Row]:
    """Not those that only count cards, since the cards are listed."""
    game = before.game
    counts = {game.deck_rule(kind) for kind in game.kinds}
    for rule in game.rules:
        old, new = before.values[rule.name], after.values[rule.name]
        if old != new and rule.name not in counts:
            about = {"name": rule.name, "copies": 0, "meaning": rule.meaning or ""}
            yield {"action": "rule", **about, "before": show(old), "after": show(new)}


def _cards(before: Setup, after: Setup) -> Iterator[Row]:
    for key, card in (before.in_deck | after.in_deck).items():
        old, new = (setup.in_deck.get(key, replace(card, copies=0)) for setup in (before, after))
        about = {"name": card.name, "meaning": before.game.kinds.get(card.kind) or ""}
        words = {"before": before.game.words_on(old), "after": before.game.words_on(new)}
        steps = {"remove": old.copies - new.copies, "add": new.copies - old.copies}
        steps["mark"] = min(old.copies, new.copies) * (old.traits != new.traits)
        for action, copies in steps.items():
            if copies > 0:
                texts = {when: "\n".join(lines) for when, lines in words.items()}
                yield {"action": action, **about, "copies": copies, **texts}


def alterations(before: Setup, after: Setup) -> list[Row]:
    return [*_rules(before, after), *_cards(before, after)]
