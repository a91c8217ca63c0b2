"""What a game is played for, a win or a score, and the words for each. A `gain` is a difference of results."""

from dataclasses import dataclass
from typing import Any

from reports.words import amount, at_most, capital, figure, short


@dataclass(frozen=True)
class Stake:
    """`best` is highest or lowest where the score counts, and `name` is what scores are counted in."""

    best: str | None
    name: str

    @property
    def column(self) -> str:
        return "score" if self.best else "win_rate"

    @property
    def unit(self) -> str:
        return "number" if self.best else "rate"

    @property
    def gain_unit(self) -> str:
        return "number" if self.best else "points"

    @property
    def noun(self) -> str:
        return "average score" if self.best else "win rate"

    @property
    def axis(self) -> str:
        return f"Average {self.name} ({self.best} is best)" if self.best else "Games won"

    @property
    def gain_axis(self) -> str:
        if not self.best:
            return "Extra wins in 100"
        return f"{capital(self.name)} {'saved' if self.best == 'lowest' else 'gained'}"

    def merit(self, row: Any, column: str = "") -> float:
        """A row's result, so turned that more is better."""
        return float(getattr(row, column or self.column)) * (-1 if self.best == "lowest" else 1)

    def surely_better(self, one: Any, other: Any) -> bool:
        return bool(one.high < other.low if self.best == "lowest" else one.low > other.high)

    def _named(self, number: str) -> str:
        return f"{number} {self.name}" if self.best else number

    def short(self, row: Any, column: str = "") -> str:
        return self._named(short(row, self.unit, column or self.column))

    def gets(self, row: Any, column: str = "") -> str:
        """Such as "wins 40%" or "averages 3.1 chips"."""
        return f"{'averages' if self.best else 'wins'} {self.short(row, column)}"

    def fair(self, row: Any) -> str:
        return self._named(amount(row.fair, "number", row.high - row.low)) if self.best else amount(row.fair, "rate")

    def gain(self, row: Any, column: str = "value", signed: bool = False) -> str:
        return self._named(short(row, self.gain_unit, column, signed))

    def does(self, row: Any) -> str:
        """What a card's value means, such as "costs 3 wins in 100"."""
        size, is_good = self.gain(row._replace(value=abs(row.value))), row.value > 0
        if self.best:
            return f"makes the score {size} {'better' if is_good else 'worse'}"
        return f"{'is worth' if is_good else 'costs'} {size}"

    def most(self, row: Any) -> str:
        """The upper end of a gain's interval."""
        return self._named(at_most(row.high, self.gain_unit))

    def gain_figure(self, row: Any, column: str = "value", signed: bool = True) -> str:
        return self._named(figure(row, self.gain_unit, column, signed))
