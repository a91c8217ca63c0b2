"""The report and the printed cards in a real browser, and the terminal."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

import pakli
from reports.drawing.markup import TEMPLATES
from reports.page import page as page_of
from reports.parts import Chart, Column, Point, Row, Scorecard, ScorecardCell
from reports.printing import cards_page
from tests.support import EXAMPLES, cli, run, write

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
    assert page.title() == TITLE and page.inner_text("header").startswith(TITLE)
    assert not re.search(r"\b((?i:nan|inf)|None)\b", page.inner_text("body"))
    assert not re.search(r'="[^"]*\b(nan|inf)\b', page.content())
    assert page.locator("figure").count() >= len(list((result.path / "figures").iterdir())) >= 3


def test_findings_claim_no_more_than_the_data_carries(result):
    summary, games = (result.path / "summary.md").read_text(), result.manifest["config"]["games"]
    assert summary.startswith(r"**\<b\>\$5 \& up\$\</b\>**")
    assert ("Every one of the games stopped unfinished" in summary) == (games == 500)
    assert ("dominates" in summary) == ("first seat wins" in summary) == (games == 20_000)
    assert "The seats are fair" not in summary
    assert "<b>" not in result._repr_html_() and "<table" in result._repr_html_()


WORDS_ON_SCREEN = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange();
    range.selectNode(node);
    const box = range.getBoundingClientRect();
    if (box.height && box.top < innerHeight && node.parentElement.checkVisibility()) texts.push(node.data);
  }
  return texts.join(" ").trim().split(/\\s+/).length;
}"""
THREE_VARIANTS = [
    ["run", "deka", "--games=100k", "--no-studies"],
    ["compare", "deka", "--variant=deck.die=0", "--variant=card.plus3.draws=2", "--variant=target=14"],
    ["compare", "kutyavilag", "--variant=starter=rotate", "--variant=ties=share", "--variant=deck.cat=0", "--games=5k"],
]


def opened(browser, html, **options):
    page = browser.new_page(viewport={"width": 1280, "height": 800}, **options)
    page.goto(Path(write("page.html", html)).absolute().as_uri())
    return page


@pytest.mark.parametrize("command", THREE_VARIANTS, ids=["demo", "deka", "kutyavilag"])
def test_three_variants_are_told_in_few_words_under_a_picture(browser, command):
    said = cli(*command, "--lineup=expert", "--out=a").stdout
    assert 60 < len(said.split()) <= 130 and said.replace("á", "a").isascii() and "\x1b" not in said
    page = opened(browser, Path("a/report.html").read_text("utf-8"))
    assert 80 < page.evaluate(WORDS_ON_SCREEN) <= 160
    assert page.locator("#scorecard").bounding_box()["y"] < 400
    assert page.locator("#scorecard .fill").count() == page.locator("#scorecard .whisker").count() == 4 * 6


def test_a_terminal_has_colour_and_bars():
    said = cli(
        *THREE_VARIANTS[1],
        "--lineup=expert",
        "--no-report",
        env=os.environ | {"FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"},
    )
    assert all(part in said.stdout for part in ("\x1b[", "█", "✓", "✗"))


def test_without_a_script_all_can_be_read_and_in_print_nothing_is_folded(browser):
    html = page_of(run({"game": "deka", "games": 500, "variants": {"加一张": {"hand_size": 5}}})._contents)
    page = opened(browser, html, java_script_enabled=False, color_scheme="dark")
    assert "加一张" in page.inner_text("#scorecard") and "plus3" in page.inner_text("#cards")
    assert page.locator("input").is_hidden() and page.locator("#scorecard .exact").first.is_hidden()
    assert "To get the same figures" not in page.inner_text("body")
    page.emulate_media(media="print")
    assert "To get the same figures" in page.inner_text("body") and page.locator("#scorecard .exact").first.is_visible()


