"""Runs with players that teach themselves: they repeat, resume and replay, and every study takes them."""

import itertools
import re
from pathlib import Path

import pytest

import pakli
from experiments.planning.jobs import Chunk
from experiments.planning.request import Request
from experiments.planning.training_runs import TrainingTask
from experiments.running import training
from experiments.studies.registry import WHOLE_CONFIG
from reports.terminal import ProgressBar
from strategies.learned.training import trainer
from strategies.learned.training.trainer import Trainer
from tests.support import WAGERS, plan_of, planned, players_in, row, run, table_bytes, told, write

QUICK = {"learned": {"effort": 0.01, "trainings": 2}}
CONFIG = {"game": WAGERS, "games": 4000, "lineups": ["learned"], "strategies": QUICK}


@pytest.fixture
def no_cache(monkeypatch):
    monkeypatch.setattr(training, "recall", lambda part, name: None)


def forbid_training(monkeypatch):
    monkeypatch.setattr(Trainer, "train", lambda *_: pytest.fail("it trained"))


def stop_at(monkeypatch, label, after):
    """Ctrl-C, after so many steps of a stage."""
    steps, usual = itertools.count(1), ProgressBar.advance

    def advance(bar, amount):
        usual(bar, amount)
        if amount and bar.bar.tasks[0].description.startswith(label) and next(steps) == after:
            raise KeyboardInterrupt

    monkeypatch.setattr(ProgressBar, "advance", advance)


def test_the_players_are_the_same_for_any_jobs_and_after_a_resume_in_mid_training(no_cache, monkeypatch):
    config = CONFIG | {"strategies": {"learned": {"effort": 0.06, "trainings": 2}}}
    tasks, usual = [], TrainingTask.do
    monkeypatch.setattr(
        TrainingTask, "do", lambda task, watch: tasks.append(bool(task.checkpoint)) or usual(task, watch)
    )
    monkeypatch.setattr(trainer, "TASK", 200_000)
    whole = run(config, jobs=2).path
    unbroken, tasks[:] = len(tasks), []
    stop_at(monkeypatch, "Training", 2)
    with pytest.raises(KeyboardInterrupt):
        run(config, jobs=1, out="cut")
    assert list(Path("cut/progress").glob("*.npz"))
    run("cut", jobs=1, resume=True)
    assert (len(tasks), tasks.count(False)) == (unbroken, 2)
    assert players_in("cut") == players_in(whole) and table_bytes("cut") == table_bytes(whole)


def test_a_second_question_and_a_replay_train_nothing(monkeypatch):
    first = run(CONFIG)
    forbid_training(monkeypatch)
    child = {"child": {"based_on": "learned", "mistakes": 0.3}}
    assert players_in(
        run(CONFIG | {"strategies": QUICK | child}, games=900, lineups=["child,random"]).path
    ) == players_in(first.path)
    monkeypatch.setenv("PAKLI_CACHE", "empty")
    assert "Seat 1: learned" in pakli.replay(first, 3)
    assert (first.games().winner == 1).sum() / 4000 == row(first.seats, seat=1).win_rate
    next((first.path / "players").iterdir()).write_bytes(b"junk")
    with pytest.raises(pakli.PakliError, match=r"players/\S+npz is missing or was changed"):
        pakli.replay(first, 3)


@pytest.mark.parametrize("edit", [('"three": 3', '"three": 9'), ("range(3)", "range(2)")])
def test_the_cache_has_no_players_for_an_edited_game(edit):
    def cached(text):
        plan = planned(CONFIG | {"game": write("own.py", text)})
        return training.NetworkStore().find(plan.job(plan.baseline, plan.lineups[0]).training_runs["learned"][0])

    run(CONFIG)
    assert cached(Path(WAGERS).read_text()) and not cached(Path(WAGERS).read_text().replace(*edit))


def test_every_study_and_search_take_it():
    options = QUICK | {"search": {"rollout": "learned", "rollouts": 8}}
    studies = {
        "studies": ["cards", "tournament", "assumptions", "challenge"],
        "tournament": {"games": 2000, "search_games": 2000},
    }
    result = run(CONFIG | studies | {"lineups": ["random", "learned", "search"], "strategies": options}, report=True)
    assert row(result.tournament, strategy="learned", field="random").win_rate > 0.6
    assert row(result.tournament, strategy="search", field="random").win_rate > 0.6
    assert row(result.ladder, stronger="learned", alone="weaker").weaker == "random"
    assert list(result.challenge.trained) == [True, True, False]
    studied = run(CONFIG | {"studies": ["cards", "assumptions"]})
    assert set(studied.cards.method) == {"dealt", "swapped", "banned", "played"}
    assert set(studied.assumptions.rule) == {"keys_win"}


