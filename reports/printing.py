"""Pages to print: cards to cut out, and the changes that a tuning asks for at a real table."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from reports.drawing.markup import TEMPLATES
from reports.parts import Table
from reports.run import Run

PER_PAGE = 9
WIDTH, HEIGHT = 130, 200  # of the room on a card, in points
SIZES = (12, 11, 10, 9, 8, 7, 6, 5)
NAME, LINE, GAP = 1.5, 1.25, 0.5  # a name's size, a line's height, and the gap above a paragraph, in sizes


def _width(text: str) -> float:
    """In sizes, and rather too much, since the reader's font is unknown."""
    wide = sum(
        unicodedata.east_asian_width(x) in "WF" or x in "MWmw@%" or (not x.isascii() and not x.isalpha()) for x in text
    )
    return 0.6 * len(text) + 0.45 * wide + 0.15 * sum(letter.isupper() or letter.isdigit() for letter in text)


def _lines(text: str, room: float) -> int:
    lines, used = 1, 0.0
    for width in (_width(f"{word} ") for word in text.split()):
        if used and used + width > room:
            lines, used = lines + 1, 0
        more, used = divmod(used + width, room)
        lines += int(more)
    return lines


def type_size(face: Mapping[str, Any]) -> int | None:
    """The largest at which all of a card's words fit on it."""
    for size in SIZES:
        texts = [*filter(None, [face["meaning"]]), *face["lines"]]
        name = NAME * LINE * _lines(face["name"], WIDTH / size / NAME / 1.15)  # bold letters are wider
        if size * (name + sum(GAP + LINE * _lines(text, WIDTH / size) for text in texts)) <= HEIGHT:
            return size
    return None


def colour_of(trait: Any) -> str:
    """A plain word, which is safe in a style sheet. A browser ignores one that is no colour."""
    return trait if isinstance(trait, str) and trait.isascii() and trait.isalpha() else ""


def overfull(faces: Iterable[Mapping[str, Any]]) -> list[str]:
    return [
        f"The card {face['name']} has more text than fits, even in small type, so its last lines may be cut off."
        for face in faces
        if not type_size(face)
    ]


def cards_page(
    title: str, faces: Sequence[Mapping[str, Any]], opening: Sequence[str] = (), tables: Sequence[Table] = ()
) -> bytes:
    """Any paragraphs and tables come first, on a page of their own."""
    cards = []
    for face in faces:
        looks = {"colour": colour_of(face.get("colour")), "size": type_size(face) or SIZES[-1]}
        cards += [{**face, **looks}] * face["copies"]
    pages = [cards[first : first + PER_PAGE] for first in range(0, len(cards), PER_PAGE)]
    parts = {"title": title, "opening": opening, "tables": tables, "pages": pages, "hints": overfull(faces)}
    return TEMPLATES.get_template("printing.html").render(parts).encode(errors="replace")


def change_tables(run: Run) -> list[Table]:
    def cards(action: str, *texts: str) -> list[list[str]]:
        rows = run.rows("changes", action=action)
        return [[str(row.copies), row.name, *(getattr(row, text).replace("\n", " ") for text in texts)] for row in rows]

    rules = [[row.name, row.meaning, row.before, row.after] for row in run.rows("changes", action="rule")]
    tables = [
        Table("Change these rules", ["Rule", "What it says", "From", "To"], rules),
        Table("Take out these cards", ["Copies", "Card", "It says"], cards("remove", "before")),
        Table("Mark these cards", ["Copies", "Card", "It said", "It now says"], cards("mark", "before", "after")),
        Table("Add these cards", ["Copies", "Card", "It says"], cards("add", "after")),
    ]
    return [table for table in tables if table.rows]


def changes_page(run: Run, title: str) -> bytes:
    met = all(row.all_met for row in run.rows("tuning", role="proposal"))
    opening = [
        "With these changes, the simulated players met every goal."
        if met
        else "No rules that were tried met every goal. These changes came closest: the report shows what they give up.",
        "Everything else stays as in the rules that the tuning started from.",
    ]
    rows = [row for row in run.rows("changes") if row.action in ("add", "mark")]
    faces = [{**row._asdict(), "lines": row.after.splitlines()} for row in rows]
    opening += ["The new and marked cards follow, to cut out."] * bool(faces)
    return cards_page(title, faces, opening, change_tables(run))