def test_three_hundred_cards_can_be_sorted_and_filtered(browser):
    values = {f"Kártya {n}": (n * 7 % 300 - 150) / 1000 for n in range(300)}
    rows = [Row(name, [ScorecardCell(Point("", value, value - 0.01, value + 0.01))]) for name, value in values.items()]
    cards = Scorecard([Column("Worth", "", "points", signed=True)], [Row("unknown", [ScorecardCell()]), *rows])
    page = opened(browser, page_of(replace(run({"game": "deka", "games": 50})._contents, cards=cards)))

    def names():
        return [text.strip() for text in page.locator(".cards tbody th:visible").all_inner_texts()]

    for falling in (True, False):
        page.get_by_role("button", name="Worth").click()
        assert names() == [*sorted(values, key=values.get, reverse=falling), "unknown"]
    page.get_by_role("button", name="Card").click()
    page.fill("#cards input", "kartya 29")
    assert names() == ["Kártya 29", *(f"Kártya {n}" for n in range(290, 300))]


def drawn(browser, macro, subject, width="auto"):
    html = '<style>{% include "pictures.css" %} body { width: {{ width }} }</style>{% import "pictures.html" as draw %}'
    template = TEMPLATES.from_string(html + "{{ draw[macro](subject) }}")
    return opened(browser, template.render(macro=macro, subject=subject, width=width))


def test_any_page_can_draw_a_scorecard_to_scale(browser):
    points = Point("", 20, 18, 22), Point("", 36, 32, 40)
    card = Scorecard(
        [Column("Length", "turns", "number", reference=20)], [Row("a", [ScorecardCell(own)]) for own in points]
    )
    page = drawn(browser, "scorecard", card)
    whole, fill, whisker, now = (page.locator(x).last.bounding_box() for x in (".bar", ".fill", ".whisker", ".dashed"))
    ends = [fill["x"] + fill["width"], whisker["x"], whisker["x"] + whisker["width"], now["x"]]
    assert [40 * (end - whole["x"]) / whole["width"] for end in ends] == pytest.approx([36, 32, 40, 20], abs=0.2)


@pytest.mark.parametrize("width", ["300px", "900px"])
def test_the_bars_of_a_chart_share_one_scale_whatever_stands_beside_them(browser, width):
    points = [Point("a", 2, 1, 3, "now"), Point("a", 123_456_789, 1e8, 2e8, "a series with a long name")]
    page = drawn(browser, "chart", Chart("", points, "number", "Turns", "9 games"), width)
    first, second = (own.bounding_box() for own in page.locator(".bar").all())
    assert (first["x"], first["width"]) == (second["x"], second["width"]) and first["width"] > 80


@pytest.mark.parametrize(
    "word", ["draw a card, then", "WOMBAT MEWS", "抽一张牌然后弃掉", "Donaudampfschifffahrtsgesellschaft"]
)
def test_a_printed_card_holds_all_its_text_or_is_named(browser, word):
    faces = [
        {"name": f"card {n}", "meaning": "", "lines": [f"{word} " * n, word], "copies": 1} for n in range(1, 260, 4)
    ]
    page = opened(browser, cards_page("Deck", faces).decode())
    cut = page.evaluate("[...document.querySelectorAll('.face')].map(f => f.scrollHeight > f.clientHeight)")
    named = [f"The card {face['name']} has more text" in page.content() for face in faces]
    assert any(cut) and not any(named[:4])
    assert all(is_named for is_cut, is_named in zip(cut, named, strict=True) if is_cut)


def test_a_card_that_cannot_be_printed_whole_is_named_in_a_note():
    trait = f'text = Trait("{"word " * 400}end", choices=["{"word " * 400}end"])\n    points = Trait('
    text = (EXAMPLES / "auction.py").read_text("utf-8").replace("points = Trait(", trait)
    deck = pakli.cards(write("wordy.py", text), "cards.html")
    assert deck.attrs["notes"][0].startswith("The card spy has more text than fits")


def test_cards_print_nine_to_a_page_at_their_real_size_with_all_their_words(browser):
    everything = dict.fromkeys(["swaps", "rolls", "requests", "again"], True) | {"steals": 2, "opponent_draws": 2}
    pakli.cards("deka", "cards.html", rules={"card": {"long name " * 6: {"like": "plus3", **everything}}})
    page = browser.new_page()
    page.goto(Path("cards.html").absolute().as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 72 / 9
    size = page.locator(".card").first.bounding_box()
    assert [round(size[side] * 25.4 / 96) for side in ("width", "height")] == [63, 88]
    assert page.evaluate("[...document.querySelectorAll('.face')].every(f => f.scrollHeight <= f.clientHeight)")
