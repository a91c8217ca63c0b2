"""What each card is worth, how it is used, and what changing the deck does."""

from typing import Any

from experiments.stored.manifest import RANDOM_SKILL
from experiments.stored.tables import BASELINE
from reports.answers.mends import without_card
from reports.causes import with_skill
from reports.parts import CARDS, Chart, Finding, Point, Run, Section, Table, gain_chart, sample, samples
from reports.stakes import WINS, Stake
from reports.words import capital, change, figure, listed, movement, short

UNRESOLVED = "too small to tell"
STRONGER = " A stronger player may find a use for it: try --lineup learned."
ONLY_RANDOM = (
    "Only random players played, so card values may even have the wrong sign: a card that is good when played "
    "well can be bad when played blindly. Run it with --lineup learned."
)
# For each method: how a title puts the best card's worth, and how to read the chart.
METHODS = {
    "dealt": ("Being dealt {card} adds {value} to the chance of winning",
              "Right of the dashed line, an opening hand is better with this card than with an average one."),
    "dealt_round": ("Being dealt {card} adds {value} to the chance of winning the first round",
                    "The same as for the whole game, but for the first round, where an opening hand counts most."),
    "swapped": ("In mid-game, getting {card} for a random card adds {value} to the chance of winning",
                "The same moment is played on with and without the swap. Right of the dashed line, the swap helps."),
    "banned": ("Never choosing {card} costs {who} {value} of winning chance",
               "Right of the dashed line, doing without it is a loss. Left of it, these players overuse it."),
}  # fmt: skip
SCORE_TITLES = {
    "dealt": "Being dealt {card} makes the final score {value} better",
    "swapped": "In mid-game, getting {card} for a random card makes the final score {value} better",
    "banned": "Never choosing {card} makes {who}'s final score {value} worse",
}


def _stake(run: Run, method: str) -> Stake:
    """A round is won or lost, whatever the game is played for."""
    return WINS if method == "dealt_round" else run.stake


def _worth(run: Run, method: str, card: str, row: Any) -> str:
    stake = _stake(run, method)
    who = "a player" if run.holder == "seat" else "the table" if run.against_game else "a side"
    return (SCORE_TITLES[method] if stake.best else METHODS[method][0]).format(
        card=card, value=stake.gain(row), who=who
    )


def _value_chart(run: Run, method: str, rows: list[Any]) -> Chart:
    rows, reading = sorted(rows, key=lambda row: -row.value), METHODS[method][1]
    helpful = [row for row in rows if row.verdict == "helps"]
    if helpful:
        title = _worth(run, method, run.card(helpful[0].card), helpful[0])
    elif harmful := [row for row in rows if row.verdict == "hurts"]:
        title = f"By the '{method}' method no card clearly helps, and {run.card(harmful[-1].card)} hurts"
    else:
        title = f"By the '{method}' method every card's value is {UNRESOLVED}"
    points = [Point.of(run.card(row.card), row) for row in rows]
    return gain_chart(_stake(run, method), f"cards-{method.replace('_', '-')}", title, reading, sample(rows[0]), points)


def _stage_chart(run: Run, rows: list[Any]) -> Chart:
    early, late = ({row.card: row for row in rows if row.stage == stage} for stage in ("early", "late"))
    gaps = {c: max(late[c].low - early[c].high, early[c].low - late[c].high) for c in early if c in late}
    card = max(gaps, key=gaps.__getitem__, default=None)
    title = "No card's worth clearly changes as the game goes on"
    if card and gaps[card] > 0:
        values = [run.stake.gain(stage[card], signed=True) for stage in (early, late)]
        title = f"Swapping in {run.card(card)} is worth {values[0]} early in the game and {values[1]} late"
    points = [Point.of(run.card(row.card), row, series=row.stage) for row in rows]
    reading = "The swap again, by how near the position is to the end of the game."
    return gain_chart(run.stake, "cards-stages", title, reading, sample(rows[0]), points)


