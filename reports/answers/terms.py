"""The report's own terms, each explained where it first appears."""

import re

from reports.parts import Run

BRACKETS = "The range after a figure is its 95% interval, where the true figure very likely lies."
_PLAYERS = {
    "random": "random picks any legal move",
    "casual": "casual knows the basics and often slips",
    "expert": "expert follows good rules of thumb",
    "search": "search tries its moves out first",
    "learned": "learned has taught itself",
}


def _terms(run: Run) -> dict[str, str]:
    """By a pattern that finds them."""
    noun, holder = run.stake.noun, run.holder
    labels = [*(lineup.label for lineup in run.manifest.lineups), *(row.lineup for row in run.rows("skill"))]
    names = {name for label in labels for name in re.split("[,+ ]", label)}
    ours = [meaning for name, meaning in _PLAYERS.items() if name in names]
    rivals = "over random play" if run.against_game else "by meeting random players in place of equals"
    return {
        **({} if run.stake.best else {r"\d points?\b": "Points are percentage points: from 25% to 28% is 3."}),
        f"{holder} gap": f"The {holder} gap is the best {holder}'s {noun} less the worst's.",
        "role gap": f"The role gap is the best role's {noun} less the worst's.",
        r"fair is|fair share": "Fair is what each would get if all were equal.",
        "real choice": "A real choice has two or more legal moves.",
        "comeback": "A comeback is a win from behind at half time.",
        "reward for skill": f"The reward for skill is what the best player gains {rivals}, in separate games.",
        "card value|value of": f"A card's value is what being dealt it does to the {noun}.",
        "formality": "A game is a formality once its leader wins nine times in ten.",
        "early leader": "The early leader is ahead after a quarter of the game.",
        "challenger": "A challenger is a player that trains to beat that table.",
        "baseline": "The baseline is the game without any variant.",
        "line-up": "A line-up says who plays.",
        "tolerance": "The tolerance is the largest change that is too small to matter.",
        r"played by": f"The players are programs{': ' * bool(ours)}{', '.join(ours)}.",
        r"\d%? to [^()]{1,12}\)[;.]": BRACKETS,
    }


class Glossary:
    """One for each page, to be shown the page's texts in their order."""

    def __init__(self, run: Run) -> None:
        self._left = _terms(run)

    def __call__(self, *texts: str) -> str:
        """The meanings of the terms that these are the first to use."""
        new = [pattern for pattern in self._left if re.search(pattern, " ".join(texts), re.IGNORECASE)]
        return " ".join(self._left.pop(pattern) for pattern in new)
