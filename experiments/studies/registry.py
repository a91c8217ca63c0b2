"""Every study. An entry here gives it its name in `studies`, its table in a config, and its part in a resume."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import create_model

from experiments.planning.config import Config
from experiments.planning.plan import Plan
from experiments.studies.assumptions import Assumptions, AssumptionsOptions
from experiments.studies.cards import Cards, CardsOptions
from experiments.studies.challenge import Challenge, ChallengeOptions
from experiments.studies.decks.matchups import Matchups, MatchupsOptions
from experiments.studies.markets.combos import Combos, CombosOptions
from experiments.studies.markets.market import MarketStudy
from experiments.studies.markets.trials import MarketOptions
from experiments.studies.protocol import Study
from experiments.studies.standard.playtests import Playtests
from experiments.studies.tournament import Tournament, TournamentOptions
from experiments.studies.training import Training, TrainOptions
from experiments.studies.tuning.tuning import TuneOptions, Tuning
from simulator.files.documents import Shape, reading
from simulator.files.errors import PakliError, within
from simulator.files.names import find
from simulator.files.values import as_list


@dataclass(frozen=True)
class Listing:
    """A study with `own_command` is what `pakli NAME` plays, in place of the line-ups. Its table has no defaults."""

    study: type[Study]
    options: type[Shape]
    own_command: bool = False


STUDIES = {
    "cards": Listing(Cards, CardsOptions),
    "tournament": Listing(Tournament, TournamentOptions),
    "assumptions": Listing(Assumptions, AssumptionsOptions),
    "challenge": Listing(Challenge, ChallengeOptions),
    "matchups": Listing(Matchups, MatchupsOptions),
    "market": Listing(MarketStudy, MarketOptions),
    "combos": Listing(Combos, CombosOptions),
    "tune": Listing(Tuning, TuneOptions, own_command=True),
    "train": Listing(Training, TrainOptions, own_command=True),
}
COMMANDS = [name for name, listing in STUDIES.items() if listing.own_command]


def _study_or_part(typed: Any) -> str:
    study, dot, part = str(typed).partition(".")
    study = find(study, [name for name in STUDIES if name not in COMMANDS], "study")
    return f"{study}.{find(part, getattr(STUDIES[study].study, 'PARTS', ()), f'part of {study}')}" if dot else study


def _config_shape() -> type[Config]:
    name = Annotated[str, reading(_study_or_part)]
    keys: dict[str, Any] = {"studies": (Annotated[list[name], reading(as_list)], [])}
    for key, listing in STUDIES.items():
        keys[key] = (listing.options | None, None) if listing.own_command else (listing.options, listing.options())
    return create_model("WholeConfig", __base__=Config, **keys)


WHOLE_CONFIG = _config_shape()


def studies_for(plan: Plan, kind: str) -> list[Study]:
    studies = []
    for name in [kind] if kind in COMMANDS else plan.studies:
        with within(plan.name), within(name):
            if (options := plan.options(name)) is None:
                raise PakliError(f"the config has no [{name}] table. Add one: see docs/tuning.md.")
            studies.append(STUDIES[name].study(plan, options))
    return [*studies, Playtests(plan)] if plan.config.playtests and kind not in COMMANDS else studies


def idle_tables(config: Config, kind: str) -> Iterator[str]:
    """Notes on the studies' tables that a run will not use."""
    if config.playtests and kind in COMMANDS:
        yield f"The playtests are not checked by pakli {kind}, but by pakli run."
    asked = {name.partition(".")[0] for name in config.studies}
    for name in STUDIES if kind not in COMMANDS else ():
        if name in COMMANDS and getattr(config, name):
            yield f"The [{name}] table has no effect here. It is for: pakli {name}"
        elif name not in COMMANDS and name in config.model_fields_set and asked and name not in asked:
            yield f"The [{name}] options have no effect, since '{name}' is not among the studies."


def idle_precision(config: Config, kind: str) -> Iterator[str]:
    if config.precision is not None and kind in COMMANDS:
        yield f"The precision is ignored by pakli {kind}, which plays set numbers of games."
    elif config.precision is not None:
        for name in dict.fromkeys(name.partition(".")[0] for name in config.studies):
            yield f"The precision is ignored by the {name} study, which plays set numbers of games."
