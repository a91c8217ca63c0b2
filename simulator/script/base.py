"""The class that a script's game is made from."""

from collections.abc import Callable
from typing import Any

from simulator.script.permitted import Written
from simulator.script.pieces import Player, number_of, seats_of
from simulator.script.runtime import asking, knowing
from simulator.script.runtime.memory import ANNOUNCED, DICE, LIMIT, OVERFLOW, ROLLED, Memory, ScriptError

END = "end"


def _all_at_once(t: Memory, how: str, name: str, options: Callable[[Any], Any], among: Any, or_else: Any) -> Any:
    """No answer shows until all are in: nothing but this list holds them, and a made-up world asks for them again."""
    if t.waiting:
        raise ScriptError(
            "all are asked at once while the options of another such choice are listed. Ask them before it"
        )
    answers: list[Any] = [None for _ in range(t.players)]
    t.waiting = (1 << t.players) - 1 if among is Ellipsis else seats_of(t, among)
    while t.waiting:
        seat = 0
        while not t.waiting >> seat & 1:
            seat += 1
        answers[seat] = t.ask(seat, how, name, options(t.player(seat)), or_else, None)
        t.waiting, t.answered = t.waiting & ~(1 << seat), t.answered | 1 << seat
    t.answered = 0
    return answers


def _leaders(t: Memory) -> Any:
    seats = t.players_from(0, t.players)
    own = [t.game.score(player) for player in seats]
    sums = [sum(own[n] for n in range(t.players) if t.side_of[n] == t.side_of[player._n]) for player in seats]
    return [player for player in seats if not any(_beats(t, sums, n, player._n) for n in range(t.players))]


def _beats(t: Memory, sums: list[int], one: int, other: int) -> bool:
    return bool(t.SIGN * sums[one] * t.weight[one] > t.SIGN * sums[other] * t.weight[other])


def _finish(t: Memory, ending: str, winners: Any) -> None:
    asking.finish(t, t.number_of("ending", ending), seats_of(t, winners))
    t.stop()


def run(t: Memory) -> None:
    """A whole game. If `play` comes to its end, the best score wins, and nobody if all are level."""
    t.game.play()
    ahead = _leaders(t)
    _finish(t, END, ahead if len(ahead) < t.players else [])


def score(t: Memory, seat: int) -> int:
    return int(t.game.score(t.player(seat)))


def progress(t: Memory) -> int:
    return int(t.game.progress())


class Script(Written):
    """A game. docs/scripts.md explains each part."""

    _t: Memory
    players: Any = 2

    @property
    def seats(self) -> Any:
        """The players, in their order."""
        return self._t.players_from(0, self._t.players)

    def starting_with(self, player: Player) -> Any:
        return self._t.players_from(number_of(player), self._t.players)

    @property
    def leaders(self) -> Any:
        """Those whose side has the best score."""
        return _leaders(self._t)

    @property
    def turns(self) -> int:
        return int(self._t.turns)

    @property
    def rounds(self) -> int:
        """How many have ended."""
        return int(self._t.rounds)

    def all_play(self, name: str, options: Callable[[Any], Any], among: Any = ..., or_else: Any = None) -> Any:
        return _all_at_once(self._t, asking.TURN, name, options, among, or_else)

    def all_choose(self, name: str, options: Callable[[Any], Any], among: Any = ..., or_else: Any = None) -> Any:
        return _all_at_once(self._t, asking.CHOOSE, name, options, among, or_else)

    def roll(self, sides: int = 6) -> int:
        if not 1 <= sides <= LIMIT:
            raise ScriptError("a die needs at least one side")
        rolled = 1 + self._t.below(DICE, sides)
        self._t.jot(ROLLED, rolled)
        return int(rolled)

    def pick(self, options: Any) -> Any:
        """One of them, at random."""
        listed = list(options)
        if not listed:
            raise ScriptError("there is nothing to pick from. Test for that first")
        return listed[self._t.below(DICE, len(listed))]

    def announce(self, number: int) -> int:
        """Say a number aloud, though it comes from hidden cards."""
        knowing.say_aloud(self._t, number)
        self._t.jot(ANNOUNCED, number)
        return number

    def count(self, event: str, times: int = 1) -> None:
        number = self._t.number_of("event", event)
        if not -LIMIT <= self._t.events[number] + times <= LIMIT:
            raise ScriptError(OVERFLOW)
        self._t.events[number] += times

    def end_round(self, winners: Any = None) -> None:
        self._t.number_of("feature", "rounds")
        asking.end_round(self._t, seats_of(self._t, winners))

    def finish(self, ending: str, winners: Any = None) -> None:
        """End the game here and now."""
        _finish(self._t, ending, winners)
