"""The course of one training, cut into lessons that can be saved and carried on anywhere.

It has terms of growing length. Each term offers the network every input again, trains it at a falling rate, and prunes
it bit by bit. Training stops after a term that surely brought next to nothing.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from simulator.contract.records import roomy
from simulator.files.disk import packed, unpacked
from strategies.learned.choosing import learned_player
from strategies.learned.classroom import MATCH, SURVEY, Classroom
from strategies.learned.fitting import Survey, blank, grown, shares_and_ranks
from strategies.learned.gradients import BY_INPUT, BY_ROW, PUPIL
from strategies.learned.inputs import MOVE
from strategies.learned.network import ONE, Network, Team
from strategies.learned.pruning import pruned
from strategies.learned.rewards import LONG_GAME, Typical

WORK = 37_000_000  # of a whole course at effort 1; a unit is about one real choice
LESSON = 500_000
ENDS = (1 / 64, 1 / 16, 1 / 4, 1.0)  # of the terms, as shares of the work
SHORTEST_TERM = 100_000
CHALLENGE = 1 / 3  # a challenger's work, all in one term
NEXT_TO_NOTHING = 0.005  # of a win rate, at effort 1
STEPS, MOST_PER_STEP = 40, 250_000  # the rate and the other settings change from step to step

# At the start and the end of a term.
RATE, ENTROPY, SHAPING = (0.005, 0.0), (0.05, 0.004), (0.55, 0.1)
# A player is the mean of the weights from here on. Mixed play goes round in circles, so it needs the longer stretch.
SETTLED, CIRCLING = 0.85, 0.5
SHARP, PROBE, EXPLOITED = 8.0, 1 / 64, 0.01
SHRINK, CRITIC_SHRINK = 0.004, 0.003
PRUNINGS = {0.06: 2.5, 0.15: 1.9, 0.27: 1.4, 0.42: 1.0}  # how far into a term, and to how many times the budget
BUDGET, CRITIC_BUDGET = 42, 52


class Learnt(NamedTuple):
    """With a `share` of 1, `data` is the finished network, and otherwise the progress to go on from."""

    data: bytes
    share: float


@dataclass
class _Term:
    """A term, by the shares of the work at which it starts and ends, and the classroom's count of games then."""

    start: float
    end: float
    began: int = 0
    step: int = 0


def _between(ends: tuple[float, float], part: float) -> float:
    return ends[0] + (ends[1] - ends[0]) * part


