"""A small game in the working folder, and a studio that runs as a user would start it."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from pakli.studio.messages import Question, Target, Try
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
    return Workspace(Target(name, is_given=is_given), Path("scratch"))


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
