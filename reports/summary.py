"""A run in a few lines, for the terminal and for a notebook."""

import html
from collections.abc import Iterator

from reports.contents import BRACKETS, Contents
from reports.words import MINUS, count

NOTEBOOK_ROWS = 40


def lines(contents: Contents) -> Iterator[tuple[str, str]]:
    """Each line of the summary, with a Rich style. Old consoles have no true minus sign, so it is a hyphen here."""
    return ((line.replace(MINUS, "-"), style) for line, style in _lines(contents))


def _lines(contents: Contents) -> Iterator[tuple[str, str]]:
    yield contents.title, "bold"
    yield contents.subtitle, "dim"
    if contents.warning:
        yield f"WARNING: {contents.warning}", "bold red"
    for warning in contents.run.manifest.warnings:
        yield f"Note: {warning}", "bold"
    for finding in contents.findings:
        yield f"- {'WARNING: ' * finding.alarm}{finding.text}", "bold red" if finding.alarm else ""
        yield f"  {finding.evidence}", "dim"
    for section in contents.sections:
        yield from ((f"Note: {caution}", "bold") for caution in section.cautions)
        yield from ((remark, "") for remark in section.remarks)
    if contents.findings:
        yield BRACKETS, "dim"


def notebook(contents: Contents) -> str:
    parts = [f"<p>{'<br>'.join(html.escape(line) for line, _ in lines(contents))}</p>"]
    for name, frame in contents.run.tables.items():
        shown = " open" * (name in ("seats", "comparisons", "tuning", "training"))
        table = frame.to_html(index=False, max_rows=NOTEBOOK_ROWS, na_rep="")
        parts.append(
            f"<details{shown}><summary>{html.escape(name)} ({count(len(frame), 'row')})</summary>{table}</details>"
        )
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
