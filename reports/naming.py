"""Variants in a designer's words: "Without the die cards" for deck.die=0."""

import re
from collections import Counter
from collections.abc import Callable, Mapping

from experiments.stored.manifest import ANY_VALUE, Manifest
from experiments.stored.tables import BASELINE
from reports.words import capital, count
from simulator.files.names import fold

NOW = "As it is now"
MOST_WORDS = 8  # of a meaning that stands under a name
_CHANGE = re.compile(r'((?:"[^"]*"|[^=,"])+)=("[^"]*"|\[.*\]|[^,]*)')


def changes_of(manifest: Manifest, variant: str) -> dict[str, str]:
    """A rule set that only a study played is named by its changes, as they are typed."""
    if variant in manifest.variants:
        return manifest.variants[variant]
    return {key.replace('"', ""): value.strip('"') for key, value in _CHANGE.findall(variant)}


def is_typed(manifest: Manifest, variant: str) -> bool:
    """Whether its name is only its changes."""
    keys = {fold(key.replace('"', "")) for key, _ in _CHANGE.findall(variant)}
    keys = {re.sub(r"^decks?\.([^.]+)\.(.+)", r"card.\2.\1", key) for key in keys} if manifest.game.decks else keys
    return bool(keys) and keys == set(map(fold, changes_of(manifest, variant)))


def _card_phrase(card: str, trait: str, value: str) -> str:
    if trait == "copies":
        return f"without the {card} cards" if value == "0" else f"{value} of the {card} card"
    trait = trait.replace("_", " ")
    return {"true": f"{card}: {trait}", "false": f"{card}: not {trait}"}.get(value, f"{card} {trait} {value}")


def _phrase(manifest: Manifest, key: str, value: str) -> str:
    group, _, rest = key.partition(".")
    rule = next((rule for rule in manifest.game.rules if rule.rule == key), None)
    if group == "deck" and rest in manifest.game.kinds and value == "0":
        return _card_phrase(rest, "copies", value)
    if rule and (words := rule.says.get(value) or rule.says.get(ANY_VALUE, "").replace(ANY_VALUE, value)):
        return words if words[1:2].isupper() else words[0].lower() + words[1:]
    if group == "card" and not rule:
        card, _, trait = rest.rpartition(".")
        if trait in manifest.game.decks:
            return f"{value if value != '0' else 'no'} {card.replace('_', ' ')} in {trait}"
        if trait == "copies" and manifest.game.decks:
            return f"{value if value != '0' else 'no'} {card.replace('_', ' ')} outside the decks"
        name, _, effect = card.rpartition(".")
        if effect in manifest.game.effects:
            return f"{name.replace('_', ' ')} {effect.replace('_', ' ')}: {trait.replace('_', ' ')} {value}"
        if trait in manifest.game.effects:
            return f"{card.replace('_', ' ')} {trait.replace('_', ' ')}: {value}"
        return _card_phrase(card.replace("_", " "), trait, value)
    if key == "players":
        return count(int(value), "player")
    if key == "sheet":
        return "the game's own deck" if value == "none" else f"the deck in {value}"
    words = re.sub("[._]", " ", key)
    setting = f"{words} {value}" if value.lstrip("-").isdigit() else f"{words}: {value.replace('_', ' ')}"
    return {"true": f"with {words}", "false": f"without {words}"}.get(value, setting)


def described(manifest: Manifest, changes: Mapping[str, str], most: int = 3) -> str:
    """It starts in lower case. A new card counts as one change."""
    new = [key.removesuffix("like") for key in changes if key.startswith("card.") and key.endswith(".like")]
    phrases = [f"with the new card {prefix.removeprefix('card.')[:-1]}" for prefix in new]
    phrases += [_phrase(manifest, key, value) for key, value in changes.items() if not key.startswith(tuple(new))]
    rest = f" and {count(len(phrases) - most, 'more change')}" if len(phrases) > most else ""
    return ", ".join(phrases[:most]) + rest


def explained(manifest: Manifest, variant: str) -> str:
    """What a variant's name leaves out: the changes behind a designer's name, or else the meaning of a lone rule."""
    changes = changes_of(manifest, variant)
    if not is_typed(manifest, variant):
        return capital(described(manifest, changes, 2))
    bare = [x for x in manifest.game.rules if [x.rule] == list(changes) and not x.says and x.rule != "players"]
    return "".join(rule.meaning or "" for rule in bare if len((rule.meaning or "").split()) <= MOST_WORDS)


def names_of(manifest: Manifest) -> Callable[[str], str]:
    """A variant keeps a name that its designer gave it, and also one that words could not tell from another's."""

    def in_words(variant: str) -> str:
        if variant == BASELINE:
            return NOW
        if is_typed(manifest, variant):
            return capital(described(manifest, changes_of(manifest, variant)))
        return capital(
            re.sub(r"(?<=[a-z])[-_](?=\w)|(?<=\w)[-_](?=[a-z])", " ", variant) if " " not in variant else variant
        )

    uses = Counter(map(in_words, manifest.variants))
    return lambda variant: variant if uses[words := in_words(variant)] > 1 else words
