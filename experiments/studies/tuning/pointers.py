"""The changes of cards and deck lists that a game's findings point to. A search for a mend tries these first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from experiments.planning.lineups import Lineup
from experiments.planning.plan import Plan
from experiments.running.runner import Runner
from experiments.statistics.card_values import dealt_rows
from experiments.studies.decks.matchups import deck_cards
from experiments.studies.markets.pricing import Pricing
from experiments.studies.markets.trials import watched_lineup
from simulator.contract.decks import COPIES
from simulator.contract.settings import CARD
from simulator.files.errors import PakliError
from simulator.files.names import fold
from simulator.script.probes.markets import market_of

MOST_OF_A_SORT, MOST_GAMES = 3, 100_000

Changes = dict[str, int]


def _step(plan: Plan, card: str, trait: str, by: int) -> Changes:
    """Nothing if the game has no such trait, or the cards of that kind differ in it."""
    now = plan.baseline.current(key := f"{CARD}{fold(card)}.{trait}") if trait else None
    return {} if now is None else {key: now + by}


def _of_market(plan: Plan, runner: Runner, lineup: Lineup) -> Iterator[Changes]:
    """The worst prices singly, and then all together."""
    pricing = Pricing(plan, runner, lineup)
    prices = pricing.fair_prices() if plan.game.price_trait else {}
    for card in sorted(pricing.market.flagged, key=lambda n: -abs(pricing.market.edges[n].value))[:MOST_OF_A_SORT]:
        label = plan.baseline.card_labels[card]
        yield pricing.changes({card: prices[card]}) if card in prices else _step(plan, label, COPIES, -1)
    yield pricing.changes(prices)


def _of_decks(plan: Plan, runner: Runner, lineup: Lineup) -> Iterator[Changes]:
    """The best deck's best cards cost more or give way to poor ones, and the other way round in the worst deck."""
    job, names = plan.job(plan.baseline, lineup), list(plan.game.decks)
    usual = runner.cell(job)
    rows = deck_cards(runner, job)
    ranked = sorted(plan.baseline.possible_roles, key=lambda n: plan.game.score_sign * usual.role(n).value)
    for deck, sign in ((names[ranked[-1]], 1), (names[ranked[0]], -1)):
        rows.sort(key=lambda row: -sign * row["value"])
        cards = [row["card"] for row in rows if row["deck"] == deck]
        yield from (_step(plan, card, plan.game.price_trait, sign) for card in cards[: MOST_OF_A_SORT - 1])
        others = [row["card"] for row in reversed(rows) if cards and row["card"] != cards[0]]
        swaps = (_step(plan, cards[0], deck, -1) | _step(plan, card, deck, 1) for card in others)
        yield next((changes for changes in swaps if _is_possible(plan, changes)), {})


def _of_dealt_cards(plan: Plan, runner: Runner, lineup: Lineup) -> Iterator[Changes]:
    """Not those whose copies are a rule, since all rules are tried anyway."""
    rows = dealt_rows(runner.cell(plan.job(plan.baseline, lineup)), "dealt")
    clear = [row for row in rows if row["verdict"] in ("helps", "hurts") and not plan.game.deck_rule(row["card"])]
    for row in sorted(clear, key=lambda row: -abs(row["value"]))[:MOST_OF_A_SORT]:
        yield _step(plan, row["card"], plan.game.price_trait, 1 if row["value"] > 0 else -1)
        yield _step(plan, row["card"], COPIES, -1)


def _is_possible(plan: Plan, changes: Changes) -> bool:
    with suppress(PakliError):
        setup = plan.baseline.changed(changes)
        return not any(setup.plays_like(known) for known in plan.variants.values())
    return False


def pointed_changes(plan: Plan, runner: Runner) -> list[Changes]:
    setup, lineup = plan.baseline, watched_lineup(plan)
    if not lineup or all(plan.game.deck_rule(kind) for kind in setup.copies):
        return []
    lineup, found = replace(lineup, games=min(lineup.games, MOST_GAMES)), list[Changes]()
    runner.play([plan.job(setup, lineup)], "Looking for cards to change")
    if market_of(setup):
        found += _of_market(plan, runner, lineup)
    if len(plan.game.decks) > 1 and setup.tells_roles_apart:
        found += _of_decks(plan, runner, lineup)
    elif not plan.game.decks:
        found += _of_dealt_cards(plan, runner, lineup)
    return [changes for changes in found if _is_possible(plan, changes)]
