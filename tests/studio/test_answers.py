"""What the worker makes of a try: its figures along the way, its files, and saving it."""

import codecs
from dataclasses import replace
from pathlib import Path

import pytest

from pakli.studio.messages import Answer, Export, Openable
from pakli.studio.worker import answers, exports, forms, saving, targets
from pakli.studio.worker.calls import Call, Cancelled
from reports.answers.verdicts import KINDS
from simulator.files.errors import PakliError
from tests.studio.support import CONFIG, edit, lay_out, question, workspace
from tests.support import EXAMPLES, run, write

LEARNING = CONFIG.replace('["random"]', '["learned"]') + "[strategies.learned]\neffort = 0.02\ntrainings = 3\n"


@pytest.fixture(autouse=True)
def game(monkeypatch):
    monkeypatch.setattr(answers, "recall", lambda *_: None)
    monkeypatch.setattr("experiments.running.training.recall", lambda *_: None)
    lay_out()


def watched(own, asked):
    seen = []
    last = answers.answer(own, asked, Call(seen.append))
    return [update for update in seen if isinstance(update, Answer)], last


def seat_gaps(answer):
    return [row.cells[0].point for row in answer.scorecard.rows]


def test_figures_narrow_without_any_verdict_until_the_whole_sample_gives_that_of_the_exported_config():
    write("fete.toml", LEARNING)
    own, asked = workspace(), question({"head_start": 0})
    seen, last = watched(own, asked)
    early = [update for update in seen if not update.headline]
    assert early == seen[: len(early)] and not any(update.tags or update.findings for update in early)
    assert not any(cell.mark or row.tag for x in early for row in x.scorecard.rows for cell in row.cells)
    players = list(dict.fromkeys(update.players.partition("by ")[2] for update in seen))
    assert players == [
        "random bots that do not adapt",
        *(f"learned bots that practised these very rules ({n} separate trainings)" for n in (2, 3)),
    ]
    widths = [point.high - point.low for x in early if "random" in x.players for point in seat_gaps(x)[:1]]
    assert widths[0] > 2 * widths[-1]
    assert all(update.players.startswith("4,000 games") for update in seen[len(early) :]) and last.tags[1] in KINDS
    contents = run(*exports.export(own, asked, Export.CONFIG, Call(print)))._contents
    assert [row.cells for row in last.scorecard.rows] == [row.cells for row in contents.scorecard.rows]
    assert last.headline.text == contents.answer.text


def test_cancelled_work_shows_nothing_more():
    seen = []
    call = Call(lambda update: (seen.append(update), isinstance(update, Answer) and call.cancel()))
    with pytest.raises(Cancelled):
        answers.answer(workspace(), question({"rounds": 3}), call)
    assert [isinstance(update, Answer) for update in seen].count(True) == 1


def test_exports_are_new_files_with_the_tries_cards():
    own, asked = workspace(), question({"card.bun.points": 17}, {"rounds": 1})
    sheets = [path for _ in range(2) for path in exports.export(own, asked, Export.SHEET, Call(print))]
    assert len(set(sheets)) == 4
    assert ["bun,17" in path.read_text("utf-8-sig") for path in sheets] == [True, False] * 2
    assert "17" in exports.export(own, asked, Export.CARDS, Call(print))[0].read_text()
    assert "Rounds 1" in exports.export(own, asked, Export.REPORT, Call(print))[-1].read_text()


def test_a_value_that_is_put_back_is_no_change_and_a_new_card_takes_its_traits_with_it():
    own = workspace()
    assert forms.edited(own, {"rounds": 3}, {"rounds": "2"}).form.changes == {}
    cleared = forms.edited(own, {}, {"card.bun.copies": "", "card.apple.note": ""}).form
    assert cleared.changes == {"card.bun.copies": 0, "card.apple.note": ""}
    added = forms.edited(own, {}, {"card.Éclair.like": "Bun", "card.eclair.points": "4", "rounds": 1}).form
    assert [card.name for card in added.cards if card.is_new] == ["Éclair"]
    assert forms.edited(own, added.changes, {"card.Éclair.like": None}).form.changes == {"rounds": 1}


@pytest.mark.parametrize(("path", "old", "new"), [("fete.csv", "crisp", "red"), ("fete.toml", "own", "dear")])
def test_saving_never_overwrites_an_edit_from_another_program(path, old, new):
    own = workspace()
    edit(path, old, new)
    before = {file: file.read_bytes() for file in Path().glob("fete.*")}
    with pytest.raises(PakliError, match=f"{path} was just changed"):
        saving.save(own, {"card.bun.points": 4, "rounds": 1})
    assert before == {file: file.read_bytes() for file in before}


def test_saving_keeps_a_files_encoding_line_ends_title_and_permissions():
    sheet = "My prizes\n\n" + Path("fete.csv").read_text().replace("crisp", "ropogós, hűvös és őszi")
    files = {"fete.csv": sheet.replace("\n", "\r\n").encode("cp1250")}
    files["fete.toml"] = codecs.BOM_UTF8 + CONFIG.replace("\n", "\r\n").encode()
    for name, data in files.items():
        Path(name).write_bytes(data)
        Path(name).chmod(0o600)
    saving.save(workspace(), {"card.drum.points": 6, "hand_size": 5})
    assert Path("fete.csv").read_bytes() == files["fete.csv"].replace(b"Drum;2;5", b"Drum;2;6")
    assert Path("fete.toml").read_bytes() == files["fete.toml"].replace(b"size = 4", b"size = 5")
    assert {Path(name).stat().st_mode & 0o777 for name in files} == {0o600}


def test_a_game_without_a_config_is_saved_as_a_new_one_and_its_script_is_left_alone():
    script, changes = Path("fete.py").read_bytes(), {"rounds": 1, "card.Tart.like": "Bun"}
    wanted = (own := workspace("fete.py")).home.baseline.changed(changes)
    saved = saving.save(own, changes)
    assert saved.target.name not in ("fete.py", "fete.toml") and Path("fete.toml").read_text() == CONFIG
    assert workspace(saved.target.name).home.baseline.plays_like(wanted)
    assert Path("fete.py").read_bytes() == script


def test_a_try_that_gets_no_verdict_keeps_its_row():
    asked = replace(question({"players": 3}, {"card.2.copies": 2}), players="random", games=500)
    _, last = watched(workspace(str(EXAMPLES / "towers.py"), is_given=True), asked)
    assert [row.name[:5] for row in last.scorecard.rows[1:]] == ["Try 2", "Try 1"] and list(last.tags) == [2]


def test_each_deck_is_a_column_of_copies():
    own = workspace(targets.settled(Openable("hedgewar")).name)
    form = forms.edited(own, {}, {}).form
    labels, (hornet,) = [x.label for x in form.columns], [card for card in form.cards if card.name == "Hornet"]
    edited = forms.edited(own, {}, {hornet.keys[labels.index("Mice")]: "1"}).form
    assert "Copies" not in labels and "mice: 20 cards" in form.sizes and "mice: 21 cards" in edited.sizes
