"""The files of a report: one self-contained HTML page, its figures, and a summary in Markdown."""

import base64
import re
from pathlib import Path

import jinja2

from reports.contents import BRACKETS, Contents
from reports.parts import Table

PAGE = "report.html"


def _anchor(name: str) -> str:
    """A chart's name may hold a user's text. This keeps it distinct, and safe in a link and as a file name."""
    return re.sub(r"[^a-z0-9_-]", lambda match: f"{ord(match[0]):x}", name)[:120]


def _rules(contents: Contents) -> list[Table]:
    manifest = contents.run.manifest
    rules = [
        (
            rule["rule"],
            rule["value"] + f" (default {rule['default']})" * (rule["value"] != rule["default"]),
            rule["source"],
            rule["meaning"],
        )
        for rule in manifest["game"]["rules"]
    ]
    note = "Printed: the rule text says so. Assumed: the text leaves it open. House: an option for designers."
    changes = [
        (name, ", ".join(f"{k} = {v}" for k, v in own.items())) for name, own in manifest["variants"].items() if own
    ]
    tables = [Table("The baseline rules", ["Rule", "Value", "Source", "Meaning"], rules, note=note)]
    return tables + [Table("What each variant changes", ["Variant", "Changes"], changes)] * bool(changes)


def markdown(contents: Contents) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>&$#|~])", r"\\\1", " ".join(words.split()))

    lines = [f"**{text(contents.title)}**", "", f"{text(contents.subtitle)}. {contents.warning}".strip(), ""]
    lines += [f"{n}. {text(f.text)} *{text(f.evidence)}*" for n, f in enumerate(contents.findings, 1)]
    command = " ".join(contents.run.manifest["command"].splitlines())
    return "\n".join([*lines, "", f"{BRACKETS} Simulated with Pakli:", "", f"    {command}", ""])


def write_report(contents: Contents, folder: Path) -> Path:
    from reports.charts import draw, in_words

    images = {}
    (folder / "figures").mkdir(exist_ok=True)
    for chart in (chart for section in contents.sections for chart in section.charts):
        png = draw(chart, contents.title)
        (folder / "figures" / f"{_anchor(chart.name)}.png").write_bytes(png)
        images[chart.name] = {"data": base64.b64encode(png).decode(), "words": in_words(chart)}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined,
        trim_blocks=True, lstrip_blocks=True,
    )  # fmt: skip
    templates.filters["anchor"] = _anchor
    html = templates.get_template("page.html").render(
        contents=contents, manifest=contents.run.manifest, images=images, rules=_rules(contents), brackets=BRACKETS
    )
    (folder / "summary.md").write_text(markdown(contents), encoding="utf-8", errors="replace")
    (folder / PAGE).write_text(html, encoding="utf-8", errors="replace")
    return folder / PAGE
