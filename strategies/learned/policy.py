"""The compiled policy: it scores each legal move with its network, in whole numbers, and samples by adding noise.

The very same code plays while it learns. It then also writes what it saw and did into its trajectory.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.contract.game import Game, kept_with_first
from simulator.contract.records import View, record, roomy
from simulator.contract.streams import Stream, below, chance, mix, pick
from simulator.engine.moves import engine_for
from simulator.engine.seating import Agent
from simulator.engine.tally import BLOCKS
from simulator.jit.compiling import kernel
from simulator.jit.machine import address_of, copy_bytes, finder, rarely, size_of, word_at
from simulator.jit.masks import Mask
from simulator.jit.vectors import Vector, at_least, at_most, dot, row_reader, write_row
from strategies.learned.network import GROUP, LANES, LIMIT, MOUNTED, ONE, Ensemble
from strategies.learned.pieces import MAX_PIECES, OBSERVATION, kernels

MAX_STEPS, MAX_MOVES, MAX_NOTED = 2**12, 2**14, 2**20  # of one game; a longer one is learnt from its last stretch
MAX_PART = 256  # inputs of one part
SURVEYED, SURVEY_BYTES = 150, 2**27

# The best of several scores plus Gumbel noise comes up with just the chance that a softmax gives it.
_GUMBEL = np.array([round(-ONE * math.log(-math.log((n + 0.5) / 1024))) for n in range(1024)], np.int16)

# A step's scores are the critic's and then each move's. Its noted rows are the critic's, from `judging` to `seeing`,
# and then the view's and each move's.
STEP = record(dict.fromkeys(("seat", "decision", "first_move", "moves", "chosen", "judging", "seeing"), int))
TRAJECTORY = record(
    {"sums": (np.int16, MAX_MOVES, LANES), "scores": (int, MAX_MOVES), "noted": (np.uint16, MAX_NOTED)},
    {"steps": (STEP, MAX_STEPS), **dict.fromkeys(("step", "move", "note"), np.int64)},
    {"survey": np.int64, "surveyed": np.int64, "met": (np.int64, 64)},
)

read_row = row_reader(LANES)
network_at, trajectory_at = finder(MOUNTED), finder(TRAJECTORY)
_ensemble_at = finder(record({"addresses": (np.int64, BLOCKS)}))


@kernel
def _row(network: Any, obs: Any, number: int) -> int:
    reading = network.readings[number]
    found = word_at(obs, (reading >> 8) & 0xFFFFFF) >> (reading & 63)
    return network.codes[(reading >> 32) + (found & network.low_bits)]


@kernel
def _add_rows(total: Vector, network: Any, obs: Any, first: int, count: int, trajectory: Any, noting: bool) -> Vector:
    """Add the rows of `count` readings from `first` on. Whole groups spare the processor many wrong guesses."""
    done = 0
    while True:
        for number in range(GROUP):
            row = _row(network, obs, first + done + number)
            total = total + read_row(network.rows, row)
            if noting:
                trajectory.noted[trajectory.note + done + number] = row
        done += GROUP
        if done >= count:
            break
    if noting:
        trajectory.note += count
    return total


@kernel
def _padded(count: int) -> int:
    return (count + GROUP - 1) & -GROUP


@kernel
def output(total: Vector) -> Vector:
    return at_most(at_least(total, 0), LIMIT)


@kernel
def _open_step(trajectory: Any, view: View, moves: int) -> None:
    if rarely(
        trajectory.step == MAX_STEPS
        or trajectory.move + moves + 2 > MAX_MOVES
        or trajectory.note + (moves + 3) * MAX_PART > MAX_NOTED
    ):
        trajectory.step = trajectory.move = trajectory.note = 0
    step = trajectory.steps[trajectory.step]
    trajectory.step += 1
    step.seat, step.decision, step.moves = view.table.seat, view.table.decision, moves
    step.first_move, step.judging = trajectory.move, trajectory.note


@kernel
def _note_score(trajectory: Any, total: Vector, score: int) -> None:
    write_row(trajectory.sums, trajectory.move, total)
    trajectory.scores[trajectory.move] = score
    trajectory.move += 1


@kernel
def _note_value(network: Any, obs: Any, seat: int, trajectory: Any) -> None:
    critic, head = network.parts[network.critic], read_row(network.rows, network.critic)
    count = critic.middle - critic.first
    total = _add_rows(head * 0, network, obs, critic.of_view + seat * _padded(count), count, trajectory, True)
    _note_score(trajectory, total, dot(output(total), head))


@kernel
def _repeat_value(trajectory: Any) -> None:
    trajectory.scores[trajectory.move] = trajectory.scores[trajectory.steps[trajectory.step - 2].first_move]
    trajectory.move += 1


@kernel
def _is_surveyed(trajectory: Any, decision: int, size: int) -> bool:
    """Every one of the first decisions of a sort is, and ever fewer of the later ones."""
    met = trajectory.met[decision] = trajectory.met[decision] + 1
    return (mix(decision, met) & 0xFFFFFFFF) % met < SURVEYED and trajectory.surveyed + size <= SURVEY_BYTES


@kept_with_first
def player_address(game: Game) -> int:
    engine, observation_at = engine_for(game), finder(OBSERVATION)
    (see_view, see_move), first_copy, facts = kernels(engine.model, game), engine.model.first_copy, engine.facts
    show, is_script = engine.show, bool(engine.model.script)

    def learned(view: View, legal: Mask, stream: Stream, player: Any) -> int:
        if player.parameters[0] > 0 and chance(stream) < player.parameters[0]:
            return pick(stream, legal)
        network = network_at(_ensemble_at(player.networks).addresses[player.block])
        trajectory, learning = trajectory_at(player.trajectory), player.trajectory != 0
        seat, decision, obs = view.table.seat, view.table.decision, observation_at(player.observation)
        part, head = network.parts[decision], read_row(network.rows, decision)
        if not network.typed:
            show(view)
        table_bytes = network.table_bytes if is_script else size_of(view.table)  # a constant makes a quicker copy
        me_bytes = network.me_bytes if is_script else size_of(view.me)
        copy_bytes(player.observation + network.table_at, address_of(view.table), table_bytes)
        copy_bytes(player.observation + network.me_at, address_of(view.me), me_bytes)
        obs.nothing, surveyed = -1, False
        judged = False
        if learning:
            _open_step(trajectory, view, len(legal))
            follows = trajectory.step > 1 and trajectory.steps[trajectory.step - 2].seat == seat
            judged = not (follows and (facts(view.rules).is_option >> decision) & 1)  # with its card, as one move
        for piece in range(part.judged if judged else part.viewed):
            see_view(obs, view, network.pieces[0, part.pieces[piece]], network.profiles)
        count = part.middle - part.first
        if learning:
            if judged:
                _note_value(network, obs, seat, trajectory)
            else:
                _repeat_value(trajectory)
            trajectory.steps[trajectory.step - 1].seeing = trajectory.note
            seen = _add_rows(head * 0, network, obs, part.of_view + seat * _padded(count), count, trajectory, True)
            surveyed = trajectory.survey != 0 and _is_surveyed(
                trajectory, decision, network.observation_bytes * len(legal)
            )
        else:
            seen = _add_rows(head * 0, network, obs, part.of_view + seat * _padded(count), count, trajectory, False)
        best, place, count = -(2**62), 0, part.stop - part.middle
        moves, each, moved, noise = network.moves, _padded(count), part.moved, network.noise
        readings = part.of_move + seat * moves * each
        for move in legal:
            if rarely(move >= moves):
                raise IndexError("a legal move is beyond the moves that its decision declares")
            obs.offered, obs.move = move, first_copy(view.table, view.rules, move)
            first = readings + obs.move * each
            for piece in range(MAX_PIECES, moved):
                see_move(obs, view, network.pieces[1, part.pieces[piece]])
            if learning:
                total = _add_rows(seen, network, obs, first, count, trajectory, True)
            else:
                total = _add_rows(seen, network, obs, first, count, trajectory, False)
            score = dot(output(total), head)
            best = max(best, (score + noise * _GUMBEL[below(stream, 1024)]) << 20 | place << 10 | move)
            if learning:
                _note_score(trajectory, total, score)
                if rarely(surveyed):
                    obs.place = place
                    copy_bytes(trajectory.survey + trajectory.surveyed, player.observation, network.observation_bytes)
                    trajectory.surveyed += network.observation_bytes
            place += 1  # noqa: SIM113 - a mask cannot be enumerated
        if learning:
            trajectory.steps[trajectory.step - 1].chosen = (best >> 10) & 1023
        return best & 1023

    return engine.compile(learned, engine.strategy_arguments, from_python=False).address


def learned_player(game: Game, ensemble: Ensemble, name: str, mistakes: float = 0.0, trajectory: int = 0) -> Agent:
    """With the address of a trajectory, it writes into that."""
    settings = {"networks": ensemble.addresses.ctypes.data, "trajectory": trajectory, "reads_words": True}
    player = Agent(name, player_address(game), (mistakes,), settings, trainings=len(ensemble.mounted), memory=ensemble)
    arrays = {"observation": lambda game: roomy(ensemble.layout.type)}
    return replace(player, arrays=arrays, needs_history=ensemble.needs_history)
