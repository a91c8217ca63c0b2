"""A small game in the working folder, and a studio that runs as a user would start it."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from pakli.studio.messages import Openable, Question, Try
from pakli.studio.worker.workspace import Workspace
from tests.support import PAKLI, ROOT, write

CONFIG = """# My own notes.
game = "fete.py"
games = 4000
lineups = ["random"]

[rules]
hand_size = 4  # as at home
"""


def lay_out(folder="."):
    for name in ("fete.py", "fete.csv"):
        shutil.copy(Path(__file__).with_name(name), folder)
    return write(Path(folder, "fete.toml"), CONFIG)


def edit(path, old, new):
    """As another program would."""
    text = Path(path).read_bytes()
    assert old.encode() in text
    Path(path).write_bytes(text.replace(old.encode(), new.encode()))


def workspace(name="fete.toml", is_given=False):
    Path("scratch").mkdir(exist_ok=True)
    return Workspace(Openable(name, is_given=is_given), Path("scratch"))


def question(*changes):
    return Question(tuple(Try(number, own) for number, own in enumerate(changes, 1)), "", 0)


class Served:
    def __init__(self, *arguments, folder=".", command=PAKLI, path=ROOT):
        self.process = subprocess.Popen(
            [*command, "studio", "--no-browser", *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(path)},
            stdout=subprocess.PIPE,
            text=True,
        )
        self.address = self.process.stdout.readline().split()[-1]

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        return self.process.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def turn_to(page, panel):
    page.get_by_role("tab", name=panel).click()


def type_in(page, name, value):
    page.get_by_role("textbox", name=name).fill(str(value))
    page.keyboard.press("Enter")


def cell(page, card, column):
    place = page.get_by_role("columnheader", name=column, exact=True).get_attribute("col-id")
    row = page.get_by_role("row").filter(has=page.locator('[col-id="name"]').get_by_text(card, exact=True))
    return row.locator(f'[col-id="{place}"]')


def type_in_cell(page, card, column, value):
    cell(page, card, column).click()
    cell(page, card, column).locator("input").fill(str(value))
    page.keyboard.press("Enter")
