"""What differs on a designer's own computer."""

import errno
import html
import os
import re
import shlex
from pathlib import Path

from simulator.files import cache, disk
from simulator.files.names import command_line
from tests.support import cli, run, write


def test_an_old_console_odd_chart_settings_and_no_home_folder_change_nothing():
    arguments = ["compare", "deka", "--variant=target=7", "--lineup=random", "--games=3000"]
    assert cli(*arguments, "--out=plain").returncode == 0
    write("matplotlibrc", "text.usetex: True\nsavefig.bbox: tight\nfont.size: 30\nfigure.facecolor: black")
    odd = {"PYTHONIOENCODING": "cp1250", "MPLBACKEND": "no_such_backend", "HOME": "/dev/null/home"}
    done = cli(*arguments, "--out=odd", env=os.environ | odd, encoding="cp1250")
    assert done.returncode == 0, done.stderr
    assert done.stdout.isascii() and re.search(r'"Play to 7 cards".*\+/-\d', done.stdout, re.DOTALL)
    assert Path("odd/figures/seats.png").read_bytes() == Path("plain/figures/seats.png").read_bytes()


def test_without_a_home_folder_nothing_is_cached(monkeypatch):
    monkeypatch.delenv("PAKLI_CACHE")
    monkeypatch.setattr(cache.platformdirs, "user_cache_dir", lambda name: f"~/.cache/{name}")
    cache.remember("compiled", "a", b"code")
    assert cache.recall("compiled", "a") is None
    assert os.listdir() == []


def test_a_full_cache_drops_what_was_used_longest_ago_and_nothing_of_anyone_elses(monkeypatch):
    monkeypatch.setenv("PAKLI_CACHE", ".")
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    old, used, new = (f"play_{letter * 20}" for letter in "abc")
    for age, name in enumerate([used, old], 1):
        cache.remember("compiled", name, bytes(1000))
        os.utime(f"compiled/{name}", (age, age))
    write("compiled/thesis.txt", "x" * 5000)
    assert cache.recall("compiled", used)
    cache.remember("compiled", new, bytes(1000))
    assert sorted(os.listdir("compiled")) == [used, new, "thesis.txt"]


def test_a_save_outlasts_a_file_that_is_held_open_for_a_moment(monkeypatch):
    replace, refusals = Path.replace, [PermissionError(errno.EACCES, "in use")] * 3

    def held(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", held)
    disk.write_atomically(Path("tally"), b"new")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"tally": b"new"}


def test_printed_commands_use_the_quotes_that_cmd_exe_knows():
    write("my deka.toml", "game = 'deka'\ngames = 100")
    result = run("my deka.toml", out="Ági's runs", report=True)
    assert result.manifest["command"] == 'pakli run "my deka.toml"'
    assert 'pakli replay "Ági\'s runs" --deal' in html.unescape((result.path / "report.html").read_text())
    assert shlex.split(command_line("a b", "$HOME", 'say "no"', "x&y")) == ["a b", "$HOME", 'say "no"', "x&y"]