def test_a_tuning_adapts_players_to_its_finalists_only():
    tune = {"search": {"keys_win": [True, False]}, "goals": {"ending_keys": {"max": 0.05}}}
    result = run(CONFIG | {"tune": tune}, pakli.tune)
    assert row(result.tuning, role="proposal", metric="ending_keys").rules == "keys_win=false"
    assert players_in(result.path) == players_in(run(CONFIG, variants=["keys_win=false"]).path)


def test_pakli_train_goes_on_from_where_it_was_stopped(monkeypatch):
    config = {"game": "deka", "games": 4000, "train": {"strategy": "expert", "trials": 60}}
    whole, played, usual = run(config, pakli.train), [], Chunk.do
    stop_at(monkeypatch, "Generation 3", 1)
    with pytest.raises(KeyboardInterrupt):
        run(config, pakli.train, out="cut")
    monkeypatch.setattr(Chunk, "do", lambda work, watch: played.append(work.deals.start) or usual(work, watch))
    resumed = run("cut", pakli.train, resume=True)
    assert min(played) >= 2 * 200
    assert resumed.training.equals(whole.training) and resumed.parameters.equals(whole.parameters)
    assert resumed.manifest["games_played"] == whole.manifest["games_played"]


def test_a_config_that_names_other_players_trains_nothing(monkeypatch):
    forbid_training(monkeypatch)
    result = run({"game": WAGERS, "games": 400, "lineups": ["random"], "studies": ["tournament"]})
    assert "learned" not in set(result.ranking.strategy)


@pytest.mark.parametrize(
    ("options", "mend"),
    [({"trainings": 1}, "trainings: should be greater than or equal to 2"), ({"efort": 2}, "Did you mean 'effort'")],
)
def test_bad_options_are_refused(options, mend):
    with pytest.raises(pakli.PakliError, match=f"strategies.learned: .*{mend}"):
        plan_of("deka", strategies={"learned": options})


def test_findings_lead_with_the_strongest_table_and_no_card_that_it_uses_is_dead():
    write("greedy.toml", "[[prefer]]\nscore = 'card.worth'")
    config = CONFIG | {"strategies": {"learned": {"effort": 0.1, "trainings": 4}}, "studies": ["cards"]}
    config["rules"] = {"dealt": 6}  # keys are seldom forced
    alone, both = (run(config, lineups=lineups) for lineups in (["greedy.toml"], ["greedy.toml", "learned"]))
    assert row(alone.card_flags, flag="dead").card == "key" and "--lineup learned" in told(alone)
    assert "key" not in set(both.card_flags.query("flag == 'dead'").card)
    assert re.search("The seat gap is .* by learned bots", told(both))
    assert "The effect of key flips with skill: with the weaker greedy.toml bots" in told(both)


def test_only_a_run_of_random_players_warns_of_the_sign():
    assert "wrong sign" in pakli.report(run({"game": WAGERS, "games": 2000})).with_name("summary.md").read_text()
    assert "wrong sign" in repr(run({"game": WAGERS, "games": 2000}))
    assert "wrong sign" not in repr(run(CONFIG, lineups=["random", "learned"]))
    studied = run(
        {"game": WAGERS, "games": 2000, "strategies": QUICK, "studies": "cards", "cards": {"lineup": "learned"}}
    )
    assert "wrong sign" not in repr(studied)


def test_a_deal_worth_reading_is_replayed_by_the_table_that_played_it():
    page = pakli.report(run(CONFIG, lineups=["random", "learned"])).read_text()
    assert set(re.findall(r"pakli replay \S+ --deal \d+( --lineup \w+)?", page)) == {" --lineup learned"}


def test_a_table_is_called_weaker_only_if_it_is():
    options = {name: {"based_on": "expert", "mistakes": share} for name, share in (("toddler", 0.9), ("teen", 0.1))}
    levels, styles = (
        run({"game": "deka", "games": 200, "strategies": options, "lineups": lineups})._contents.run
        for lineups in (["toddler", "teen"], ["expert", "racer"])
    )
    assert (levels.leading.label, levels.weaker, styles.weaker) == ("teen", ["toddler"], [])


def test_a_barely_trained_challenger_clears_no_table():
    result = run(CONFIG | {"games": 80_000, "studies": ["challenge"], "strategies": {"learned": {"effort": 0.01}}})
    assert row(result.challenge).high < 0.03 and row(result.challenge).verdict != "holds"


def test_trainings_that_are_all_alike_do_not_end_a_run_short_of_its_precision():
    alike = {"learned": {"effort": 0.001, "mistakes": 1}}
    for seed in range(1, 5):
        result = run(CONFIG | {"strategies": alike, "games": 10**6, "precision": 0.005, "seed": seed})
        assert "had reached the precision" in repr(result)


def test_a_short_look_at_a_bundled_report_notes_its_effort_only_if_it_trains():
    quick, plain = (
        Request("run", "deka", games=5000, lineups=[name], studies=[]).plan(WHOLE_CONFIG).notes
        for name in ("learned", "expert")
    )
    assert "effort of 0.1," in quick[0] and not plain
