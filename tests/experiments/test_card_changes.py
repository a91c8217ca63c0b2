"""Changed cards and sheets in whole runs: their figures, their files, and a tuning of them."""

import pickle
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import pakli
from experiments.planning.config import parse_changes
from experiments.planning.request import Request
from experiments.planning.variants import label_of
from experiments.running.runner import Runner
from experiments.studies.registry import WHOLE_CONFIG
from experiments.studies.tuning.space import Space
from simulator.jit.compiling import on_compile
from tests.support import EXAMPLES, KERNEL_CHIPS, ROOT, cell, plan_of, planned, row, run, table_bytes, told, write

SHEET = "name,copies,like,draws\nblue 1,9,,\nred 7,9,,\nplus3,2,,2\n=1+1,3,plus2,1\n<b>,2,die,\n"
GIFT = {"card": {"gift": {"like": "plus2", "draws": 0, "opponent_draws": 2, "copies": 3}}}


def test_a_weaker_card_is_reported_after_the_verdicts_and_compiles_nothing():
    run({"game": "deka"}, games=10)
    token = on_compile.set(lambda: pytest.fail("it compiled"))
    result = run({"game": "deka", "variants": {"two": {"card.plus3.draws": 2}, "gift": GIFT}}, games=30_000)
    on_compile.reset(token)
    assert row(result.comparisons, variant="two", metric="value_plus3").verdict == "lower"
    assert row(result.metrics, variant="gift", metric="value_gift").value == row(result.cards, card="gift").value < 0
    first, second = (finding.text for finding in result._contents.findings[:2])
    assert re.match(r"“Two”: the value of plus3 falls from 2\d to 2\d wins in 100", first)
    assert second.startswith("“Gift”: the new card gift costs ")


def test_plays_are_counted_for_each_kind_as_the_cards_study_counts_them():
    result = run({"game": "deka", "rules": GIFT, "studies": ["cards"]}, games=4000)
    plays = result.metrics[result.metrics.metric.str.startswith("plays_")]
    drawing, turns = (row(result.metrics, metric=name).value for name in ("drawing_turns", "turns"))
    assert plays.value.sum() + drawing == pytest.approx(turns)
    assert row(plays, metric="plays_gift").value == row(result.usage, card="gift", measure="played").value > 0.5
    assert set(result.cards[result.cards.card == "gift"].method) == {"dealt", "swapped", "banned", "played"}
    assert row(result.deck_changes, card="gift", change="doubled", metric="turns").variant == "card.gift.copies=6"


def test_the_docs_new_card_is_three_lines_that_a_strategy_can_name():
    lines = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "cards.md").read_text(encoding="utf-8"), re.S)[1]
    assert len(lines.splitlines()) == 3
    assert row(run(write("gift.toml", lines), games=20_000).cards, card="gift").verdict == "hurts"
    write("by name.toml", "[[prefer]]\nscore = \"card == 'gift'\"")
    write("by trait.toml", '[[prefer]]\nscore = "card.opponent_draws"')
    by_name, by_trait, at_random = (cell("deka", x, rules=GIFT) for x in ("by name.toml", "by trait.toml", "random"))
    assert by_name.same_games(by_trait) and not by_name.same_games(at_random)
    with pytest.raises(pakli.PakliError, match="unknown card 'gift'"):
        plan_of("deka", lineups=["by name.toml"])


def test_a_sheet_is_kept_with_the_run_and_its_names_stay_text():
    config = {"game": "deka", "games": 2000, "variants": {"draft": {"sheet": write("my deck.csv", SHEET)}}}
    result = run(config, out="a", report=True)
    Path("my deck.csv").unlink()
    assert "=1+1" in "".join(pakli.replay("a", deal, variants="draft") for deal in range(5))
    assert table_bytes(run("a", jobs=2).path) == table_bytes("a")
    plan = planned("a")
    sent = pickle.loads(pickle.dumps(job := plan.job(plan.variants["draft"], plan.lineups[0])))  # as to a worker
    assert (sent.key, sent.setup.cards) == (job.key, plan.variants["draft"].cards)
    assert {"=1+1", "<b>"} <= set(result.cards.card) and ",'=1+1," in Path("a/tables/cards.csv").read_text()
    pakli.cards("a", "cards.html", variant="draft")
    for page in ("a/report.html", "cards.html"):
        assert "&lt;b&gt;" in (text := Path(page).read_text(encoding="utf-8")) and "<b>" not in text


def test_a_run_is_not_resumed_after_its_sheet_has_changed(monkeypatch):
    config = {"game": "deka", "games": 2000, "rules": {"sheet": write("deck.csv", SHEET)}}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Runner, "play", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        run(config, out="a")
    write("deck.csv", SHEET.replace("plus3,2", "plus3,3"))
    with pytest.raises(pakli.PakliError, match=r"deck\.csv has changed"):
        run(config, out="a", resume=True)
    write("deck.csv", SHEET)
    assert table_bytes(run(config, out="a", resume=True).path) == table_bytes(run(config).path)


