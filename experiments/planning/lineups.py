"""Who plays: a team for each side. Where seats have no partners, a team is one strategy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from simulator.contract.setup import Setup
from simulator.files.errors import PakliError
from strategies.catalogue import MAX_TRAININGS, Catalogue, Strategy

WITH = "+"
Team = tuple[Strategy, ...]


def name_of(team: Team) -> str:
    return WITH.join(strategy.name for strategy in team)


def names_in(teams: Sequence[Team]) -> list[list[str]]:
    return [[strategy.name for strategy in team] for team in teams]


def read_team(typed: str, catalogue: Catalogue) -> Team:
    """A plus sign parts two names, unless the whole is a name or a file."""
    try:
        return (catalogue[typed],)
    except PakliError as error:
        if WITH not in typed:
            raise
        if catalogue.game.sides is None:
            raise PakliError(f"{error} ({WITH} joins partners only in a game with sides.)") from error
    return tuple(catalogue[name] for name in typed.split(WITH))


@dataclass(frozen=True)
class Lineup:
    label: str
    teams: tuple[Team, ...]
    rotate: bool
    games: int

    @classmethod
    def of(cls, *entries: Strategy | Team, games: int, rotate: bool = True) -> "Lineup":
        teams = tuple(entry if isinstance(entry, tuple) else (entry,) for entry in entries)
        mixed = len({strategy.name for team in teams for strategy in team}) > 1
        return cls(",".join(map(name_of, teams)), teams, rotate and mixed, games)

    def with_trainings(self, count: int) -> "Lineup":
        def of(own: Strategy) -> Strategy:
            options = own.learned and own.learned.model_copy(update={"trainings": count})
            return replace(own, learned=options, rollout=own.rollout and of(own.rollout))

        return replace(self, teams=tuple(tuple(map(of, team)) for team in self.teams))

    def doubled(self) -> "Lineup":
        """With twice the games, and twice the trainings as far as that is allowed."""
        return replace(self.with_trainings(min(2 * self.trainings, MAX_TRAININGS)), games=2 * self.games)

    @property
    def strategies(self) -> list[Strategy]:
        return [strategy for team in self.teams for strategy in team]

    @property
    def mixed(self) -> bool:
        return len({strategy.name for strategy in self.strategies}) > 1

    @property
    def rivals(self) -> list[str]:
        """The names of its teams, if they are not all the same."""
        names = list(dict.fromkeys(map(name_of, self.teams)))
        return names if len(names) > 1 else []

    @property
    def skill(self) -> float:
        """0 for a mixed one."""
        return 0 if self.mixed else float(self.strategies[0].skill)

    @property
    def trainings(self) -> int:
        """0 if nobody in it is trained."""
        return min((x.learned.trainings for s in self.strategies if (x := s.learner) and x.learned), default=0)

    def teams_for(self, setup: Setup) -> tuple[Team, ...]:
        """One for each side. With only one side, all are partners."""
        sides = setup.sides
        teams = (tuple(self.strategies),) if sides.against_game else self.teams
        if len(teams) > len(sides) and sides.names:
            raise PakliError(
                f"the line-up {self.label} has more entries than the {len(sides)} sides. Each entry takes a whole "
                f"side. For different partners, join their names with {WITH}."
            )
        if max(len(teams), len({strategy.name for strategy in self.strategies})) > setup.players:
            raise PakliError(
                f"the line-up {self.label} has more strategies than the {setup.players} players. Shorten it."
            )
        if max(map(len, teams)) > max(map(len, sides.seats)):
            raise PakliError(f"the line-up {self.label} has more partners than any side has seats. Shorten it.")
        return tuple(sides.filled(teams))
