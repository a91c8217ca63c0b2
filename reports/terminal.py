"""Progress on standard error, and plain text and tables on standard output."""

import re
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any, TextIO, cast

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Table as Grid
from rich.text import Text

from reports.outlet import Outlet

LOG_SECONDS = 5  # between progress lines when there is no terminal to redraw


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def show_table(title: str, rows: Sequence[Mapping[str, str]]) -> None:
    if not rows:
        Console().print(Text(f"{title}: none."), "")
        return
    table = Grid(title=Text(title), title_justify="left", box=None, pad_edge=False)
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    for column in columns:
        table.add_column(column, overflow="fold", no_wrap=column == columns[0])
    for row in rows:
        table.add_row(*(Text(row[column]) for column in columns))
    Console().print(table, "")


def show_deck(cards: Sequence[Mapping[str, Any]], in_box: int) -> None:
    """Each card has its name, kind and copies, and then its traits. Those that are off or zero are left out."""
    rows = []
    for (_, name), (_, kind), (_, copies), *traits in (list(card.items()) for card in cards):
        own = [trait if value is True else f"{trait} {value}" for trait, value in traits if value and value != "none"]
        listed = ", ".join(x for x in own if x.count(" ") < 2)
        lines = "\n".join(filter(None, [listed, *(x.replace(" ", ": ", 1) for x in own if x.count(" ") > 1)]))
        rows.append({"card": name, "kind": kind, "copies": str(copies), "traits": lines})
    idle = ["kind"] * all(row["kind"] == row["card"].lower() for row in rows)
    idle += ["copies"] * all(row["copies"] == "0" for row in rows)
    show_table(f"{in_box} cards", [row | dict.fromkeys(idle, "") for row in rows])


class Keyboard:
    """The screen and the keys of people who play."""

    def show(self, line: str) -> None:
        print(printable(line))

    def ask(self, prompt: str) -> str | None:
        """None at the end of the input."""
        print(prompt, end="", flush=True)
        typed = sys.stdin.readline() if sys.stdin else ""
        if not (typed and sys.stdin.isatty()):  # nothing has ended the line yet
            self.show(typed.strip())
        return typed or None

    def hand_over(self, seat: int) -> bool:
        """At a terminal, the last person's cards are wiped before the next one looks."""
        if not (sys.stdin and sys.stdin.isatty()):
            self.show(f"\nFor seat {seat}:")
            return True
        print("\x1b[3J" * Console().is_terminal, end="")  # the lines that have scrolled away, too
        Console().clear()
        return self.ask(f"Seat {seat}, press Enter when only you can see the screen. ") is not None


class ProgressBar:
    """Watches a run. Use it in a `with` block."""

    def __init__(self, quiet: bool = False) -> None:
        self.console = Console(file=cast(TextIO, Outlet(sys.stderr)), quiet=quiet)
        self.live = not quiet and (self.console.is_terminal or self.console.is_jupyter)
        columns = (
            TextColumn("{task.description}"),
            BarColumn(20),
            TextColumn("{task.fields[rate]}"),
            TimeRemainingColumn(),
        )
        self.bar = Progress(*columns, TextColumn("left"), console=self.console, transient=True, disable=not self.live)
        self.task: TaskID | None = None
        self.warned, self.logged = False, time.monotonic()

    def __enter__(self) -> "ProgressBar":
        if self.live:
            self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            self.bar.stop()

    def say(self, text: str) -> None:
        self.console.print(Text(printable(text)), soft_wrap=True)

    def compiling(self) -> None:
        if not self.warned:
            self.say("Compiling. This takes some seconds, and is kept for next time.")
        self.warned = True

    def stage(self, label: str, total: float, of_games: bool = True) -> None:
        if self.task is not None:
            self.bar.remove_task(self.task)
        self.task = self.bar.add_task(label, total=total, rate="", of_games=of_games)

    def advance(self, amount: float) -> None:
        (task,) = self.bar.tasks
        done = task.completed + amount
        rate = done / max(task.elapsed or 0, 1e-3)
        text = f"{done / (task.total or 1):.0%}" + (f", {rate:,.0f} games/s" if task.fields["of_games"] else "")
        self.bar.update(task.id, advance=amount, rate=text)
        if not self.live and done and time.monotonic() > self.logged + LOG_SECONDS:
            self.logged = time.monotonic()
            self.say(f"{task.description}: {text}, {((task.total or 0) - done) / rate:,.0f} s left")
