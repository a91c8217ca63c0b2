"""The arithmetic of learning, the same for every game: actor-critic gradients from a trajectory, and a step along them.

Only the four operations and square roots are used, in a fixed order, so a training ends alike on any processor.
"""

import functools
from typing import Any

import numpy as np

from simulator.contract.game import MAX_PLAYERS
from simulator.contract.records import record
from simulator.jit.compiling import entry, kernel
from simulator.jit.layout import compiled_type
from simulator.jit.machine import caller, local
from simulator.jit.masks import WIDE
from simulator.jit.vectors import Vector, at_least, at_most, converter, dot, where_positive, write_row
from strategies.learned.network import LANES, LIMIT, MAX_INPUTS, MAX_ROWS, MOUNTED, ONE
from strategies.learned.policy import TRAJECTORY, output, read_row

LAMBDA = 0.75  # of generalised advantage estimation, for each of a seat's own decisions
DECAY = 0.99  # of RMSProp's mean of squares
RARE = 0.2  # a bucket that seldom comes up is paced as if its gradient were at least this share of its input's
FAR, LIFT = 3.5, 0.55  # a move that far below the best is lifted, so that it is still tried now and then
SLIGHT = 1e-5  # a push that is not worth passing on
# Each sort of weight moves at the learner's rate times this.
OWN, TREND, BIAS, HEAD, CRITIC = 0.8, 0.55, 1.3, 1.4, 1.4

# `shares` and `ranks` say how common each row is, and how far its bucket lies from its input's mean. `shrink` is the
# pull of each input towards nothing, `ramp` RMSProp's bias correction, and `scale` the usual size of an advantage.
BY_ROW, BY_INPUT = ("weights", "shares", "ranks", "squares"), ("trend_squares", "shrink")
SCALARS = ("ramp", "scale")
LEARNER = record(
    dict.fromkeys(("weights", "gradients"), (np.float32, MAX_ROWS, LANES)),
    dict.fromkeys(BY_ROW[1:], (np.float32, MAX_ROWS)),
    dict.fromkeys(BY_INPUT, (np.float32, MAX_INPUTS)),
    {"returns": (float, MAX_PLAYERS), "ramp": float, "scale": float, "rate": float, "entropy": float},
)
_ARGUMENTS = tuple(map(compiled_type, (LEARNER, MOUNTED, TRAJECTORY)))
call = caller(*_ARGUMENTS)
_reals, _wholes = converter(np.float32), converter(np.int16)
_new_chances = local(record({"chances": (float, WIDE)}))


@kernel
def _exp(x: float) -> float:
    """For x up to 0, to about three digits."""
    y = max(x, -30.0) / 64
    y = 1 + y * (1 + y * (0.5 + y * (1 / 6)))
    for _ in range(6):
        y *= y
    return y


@kernel
def _add_to(gradients: Any, row: int, vector: Vector) -> None:
    write_row(gradients, row, read_row(gradients, row) + vector)


@kernel
def _add_to_noted(learner: Any, trajectory: Any, first: int, count: int, vector: Vector) -> None:
    for note in range(first, first + count):
        _add_to(learner.gradients, trajectory.noted[note], vector)


@kernel
def _push(learner: Any, part: int, total: Vector, push: float) -> Vector:
    """Push a score up: its head's share is added here, and that of the rows behind it is returned."""
    _add_to(learner.gradients, part, _reals(output(total)) * (push / ONE))
    return where_positive(total, read_row(learner.weights, part) * push)


@kernel
def _advantage(learner: Any, network: Any, trajectory: Any, step: Any) -> float:
    """The mover's lambda-return after a step, less the critic's value before it. The critic learns from that too."""
    score = trajectory.scores[step.first_move] / ONE**2
    odds = _exp(-abs(score))
    value = (1 if score > 0 else odds) / (1 + odds)
    advantage = learner.returns[step.seat] - value
    learner.scale += (abs(advantage) - learner.scale) * (1 / 4096)
    if step.seeing > step.judging:
        learner.returns[step.seat] = value + LAMBDA * advantage
        back = _push(learner, network.critic, read_row(trajectory.sums, step.first_move), advantage)
        _add_to_noted(learner, trajectory, step.judging, step.seeing - step.judging, back)
    return advantage


