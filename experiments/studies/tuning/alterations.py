"""What to do at a real table to get from one set of rules to another: the rows of the table `changes`."""

from collections.abc import Iterator

from experiments.stored.tables import Row
from simulator.contract.decks import changed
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
    decks = before.game.decks
    for key, card in (before.in_deck | after.in_deck).items():
        absent = changed(card, dict.fromkeys(before.edited.counts, 0))
        old, new = (setup.in_deck.get(key, absent) for setup in (before, after))
        about = {"name": card.name, "meaning": before.game.kinds.get(card.kind) or ""}
        words = {"before": before.game.words_on(old), "after": before.game.words_on(new)}
        for deck in (deck for deck in decks if old.traits[deck] != new.traits[deck]):
            counts = {"before": str(old.traits[deck]), "after": str(new.traits[deck])}
            yield {"action": "rule", "name": card.name, "copies": 0, "meaning": f"copies in the deck {deck}", **counts}
        had, has = before.in_box(old), after.in_box(new)
        is_altered = any(value != new.traits[name] for name, value in old.traits.items() if name not in decks)
        steps = {"remove": had - has, "add": has - had, "mark": min(had, has) * is_altered}
        for action, copies in steps.items():
            if copies > 0:
                texts = {when: "\n".join(lines) for when, lines in words.items()}
                yield {"action": action, **about, "copies": copies, **texts}


def alterations(before: Setup, after: Setup) -> list[Row]:
    return [*_rules(before, after), *_cards(before, after)]
