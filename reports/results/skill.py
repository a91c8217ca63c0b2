"""Which strategies do best, and how much is left to luck."""

from typing import Any

from reports.parts import Chart, Finding, Point, Run, Section, Table, sample, samples
from reports.results.partners import add_partners
from reports.words import count


def _ladder(run: Run, result: Section) -> None:
    steps, stake = run.rows("ladder", alone="weaker"), run.stake
    if not steps:
        return
    step: Any = next((row for row in steps if row.stronger == "expert"), steps[0])
    field = f"one {step.stronger} player" if len(run.headline("seats")) == 2 else f"a table of {step.stronger} players"
    if run.holder == "side":
        field = f"{'sides' if len(run.headline('sides')) > 2 else 'a side'} of {step.stronger} players"
    result_told = stake.gets(step) + ("" if stake.best else " of games")
    told = f"{step.weaker} {result_told} against {field}; fair is {stake.fair(step)}"
    verdict = "loses" if step.high < step.fair else "beats" if step.low > step.fair else "unclear"
    if stake.best:  # there the fair share moves with the score
        verdict = run.rows("tournament", strategy=step.weaker, field=step.stronger)[0].verdict
    if verdict == "loses":
        kind = "Skill counts, but luck is kind" if step.high >= step.fair / 2 else "Skill decides"
        title = f"{'Skill counts' if stake.best else kind}: {told}"
    elif verdict == "beats":
        title = f"These rules wrong-foot the {step.stronger}: {told}"
    else:
        title = f"Skill does not clearly show: {told}"
    points = [Point.of(f"{row.weaker} against {row.stronger}", row, stake.column) for row in steps]
    reading = f"The weaker player's {stake.noun}. The nearer the dashed line, the more it is luck."
    if stake.best:
        reading = (
            f"The weaker player's average score. The dashed line is the average of all when it meets {step.stronger}."
        )
    result.charts.append(
        Chart("ladder", title, reading, samples(steps), "dots", points, stake.unit, stake.axis, reference=step.fair)
    )
    if verdict != "unclear" or (not stake.best and step.high - step.low < 0.1):
        result.findings.append(Finding(f"{title}.", f"{stake.figure(step)}; {sample(step)}.", "ladder", 48))


def _ranking(run: Run, result: Section, ranking: list[Any], reading: str, reference: float | None) -> None:
    first, stake = ranking[0], run.stake
    close = [row for row in ranking[1:] if not stake.surely_better(first, row)]
    title = f"{first.strategy} is the strongest strategy"
    if close:
        title = f"{first.strategy} ranks highest, but is not clear of {close[0].strategy}"
    points = [Point.of(row.strategy, row, stake.column) for row in ranking]
    result.charts.append(
        Chart("ranking", title, reading, samples(ranking), "dots", points, stake.unit, stake.axis, reference=reference)
    )
    if not close if stake.best else first.high - first.low < 0.1:
        evidence = f"Its {stake.noun} is {stake.figure(first)}; {count(first.games)}."
        result.findings.append(Finding(f"{title}.", evidence, "ranking", 34 if run.rows("ladder") else 90))


def _styles(run: Run, result: Section, ranking: list[Any], matches: list[Any]) -> None:
    stake = run.stake
    for row in (row for row in ranking if row.dominant):
        styles = {other.strategy for other in ranking if other.style and other is not row}
        worst = min((m for m in matches if m.strategy == row.strategy and m.field in styles), key=stake.merit)
        evidence = (
            f"At worst its {stake.noun} is {stake.figure(worst)}, against {worst.field}, where fair is "
            f"{stake.fair(worst)}; {count(worst.games)}."
        )
        text = f"One style dominates: {row.strategy} beats every other style."
        result.findings.append(Finding(text, evidence, "matrix", 38))
        result.paragraphs.append(f"Among the styles, {row.strategy} beats all the others.")
    if not result.paragraphs and sum(row.style for row in ranking) > 1:
        result.paragraphs.append("No style clearly beats all the others.")
    cycles = [
        f"{row.first} beats {row.second}, which beats {row.third}, which beats {row.first}"
        for row in run.rows("cycles")
    ]
    if cycles:
        result.paragraphs.append(f"Rock, paper, scissors: {'; '.join(cycles[:5])}.")
    elif len(ranking) > 2:
        result.paragraphs.append("No three strategies clearly beat each other in a circle.")


def _against_rivals(run: Run, result: Section, ranking: list[Any]) -> None:
    stake, holder, matches = run.stake, run.holder, run.rows("tournament")
    rank, fair = {row.strategy: row.rank for row in ranking}, matches[0]
    _ladder(run, result)
    reading = f"Each strategy's {stake.noun}, over the same set of opponents."
    if stake.best:
        _ranking(run, result, ranking, reading, None)
    else:
        _ranking(run, result, ranking, f"{reading} The dashed line is a fair share.", fair.fair)
    _styles(run, result, ranking, matches)
    matches.sort(key=lambda row: (rank[row.strategy], rank[row.field]))
    best = max(ranking, key=lambda row: row.beats)
    title = f"{best.strategy} clearly beats {best.beats} of the {count(len(ranking) - 1, 'other')}"
    reading = f"Each row plays one {holder} against a table of the column's strategy. "
    if stake.best:
        reading += f"Figures are in {stake.name}, and the {stake.best} is best."
    else:
        reading += (
            f"Purple is above the fair {stake.fair(fair)}, orange below. A figure with a ~ is rough: its interval is "
            "over 10 points wide."
        )
    points = [Point.of(row.field, row, stake.column, row.strategy) for row in matches]
    one = "One side" if holder == "side" else "One player"
    result.charts.append(
        Chart("matrix", title if best.beats else "No strategy clearly beats another", reading, samples(matches), "heat",
              points, stake.unit, stake.axis, "Everyone else", one, reference=None if stake.best else fair.fair)
    )  # fmt: skip
    rows = [(row.strategy, row.field, stake.figure(row), row.verdict, f"{row.games:,}") for row in matches]
    result.tables.append(Table("Every match", [one, "Everyone else", stake.heading, "Verdict", "Games"], rows))


def _against_game(run: Run, result: Section, ranking: list[Any]) -> None:
    stake, steps = run.stake, run.rows("steps")
    _ranking(run, result, ranking, f"Each strategy's {stake.noun} with no other at the table, on the same deals.", None)
    rows = [(row.stronger, row.weaker, stake.gain_figure(row, "gain"), row.verdict, f"{row.games:,}") for row in steps]
    result.tables.append(Table("What skill is worth", ["Strategy", "Over", "Better by", "Verdict", "Games"], rows))


def section(run: Run) -> Section | None:
    ranking = run.rows("ranking")
    if not ranking:
        return None
    result = Section("skill", "Skill and luck")
    if not (run.stake.best or any(row.win_rate for row in [*ranking, *run.rows("tournament")])):
        result.paragraphs.append("Nobody won a game, so the strategies cannot be ranked.")
        return result
    (_against_game if run.against_game else _against_rivals)(run, result, ranking)
    add_partners(run, result)
    result.tables.append(
        Table("The strategies", ["Strategy", "How it plays"], [(row.strategy, row.about) for row in ranking])
    )
    return result
