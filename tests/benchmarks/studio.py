"""How soon the studio answers, from a key press to the figures in a real browser, and whether its memory grows."""

import itertools
import os
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import psutil

from tests.benchmarks.compiling import AUCTION, edited
from tests.benchmarks.measuring import say
from tests.studio.support import Served, cell, press, turn_to, type_in, type_in_cell

# A rule's name, or a card's and a column's, and then the value. A switch has none.
CHANGES = {
    "deka": [("Target", 12), ("Hand size", 5), ("Must play", None), ("plus3", "Draws", 2), ("die", "Copies", 0)],
    "kutyavilag": [("Target", 8), ("Hand size", 5), ("Redraw", None), ("howl", "Draws", 1), ("leash", "Free", None)],
}
ADAPTED_WITHIN = {"deka": 15, "kutyavilag": 45}
SHOWN = """([title, words]) => document.querySelector('.question h2')?.textContent.startsWith(title)
    && document.querySelector('.figures:not(.old) .scorecard') && document.body.textContent.includes(words)"""


@contextmanager
def opened(game, folder):
    from playwright.sync_api import sync_playwright

    with Served(game, folder=folder) as served, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(3_600_000)
        page.goto(served.address)
        yield page, psutil.Process(served.process.pid)


def shown(page, title, words=""):
    page.wait_for_function(SHOWN, arg=[title, words], polling=25)
    return time.perf_counter()


def change(page, *place, value):
    """Returns when it began."""
    turn_to(page, "Cards" if place[1:] else "Rules")
    field = cell(page, *place) if place[1:] else page.locator(".rule", has=page.get_by_text(place[0], exact=True))
    field.hover()
    began = time.perf_counter()
    if value is None:
        field.get_by_role("checkbox" if place[1:] else "switch").click()
    else:
        (type_in_cell if place[1:] else type_in)(page, *place, value)
    return began


def slowest(what, seconds, limit):
    note = f"median {statistics.median(seconds):.2f}; " + ", ".join(f"{own:.1f}" for own in seconds)
    say(f"{what}, the slowest of {len(seconds)} (s)", max(seconds), note, at_most=limit)


def answering(game, folder):
    """The first change only warms it up."""
    first, adapted = [], []
    with opened(game, folder) as (page, _):
        for *place, value in [("Target", 11), *CHANGES[game]]:
            shown(page, "The game as it is", "Finished")
            began = change(page, *place, value=value)
            first.append(shown(page, "Try") - began)
            adapted.append(shown(page, "Try", "that practised these very rules") - began)
            press(page, "Back to the game as it is")
    slowest(f"{game}: first figures after a change", first[1:], 1)
    slowest(f"{game}: those of adapted players", adapted[1:], ADAPTED_WITHIN[game])


def editing(folder):
    (script := Path(folder, "auction.py")).write_text(AUCTION, "utf-8")
    seconds = []
    with opened(script.name, folder) as (page, _):
        shown(page, "The game as it is", "that practised these very rules")
        for number in range(1, 6):
            script.write_text(edited(number), "utf-8")
            began = time.perf_counter()
            seconds.append(shown(page, "The game as it is", f"Toll {number}") - began)
            time.sleep(2)
    slowest("auction: first figures after a saved edit", seconds, 3)


def memory(folder):
    """Each change is a new try, and is left as soon as its figures show."""
    shutil.rmtree(Path(folder, "tries"), ignore_errors=True)
    sizes = {}
    with opened("deka", folder) as (page, server):
        shown(page, "The game as it is", "Finished")
        for number, name in zip(range(1, 601), itertools.cycle(["Max turns", "Target"])):
            type_in(page, name, 2000 + number if name == "Max turns" else 11 + number % 7)
            shown(page, f"Try {number}")
            sizes[number] = sum(own.memory_info().rss for own in (server, *server.children())) / 1e6
    early, late = (statistics.median(sizes[n] for n in range(last - 20, last)) for last in (101, 601))
    say("memory after 500 more changes over that after 100", late / early, f"{early:.0f} MB at first", at_most=1.1)


def main():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, PAKLI_CACHE=f"{folder}/cache"):
        for game in CHANGES:
            answering(game, folder)
        editing(folder)
        memory(folder)