def test_a_typed_sheet_is_the_one_where_the_user_stands():
    Path("elsewhere").mkdir()
    write("elsewhere/deck.csv", SHEET), write("deck.csv", SHEET.replace("plus3,2", "plus3,5"))
    config = write("elsewhere/my.toml", 'game = "deka"\nrules.sheet = "deck.csv"')
    plan = Request("compare", config, variants=["sheet=deck.csv", "deck.die=5"]).plan(WHOLE_CONFIG)
    assert [setup.copies["plus3"] for setup in plan.variants.values()] == [2, 5, 2]
    assert len(plan.notes) == 1 and "'deck.die=5' changes no card" in plan.notes[0]


def test_typed_changes_may_hold_any_name():
    assert parse_changes("card.gift={like=plus2, draws=0},target=8") == {
        "card.gift": {"like": "plus2", "draws": "0"},
        "target": "8",
    }
    typed = label_of({"card.=1+1,2.like": "ask", "card.=1+1,2.copies": 4})
    assert plan_of("deka", rules=parse_changes(typed)).baseline.copies["=1+1,2"] == 4


def test_a_tuning_of_every_kind_ends_with_a_page_for_the_table():
    search = {"card.plus3.draws": [0, 3], "card.plus2.draws": [1, 2], "card.gift.copies": [0, 3], "die_sides": [7]}
    goals = {"value_*": {"min": -0.15, "max": 0.3}, "value_plus3": {"max": 0.1}}
    config = {"game": "deka", "games": 20_000, "rules": GIFT, "tune": {"search": search, "goals": goals}}
    result = run(config, pakli.tune, report=True)
    proposal = result.tuning[result.tuning.role == "proposal"]
    assert proposal.all_met.all() and "value_gift" not in set(proposal.metric) and "value_ask" in set(proposal.metric)
    assert row(proposal, metric="value_plus3").goal_max == 0.1
    steps = {(x.action, x.name, x.copies) for x in result.changes.itertuples()}
    assert steps == {("rule", "die_sides", 0), ("mark", "plus3", 2), ("remove", "gift", 3)}
    page = (result.path / "changes.html").read_text(encoding="utf-8")
    assert "sides of the die" in page and "Draw 3 cards. Request a colour." in page and page.count('"card"') == 2
    assert tomllib.loads((result.path / "tuned.toml").read_text())["rules"]["card.plus3.draws"] == 0
    assert "gift" not in set(pakli.cards(result.path / "tuned.toml").query("copies > 0").name)


def test_a_search_keeps_a_value_that_another_key_would_move_and_names_a_rule_that_is_overridden():
    search = {"card.star.steals": [1, 2], "card.blue_star.steals": [1], "deck.die": [0, 2]}
    space = Space(plan_of("deka", rules={"card.die.copies": 1}).baseline, search)
    assert space.changes({"card.star.steals": 2}) == {"card.star.steals": 2, "card.blue_star.steals": 1}
    assert space.changes({"card.star.steals": 1, "card.blue_star.steals": 1}) == {}
    assert space.overridden == ["deck.die"]


def test_a_goal_for_every_kind_covers_those_of_a_searched_sheet():
    tune = {"search": {"sheet": [write("deck.csv", SHEET.replace("3,plus2", "20,plus2"))]}}
    result = run({"game": "deka", "games": 2000, "tune": tune | {"goals": {"plays_*": {"max": 8}}}}, pakli.tune)
    assert re.search(r"Goal not met: each card's number of plays\. .* the number of times that =1\+1", told(result))


def test_a_game_takes_its_cards_from_a_sheet():
    shutil.copytree(EXAMPLES, "own")
    assert "Forage passed:" in pakli.check("own/forage.py")
    result = run("own/forage.py", pakli.compare, variants=["card.honey.food=9"], games=20_000, out="a")
    assert row(result.comparisons, metric="plays_honey").verdict == "negligible"
    assert row(result.comparisons, metric="margin").verdict == "higher"
    write("own/forage.csv", "name,copies,food\nnut,10,1")
    assert list(pakli.cards("own/forage.py").name) == ["nut"]
    assert "honey" in pakli.replay("a", 0)


def test_a_game_that_knows_a_card_by_its_number_is_refused_a_new_card_like_it():
    with pytest.raises(pakli.PakliError, match="cannot take a new card like 'ace'"):
        run(KERNEL_CHIPS, rules={"card.joker.like": "ace"})
    assert row(run(KERNEL_CHIPS, rules={"card.joker.like": "0"}).cards, card="joker").verdict == "hurts"
    assert re.search("passed: .*\nNote: Its cards cannot be changed freely", pakli.check(KERNEL_CHIPS))
