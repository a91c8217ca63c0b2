import re
import shutil
from pathlib import Path

import pytest

import pakli
from reports import words
from tests.support import run

TITLE = "<b>$5 & up$</b>"
STUDIES = {
    "studies": ["cards", "tournament", "assumptions"],
    "tournament": {"strategies": ["random", "casual", "expert"]},
}
RUNS = {
    "full": {"game": "deka", "games": 20_000, "lineups": ["expert", "expert,random"], **STUDIES},
    "ten games": {"game": "kutyavilag", "games": 10, **STUDIES},
    "one game": {"game": "deka", "games": 1, **STUDIES},
    "unfinished": {"game": "deka", "games": 500, "rules": {"max_turns": 1}, **STUDIES},
}


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the PATH to open the report in")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture(scope="module", params=RUNS)
def result(request, tmp_path_factory):
    config = RUNS[request.param] | {"title": TITLE, "variants": {"<i>$a_b$</i>" * 8: {"target": 8}}}
    return run(config, out=tmp_path_factory.mktemp("run"), report=True)


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_works_offline_at_any_width(browser, result, width):
    page, problems, url = (
        browser.new_page(viewport={"width": width, "height": 800}),
        [],
        (result.path / "report.html").as_uri(),
    )
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on(
        "request", lambda request: request.url == url or request.url.startswith("data:") or problems.append(request.url)
    )
    page.goto(url)
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert not problems
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (
        page.evaluate("[...document.links].filter(a => !document.getElementById(a.hash.slice(1))).map(a => a.hash)")
        == []
    )
    assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt.length > 20)")
    assert page.inner_text("h1") == page.title() == TITLE
    assert not re.search(r"\b((?i:nan|inf)|None)\b", page.inner_text("body"))
    assert 1 <= page.locator("#findings li").count() <= 7
    assert page.locator("img").count() == len(list((result.path / "figures").iterdir())) >= 3


def test_findings_claim_no_more_than_the_data_carries(result):
    summary, games = (result.path / "summary.md").read_text(), result.manifest["config"]["games"]
    assert summary.startswith(r"**\<b\>\$5 \& up\$\</b\>**")
    assert ("Every one of the games stopped unfinished" in summary) == (games == 500)
    assert ("dominates" in summary) == ("first seat wins" in summary) == (games == 20_000)
    assert "seats are fair" not in summary
    assert "<b>" not in result._repr_html_() and "<table" in result._repr_html_()


def test_an_interval_is_rounded_outwards():
    assert words.span(0.21049, 0.21751, "rate") == "21.0% to 21.8%"
    assert words.span(-0.00004, 0.02, "points", signed=True) == "\N{MINUS SIGN}0.1 to +2.0"


def test_cards_print_nine_to_a_page_at_their_real_size_with_all_their_words(browser):
    everything = dict.fromkeys(["swaps", "rolls", "requests", "again"], True) | {"steals": 2, "opponent_draws": 2}
    pakli.cards("deka", "cards.html", rules={"card": {"long name " * 6: {"like": "plus3", **everything}}})
    page = browser.new_page()
    page.goto(Path("cards.html").absolute().as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 72 / 9
    size = page.locator(".card").first.bounding_box()
    assert [round(size[side] * 25.4 / 96) for side in ("width", "height")] == [63, 88]
    assert page.evaluate("[...document.querySelectorAll('.face')].every(f => f.scrollHeight <= f.clientHeight)")
