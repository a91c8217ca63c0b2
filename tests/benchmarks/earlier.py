"""Both games' speed against that of an earlier release, which is taken from the repository's history."""

import io
import subprocess
import sys
import tempfile
import zipfile

from tests.benchmarks.measuring import race, say
from tests.support import ROOT

RELEASE, COMMIT = "1.1.0", "2bb575d"  # the last in which a card's effect was fixed by its kind
PLAYER = """
import sys
from tests.support import plan_of
plan = plan_of(sys.argv[1], lineups=[sys.argv[2]], games=sys.argv[3])
job = plan.job(plan.baseline, plan.lineups[0])
for line in sys.stdin:
    print(job.play(job.deals).games, flush=True)
"""


def player(folder, *arguments):
    """A process that plays the same games with the code in a folder, whenever it is asked."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", PLAYER, *arguments], cwd=folder, **pipes)


def asking(process):
    def ask():
        print(file=process.stdin, flush=True)
        return int(process.stdout.readline())

    ask()  # compiles
    return ask


def main():
    archive = subprocess.run(["git", "archive", "--format=zip", COMMIT], cwd=ROOT, capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        for game, games in (("deka", 100_000), ("kutyavilag", 5000)):
            for lineup, count in (("random", games), ("expert", games // 2)):
                with player(ROOT, game, lineup, str(count)) as now, player(folder, game, lineup, str(count)) as then:
                    say(f"{game}, {lineup}: games/s over release {RELEASE}'s", *race(asking(now), asking(then)), 0.9)