def _naive_chart(run: Run, played: list[Any], causal: list[Any]) -> Chart:
    truth = {row.card: row for row in causal}
    errors = {r: max(r.low - truth[r.card].high, truth[r.card].low - r.high) for r in played if r.card in truth}
    worst = max(errors, key=errors.__getitem__, default=None)
    measure = f"{capital(run.stake.noun)} when played"
    title = f"{measure} is no cause, though here it does not clearly mislead"
    if worst and errors[worst] > 0:
        values = [run.stake.gain(row, signed=True) for row in (worst, truth[worst.card])]
        title = f"{measure} misleads: {run.card(worst.card)} shows {values[0]}, but getting it is worth {values[1]}"
    points = [Point.of(run.card(row.card), row, series=f"{row.method} (a cause)") for row in causal]
    points += [Point.of(run.card(row.card), row, series="played (no cause)") for row in played]
    reading = "'played' is how much better than usual whoever played the card did. Winners may simply play more of it."
    return gain_chart(run.stake, "cards-played", title, reading, samples(causal + played), points)


def _at_best_table(run: Run, table: str, **equal: Any) -> list[Any]:
    """The cards study's rows for the leading line-up, if it watched that one, and otherwise those for its own."""
    watched = [row.lineup for row in run.rows("usage")]
    return run.rows(
        table, lineup=run.leading.label if run.leading.label in watched else next(iter(watched), ""), **equal
    )


def _with_skill(run: Run, card: str) -> str:
    rows = run.rows("cards", variant=BASELINE, method="dealt", card=card)
    return with_skill(run, f"the effect of {card}", rows, run.stake.gain_unit)


def _findings(run: Run, dealt: list[Any]) -> list[Finding]:
    findings, strong = [], _at_best_table(run, "card_flags", flag="dominant")[:1]
    for row in strong:
        text = _worth(run, row.basis, "it", row)
        evidence = f"{run.stake.gain_figure(row)}; {sample(row)}."
        changing = _with_skill(run, row.card) if row.basis == "dealt" else ""
        findings.append(
            Finding(
                f"The card {run.card(row.card)} dominates. {text}, far more than any other.{changing}",
                evidence,
                f"cards-{row.basis}",
                58,
                about=CARDS,
                mend=without_card(run, row.card),
            )
        )
    for row in _at_best_table(run, "card_flags", flag="dead")[:1]:
        doubt = "" if any(lineup.trainings for lineup in run.manifest.lineups) else STRONGER
        how = (
            f"{short(row, 'rate')} of its plays do nothing"
            if row.basis == "no_effect"
            else f"only {short(row, 'rate')} of those drawn are played"
        )
        findings.append(
            Finding(
                f"The card {run.card(row.card)} is nearly dead in {row.lineup} play: {how}.{doubt}",
                f"{figure(row, 'rate')}; {sample(row)}.",
                "cards",
                45,
                about=CARDS,
                mend=without_card(run, row.card),
            )
        )
    clear = sorted((row for row in dealt if row.verdict != UNRESOLVED), key=lambda row: -row.value)
    ends = [row for row in clear[:1] if row.value > 0 and not strong] + [row for row in clear[-1:] if row.value < 0]
    if ends:
        stake = run.stake
        helps = "saves" if stake.best == "lowest" else "adds"
        sizes = {row: stake.gain(row._replace(value=abs(row.value))) for row in ends}
        text = listed(f"{run.card(row.card)} {helps if row.value > 0 else 'costs'} {sizes[row]}" for row in ends)
        text += "" if stake.best else " of winning chance"
        evidence = "; ".join(f"{row.card} {stake.gain_figure(row)}" for row in ends)
        changing = "".join(_with_skill(run, row.card) for row in ends)
        findings.append(
            Finding(
                f"Against an average card in the opening hand, {text}.{changing}",
                f"{evidence}; {sample(ends[0])}.",
                "cards-dealt",
                35 if strong else 42,
                about=CARDS,
            )
        )
    return findings