class School:
    def __init__(self, room: Classroom, effort: float) -> None:
        self._room, self._setup, self._effort = room, room.setup, effort
        self._whole = WORK * effort * (CHALLENGE if room.opposition else 1)
        ends = [end for end in ENDS if end * self._whole >= SHORTEST_TERM and not room.opposition]
        self._place = _Term(0.0, min(ends, default=1.0))
        self._before = room.opposition.start if room.opposition else None  # the network that this term started from

    def _work(self) -> int:
        return math.ceil(self._whole * (self._place.end - self._place.start))

    def _steps(self) -> int:
        return max(STEPS, self._work() // MOST_PER_STEP)

    def _seat(self, network: Network, survey: Survey | None) -> None:
        """Make a network the pupil. Without a survey, the pupil's other arrays are about to be restored."""
        self._layout, self._team, self._pupil = network, Team(self._setup, [network]), roomy(PUPIL)
        pupil, rows = self._pupil[0], len(network.rows)
        if survey:
            pupil["weights"][:rows] = network.rows / ONE
            pupil["shares"][:rows], pupil["ranks"][:rows] = shares_and_ranks(self._setup, network, survey)
            shrink = np.where(network.parts == network.critic, CRITIC_SHRINK, SHRINK)
            pupil["shrink"][: len(shrink)] = np.where(network.names == MOVE, 0, shrink)

    def _network(self) -> Network:
        return replace(self._layout, rows=self._team.mounted[0][0]["rows"][: len(self._layout.rows)].copy())

    def _averaged(self, since: float = SETTLED) -> Network:
        steps = sum(step / self._steps() >= since for step in range(self._steps()))
        return replace(self._layout, rows=(self._sums[since] // steps).astype(np.int16), sharpness=np.array(SHARP))

    def _finished(self) -> Network:
        """It has learnt to try all good moves, and wins more by keeping to the best. But if a short attempt can then
        exploit it, the game calls for mixed play, and it goes on mixing."""
        sharp, room = self._averaged(), self._room
        if room.opposition or self._setup.sides.against_game:
            return sharp
        work, mixing = math.ceil(min(LESSON, max(SURVEY, self._work() * PROBE))), self._averaged(CIRCLING).mixing
        rival = learned_player(self._setup.game, Team(self._setup, [sharp]), "sharp")
        self._seat(sharp.mixing, room.survey(sharp.mixing, work))
        self._pupil[0]["rate"], self._pupil[0]["entropy"] = 2 * RATE[0], ENTROPY[1]
        room.practise(self._team, self._pupil, work, 0.0, rival)
        return mixing if room.practise(self._team, self._pupil, work, 0.0, rival) > EXPLOITED else sharp

    def _open_term(self) -> None:
        room, before = self._room, self._before
        survey = room.survey(before.mixing if before else blank(len(self._setup.game.decisions)), self._work())
        self._seat(grown(self._setup, survey, room.seed * 2**64 - room.first_deal, before), survey)
        self._place.began, self._sums = room.games, dict.fromkeys((SETTLED, CIRCLING), np.zeros(1, np.int64))

    def _prune(self, times: float) -> None:
        """A greater effort may look at more, and so may a short game, which is quick to play anyway."""
        room, network = self._room, self._network()
        survey = room.survey(network, self._work())
        more = times * math.sqrt(max(1.0, self._effort)) * min(3.0, max(1.0, LONG_GAME / room.typical.work))
        self._seat(pruned(self._setup, network, survey, BUDGET * more, CRITIC_BUDGET * math.sqrt(more)), survey)

    def _step(self) -> int:
        step, steps, room = self._place.step, self._steps(), self._room
        for part, times in list(PRUNINGS.items())[: 1 if room.opposition else None]:  # a challenger need not be quick
            if int(part * steps) == step:
                self._prune(times)
        part, pupil, work = step / steps, self._pupil[0], math.ceil(self._work() / steps)
        pupil["rate"], pupil["entropy"] = _between(RATE, part), _between(ENTROPY, part)
        room.practise(self._team, self._pupil, work, _between(SHAPING, part))
        self._sums |= {since: own + self._network().rows for since, own in self._sums.items() if part >= since}
        self._place.step += 1
        return work

    def _close_term(self) -> bool:
        """Says whether the course is over. If its games are too long for any match, the rest is one last term."""
        network, place, room = self._averaged(), self._place, self._room
        games, slight = room.games - place.began, NEXT_TO_NOTHING / math.sqrt(max(1.0, self._effort))
        if place.end == 1 or (self._before and games >= MATCH and not room.gains(network, self._before, slight, games)):
            return True
        last_match = games * (ENDS[-2] - ENDS[-3]) / (place.end - place.start)
        end = ENDS[ENDS.index(place.end) + 1] if last_match >= MATCH else 1.0
        self._before, self._place = network, _Term(place.end, end)
        return False

    def lesson(self, progress: bytes) -> Learnt:
        """The next one after `progress`, which is empty at the start."""
        work = 0
        if progress:
            self._restore(unpacked(progress))
        while work < LESSON:
            if self._place.step == 0:
                self._open_term()
            work += self._step()
            if self._place.step == self._steps() and self._close_term():
                return Learnt(packed(self._finished().arrays(), small=True), 1.0)
        place = self._place
        return Learnt(packed(self._saved()), _between((place.start, place.end), place.step / self._steps()))

    def _saved(self) -> dict[str, Any]:
        pupil, network, room = self._pupil[0], self._network(), self._room
        arrays = network.arrays("now_") | (self._before.arrays("before_") if self._before else {})
        arrays |= {name: pupil[name][: len(network.rows)] for name in BY_ROW}
        arrays |= {name: pupil[name][: len(network.names)] for name in BY_INPUT}
        arrays |= {"ramp": pupil["ramp"], "stakes": pupil["stakes"]}
        arrays |= {f"sum_{since}": own for since, own in self._sums.items()}
        return arrays | vars(self._place) | {"games": room.games, "typical": room.typical}

    def _restore(self, saved: dict[str, Any]) -> None:
        self._place = _Term(*(saved[name].item() for name in vars(self._place)))
        self._room.games, self._room.typical = int(saved["games"]), Typical(*saved["typical"].tolist())
        self._sums = {since: saved[f"sum_{since}"] for since in (SETTLED, CIRCLING)}
        self._before = Network.of(saved, "before_") if "before_rows" in saved else None
        self._seat(Network.of(saved, "now_"), None)
        self._pupil[0]["ramp"], self._pupil[0]["stakes"] = saved["ramp"], saved["stakes"]
        for name in (*BY_ROW, *BY_INPUT):
            self._pupil[0][name][: len(saved[name])] = saved[name]
