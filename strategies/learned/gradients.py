"""The arithmetic of learning, the same for every game: actor-critic gradients from a notebook, and a step along them.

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
from strategies.learned.choosing import NOTEBOOK, output, read_row
from strategies.learned.network import LANES, LIMIT, MAX_INPUTS, MAX_ROWS, MOUNTED, ONE

FORESIGHT = 0.7  # how much of the credit for a move comes from beyond the critic's view of the seat's next decision
MEMORY = 0.99  # of the recent size of a gradient
RARE = 0.2  # a bucket that seldom comes up is paced as if its gradient were at least this share of its input's
FAR, LIFT = 3.5, 0.55  # a move that far below the best is lifted, so that it is still tried now and then
SLIGHT = 1e-5  # a push that is not worth passing on
# Each sort of weight moves at the pupil's rate times this.
OWN, TREND, BIAS, HEAD, CRITIC = 0.8, 0.55, 1.3, 1.4, 1.4

# `shares` and `ranks` say how common each row is, and how far its bucket lies from its input's mean. `shrink` is the
# pull of each input towards nothing, `ramp` how much of MEMORY has been filled, and `stakes` the usual surprise.
BY_ROW, BY_INPUT = ("weights", "shares", "ranks", "squares"), ("trend_squares", "shrink")
PUPIL = record(
    dict.fromkeys(("weights", "gradients"), (np.float32, MAX_ROWS, LANES)),
    dict.fromkeys(BY_ROW[1:], (np.float32, MAX_ROWS)),
    dict.fromkeys(BY_INPUT, (np.float32, MAX_INPUTS)),
    {"rewards": (float, MAX_PLAYERS), "ramp": float, "stakes": float, "rate": float, "entropy": float},
)
_ARGUMENTS = tuple(map(compiled_type, (PUPIL, MOUNTED, NOTEBOOK)))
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
def _add_to_noted(pupil: Any, notebook: Any, first: int, count: int, vector: Vector) -> None:
    for note in range(first, first + count):
        _add_to(pupil.gradients, notebook.noted[note], vector)


@kernel
def _push(pupil: Any, part: int, total: Vector, push: float) -> Vector:
    """Push a score up: its head's share is added here, and that of the rows behind it is returned."""
    _add_to(pupil.gradients, part, _reals(output(total)) * (push / ONE))
    return where_positive(total, read_row(pupil.weights, part) * push)


@kernel
def _judge(pupil: Any, network: Any, notebook: Any, step: Any) -> float:
    """How much better things went for the mover after a step than the critic expected."""
    score = notebook.scores[step.first_move] / ONE**2
    odds = _exp(-abs(score))
    expected = (1 if score > 0 else odds) / (1 + odds)
    surprise = pupil.rewards[step.seat] - expected
    pupil.stakes += (abs(surprise) - pupil.stakes) * (1 / 4096)
    if step.seeing > step.judging:
        pupil.rewards[step.seat] = expected + FORESIGHT * surprise
        back = _push(pupil, network.critic, read_row(notebook.sums, step.first_move), surprise)
        _add_to_noted(pupil, notebook, step.judging, step.seeing - step.judging, back)
    return surprise


@kernel
def _reinforce(pupil: Any, network: Any, notebook: Any, step: Any, surprise: float, chances: Any) -> None:
    """Make the chosen move likelier if things went well, and all moves a little more alike."""
    part, first = network.parts[step.decision], step.first_move + 1
    scale, top = 1 / (ONE * network.noise), notebook.scores[first]
    for n in range(step.moves):
        top = max(top, notebook.scores[first + n])
    total = mean = lifts = 0.0
    for n in range(step.moves):
        gap = (notebook.scores[first + n] - top) * scale
        chances[n] = _exp(gap)
        total, mean = total + chances[n], mean + chances[n] * gap
        lifts += max(0.0, -FAR - gap)
    share, of_view = 1 / total, step.seeing
    of_move, each = of_view + part.middle - part.first, part.stop - part.middle
    back, pushed = read_row(pupil.weights, 0) * 0, False
    for n in range(step.moves):
        chance, gap = chances[n] * share, (notebook.scores[first + n] - top) * scale
        evening = LIFT * (max(0.0, -FAR - gap) - chance * lifts) - chance * (gap - mean * share)
        push = surprise * ((n == step.chosen) - chance) + pupil.entropy * pupil.stakes * evening
        if abs(push) > SLIGHT:
            own = _push(pupil, step.decision, read_row(notebook.sums, first + n), push)
            _add_to_noted(pupil, notebook, of_move + n * each, each, own)
            back, pushed = back + own, True
    if pushed:
        _add_to_noted(pupil, notebook, of_view, of_move - of_view, back)