def _study_tables(run: Run, result: Section) -> None:
    if not run.no_results and (flags := _at_best_table(run, "card_flags")):
        names = dict.fromkeys(row.flag for row in flags)
        cards = {name: listed(dict.fromkeys(run.card(row.card) for row in flags if row.flag == name)) for name in names}
        result.paragraphs.append(
            " ".join(f"{name.capitalize()} in {flags[0].lineup} play: {cards[name]}." for name in names)
        )
    if usage := _at_best_table(run, "usage"):
        cells = {
            (row.card, row.measure): figure(row, "rate" if row.measure == "no_effect" else "number") for row in usage
        }
        measures = {
            "drawn": "Drawn",
            "played": "Played",
            "held": "Held at the end",
            "no_effect": "Plays with no effect",
        }
        rows = [
            (run.card(card), *(cells.get((card, m), "never played") for m in measures))
            for card in dict.fromkeys(r.card for r in usage)
        ]
        result.tables.append(
            Table("How cards are used", ["Card", *measures.values()], rows, note=f"Cards per game; {sample(usage[0])}.")
        )
    if decks := run.rows("deck_changes"):
        moved = [row for row in decks if row.verdict in ("higher", "lower")]
        for metric in dict.fromkeys(row.metric for row in moved):
            top = max((row for row in moved if row.metric == metric), key=lambda row: abs(row.difference))
            result.paragraphs.append(
                f"With {run.card(top.card)} {top.change}, {movement(top)}: {change(top)} in {top.games:,} games."
            )
        effects = {(row.card, row.change, row.metric): f"{change(row)}: {row.verdict}" for row in decks}
        metrics = {
            run.main: capital(run.metric(run.main).label.removeprefix("the ")),
            "turns": "Turns",
            "skill": "Reward for skill",
        }
        metrics = {name: label for name, label in metrics.items() if any(row.metric == name for row in decks)}
        rows = [
            (f"{run.card(c)} {how}", *(effects.get((c, how, m), "") for m in metrics))
            for c, how in dict.fromkeys((r.card, r.change) for r in decks)
        ]
        note = f"Changes from the baseline; {samples(decks)}."
        if "skill" in metrics:
            note += f" The reward for skill is a skilled player's {run.stake.noun} against random ones."
        result.tables.append(Table("Removing or doubling a card", ["Deck", *metrics.values()], rows, note=note))


def section(run: Run) -> Section | None:
    if not run.headline("seats"):
        return None
    result, dealt = Section("cards", "Cards"), run.headline("cards", method="dealt")
    studied = [row for row in run.rows("cards", variant=BASELINE) if row.method != "dealt"]
    if run.no_results or not dealt:
        why = "Nobody won a game" if run.no_results else "The opening hands did not vary enough"
        result.paragraphs.append(f"{why}, so there is no telling what being dealt a card is worth.")
    if not run.no_results:
        whole = {
            m: [row for row in dealt + studied if row.method == m and row.stage == "all"] for m in (*METHODS, "played")
        }
        result.charts += [_value_chart(run, method, whole[method]) for method in METHODS if whole[method]]
        if stages := [row for row in studied if row.stage != "all"]:
            result.charts.append(_stage_chart(run, stages))
        causal = whole["swapped"] or [row for row in dealt if any(row.lineup == x.lineup for x in whole["played"])]
        if whole["played"] and causal:
            result.charts.append(_naive_chart(run, whole["played"], causal))
        result.findings += _findings(run, dealt)
        blind = {lineup.label for lineup in run.manifest.lineups if lineup.skill == RANDOM_SKILL}
        if dealt and blind >= {*run.lineups, *(row.lineup for row in studied)}:
            result.cautions += [ONLY_RANDOM] * any(row.verdict != UNRESOLVED for row in dealt + studied)
            result.paragraphs.append(ONLY_RANDOM)
        rows = [
            (
                run.card(r.card),
                r.method + f", {r.stage}" * (r.stage != "all"),
                _stake(run, r.method).gain_figure(r),
                r.verdict if r.causal else "no cause",
                r.lineup,
                f"{r.games:,}",
            )
            for r in dealt + studied
        ]
        note = " ".join(
            {row.method: f"'{row.method}' is measured against {row.against}." for row in dealt + studied}.values()
        )
        result.tables.append(
            Table("Card values", ["Card", "Method", "Value", "Reading", "Players", "Games"], rows, note=note)
        )
    _study_tables(run, result)
    return result
