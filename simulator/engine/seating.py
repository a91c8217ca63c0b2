"""Who sits where: players as the engine needs them, in every rotation of a line-up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.contract.setup import Setup
from simulator.engine.moves import RANDOM, engine_for
from simulator.jit.masks import stored


@dataclass(frozen=True)
class Player:
    """A ready strategy: the address of compiled code, or OUTSIDE and a function that answers for a batch."""

    name: str
    address: int = RANDOM
    parameters: Sequence[float] = ()
    settings: Mapping[str, int] = field(default_factory=dict)
    batch_function: Callable[..., Any] | None = None
    file: str = ""
    ban: str = ""


def banned_moves(setup: Setup, ban: str) -> list[list[int]]:
    """For each decision, the moves ruled out by banning a kind of card or a declared option."""
    return [
        [n for n, card in enumerate(setup.cards) if card.kind == ban and decision.plays_card]
        + [
            setup.first_other_move(decision) + n
            for n, name in enumerate(decision.move_names(setup.players))
            if name == ban
        ]
        for decision in setup.game.decisions
    ]


class Seating:
    """In rotation r, the line-up's first player sits r seats further on. Players of one name share a `strategy`."""

    def __init__(self, setup: Setup, players: Sequence[Player], rotate: bool = False, usage: bool = False) -> None:
        self.players = list(players)
        self.rotations = len(players) if rotate else 1
        self.records = np.zeros(self.rotations, engine_for(setup.game).seating_type)
        self.records["usage"] = usage  # also count how each kind of card is used, at some cost
        self.records["plain"] = (
            setup.moves <= 64 and not usage and all(p.address == RANDOM and not p.ban for p in players)
        )
        names = list(dict.fromkeys(player.name for player in players))
        for rotation in range(self.rotations):
            for seat in range(setup.players):
                player, slot = self.player(rotation, seat), self.records["seats"][rotation, seat]
                slot["address"], slot["strategy"] = player.address, names.index(player.name)
                slot["parameters"][: len(player.parameters)] = player.parameters
                for key, value in player.settings.items():
                    slot[key] = value
                if player.ban:
                    slot["restricted"], slot["banned"] = True, [stored(m) for m in banned_moves(setup, player.ban)]

    def player(self, rotation: int, seat: int) -> Player:
        return self.players[(seat - rotation) % len(self.players)]

    @property
    def compiled(self) -> bool:
        return not any(player.batch_function for player in self.players)