def review(pupil: Any, network: Any, notebook: Any) -> int:
    """Go through a game from its end, with each seat's reward in `pupil.rewards`, and add to the gradients."""
    chances = _new_chances().chances
    for number in range(notebook.step - 1, -1, -1):
        step = notebook.steps[number]
        _reinforce(pupil, network, notebook, step, _judge(pupil, network, notebook, step), chances)
    return 0


@kernel
def _pace(pupil: Any, squares: Any, number: int, gradient: Vector, least: float) -> float:
    """One over the size that a gradient has had of late (RMSProp)."""
    square = MEMORY * squares[number] + (1 - MEMORY) * dot(gradient, gradient) / LANES + 1e-20
    squares[number] = square
    return float(np.sqrt(pupil.ramp / (square + least)))


@kernel
def _move(pupil: Any, network: Any, row: int, change: Vector) -> None:
    weights = at_most(at_least(read_row(pupil.weights, row) + change, -LIMIT / ONE), LIMIT / ONE)
    weights = weights + 1 - 1  # what has shrunk to almost nothing becomes nothing: such numbers are slow
    write_row(pupil.weights, row, weights)
    write_row(network.rows, row, _wholes(weights * ONE))
    write_row(pupil.gradients, row, weights * 0)


@kernel
def _move_input(pupil: Any, network: Any, number: int, rate: float) -> None:
    """Its buckets move singly, and together along their trend. Their mean is held, or every input would act as a bias.

    A steady pull towards nothing (a group lasso) silences an input that is noise, or that another one repeats.
    """
    rows, size = range(network.first_rows[number], network.first_rows[number + 1]), 1e-12
    total = trend = mean = read_row(pupil.gradients, 0) * 0
    for row in rows:
        weights, gradient = read_row(pupil.weights, row), read_row(pupil.gradients, row)
        size += pupil.shares[row] * dot(weights, weights) / LANES
        total, trend = total + gradient, trend + gradient * pupil.ranks[row]
    trend = trend * (rate * TREND * _pace(pupil, pupil.trend_squares, number, trend, 0.0))
    least, shrink = RARE * pupil.trend_squares[number], min(0.5, rate * pupil.shrink[number] / np.sqrt(size))
    for row in rows:
        own = read_row(pupil.gradients, row) - total * pupil.shares[row]
        own = own * (rate * OWN * _pace(pupil, pupil.squares, row, own, least))
        change = own + trend * pupil.ranks[row] - read_row(pupil.weights, row) * shrink
        write_row(pupil.gradients, row, change)
        mean = mean + change * pupil.shares[row]
    for row in rows:
        _move(pupil, network, row, read_row(pupil.gradients, row) - mean)


@kernel
def _move_alone(pupil: Any, network: Any, row: int, rate: float) -> None:
    gradient = read_row(pupil.gradients, row)
    _move(pupil, network, row, gradient * (rate * _pace(pupil, pupil.squares, row, gradient, 0.0)))


def improve(pupil: Any, network: Any, notebook: Any) -> int:
    """Take one step along the gradients, and clear them."""
    pupil.ramp = MEMORY * pupil.ramp + 1 - MEMORY
    for number in range(network.critic + 1):
        part, rate = network.parts[number], pupil.rate * (CRITIC if number == network.critic else 1.0)
        _move_alone(pupil, network, number, rate * HEAD)
        _move_alone(pupil, network, network.first_rows[part.first], rate * BIAS)
        for given in range(part.first + 1, part.stop):
            _move_input(pupil, network, given, rate)
    return 0


@functools.cache
def addresses() -> tuple[int, int]:
    """Those of `review` and `improve`, compiled once for all games."""
    first, second = (entry(function, _ARGUMENTS, from_python=False).address for function in (review, improve))
    return first, second
