"""Why a player made a move, in words."""

import textwrap
from collections import Counter

import numpy as np

from simulator.contract.cards import view_of
from simulator.contract.game import Game, kept_with_first
from simulator.engine.moves import engine_for
from simulator.engine.narration import say_move
from simulator.engine.seating import Agent
from simulator.jit.compiling import Compiled
from simulator.jit.masks import WIDTH
from simulator.jit.signatures import array_of, int64
from simulator.stories.happenings import Step
from simulator.stories.story import Story
from strategies.catalogue import Strategy
from strategies.written.code import Generated
from strategies.written.files import Preference, StrategyFile

MOST_ENTRIES, MOST_LETTERS = 2, 70
TRIES, SEARCH_TRIES = 200, 10
_HEAD = """\
def scores(states, records, parameters, table, move, out):
    words = words_at(table)
    view, row = view_of(states[0], records[0], states[0].table.seat), 0
    show(view)
    decision = view.table.decision
"""


@kept_with_first
def _scorer(game: Game, entries: tuple[Preference, ...], parameters: tuple[str, ...]) -> tuple[Compiled, np.ndarray]:
    """Writes what each entry gives a move, in a row for each of its options, and returns the number of rows."""
    strategy = StrategyFile.model_construct(prefer=list(entries), parameters=dict.fromkeys(parameters, 0.0))
    code, engine = Generated(strategy, game), engine_for(game)
    source = _HEAD + textwrap.indent(f"{code.scores()}return row\n", "    ")
    records = array_of(engine.model.state), array_of(engine.model.rules)
    arguments = (*records, array_of(float), int64, int64, array_of(float, 2))
    return code.compile(source, "scores", arguments, True, view_of=view_of, show=engine.show), code.table


def _scores(story: Story, step: Step, file: StrategyFile) -> dict[int, np.ndarray]:
    """What each entry gives each legal move, with its best option."""
    scorer, words = _scorer(story.setup.game, tuple(file.prefer), tuple(file.parameters))
    states, parameters = np.array([step.before.array]), np.array([file.mistakes, *file.parameters.values()], float)
    found = {}
    for move in step.legal:
        out = np.zeros((WIDTH, len(file.prefer)))
        rows = out[: scorer.call(states, story.setup.record, parameters, words.ctypes.data, move, out)]
        found[move] = rows[rows.sum(1).argmax()]
    return found


def _by_entries(story: Story, step: Step, file: StrategyFile) -> str:
    scores = _scores(story, step, file)
    rival = max((move for move in step.legal if move != step.move), key=lambda move: scores[move].sum())
    own, other, named = scores[step.move], scores[rival], f"'{say_move(story.setup, step.before, rival)}'"
    if np.isclose(own.sum(), other.sum(), rtol=1e-12):
        return f"It scores {own.sum():.4g}, and so does {named}, so chance decided."
    if own.sum() < other.sum():
        return f"This was one of its random moves: it scores {own.sum():.4g}, and {named} {other.sum():.4g}."
    gaps = own - other
    weighty = [n for n in np.argsort(-gaps, kind="stable")[:MOST_ENTRIES] if gaps[n] > 0]
    told = "; ".join(f"{_entry(file, n)} gives {own[n] + 0:.3g} against {other[n] + 0:.3g}" for n in weighty)
    return f"It scores {own.sum():.4g}, and the next best, {named}, {other.sum():.4g}. Most of the lead: {told}."


def _entry(file: StrategyFile, place: int) -> str:
    entry = file.prefer[place]
    words = entry.score if entry.when == "true" else f"when {entry.when}: {entry.score}"
    return f"entry {place + 1} ({textwrap.shorten(words, MOST_LETTERS, placeholder=' ...')})"


def reason(story: Story, step: Step, strategy: Strategy, player: Agent) -> str:
    if len(step.legal) == 1:
        return "It had no other move."
    if strategy.file and strategy.file.prefer:
        return _by_entries(story, step, strategy.file)
    if not (strategy.search or strategy.learned or strategy.plug_in):
        return f"It picked one of its {len(step.legal)} moves at random."
    tries = SEARCH_TRIES if strategy.search else TRIES
    moves = Counter(story.asked(step, player, tries))
    how = "It played the moves out in made-up worlds" if strategy.search else "It goes by its own code"
    text = f"{'It goes by its training' if strategy.learned else how}. Asked {tries} more times, it made this move "
    text += f"in {moves.pop(step.move, 0)}"
    for move, times in moves.most_common(1):
        text += f", and '{say_move(story.setup, step.before, move)}' in {times}"
    return f"{text}."
