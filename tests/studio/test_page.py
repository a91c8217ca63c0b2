"""The studio in a real browser. One server runs throughout, and each test opens a game of its own in it."""

import re
import shutil
from pathlib import Path

import psutil
import pytest

from tests.studio.support import CONFIG, Served, cell, edit, lay_out, press, turn_to, type_in, type_in_cell
from tests.support import line_of, row, run, write

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Served(folder=(folder := tmp_path_factory.mktemp("studio"))) as served:
        served.folder = folder
        yield served


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(viewport={"width": 1400, "height": 900}, reduced_motion="reduce")


@pytest.fixture
def tab(context):
    """Opens pages, which must make no error and ask nothing of any other server."""
    problems = []

    def opened(address):
        page, home = context.new_page(), address.split("/")[2]
        page.set_default_timeout(120_000)
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("request", lambda own: home in own.url or own.url.startswith("data:") or problems.append(own.url))
        page.goto(address)
        return page

    yield opened
    for page in context.pages:
        page.close()
    assert problems == []


@pytest.fixture
def page(server, tab, request, monkeypatch):
    monkeypatch.chdir(server.folder)
    lay_out()
    name = write(f"{request.node.name[5:25]}.toml", CONFIG)
    page = tab(f"{server.address}games")
    press(page, f"{name} A config")
    finished(page, "The game as it is")
    page.config = Path(name)
    return page


def finished(page, title):
    expect(page.locator(".question h2")).to_have_text(title)
    expect(page.locator(".status")).to_have_text("Finished")
    expect(page.locator(".figures:not(.old) h1")).to_be_visible()


def gaps(page):
    cells = page.locator('.scorecard td[data-title="Seat gap"]').all()
    return [float(own.get_attribute("data-value")) for own in cells]


def test_changing_rules_by_keyboard_moves_the_figures_beside_the_pinned_baseline(page):
    (before,) = gaps(page)
    expect(page.locator(".played")).to_contain_text("4,000 games, by random bots")
    expect(page.locator(".rule", has=page.locator(".guess"))).to_contain_text("Head start")
    page.get_by_role("slider", name="Head start").press("ArrowLeft")
    finished(page, "Try 1")
    assert gaps(page)[0] == before > gaps(page)[1] + 0.1
    page.get_by_role("switch", name="Doubled").press("Space")
    finished(page, "Try 2")
    page.get_by_role("combobox", name="Tie").press("Enter")
    page.get_by_role("option", name="Guest").click()
    finished(page, "Try 3")
    expect(page.locator(".change")).to_have_count(3)
    page.locator(".answer h1").click()
    page.keyboard.press("Control+z")
    finished(page, "Try 2")
    expect(page.locator(".rule.menu")).to_contain_text("Shared")
    press(page, "Take back: A lead of 1")
    finished(page, "Try 4")
    expect(page.get_by_role("textbox", name="Head start")).to_have_value("2")


def test_values_out_of_range_are_explained_beside_their_fields_and_not_played(page):
    type_in(page, "Head start", 10)
    expect(page.locator(".rule", has_text="Head start").get_by_role("alert")).to_contain_text("0 to 9")
    type_in(page, "Hand size", 1)
    expect(page.locator(".rule", has_text="dealt to each").get_by_role("alert")).to_contain_text("must not be more")
    finished(page, "The game as it is")
    type_in(page, "Rounds", 1)
    finished(page, "Try 1")
    expect(page.locator(".change")).to_have_count(2)
    turn_to(page, "Cards")
    type_in_cell(page, "Bun", "Points", 21)
    expect(cell(page, "Bun", "Points")).to_have_css("--fault", re.compile("0 to 20"))
    finished(page, "Try 1")


