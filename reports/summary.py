"""A run in a few lines, for the terminal and for a notebook."""

import html
from collections.abc import Iterator

from reports.answers.terms import Glossary
from reports.contents import Contents
from reports.parts import Finding
from reports.words import MINUS, count

NOTEBOOK_ROWS, MOST_TOLD = 40, 4


def lines(contents: Contents) -> Iterator[tuple[str, str]]:
    """Each line of the summary, with a Rich style. Old consoles have no true minus sign, so it is a hyphen here."""
    return ((line.replace(MINUS, "-"), style) for line, style in _lines(contents))


def _told(contents: Contents) -> list[Finding]:
    """A comparison gives only its answers, and leaves the game as it stands to the report."""
    told = (contents.answers if contents.is_comparison and contents.answers else contents.findings)[:MOST_TOLD]
    return [finding.brief or finding for finding in told] if len(told) > 2 else told


def _lines(contents: Contents) -> Iterator[tuple[str, str]]:
    yield f"{contents.title} ({contents.subtitle})", "bold"
    if contents.warning:
        yield f"WARNING: {contents.warning}", "bold red"
    for warning in contents.run.manifest.warnings:
        yield f"Note: {warning}", "bold"
    told = _told(contents)
    for finding in told:
        yield f"- {'WARNING: ' * finding.alarm}{finding.text}", "bold red" if finding.alarm else ""
        yield f"  {finding.evidence} {finding.mend}".rstrip(), "dim"
    if (left := len(contents.answers) - len(told)) > 0:
        yield f"The report has {count(left, 'more answer')}.", ""
    yield from ((remark, "") for section in contents.sections for remark in section.remarks)
    yield from ((f"Note: {caution}", "bold") for caution in contents.cautions)
    if terms := Glossary(contents.run)(*(text for finding in told for text in (finding.text, finding.evidence))):
        yield terms, "dim"


def notebook(contents: Contents) -> str:
    parts = [f"<p>{'<br>'.join(html.escape(line) for line, _ in lines(contents))}</p>"]
    for name, frame in contents.run.tables.items():
        shown = " open" * (name in ("seats", "comparisons", "tuning", "training"))
        table = frame.to_html(index=False, max_rows=NOTEBOOK_ROWS, na_rep="")
        parts.append(
            f"<details{shown}><summary>{html.escape(name)} ({count(len(frame), 'row')})</summary>{table}</details>"
        )
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
