"""The inputs that a network may have for a decision: each is a place in the observation, and a way to read it.

Nothing here knows what a field means. One without a type is read in every way that its shape allows, and readings
that do not suit its values, or do not help, are dropped later. Seats count from the mover, so all share what is learnt.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simulator.contract.decisions import Decision
from simulator.contract.game import kept_with_first
from simulator.contract.scripted import Holds
from simulator.contract.setup import Setup
from simulator.jit.masks import WIDE
from strategies.learned.observation import Extra, Leaf, layout_of
from strategies.learned.pieces import PROFILE

BIAS, MOVE, SEAT = "bias", "move", "view.table.seat"
CARDS, SEATS = "cards", "seats"
_UNSEEN = ("view.table.ending", "view.table.winner", "view.table.over")
_COUNTERS = (SEAT, "view.table.decision", "view.table.turns", "view.table.rounds")
_EMPTY_LANE = PROFILE - 1
FEW_KINDS, SECRET_LANES = 16, 16


@dataclass(frozen=True, eq=False)
class Input:
    """`offsets[seat, move]` is where it reads, and `bits[seat, move]` how many bits in. An axis may be left out.

    With a `meaning`, its value is `meaning[seat, the lowest bits]`, which makes sense only if the place `holds` cards
    or seats. Without one, its value is the number there.
    """

    offsets: np.ndarray
    item: np.dtype[Any]
    of_move: bool = False
    extra: Extra | None = None
    meaning: np.ndarray | None = None
    holds: str = ""
    bits: np.ndarray | int = 0


Named = Iterator[tuple[str, Input]]


def span_of(setup: Setup) -> int:
    """How many values a reading tells apart: those of a byte, unless the game has more cards or moves."""
    return 256 if setup.game.capacity.width < 256 else 1024


def _telling_traits(setup: Setup) -> Iterator[tuple[str, np.ndarray]]:
    """The kind, traits and amounts in which cards differ. Among few kinds, one that only groups them adds nothing."""
    cards, kinds = len(setup.cards), setup.record["own_kind_"][0].astype(int)
    if (count := len(set(kinds[:cards]))) > 1:
        yield "kind", kinds
    for name, trait in list((setup.game.trait | setup.game.amounts).items())[1:]:
        values = setup.record[setup.game.columns[name]][0].astype(int)
        different, by_kind = len(set(values[:cards])), len(set(zip(kinds[:cards], values, strict=False))) == count
        is_telling = different > 1 and name not in setup.game.decks
        if is_telling and not (by_kind and count <= FEW_KINDS and (trait.choices or different == 2)):
            yield name, values


class Features:
    """`parts` has them by name for each decision, the likeliest to help first, and last for the critic.

    Stored players hold those names, so a name must keep its meaning. `profiles[card]` is what a card adds to the sum
    of a zone: each trait, 1 for its kind and for each trait's value, and 1 for itself, as far as there are lanes.
    """

    def __init__(self, setup: Setup, typed: bool) -> None:
        self._setup, self._layout, cards = setup, layout_of(setup.game, typed), len(setup.cards)
        self._zones = {
            name: x for name, x in self._layout.zones.items() if x.holds == Holds.ZONE and self._is_seated(x)
        }
        self._seats, self._moves = np.arange(setup.players)[:, None], np.arange(setup.moves)
        self._traits, self._values = dict(_telling_traits(setup)), np.arange(span_of(setup))
        lanes = {f"sum of {name}": values[:cards] for name, values in self._traits.items() if name != "kind"}
        for name, values in sorted(self._traits.items(), key=lambda pair: self._order(*pair)):
            lanes |= {f"{name} {value}": values[:cards] == value for value in sorted(set(values[:cards].tolist()))}
        lanes |= {f"card {card}": np.arange(cards) == card for card in range(cards)}
        self._lanes = {name: lane for lane, name in enumerate(list(lanes)[:_EMPTY_LANE])}
        self.profiles = np.zeros((WIDE, PROFILE), np.int16)
        for name, lane in self._lanes.items():
            self.profiles[:cards, lane] = lanes[name]
        of_view = dict(self._of_view())
        self.parts = [dict(self._of_move(decision)) | of_view for decision in setup.game.decisions]
        self.parts.append({BIAS: of_view[BIAS]} | dict(self._secrets()) | of_view)

    def _is_seated(self, extra: Extra) -> bool:
        return not self._layout.typed or extra.steps < self._setup.players

    def _is_summed_up(self, trait: str) -> bool:
        """Whether it is a number that goes with a card's kind, so that its sum and the kinds' counts say it all."""
        cards, kinds = len(self._setup.cards), self._traits.get("kind")
        if not self._layout.typed or kinds is None or trait == "kind":
            return False
        if trait in self._setup.game.trait and self._setup.game.trait[trait].choices:
            return False
        return len(set(zip(kinds[:cards], self._traits[trait], strict=False))) == len(set(kinds[:cards]))

    def _order(self, trait: str, values: np.ndarray) -> tuple[bool, int]:
        return self._is_summed_up(trait), len(set(values[: len(self._setup.cards)]))

    def _lane(self, name: str, zone: str, extra: Extra) -> tuple[str, Input]:
        return f"{name} in {zone}", Input(
            np.array(extra.offset + 2 * self._lanes[name]), np.dtype(np.int16), extra=extra
        )

    def _secrets(self) -> Named:
        """What the critic alone is shown. It never moves a card, and the better it knows, the less luck is learnt."""
        for name in list(self._lanes)[:SECRET_LANES]:
            for zone, extra in self._layout.zones.items():
                if extra.holds == Holds.SECRETS and extra.steps < self._setup.players:
                    yield self._lane(name, zone, extra)

    def _own(self, name: str, of_move: bool = False, meaning: np.ndarray | None = None) -> Input:
        return Input(np.array(self._layout.at(name)), np.dtype(np.int64), of_move, meaning=meaning)

    def _extras(self, of_move: bool) -> Named:
        for name, extra in self._layout.extras.items():
            if extra.of_move != of_move or not self._is_seated(extra):
                continue
            given = Input(np.array(extra.offset), np.dtype(np.int32), of_move, extra)
            if extra.holds == Holds.CARD:
                yield from self._and_traits(name, given)
            elif extra.holds == Holds.SEAT:
                yield f"steps to {name}", replace(given, meaning=self._steps_to(self._values))
            elif extra.codes:
                places = np.full(len(self._values), -1)
                places[np.array(extra.codes) % len(places)] = range(len(extra.codes))
                yield name, replace(given, meaning=places)
            else:
                yield name, given

    def _and_traits(self, name: str, given: Input) -> Named:
        """A number as it is, and as a card."""
        yield name, given
        own = self._values % 2 ** (8 * min(2, given.item.itemsize))
        for trait, values in self._traits.items():
            meaning = values[np.minimum(own, len(values) - 1)]
            yield f"{trait} of {name}", replace(given, meaning=meaning, holds="" if self._layout.typed else CARDS)

    def _steps_to(self, seats: np.ndarray) -> np.ndarray:
        players = self._setup.players
        return np.where((seats >= 0) & (seats < players), (seats - self._seats) % players, -1)

    def _numbers(self) -> list[Leaf]:
        return [field for field in self._layout.fields if field.item.kind in "biu" and field.code not in _UNSEEN]

    def _of_view(self) -> Named:
        yield BIAS, self._own("nothing")
        extras, zones, fields = self._extras(False), self._of_zones(), self._of_fields()
        if self._layout.typed:  # there may be too many of either, so they take turns
            yield from [*fields, *filter(None, itertools.chain(*itertools.zip_longest(extras, zones)))]
        else:
            yield from [*extras, *zones, *fields]

    def _of_zones(self) -> Named:
        for name in self._lanes:
            for zone, extra in self._zones.items():
                if not name.startswith("card ") or zone in self._first_zones:
                    yield self._lane(name, zone, extra)

    def _of_fields(self) -> Named:
        game, players = self._setup.game, self._setup.players
        for field in self._numbers():
            by_seat = field.items(game.max_players, True)
            places = {
                code: field.offsets[(self._seats + index[0]) % players, *index[1:]]
                for code, index in by_seat.items()
                if index[0] < players
            }
            if not by_seat or "players" not in game.rule:  # with a fixed count, the length may be a coincidence
                places |= {code: field.offsets[index] for code, index in field.items(0, False).items()}
            for code, offsets in places.items():
                given = Input(np.asarray(offsets), field.item)
                yield from [(code, given)] if code in _COUNTERS else self._and_traits(code, given)
                if not field.offsets.ndim and field.item.kind == "i" and code not in (*_COUNTERS, "view.me.card"):
                    yield f"steps to {code}", replace(given, meaning=self._steps_to(self._values), holds=SEATS)

    @property
    def _first_zones(self) -> list[str]:
        """Those in which single cards are counted too."""
        return [zone for zone in self._zones if ".hand" in zone][:2]

    def _of_move(self, decision: Decision) -> Named:
        setup, cards = self._setup, len(self._setup.cards)
        each = decision.moves if decision.per_player and isinstance(decision.moves, int) else 0
        moves = self._values
        option = moves - setup.first_other_move(decision)
        places = {"option": np.maximum(option, -1)}
        if decision.picks_card:
            places["card"] = np.where(cards > moves, moves, -1)
        if each:
            places["owner"] = np.where(option >= 0, option // each, -1)
        turned = np.where(
            option >= 0, moves - option + (option - each * self._seats) % max(1, each * setup.players), moves
        )
        yield MOVE, self._own("move", True, turned if each else moves)
        yield from self._extras(True)
        for name in sorted(places.keys() - {"card"}):
            yield f"steps to the {name}", self._own("move", True, self._steps_to(places[name]))
        if each:
            yield "the owner", self._own("move", True, places["owner"])
        for trait, values in self._traits.items():
            alike = {"option": [self._lanes.get(f"{trait} {value}", -1) for value in places["option"]]}
            if decision.picks_card:
                yield f"{trait} of the card", self._own("move", True, values[places["card"]])
                alike["card"] = [self._lanes.get(f"{trait} {values[c]}", -1) if c >= 0 else -1 for c in places["card"]]
            for name, lanes in alike.items() if not self._is_summed_up(trait) else ():
                for zone, extra in self._zones.items():
                    offsets = extra.offset + 2 * (np.array(lanes)[self._moves] % PROFILE)
                    yield f"the {name}'s {trait} in {zone}", Input(offsets, np.dtype(np.int16), True, extra)
        for field in self._numbers():
            yield from self._at_move(field, {name: values[self._moves] for name, values in places.items()})

    def _at_move(self, field: Leaf, places: dict[str, np.ndarray]) -> Named:
        """What a field holds at the place that a move may name: as its card, its option, or a seat."""
        game, players, shape = self._setup.game, self._setup.players, field.offsets.shape
        rows = {field.code: np.broadcast_to(field.offsets, (players, *shape))}
        if len(shape) == 2 and shape[0] == game.max_players:
            rows = {
                field.code.replace("{}", f"seat_after(view, {steps})", 1): field.offsets[
                    (np.arange(players) + steps) % players
                ]
                for steps in range(2)
            }
        mask = game.capacity.hand["held"].shape
        for code, offsets in rows.items():
            is_set = field.item == np.int64 and offsets.shape[1:] in ((), mask)  # perhaps: as bits, or as a Mask
            if is_set:
                inside = self._moves < 64 * offsets[0].size
                bytes_ = np.where(
                    inside, offsets.reshape(players, -1)[:, :1] + self._moves // 8, self._layout.at("nothing")
                )
                yield (
                    f"the move in {code}",
                    Input(bytes_, np.dtype(np.uint8), True, meaning=self._values & 1, bits=self._moves % 8),
                )
            for name, place in places.items() if offsets.ndim == 2 and not is_set else ():
                length, named = offsets.shape[1], place.max() + 1
                fits = {"card": length >= named, "owner": length == game.max_players}.get(name, True)
                if fits and named:
                    inside = (place >= 0) & (place < length)
                    at = np.where(inside, offsets[:, np.clip(place, 0, length - 1)], self._layout.at("nothing"))
                    yield from self._and_traits(code.format(name), Input(at, field.item, True))


@kept_with_first
def features_of(setup: Setup, typed: bool) -> Features:
    return Features(setup, typed)


def usual_features(setup: Setup) -> Features:
    """Those from which a new network chooses."""
    return features_of(setup, bool(setup.game.script))


def looks_alike(one: Setup, other: Setup) -> bool:
    """Whether a network that was trained under one set of rules can play under the other."""
    shapes = [
        (setup.players, [card.name for card in setup.cards], [list(part) for part in usual_features(setup).parts])
        for setup in (one, other)
    ]
    return shapes[0] == shapes[1]
