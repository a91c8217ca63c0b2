"""Who sits where: players as the engine needs them, in every rotation of a line-up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.contract.game import Game
from simulator.contract.setup import Setup
from simulator.engine.model import model_of
from simulator.engine.moves import RANDOM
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
class Agent:
    """A ready strategy: the address of compiled code, or OUTSIDE and a function that answers for a batch.

    One that was trained has a network from each of several `trainings`, in `memory` that must outlive its games.
    `arrays` make what it needs in each seating, such as room to think in. Its record gets their addresses.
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
    arrays: Mapping[str, Callable[[Game], np.ndarray]] = field(default_factory=dict)
    needs_history: bool = False  # of a script's mixes


class Seating:
    """A line-up has a player for each side, or a tuple of partners, and `Sides` says how they are rotated.

    Players of one name share a `strategy`, and teams of the same names a `team`. With `casts`, deal n is played by the
    roles in row `n % len(casts)`, and the rotations take those through the seats.
    """

    def __init__(
        self,
        setup: Setup,
        lineup: Sequence[Agent | tuple[Agent, ...]],
        rotate: bool = False,
        usage: bool = False,
        casts: np.ndarray | None = None,
    ) -> None:
        teams = setup.sides.filled([team if isinstance(team, tuple) else (team,) for team in lineup])
        named = [tuple(player.name for player in team) for team in teams]
        rotations = setup.sides.rotations(named)[: None if rotate else 1]
        rotations = rotations if casts is None else rotations[:1] * setup.players
        self._seated = [[(team, teams[team][place]) for team, place in rotation] for rotation in rotations]
        self.players, self.rotations, self._casts = [player for team in teams for player in team], len(rotations), casts
        self.trainings = max(player.trainings for player in self.players)
        self.records = np.zeros(self.rotations, model_of(setup.game).seating_type)
        self.records["rotation"] = range(self.rotations)
        self.records["usage"] = usage  # also count how each kind of card is used, at some cost
        self.records["random"] = is_random = all(p.address == RANDOM and not p.ban for p in self.players)
        self.is_plain = is_random and setup.moves <= 64 and not usage
        self.records["imagines"] = any(player.needs_history for player in self.players)
        self.records["unwatched"] = all(player.address == RANDOM for player in self.players)
        if casts is not None:
            self.records["casts"], self.records["cast_count"] = casts.ctypes.data, len(casts)
        self._arrays = {p.name: {key: make(setup.game) for key, make in p.arrays.items()} for p in self.players}
        names, team_names = list(dict.fromkeys(player.name for player in self.players)), list(dict.fromkeys(named))
        for rotation, seated in enumerate(self._seated):
            for seat, (team, player) in enumerate(seated):
                slot = self.records["seats"][rotation, seat]
                slot["address"], slot["strategy"] = player.address, names.index(player.name)
                slot["team"] = team_names.index(named[team])
                slot["parameters"][: len(player.parameters)] = player.parameters
                for key, value in player.settings.items():
                    slot[key] = value
                for key, array in self._arrays[player.name].items():
                    slot[key] = array.ctypes.data
                if player.ban:
                    slot["restricted"], banned = True, slot["banned"]["words"]
                    for n in range(len(setup.game.decisions)):
                        banned[n] = stored(player.ban.moves(setup, n), 64 * len(banned[n]))

    def imaginable(self) -> "Seating":
        """Let its games keep what it takes to view and imagine them, though nobody at the table does."""
        self.records["imagines"], self.records["unwatched"] = True, False
        return self

    def halt(self) -> None:
        """From any thread: make the games in play raise Halted at a strategy's next decision."""
        self.records["seats"]["halted"] = True

    def add_applied(self, tally: Tally) -> Tally:
        """Add to a tally which entries of their files the players have used."""
        seats = self.records["seats"][:, : len(self._seated[0])]
        np.logical_or.at(tally.applied, seats["strategy"], seats["applied"] != 0)
        return tally

    def player(self, rotation: int, seat: int) -> Agent:
        return self._seated[rotation][seat][1]

    @property
    def compiled(self) -> bool:
        return not any(player.batch_function for player in self.players)
