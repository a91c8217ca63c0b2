import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import pakli
import pakli.kit
import pakli.script
from tests.support import ROOT, cli, write


def test_every_public_name_is_documented():
    docs = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    public = pakli.__all__ + pakli.kit.__all__ + pakli.script.__all__
    assert [name for name in public if not re.search(rf"`(@|pakli\.)?{name}\b", docs)] == []


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_a_run_ends_with_its_report_and_the_report_is_redrawn_without_numba():
    done = cli(
        "compare",
        "DEKA",
        "--variant=deck.die=0,target=8",
        "--set=hand_size=3",
        "--games=2k",
        "--lineup=expert",
        "--out=a",
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"Report: {Path('a', 'report.html')}")
    first = Path("a/report.html").read_bytes()
    os.remove("a/report.html")
    assert python("import pakli.cli, sys; pakli.report('a'); print('numba' in sys.modules)").stdout == "False\n"
    assert Path("a/report.html").read_bytes() == first
    assert cli(*pakli.load("a").manifest["command"].split()[1:], "--out=b", "--no-report").returncode == 0
    assert pakli.load("b").comparisons.equals(pakli.load("a").comparisons)


@pytest.mark.parametrize("arguments", ["run dekka", "run deka --set=target", "compare deka", "report .", "rules chess"])
def test_bad_input_exits_with_2_and_no_traceback(arguments):
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: ") and "Traceback" not in done.stderr


def test_rules_and_strategies_are_listed():
    assert re.search(r"starter +fixed +fixed, rotate, winner +assumed", cli("rules", "Kutyavilág").stdout)
    assert re.search(r"(?s)casual .*racer .*their_best_gain", cli("strategies", "deka").stdout)


def test_a_users_file_that_hides_a_package_is_named():
    write("strategies.py", "")
    assert "strategies.py hides Pakli's own 'strategies' package" in python("import pakli").stderr


def test_the_wheel_has_every_file_that_reports_cards_and_the_studio_need():
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", os.getcwd()], cwd=ROOT, check=True)
    zipfile.ZipFile(next(Path().glob("*.whl"))).extractall("site")
    done = cli("run", "deka-house-rules", "--games=200", "--out=../out", cwd="site")  # that folder is searched first
    assert done.returncode == 0, done.stderr
    page = Path("out/report.html").read_text()
    assert all(part in page for part in ('id="scorecard"', 'id="cards"', "--paper", "onbeforeprint"))
    assert cli("cards", "deka", "--out=../cards.html", cwd="site").returncode == 0
    assert Path("site/pakli/studio/page/studio.css").is_file()
