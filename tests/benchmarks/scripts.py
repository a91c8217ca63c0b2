"""Scripts against the tuned games, OpenSpiel and pyminion, and the players that need no line written for them."""

import functools
import logging
import math
import os
import random
import tempfile
from unittest import mock

import numpy as np
import pyspiel
from pyminion.bots.examples import BigMoney, BigMoneySmithy
from pyminion.expansions.base import base_set, smithy
from pyminion.game import Game

from tests.benchmarks.learning import interval, run
from tests.benchmarks.measuring import job_for, played, race, say
from tests.effects.support import HERE
from tests.script import outside
from tests.script.support import BUNDLED
from tests.support import EXAMPLES, row


def games(job):
    return lambda: job.play(job.deals).games


def against_tuned():
    for name, count, target in (("kutyavilag", 3000, 0.6), ("deka", 30_000, None)):
        script, tuned = (games(job_for(game, "random", count)) for game in (str(BUNDLED / f"{name}.py"), name))
        say(f"{name}: the script's random games/s over the tuned game's", *race(script, tuned), target)


def against_code():
    sheet, coded = (str(HERE / name) for name in ("parish.py", "parish_coded.py"))
    for name, player in (("random", "random"), ("written", str(HERE / "parish.toml"))):
        rivals = (games(job_for(game, player, 2000)) for game in (sheet, coded))
        say(f"parish, {name}: games/s with effects in a sheet over those in code", *race(*rivals), 0.7)


def compare(name, ours, samples, rival):
    """`samples` has a row for each of the rival's games."""
    for (what, found), values in zip(ours.items(), np.array(samples, float).T, strict=True):
        mean, error = values.mean(), values.std() / math.sqrt(len(values))
        note = f"Pakli {found.value:.4f}, {rival} {mean:.4f} (standard error {error:.4f})"
        say(f"{name}, {what}: standard errors apart", outside.apart(found, mean, error), note, at_most=3.5)


def spiel_games(game, count=2000):
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    for seed in range(count):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return count


def watched(game, luck):
    """A random game's returns, and each decision as its seat, its action and how many actions were legal."""
    state, made = game.new_initial_state(), []
    while not state.is_terminal():
        if state.is_chance_node():  # in both games, all outcomes are equally likely
            state.apply_action(luck.choice(state.legal_actions()))
            continue
        seats = range(game.num_players()) if state.is_simultaneous_node() else [state.current_player()]
        now = [(seat, luck.choice(legal := state.legal_actions(seat)), len(legal)) for seat in seats]
        made += now
        state.apply_actions([action for _, action, _ in now]) if len(now) > 1 else state.apply_action(now[0][1])
    return state.returns(), made


def their_goofspiel(points, made):
    choices = sum(legal > 1 for *_, legal in made)
    return choices, points[0] > points[1], points[0] != points[1], points[0], abs(points[0] - points[1])


def their_euchre(points, made):
    """An action below 24 is a card. The last of the others is the maker's word on going alone."""
    last = max(place for place, (_, action, _) in enumerate(made) if action >= 24)
    choices, makers = sum(legal > 1 for *_, legal in made), points[made[last][0]]
    return choices, len(made) - last - 1, points[0] > 0, points[0], abs(2 * makers), makers < 0, makers > 1


def against_openspiel():
    for ours, theirs, options in (
        (outside.goofspiel, their_goofspiel, {"returns_type": "total_points"}),
        (outside.euchre, their_euchre, {}),
    ):
        name, luck = ours.__name__, random.Random(1)
        rival, path = pyspiel.load_game(name, options), str(EXAMPLES / f"{name}.py")
        samples = [theirs(*watched(rival, luck)) for _ in range(200_000)]
        compare(name, ours(played(job_for(path, "random", 2_000_000))), samples, "OpenSpiel")
        own = games(job_for(path, "random", 30_000))
        say(f"{name}: games/s over OpenSpiel's", *race(own, functools.partial(spiel_games, rival)), 8)


def minion_games(count):
    """The figures of `outside.township` for each game. Its rules and players are these under other names."""
    hiring, saving = BigMoneySmithy(), BigMoney()
    game = Game([hiring, saving], [base_set], [smithy], log_stdout=False)
    for _ in range(count):
        result = game.play()
        turns, scores = zip(*((own.turns, own.score) for own in result.player_summaries), strict=True)
        yield result.winners == [hiring], result.winners == [saving], sum(turns), scores[0]


def against_pyminion():
    logging.disable()  # which doubles its speed
    random.seed(1)
    path, lineup = str(EXAMPLES / "township.py"), outside.TOWNSHIP_PLAYERS
    compare("township", outside.township(played(job_for(path, lineup, 2_000_000))), [*minion_games(20_000)], "pyminion")
    own = games(job_for(path, lineup, 10_000))
    say("township: games/s over pyminion's", *race(own, lambda: len([*minion_games(100)])), 100)
    logging.disable(logging.NOTSET)


def strength():
    paths = [EXAMPLES / f"{name}.py" for name in ("auction", "goofspiel", "euchre")]
    for path in [*paths, BUNDLED / "deka.py", BUNDLED / "kutyavilag.py"]:
        for name, count in (("search", 2000), ("learned", 50_000)):
            tables = run(str(path), [name, "random"], count, strategies={"learned": {"effort": 0.1}})
            own, others = (row(tables["strategies"], strategy=player) for player in (name, "random"))
            note = f"{100 * own.win_rate:.1f}% ({interval(own)}), where fair is {100 * own.fair:.1f}%"
            say(f"{path.stem}: the least lead of {name} over random, points", 100 * (own.low - others.high), note, 1)


def main():
    against_tuned()
    against_code()
    against_openspiel()
    against_pyminion()
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, PAKLI_CACHE=cache):
        strength()