def test_cards_are_edited_sorted_and_added_and_names_stay_text(page):
    turn_to(page, "Cards")
    page.get_by_role("columnheader", name="Worth").click()
    first = page.locator('.ag-row[row-index="0"] [col-id="name"]')
    expect(first).to_have_text("Drum")
    type_in_cell(page, "Bun", "Points", 9)
    finished(page, "Try 1")
    expect(first).to_have_text("Bun")
    expect(cell(page, "Bun", "Worth")).to_contain_text(re.compile(r"\+\d.*was .\d"))
    press(page, "Add a card")
    type_in(page, "Its name", MARKUP)
    finished(page, "Try 2")
    type_in_cell(page, MARKUP, "Note", MARKUP)
    finished(page, "Try 3")
    type_in(page, "The try's name", MARKUP)
    expect(page.locator(".scorecard tbody th").last).to_contain_text(MARKUP)
    page.reload()
    turn_to(page, "Cards")
    expect(cell(page, MARKUP, "Note")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_comparing_tries_and_exporting_them_gives_the_same_figures_on_the_command_line(page):
    for number, (name, value) in enumerate([("Head start", 0), ("Rounds", 3)], 1):
        type_in(page, name, value)
        finished(page, f"Try {number}")
        type_in(page, "The try's name", f"Idea {number}")
    turn_to(page, "Tries")
    for number in (1, 2):
        page.get_by_role("checkbox", name=f"Set try {number} side by side").click()
    finished(page, "Side by side: tries 1 and 2")
    names = [own.split(" ")[3] for own in page.locator(".scorecard tbody th").all_inner_texts()[1:]]
    press(page, "Export")
    page.get_by_text("Settings for the command line").click()
    result = run(page.get_by_role("link").inner_text())
    spreads = result.metrics.query("metric == 'seat_gap'")
    figures = [row(spreads, variant=name).value for name in ("baseline", *(f"Idea {n}" for n in names))]
    assert gaps(page) == pytest.approx(figures, abs=1e-9) and len(set(figures)) == 3
    expect(page.locator(".answer h1")).to_have_text(result._contents.answer.text)


def test_a_finding_offers_its_mend(page):
    page.locator(".headline").get_by_role("button", name="Look for a mend").click()
    finished(page, "Try 1")
    expect(page.locator(".change")).to_contain_text("A lead of")
    assert gaps(page)[1] < gaps(page)[0] - 0.1


def test_saving_writes_only_the_changes_and_keeps_the_old_game_as_a_try(page):
    sheet, (before,) = Path("fete.csv").read_text(), gaps(page)
    type_in(page, "Hand size", 5)
    turn_to(page, "Cards")
    type_in_cell(page, "Cake", "Points", 7)
    finished(page, "Try 2")
    after = gaps(page)[1]
    assert (Path("fete.csv").read_text(), page.config.read_text()) == (sheet, CONFIG)
    press(page, "Save")
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    finished(page, "The game as it is")
    assert Path("fete.csv").read_text() == sheet.replace("Cake;4;3", "Cake;4;7")
    assert page.config.read_text() == CONFIG.replace("hand_size = 4", "hand_size = 5")
    assert gaps(page) == [after]
    turn_to(page, "Tries")
    page.get_by_role("button", name="Before saving").click()
    finished(page, "Try 2")
    assert gaps(page) == [after, before]


def test_broken_files_are_named_with_their_place_and_the_last_answer_stays_marked_as_old(page):
    before, line = gaps(page), line_of(Path("fete.py").read_text(), "self.box.deal")
    for path, good, bad, place in [
        ("fete.csv", "Bun;6;2", "Bun;6;two", "fete.csv: row 3, column 'points'"),
        ("fete.py", "self.box.deal", "self.box..deal", f"fete.py.*line {line}"),
    ]:
        edit(path, good, bad)
        expect(page.locator(".answer .trouble")).to_contain_text(re.compile(place))
        expect(page.get_by_text("Old answer")).to_be_visible()
        assert gaps(page) == before
        edit(path, bad, good)
        finished(page, "The game as it is")
    edit("fete.csv", "Drum;2;5", "Drum;2;15")
    turn_to(page, "Cards")
    expect(cell(page, "Drum", "Points")).to_have_text("15")
    finished(page, "The game as it is")
    assert gaps(page) != before


def test_doubts_about_a_sheet_are_told_until_they_are_mended(page):
    edit("fete.csv", "points;note", "points;notes")
    doubt = page.locator(".caution", has_text="the column 'notes' is not read. Did you mean 'note'?")
    expect(doubt).to_be_visible()
    edit("fete.csv", "points;notes", "points;note")
    expect(doubt).to_have_count(0)


def test_crashing_or_hanging_code_leaves_the_page_up(page):
    crash = "import os; os._exit(3)\n"
    hang = "import os; print(os.getpid(), file=open('hangs', 'w'), flush=True)\nwhile True: pass\n"
    edit("fete.py", "class Prize", f"{crash}class Prize")
    expect(page.locator(".answer .trouble")).to_contain_text("ended the process")
    edit("fete.py", crash, hang)
    while not (Path("hangs").exists() and Path("hangs").read_text()):
        page.wait_for_timeout(50)
    hanging = psutil.Process(int(Path("hangs").read_text()))
    page.reload()
    expect(page.locator(".status")).to_contain_text("Reading")
    edit("fete.py", hang, "")
    hanging.wait(60)
    finished(page, "The game as it is")


def test_whole_game_by_clicking_sends_no_hidden_card(page):
    """Every card is one of a kind, so a name that reaches the browser gives a card away."""
    prizes = "".join(f"prize{n:02},1,{n}\n" for n in range(20))
    write("fete.csv", f"name,copies,points\n{prizes}")
    expect(page.locator(".answer")).to_contain_text("rize19")
    finished(page, "The game as it is")
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    page.reload()
    press(page, "Play it")
    expect(page.locator(".upcard")).to_have_count(4)
    own = set(page.locator(".upcard strong").all_inner_texts())
    assert set(re.findall(r"prize\d\d", str(frames))) == own
    page.locator(".upcard").first.click()
    expect(page.locator(".upcard")).to_have_count(3)
    page.locator(".upcard").last.press("Enter")
    expect(page.locator(".ending")).to_contain_text(re.compile("win|share|tie|draw"))
    laid = set(re.findall(r"prize\d\d", str(frames))) - own
    assert len(laid) == 2


def test_stepping_through_a_deal(page):
    page.locator(".figures .actions button").first.click()
    expect(page.get_by_text("Step 1 of 6")).to_be_visible()
    press(page, "Next")
    expect(page.locator(".lines").last).to_contain_text("Seat 1")
    page.get_by_role("slider", name="Step").press("End")
    press(page, "Close")
    expect(page.locator(".room")).to_have_count(0)


def test_two_tabs_show_one_state_also_on_a_tablet(page, tab, server):
    other = tab(server.address)
    other.set_viewport_size({"width": 768, "height": 1024})
    type_in(page, "Head start", 0)
    expect(other.get_by_role("textbox", name="Head start")).to_have_value("0")
    type_in(other, "Rounds", 3)
    for own in (page, other):
        finished(own, "Try 2")
        expect(own.locator(".change")).to_have_count(2)
    assert gaps(page) == gaps(other)
    expect(other.locator(".scorecard")).to_be_in_viewport()
    expect(other.get_by_role("textbox", name="Rounds")).to_be_in_viewport()
    assert other.evaluate("document.documentElement.scrollWidth") == 768
    other.close()
    press(page, "Undo")
    finished(page, "Try 1")


def test_restarting_keeps_the_tries(page, tab, tmp_path):
    type_in(page, "Head start", 0)
    finished(page, "Try 1")
    type_in(page, "The try's name", "Árvíztűrő")
    expect(page.locator(".scorecard")).to_contain_text("Árvíztűrő")
    finished(page, "Try 1")
    shutil.copytree(".", tmp_path, dirs_exist_ok=True)
    with Served(page.config.name, folder=tmp_path) as again:
        other = tab(again.address)
        finished(other, "Try 1")
        expect(other.get_by_role("textbox", name="The try's name")).to_have_value("Árvíztűrő")
        assert gaps(other) == gaps(page)
        other.close()
