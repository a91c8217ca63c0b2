"""The schedule of one training: whom the learner meets, which policy is kept, and when that is good enough.

Self-play alone can settle in a hole: a poor way to play that nothing near it beats. So a policy must hold its own
against a pool, which has its earlier selves and a racer, who plays for its own standing at an early turn. Then a
challenger trains against it alone. Whoever beats it becomes an opponent, and training goes on.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from simulator.contract.setup import Setup
from simulator.engine.seating import Agent
from strategies.learned.network import CHALLENGER, Network
from strategies.learned.training.figures import figures_moved, results_moved
from strategies.learned.training.fitting import transferred
from strategies.learned.training.phases import PRUNINGS, Phase, Policy
from strategies.learned.training.rewards import Typical
from strategies.learned.training.trainer import Measured, Trainer

WORK = 36_000_000  # of a training from nothing at effort 1, unless it settles sooner; a unit is about one real choice
LEAST_WORK = 100_000  # of a phase, unless it is the only one
LEAST_TRIAL = 1_200_000  # a shorter one could end before a habit has begun to give way
SMALL_GAME = 4  # trials. A game that was learnt in less is learnt from nothing under other rules too
# These are shares of the whole work.
FROM_NOTHING, RELEARNING, FURTHER = (1 / 64, 3 / 64, 3 / 16, 3 / 4), (1 / 8, 1 / 8, 1 / 4), (1 / 8, 1 / 4)
RACE, CHALLENGE, BEST_RESPONSE = 1 / 32, 1 / 48, 1 / 3
TRIAL, LIGHT_TRIAL = 1 / 20, 1 / 80
HORIZON, LEAST_TURNS = 0.5, 8  # a racer's share of a game's turns; for each seat, in a game that is worth a race
# These are gains over a fair share, in spans.
SLIGHT, EXPLOITED, CLEAR = 0.005, 0.01, 0.04
ONE_MORE = 0.5  # of the last phase
KEPT = 0.25  # of the weights that were learnt under other rules, once those prove to be no guide
LATE_SHAPING, MIXED_ENTROPY = (0.15, 0.0), (0.1, 0.06)
EXPLOITING: dict[str, Any] = {"rate": (0.01, 0.0), "entropy": (0.004, 0.004), "shaping": (0.0, 0.0), "prunings": ()}
GENTLY = {"rate": (0.003, 0.0), "shaping": LATE_SHAPING}


class Trained(NamedTuple):
    """A finished player, the challenger that tested it, and the share of a whole training that it took."""

    network: Network
    challenger: Network
    share: float
    typical: Typical

    def arrays(self) -> dict[str, Any]:
        networks = self.network.arrays() | self.challenger.arrays(CHALLENGER)
        return networks | {"share": self.share, "typical": self.typical}

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> "Trained":
        typical = Typical(*arrays["typical"].tolist())
        return cls(Network.of(arrays), Network.of(arrays, CHALLENGER), float(arrays["share"]), typical)


class League:
    """Each of its public methods is a whole training."""

    def __init__(self, trainer: Trainer, effort: float) -> None:
        self._trainer, self._setup, self._effort, self._whole = trainer, trainer.setup, effort, WORK * effort
        self._pool: list[Policy] = []
        self._opponents: list[Network] = []
        self._sparring: Sequence[Agent] = ()
        self._is_mixed = False

    def _phase(self, share: float, **changes: Any) -> Phase:
        """Half of its games are self-play. A greater effort may look at more."""
        others: list[Network | Agent] = [*self._opponents, *self._sparring]
        selves = [None] * max(1, len(others))
        phase = Phase(share * self._whole, (*selves, *others), breadth=math.sqrt(max(1, self._effort)))
        return replace(replace(phase, entropy=MIXED_ENTROPY) if self._is_mixed else phase, **changes)

    def _played(self, policy: Policy) -> Network:
        return policy.mixing if self._is_mixed else policy.greedy

    def _gain(
        self, player: Network | Agent, table: Network, typical: Typical, threshold: float | None, share: float
    ) -> Measured:
        """It may play as many games as that share of the work has."""
        games = share * self._whole / typical.work
        return self._trainer.gain(player, table, typical.span(self._setup), threshold, games)

    def _add_racer(self, policy: Policy) -> None:
        if policy.typical.turns >= LEAST_TURNS * self._setup.players:
            racer = self._trainer.train(policy.greedy, self._phase(RACE, horizon=int(HORIZON * policy.typical.turns)))
            self._pool.append(racer._replace(typical=policy.typical))

    def _best(self, policy: Policy, share: float) -> Policy:
        """The policy if it holds its own against the whole pool, or else whoever beats it by the most.

        Those who beat it are the next opponents, and the last ones stay until they are clearly beaten.
        """
        pool = [(self._gain(x.mixing, policy.mixing, policy.typical, 0, min(share / 4, RACE)), x) for x in self._pool]
        self._opponents = [
            other.mixing
            for gain, other in (pool if not self._setup.sides.against_game else ())
            if gain.low > EXPLOITED or (gain.high > 0 and any(other.mixing is own for own in self._opponents))
        ]
        self._pool.append(policy)
        gain, other = max(pool, key=lambda pair: pair[0].low, default=(Measured(0, 0), policy))
        return other if gain.low > EXPLOITED else policy

    def _has_settled(self, old: Network, policy: Policy, share: float, enough: float) -> bool:
        """Whether a phase brought less than `enough`, and left the game's figures where they were."""
        new, typical = self._played(policy), policy.typical
        if enough < math.inf:
            gain = self._gain(new, old, typical, enough, share)
            if gain.mean + gain.error >= enough:
                return False
        before, after = self._trainer.tallies([(self._setup, old), (self._setup, new)], self._games(typical, share))
        return not figures_moved(self._setup, before, after, typical)

    def _is_done(self, before: Policy, policy: Policy, share: float, enough: float) -> bool:
        """The best moves can stay the same for a while, as the odds behind them still improve."""
        if not self._has_settled(self._played(before), policy, share, enough):
            return False
        if enough == math.inf or self._is_mixed:
            return True
        return self._gain(policy.mixing, before.mixing, policy.typical, 2 * enough, share).mean < 2 * enough

    def _games(self, typical: Typical, share: float) -> float:
        return min(share / 8, TRIAL / 4) * self._whole / typical.work

    def _exploit(self, table: Network, policy: Policy, share: float) -> tuple[Network, Measured]:
        phase = Phase(share * self._whole, (table,), **EXPLOITING)
        challenger = self._trainer.train(policy.greedy, phase).greedy
        return challenger, self._gain(challenger, table, policy.typical, EXPLOITED, share)

    def _challenge(self, policy: Policy) -> tuple[Trained, Measured]:
        """A policy wins more by keeping to its best moves, unless that can be exploited. Then it goes on mixing."""
        share = max(LEAST_WORK / 2, min(CHALLENGE * self._whole, self._trainer.work / 8)) / self._whole
        challenger, gain = self._exploit(policy.greedy, policy, share)
        self._is_mixed = False
        if gain.low > EXPLOITED and not self._setup.sides.against_game:
            other, less = self._exploit(policy.mixing, policy, share)
            if less.high < gain.low or (gain.low > CLEAR and less.mean < gain.mean):
                self._is_mixed, challenger, gain = True, other, less
        return Trained(self._played(policy), challenger, self._trainer.work / self._whole, policy.typical), gain

    def _train(self, start: Network | None, best: Policy | None, shares: Sequence[float], enough: float) -> Trained:
        """Phases of growing length until one has settled, and one more if the last leaves a player who is beaten.

        It goes on from `best`, or else from the network `start`, or else from nothing.
        """
        first = next((n for n, share in enumerate(shares) if share * self._whole >= LEAST_WORK), len(shares))
        shares = [sum(shares[: first + 1]), *shares[first + 1 :]]
        self._pool += [best] if best else []
        for number, share in enumerate([*shares, ONE_MORE * shares[-1]]):
            before, is_last = best, number >= len(shares) - 1
            phase = self._phase(share, shaping=LATE_SHAPING) if number > 1 or start else self._phase(share)
            policy = self._trainer.train(before.greedy if before else start, phase)
            if not (before or start):
                self._add_racer(policy)
            best = self._best(policy, share)
            if not (before or is_last):
                continue
            trained, gain = self._challenge(best)
            if gain.low > CLEAR:
                self._add_opponent(trained)
            elif best is not policy:
                continue
            elif is_last or (before and self._is_done(before, policy, share, enough)):
                break
        return trained

    def _add_opponent(self, beaten: Trained) -> None:
        """Not against mixed play, where to learn one challenger's ways is to open up to the next."""
        if not (self._is_mixed or self._setup.sides.against_game):
            self._opponents.append(beaten.challenger)

    def from_nothing(self) -> Trained:
        return self._train(None, None, FROM_NOTHING, SLIGHT / math.sqrt(max(1.0, self._effort)))

    def _trial(self, parent: Trained, is_light: bool) -> float:
        share = max(min(1.0, parent.share) * TRIAL, LEAST_TRIAL / self._whole)
        return share * LIGHT_TRIAL / TRIAL if is_light else share

    def adapted(self, parent: Trained, home: Setup, is_light: bool) -> Trained:
        """From a player of the rules `home`. A short trial shows whether these ask for other play. A light one keeps
        the parent's inputs, and is for rules that differ only in the copies of their cards."""
        setup, scale, share = self._setup, min(1.0, parent.share), self._trial(parent, is_light)
        if setup.sides != home.sides or parent.share <= SMALL_GAME * share:
            return self.from_nothing()
        self._is_mixed, start = parent.network.is_mixing, transferred(setup, parent.network)
        if not is_light and self._is_misled(parent, home, start, share):
            return self._train(transferred(setup, start, KEPT), None, [scale * x for x in RELEARNING], math.inf)
        policy = self._trainer.train(start, self._phase(share, **GENTLY, prunings=() if is_light else PRUNINGS[-1:]))
        if self._has_settled(start, policy, 2 * share if is_light else share, CLEAR):
            if is_light:
                return Trained(self._played(policy), self._played(policy), share, policy.typical)
            trained, gain = self._challenge(policy)
            if gain.low <= CLEAR:
                return trained
        return self._train(policy.greedy, policy, [scale * x for x in FURTHER], math.inf)

    def _is_misled(self, parent: Trained, home: Setup, start: Network, share: float) -> bool:
        """Whether the moves mean other cards here, or the seats fare otherwise. Habits of whom to attack confirm
        themselves, so no trial would shake them off."""
        if [card.name for card in self._setup.cards] != [card.name for card in home.cards]:
            return True
        tables = (home, parent.network), (self._setup, start)
        before, after = self._trainer.tallies(tables, self._games(parent.typical, share))
        return results_moved(home, before, after, parent.typical)

    def tested(self, trained: Trained, written: Sequence[Agent]) -> Trained:
        """The same player, unless written strategies beat it by much and it does better once it has trained on."""

        def gains(table: Trained, rivals: Sequence[Agent]) -> list[Measured]:
            return [self._gain(rival, table.network, trained.typical, CLEAR, CHALLENGE) for rival in rivals]

        before = gains(trained, written)
        if not (winners := [rival for rival, gain in zip(written, before, strict=True) if gain.low > CLEAR]):
            return trained
        self._is_mixed, self._pool = trained.network.is_mixing, []
        self._opponents, self._sparring = [], [] if self._setup.sides.against_game else winners
        start = Policy(trained.network.greedy, trained.network.mixing, trained.typical)
        further = self._train(None, start, FURTHER, SLIGHT)._replace(share=trained.share)
        is_better = max(gain.high for gain in gains(further, written)) < max(gain.mean for gain in before)
        return further if is_better else trained

    def restricted(self, parent: Trained) -> Trained:
        """For a trainer with a ban: the parent, until a player that has practised under the ban is clearly better."""
        best = table = parent.network
        for share in (min(parent.share, self._trial(parent, is_light)) for is_light in (True, False)):
            opponents = (None,) if self._setup.sides.against_game else (table,)
            phase = self._phase(share, opponents=opponents, prunings=(), **GENTLY)
            policy = self._trainer.train(best, phase)
            tried = best, policy.mixing if table.is_mixing else policy.greedy
            old, new = (self._gain(own, table, policy.typical, None, share / 2) for own in tried)
            if new.mean - old.mean < 2 * math.hypot(new.error, old.error):
                break
            best = tried[1]
        return parent._replace(network=best)

    def best_response(self, parent: Trained, rival: Agent) -> Trained:
        """A long challenge to a table of the rival. It need not be quick, so it keeps more inputs."""
        phase = self._phase(BEST_RESPONSE, opponents=(rival,), shaping=LATE_SHAPING, prunings=PRUNINGS[:1])
        return parent._replace(network=self._trainer.train(parent.network, phase).greedy)
