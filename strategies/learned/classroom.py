"""The games of one training: practice that is learnt from, surveys, and matches. All of it is compiled play."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.contract.game import kept_with_first
from simulator.contract.records import record, roomy
from simulator.contract.setup import Setup
from simulator.drivers.play import common_arguments, play, play_entry
from simulator.engine.model import trace_type
from simulator.engine.moves import Engine, engine_for
from simulator.engine.narration import explaining
from simulator.engine.seating import Agent, Seating
from simulator.engine.tally import BLOCKS
from simulator.jit.compiling import Compiled
from simulator.jit.signatures import array_of, float64, int64, tuple_of
from strategies.learned import gradients
from strategies.learned.choosing import NOTEBOOK, SURVEY_BYTES, learned_player, player_address
from strategies.learned.fitting import Survey
from strategies.learned.gradients import PUPIL
from strategies.learned.network import MOUNTED, Network, Team, ask_for
from strategies.learned.rewards import SEEN, Typical, gainer, rewarder
from strategies.learned.sight import sight_of

DEALS_APART = 2**48  # trainings count their deals down from below zero, where no measured deal ever is
BATCH, SURVEY = 3500, 40_000  # in work: a unit is about one real choice
MOVES_A_CHOICE = 16  # a choice among more counts as several
MATCH = 20_000  # games at a time


@dataclass(frozen=True)
class Opposition:
    """A network to start from, and the player of the other seats."""

    start: Network
    rival: Agent


_DONE = record(dict.fromkeys(("games", "work"), np.int64), {"seen": SEEN, "gains": float, "squared_gains": float})


@kept_with_first
def _entry(engine: Engine) -> Compiled:
    call_start, call_play_out, call = engine.call_start, engine.call_play_out, gradients.call
    reward, gain_of = rewarder(engine), gainer(engine)

    def practise(states: Any, traces: Any, records: Any, seatings: Any, desk: Any, code: Any, job: Any) -> int:
        start, play_out, review, improve = code
        seed, first_deal, work, scales = job
        state, trace, rules, due = states[0], traces[0], records[0], 0
        pupil, network, notebook, done = desk[0][0], desk[1][0], desk[2][0], desk[3][0]
        while done.work < work:
            due += min(BATCH, work - due)
            while done.work < due:
                notebook.step = notebook.move = notebook.note = 0
                seating = seatings[(first_deal - done.games) % len(seatings)]
                call_start(start, state, trace, rules, seating, seed, first_deal - done.games)
                call_play_out(play_out, state, trace, rules, seating)
                done.games += 1
                done.work += max(trace.counts.choices, state.table.turns // 4, notebook.move // MOVES_A_CHOICE) + 4
                reward(pupil.rewards, state, rules, scales, done.seen)
                gain = gain_of(state, rules, seating.rotation)
                done.gains, done.squared_gains = done.gains + gain, done.squared_gains + gain * gain
                if review:
                    call(review, pupil, network, notebook)
            if improve:
                call(improve, pupil, network, notebook)
        return 0

    desk = tuple_of(*map(array_of, (PUPIL, MOUNTED, NOTEBOOK, _DONE)))
    job = tuple_of(int64, int64, int64, tuple_of(*[float64] * 3))
    return engine.compile(practise, (*common_arguments(engine), desk, tuple_of(*[int64] * 4), job))


class Classroom:
    """Making one compiles all that it needs. `games` counts those played, and so names the next deal.

    `watch` is shown each seating before it plays.
    """

    def __init__(
        self, setup: Setup, seed: int, number: int, opposition: Opposition | None, watch: Callable[[Seating], None]
    ) -> None:
        self.setup, self.seed, self.opposition, self._watch = setup, seed, opposition, watch
        self.first_deal = -1 - DEALS_APART * (2 * number + bool(opposition))
        self.games, self.typical = 0, Typical()
        engine = engine_for(setup.game)
        self._practise, self._code = _entry(engine).call, (engine.start.address, engine.play_out.address)
        self._learning, self._notebook = gradients.addresses(), roomy(NOTEBOOK)
        player_address(setup.game)
        play_entry(engine)

    def _play(
        self,
        team: Team,
        pupil: np.ndarray,
        work: int,
        learning: tuple[int, int] = (0, 0),
        shaping: float = 0.0,
        rival: Agent | None = None,
    ) -> Any:
        setup, done = self.setup, np.zeros(1, _DONE)
        own = learned_player(setup.game, team, "learned", notebook=self._notebook.ctypes.data)
        rival = self.opposition.rival if self.opposition else rival
        seating = Seating(setup, [own, rival or own], rotate=bool(rival))
        self._watch(seating)
        states, traces = np.zeros(1, setup.game.state_type), np.zeros(1, trace_type(setup.game))
        desk, code = (pupil, team.mounted[0], self._notebook, done), (*self._code, *learning)
        job = (self.seed, self.first_deal - self.games, work, self.typical.scales(setup, shaping))
        with explaining(setup, seating, states, traces):
            self._practise(states, traces, setup.record, seating.records, desk, code, job)
        games, work, seen, *_ = done[0].item()
        self.games += games
        self.typical = self.typical.after(setup, games, work, *seen)
        return done[0]

    def practise(self, team: Team, pupil: np.ndarray, work: int, shaping: float, rival: Agent | None = None) -> float:
        """Play and learn. Among rivals, returns the least that the pupil plausibly gained over its fair share."""
        done = self._play(team, pupil, work, self._learning, shaping, rival)
        mean = done["gains"] / done["games"]
        least = mean - 2 * math.sqrt(max(0, done["squared_gains"] / done["games"] - mean * mean) / done["games"])
        return float(least / self.typical.span(self.setup))

    def survey(self, network: Network, work: int) -> Survey:
        game, notebook = self.setup.game, self._notebook[0]
        team, room = Team(self.setup, [network]), roomy(np.uint8, SURVEY_BYTES)
        of_view, of_move = (set(range(count)) for count in sight_of(game).counts)
        for part in team.mounted[0][0]["parts"]:
            ask_for(part, of_view, of_view, of_move)
        if game.best_score and not self.typical.work:  # one game finds a centre, lest large scores drown their spread
            self._play(team, roomy(PUPIL), 1)
        notebook["survey"], notebook["surveyed"], notebook["met"] = room.ctypes.data, 0, 0
        self._play(team, roomy(PUPIL), min(work, SURVEY))
        notebook["survey"] = 0
        return Survey(room[: notebook["surveyed"]].view(sight_of(game).type), notebook["met"][: len(game.decisions)])

    def _match(self, new: Agent, old: Agent, deals: range) -> np.ndarray:
        """By block, what `new` gains in these deals, times the number of sides: over its fair share among `old`, or
        where there are no rivals over a table of `old`."""
        setup, sides = self.setup, len(self.setup.sides)

        def played(*lineup: Agent) -> np.ndarray:
            self._watch(seating := Seating(setup, lineup, rotate=True))
            return play(setup, seating, self.seed, deals).blocks["team_paid" if setup.game.best_score else "team_wins"]

        if sides == 1:
            return np.asarray(played(new)[:, 0] - played(old)[:, 0])
        paid = played(new, old)
        return np.asarray(sides * paid[:, 0] - paid.sum(1))

    def gains(self, new: Network, old: Network, enough: float, most_games: int) -> bool:
        """Whether one side of `new` may gain `enough` on `old`. It plays until that is clear."""
        setup, sides, sums, games = self.setup, len(self.setup.sides), np.zeros(BLOCKS), 0
        one, rest = (learned_player(setup.game, Team(setup, [n]), name) for name, n in (("new", new), ("old", old)))
        deals = MATCH // sides
        while games < most_games:
            last, self.games, games = self.first_deal - self.games, self.games + deals, games + deals * sides
            sums += self._match(one, rest, range(last - deals + 1, last + 1))
            gains = (sums * BLOCKS / (sides * games) / self.typical.span(setup)).tolist()
            gain, error = statistics.fmean(gains), statistics.stdev(gains) / math.sqrt(BLOCKS)
            if abs(gain - enough) > 2 * error:
                break
        return gain + error > enough
