"""The games of one phase of training: rollouts that are learnt from, and surveys of positions. All is compiled play."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.game import kept_with_first
from simulator.contract.records import record, roomy
from simulator.contract.setup import Setup
from simulator.drivers.play import common_arguments, play_entry
from simulator.engine.model import trace_type
from simulator.engine.moves import ASK, NEVER, Engine, engine_for
from simulator.engine.narration import explaining
from simulator.engine.seating import Agent, Ban, Seating
from simulator.jit.compiling import Compiled
from simulator.jit.signatures import array_of, float64, int64, tuple_of
from strategies.learned.network import MOUNTED, Ensemble, Network, ask_for
from strategies.learned.policy import SURVEY_BYTES, TRAJECTORY, learned_player, player_address
from strategies.learned.training import actor_critic
from strategies.learned.training.actor_critic import LEARNER
from strategies.learned.training.fitting import Survey
from strategies.learned.training.rewards import SEEN, Typical, rewarder

SURVEY = 40_000  # in work: a unit is about one real choice
MOVES_A_CHOICE = 4  # a choice among more counts as several

Watch = Callable[[Seating], None]
_DONE = record(dict.fromkeys(("games", "work", "turns"), np.int64), {"seen": SEEN})


@kept_with_first
def _entry(engine: Engine) -> Compiled:
    call_start, call_play_on, call, reward = engine.call_start, engine.call_play_on, actor_critic.call, rewarder(engine)

    def roll_out(states: Any, traces: Any, records: Any, seatings: Any, memory: Any, code: Any, job: Any) -> int:
        start, play_on, backward, update = code
        seed, first_deal, work, batch, horizon, scales = job
        state, trace, rules, due = states[0], traces[0], records[0], 0
        learner, network, trajectory, done = memory[0][0], memory[1][0], memory[2][0], memory[3][0]
        while done.work < work:
            due += min(batch, work - due)
            while done.work < due:
                trajectory.step = trajectory.move = trajectory.note = 0
                seating = seatings[(first_deal - done.games) % len(seatings)]
                call_start(start, state, trace, rules, seating, seed, first_deal - done.games)
                while not state.table.over and not 0 < horizon <= state.table.turns:
                    call_play_on(play_on, state, trace, rules, seating, ASK, NEVER, 1 if horizon else NEVER)
                done.games, done.turns = done.games + 1, done.turns + state.table.turns
                done.work += max(trace.counts.choices, state.table.turns // 4, trajectory.move // MOVES_A_CHOICE) + 4
                reward(learner.returns, state, rules, horizon > 0, scales, done.seen)
                if backward:
                    call(backward, learner, network, trajectory)
            if update:
                call(update, learner, network, trajectory)
        return 0

    memory = tuple_of(*map(array_of, (LEARNER, MOUNTED, TRAJECTORY, _DONE)))
    job = tuple_of(*[int64] * 5, tuple_of(*[float64] * 3))
    return engine.compile(roll_out, (*common_arguments(engine), memory, tuple_of(*[int64] * 4), job))


def compile_for(setup: Setup) -> None:
    """All that a training needs."""
    engine = engine_for(setup.game)
    _ = _entry(engine), play_entry(engine), engine.start, engine.play_on, engine.play_out
    _ = actor_critic.addresses(), player_address(setup.game)


class Venue(NamedTuple):
    """What all games of a training share. The learner keeps to the `ban`. `watch` sees each seating before it plays."""

    setup: Setup
    seed: int
    ban: Ban | None
    watch: Watch


class Environment:
    """`games` counts those played, and so names the next deal.

    The games go in turn to each of the `opponents`, who fill the other sides. None is the learner itself. With a
    `horizon`, they stop at that turn and each side is paid for its own standing.
    """

    def __init__(self, venue: Venue, first_deal: int, opponents: Sequence[Agent | None], horizon: int) -> None:
        self.setup, self.seed, self._ban, self._watch = venue
        self.first_deal = first_deal
        self.games, self.typical, self._opponents, self._horizon = 0, Typical(), opponents, horizon
        self._trajectory, self._surveyed = roomy(TRAJECTORY), roomy(np.uint8, SURVEY_BYTES)

    def _play(
        self,
        own: Ensemble,
        learner: np.ndarray,
        work: int,
        code: tuple[int, int] = (0, 0),
        shaping: float = 0.0,
        batch: int = SURVEY,
    ) -> None:
        setup, engine, done = self.setup, engine_for(self.setup.game), np.zeros(1, _DONE)
        player = learned_player(setup.game, own, "learned", trajectory=self._trajectory.ctypes.data)
        player = replace(player, ban=self._ban)
        seating, *_ = seatings = [Seating(setup, [player, x or player], rotate=bool(x)) for x in self._opponents]
        records = [np.resize(x.records, max(other.rotations for other in seatings)) for x in seatings]
        seating.records = np.concatenate(records, dtype=seating.records.dtype)  # so that halting one halts them all
        self._watch(seating)
        states, traces = np.zeros(1, setup.game.state_type), np.zeros(1, trace_type(setup.game))
        memory, is_race = (learner, own.mounted[0], self._trajectory, done), self._horizon > 0
        job = self.seed, self.first_deal - self.games, work, batch, self._horizon, self.typical.scales(setup, shaping)
        with explaining(setup, seating, states, traces):
            addresses = engine.start.address, engine.play_on.address, *code
            _entry(engine).call(states, traces, setup.record, seating.records, memory, addresses, job)
        games, work, turns, seen = done[0].item()
        self.games += games
        self.typical = self.typical.after(setup, is_race, games, work, turns, *seen)

    def learn(self, own: Ensemble, learner: np.ndarray, work: int, shaping: float, batch: int) -> None:
        self._play(own, learner, work, actor_critic.addresses(), shaping, batch)

    def survey(self, network: Network, work: int, everything: bool) -> Survey:
        """With `everything` it also works out the pieces that the network does not read. It holds until the next."""
        game, trajectory = self.setup.game, self._trajectory[0]
        own, room = Ensemble(self.setup, [network]), self._surveyed
        of_view, of_move = (set(range(count)) for count in own.layout.counts)
        for part in own.mounted[0][0]["parts"] if everything else ():
            ask_for(part, of_view, of_view, of_move)
            own.needs_history = bool(own.layout.historic)
        if (game.best_score or self._horizon) and not self.typical.work:
            self._play(own, roomy(LEARNER), 1)  # one game finds a centre, lest large scores drown their spread
        trajectory["survey"], trajectory["surveyed"], trajectory["met"] = room.ctypes.data, 0, 0
        self._play(own, roomy(LEARNER), min(work, SURVEY))
        trajectory["survey"] = 0
        return Survey(room[: trajectory["surveyed"]].view(own.layout.type), trajectory["met"][: len(game.decisions)])
