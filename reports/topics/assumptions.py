"""Which of the rule book's open points matter."""

from reports.parts import Finding, Run, Section, Table, sample
from reports.topics.variants import forest, verdict_table
from reports.words import change, listed, moved, movement


def section(run: Run) -> Section | None:
    rows = run.rows("assumptions")
    if not rows:
        return None
    result, ranked = Section("assumptions", "Assumptions"), []
    by_rule = {rule: [row for row in rows if row.rule == rule] for rule in dict.fromkeys(row.rule for row in rows)}
    tops = {rule: max(own, key=lambda row: (moved(row), row.impact)) for rule, own in by_rule.items()}
    for rule, top in tops.items():
        if moved(top):
            effect = f"With {top.reading}, {movement(top)}: {change(top)}"
        elif all(row.same_games for row in by_rule[rule]):
            effect = "Never came into play: every game went the same way"
        else:
            effect = "Negligible" if all(row.verdict == "negligible" for row in by_rule[rule]) else "Too small to tell"
        ranked.append((str(top.rank) if top.impact else "", rule, effect))
    result.paragraphs.append(
        "The rule text leaves some points open. Each other reading was played against the baseline."
    )
    weighty = [top for top in tops.values() if top.impact > 1]
    reading = "Each dot is one other reading of a rule. Inside the green band it does not matter which is right."
    for metric in dict.fromkeys([run.main, "turns", *(top.metric for top in weighty[:1])]):
        if own := [row for row in rows if row.metric == metric]:
            result.charts.append(forest(f"assumed-{metric}", own, reading))
    if weighty:
        top = weighty[0]
        text = (
            f"The rule book should settle {listed(row.rule for row in weighty[:3])} first: with {top.variant},"
            f" {movement(top)}."
        )
        result.findings.append(Finding(text, f"Change: {change(top)}; {sample(top)}.", f"assumed-{top.metric}", 47))
    result.tables.append(
        Table(
            "Assumed rules, the weightiest first",
            ["Rank", "Rule", "Largest effect"],
            ranked,
            False,
            f"{sample(rows[0])}.",
        )
    )
    result.tables.append(verdict_table("Every reading", rows))
    return result
