"""Tests have a cache of their own, and index checks in the built-in games too. test_slips.py runs without those."""

import gc
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["PAKLI_CACHE"] = str(Path(__file__).parent.parent / ".pytest_cache" / "pakli")
os.environ["COLUMNS"] = "200"
gc.set_threshold(50_000)  # as the command line does. It makes compiling quicker


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def untrained_by_default():
    """Most tests are not about learning. So where one names no line-up, only the game's untrained default plays."""
    with mock.patch("experiments.planning.request.default_lineups", lambda command, game: []):
        yield


@pytest.fixture(autouse=True, scope="module")
def compiled_code_is_left_alone():
    """It is millions of objects, which the garbage collector would go through again and again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the PATH to open pages in")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
