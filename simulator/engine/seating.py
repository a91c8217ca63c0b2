"""Who sits where: players as the engine needs them, in every rotation of a line-up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.contract.setup import Setup
from simulator.engine.moves import RANDOM, engine_for
from simulator.engine.tally import Tally
from simulator.jit.masks import stored


@dataclass(frozen=True)
class KindBan:
    """Never to play a kind of card while there is another move."""

    kind: str

    def moves(self, setup: Setup, decision: int) -> list[int]:
        plays = setup.game.decisions[decision].plays_card
        return [number for number, card in enumerate(setup.cards) if plays and card.kind == self.kind]


@dataclass(frozen=True)
class MoveBan:
    """Never to make one named move of one decision, given by its number, while there is another."""

    decision: int
    move: str

    def moves(self, setup: Setup, decision: int) -> list[int]:
        if decision != self.decision:
            return []
        declared = setup.game.decisions[decision]
        return [setup.first_other_move(declared) + list(declared.move_names(setup.players)).index(self.move)]


Ban = KindBan | MoveBan


@dataclass(frozen=True)
class Player:
    """A ready strategy: the address of compiled code, or OUTSIDE and a function that answers for a batch.

    One that was trained has a network from each of several `trainings`, in `memory` that must outlive its games.
    """

    name: str
    address: int = RANDOM
    parameters: Sequence[float] = ()
    settings: Mapping[str, int] = field(default_factory=dict)
    batch_function: Callable[..., Any] | None = None
    file: str = ""
    ban: Ban | None = None
    trainings: int = 1
    memory: object = None


class Seating:
    """In rotation r, the line-up's first player sits r seats further on. Players of one name share a `strategy`."""

    def __init__(self, setup: Setup, players: Sequence[Player], rotate: bool = False, usage: bool = False) -> None:
        self.players = list(players)
        self.rotations = len(players) if rotate else 1
        self.trainings = max(player.trainings for player in players)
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
                    slot["restricted"] = True
                    slot["banned"] = [stored(player.ban.moves(setup, n)) for n in range(len(setup.game.decisions))]

    def halt(self) -> None:
        """From any thread: make the games in play raise Halted at a strategy's next decision."""
        self.records["seats"]["halted"] = True

    def add_applied(self, tally: Tally) -> Tally:
        """Add to a tally which entries of their files the players have used."""
        seats = self.records["seats"][:, : len(self.players)]
        np.logical_or.at(tally.applied, seats["strategy"], seats["applied"] != 0)
        return tally

    def player(self, rotation: int, seat: int) -> Player:
        return self.players[(seat - rotation) % len(self.players)]

    @property
    def compiled(self) -> bool:
        return not any(player.batch_function for player in self.players)