@kernel
def _reinforce(learner: Any, network: Any, trajectory: Any, step: Any, advantage: float, chances: Any) -> None:
    """The policy gradient of one step, with an entropy bonus."""
    part, first = network.parts[step.decision], step.first_move + 1
    scale, top = 1 / (ONE * network.noise), trajectory.scores[first]
    for n in range(step.moves):
        top = max(top, trajectory.scores[first + n])
    total = mean = lifts = 0.0
    for n in range(step.moves):
        gap = (trajectory.scores[first + n] - top) * scale
        chances[n] = _exp(gap)
        total, mean = total + chances[n], mean + chances[n] * gap
        lifts += max(0.0, -FAR - gap)
    share, of_view = 1 / total, step.seeing
    of_move, each = of_view + part.middle - part.first, part.stop - part.middle
    back, pushed = read_row(learner.weights, 0) * 0, False
    for n in range(step.moves):
        chance, gap = chances[n] * share, (trajectory.scores[first + n] - top) * scale
        bonus = LIFT * (max(0.0, -FAR - gap) - chance * lifts) - chance * (gap - mean * share)
        push = advantage * ((n == step.chosen) - chance) + learner.entropy * learner.scale * bonus
        if abs(push) > SLIGHT:
            own = _push(learner, step.decision, read_row(trajectory.sums, first + n), push)
            _add_to_noted(learner, trajectory, of_move + n * each, each, own)
            back, pushed = back + own, True
    if pushed:
        _add_to_noted(learner, trajectory, of_view, of_move - of_view, back)


def backward(learner: Any, network: Any, trajectory: Any) -> int:
    """Go through a game from its end, with each seat's reward in `learner.returns`, and add to the gradients."""
    chances = _new_chances().chances
    for number in range(trajectory.step - 1, -1, -1):
        step = trajectory.steps[number]
        _reinforce(learner, network, trajectory, step, _advantage(learner, network, trajectory, step), chances)
    return 0


@kernel
def _pace(learner: Any, squares: Any, number: int, gradient: Vector, least: float) -> float:
    """One over the size that a gradient has had of late (RMSProp)."""
    square = DECAY * squares[number] + (1 - DECAY) * dot(gradient, gradient) / LANES + 1e-20
    squares[number] = square
    return float(np.sqrt(learner.ramp / (square + least)))


@kernel
def _move(learner: Any, network: Any, row: int, change: Vector) -> None:
    weights = at_most(at_least(read_row(learner.weights, row) + change, -LIMIT / ONE), LIMIT / ONE)
    weights = weights + 1 - 1  # what has shrunk to almost nothing becomes nothing: such numbers are slow
    write_row(learner.weights, row, weights)
    write_row(network.rows, row, _wholes(weights * ONE))
    write_row(learner.gradients, row, weights * 0)


@kernel
def _move_input(learner: Any, network: Any, number: int, rate: float) -> None:
    """Its buckets move singly, and together along their trend. Their mean is held, or every input would act as a bias.

    A steady pull towards nothing (a group lasso) silences an input that is noise, or that another one repeats.
    """
    rows, size = range(network.first_rows[number], network.first_rows[number + 1]), 1e-12
    total = trend = mean = read_row(learner.gradients, 0) * 0
    for row in rows:
        weights, gradient = read_row(learner.weights, row), read_row(learner.gradients, row)
        size += learner.shares[row] * dot(weights, weights) / LANES
        total, trend = total + gradient, trend + gradient * learner.ranks[row]
    trend = trend * (rate * TREND * _pace(learner, learner.trend_squares, number, trend, 0.0))
    least, shrink = RARE * learner.trend_squares[number], min(0.5, rate * learner.shrink[number] / np.sqrt(size))
    for row in rows:
        own = read_row(learner.gradients, row) - total * learner.shares[row]
        own = own * (rate * OWN * _pace(learner, learner.squares, row, own, least))
        change = own + trend * learner.ranks[row] - read_row(learner.weights, row) * shrink
        write_row(learner.gradients, row, change)
        mean = mean + change * learner.shares[row]
    for row in rows:
        _move(learner, network, row, read_row(learner.gradients, row) - mean)


@kernel
def _move_alone(learner: Any, network: Any, row: int, rate: float) -> None:
    gradient = read_row(learner.gradients, row)
    _move(learner, network, row, gradient * (rate * _pace(learner, learner.squares, row, gradient, 0.0)))


def update(learner: Any, network: Any, trajectory: Any) -> int:
    """Take one step along the gradients, and clear them."""
    learner.ramp = DECAY * learner.ramp + 1 - DECAY
    for number in range(network.critic + 1):
        part, rate = network.parts[number], learner.rate * (CRITIC if number == network.critic else 1.0)
        _move_alone(learner, network, number, rate * HEAD)
        _move_alone(learner, network, network.first_rows[part.first], rate * BIAS)
        for given in range(part.first + 1, part.stop):
            _move_input(learner, network, given, rate)
    return 0


@functools.cache
def addresses() -> tuple[int, int]:
    """Those of `backward` and `update`, compiled once for all games."""
    first, second = (entry(function, _ARGUMENTS, from_python=False).address for function in (backward, update))
    return first, second
