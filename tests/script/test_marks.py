"""Marks, and copies that differ, for each sort of player."""

import numpy as np
import pytest

import pakli
from simulator.contract.cards import NO_CARD
from simulator.drivers.play import play
from simulator.engine.seating import Agent, KindBan, Seating
from tests.script.support import paused, setup_of, text_of
from tests.support import ROOT, cell, plan_of, row, run, write
from tests.table.support import Person

SKIRMISH = str(ROOT / "tests" / "script" / "skirmish.py")
KEEN = """\
[[prefer]]
when = "card.mood == 'angry' and not card.is_mine and rival.row.wounds == 1"
score = "card.wounds"

[[prefer]]
decision = "find"
score = "offer.told"
"""


def events(lineup, games, **config):
    played = cell(SKIRMISH, lineup, games, **config)
    return dict(zip(played.game.events, played.tally.blocks["events"].sum(0) / games, strict=True))


def test_copies_that_differ_are_different_options_and_a_hint_is_understood():
    assert events("random", 20_000) == pytest.approx({"killed": 1 / 4, "found": 1 / 4}, abs=0.015)
    assert events("search", 300) == events(write("keen.toml", KEEN), 300) == {"killed": 1, "found": 1}
    assert min(events("learned", 1000, strategies={"learned": {"effort": 0.02, "trainings": 2}}).values()) > 0.95


def test_a_copys_move_counts_as_its_card_and_is_banned_with_it():
    setup = plan_of(SKIRMISH).baseline
    tally = play(setup, Seating(setup, [Agent("random")], usage=True), 1, range(500))
    assert tally.blocks["played"].sum(0)[..., list(setup.copies).index("goblin")].sum() == 500
    seating = Seating(setup, [Agent("random", ban=KindBan("goblin"))])  # which leaves no move, and so bans none
    assert play(setup, seating, 1, range(500)).blocks["checksum"].sum() == tally.blocks["checksum"].sum()


def test_a_view_has_every_mark_and_shows_none_as_minus_one():
    games = pakli.batch(SKIRMISH, 40)
    table, first_twin = games.view.table, 4
    assert (games.legal.sum(1) == 4).all() and (table.twins[:, :3] == 0).all() and (table.values.last == NO_CARD).all()
    assert (np.sort(table.marks_on_offer.wounds[:, [0, *range(first_twin, first_twin + 3)]]) == [0, 0, 1, 1]).all()
    start = table.first.row[0, 1]
    assert (np.sort(table.marks.mood[:, start : start + 2]) == [-1, 0]).all()


def test_a_person_and_a_replay_are_told_the_marks():
    lines = "\n".join(Person().play(SKIRMISH))
    assert "plays goblin (wounds: 1, mood: angry) in seat 2's row" in lines and "an unseen card (told)" in lines
    result = run(SKIRMISH, games=20)
    assert "In seat 1's hand: gem (told)." in pakli.replay(result, 0)
    assert set(result.moves(range(20)).query("decision == 'hit'").card) == {"goblin"}


@pytest.mark.parametrize("config", [{"variants": {"open": {"peeks": True}}}, {"studies": ["assumptions"]}])
def test_rules_that_give_a_secret_away_are_refused_though_the_usual_ones_have_passed(config):
    assert row(run(SKIRMISH, games=100).metrics, metric="turns").value == 1
    with pytest.raises(pakli.PakliError, match=r"(?s)'noted'.* gives away a hidden card.*peeks=true"):
        run({"game": SKIRMISH, "games": 100, **config})


def test_variables_of_every_sort_are_shown_while_they_are_none():
    body = "if not first.hand:\n    self.who, self.which, self.maybe, self.past_word = first, self.deck.top, 1, 'red'"
    body += "\nself.deck.top.label = None"
    values = paused(body, methods="past_word = None").table["values"]
    assert [values[name] for name in ("who", "maybe", "past_word", "which")] == [-1, -1, -1, NO_CARD]


def test_a_name_that_only_other_rules_bring_in_is_refused_where_it_needs_a_number():
    cards = "def cards(self):\n    return [Tile(f'tile {n}', 20, kind='tile') for n in range(self.players - 1)]"
    setup = setup_of(text_of("self.word = self.deck.top.name", cards))
    with pytest.raises(pakli.PakliError, match=r"'tile 2' is none that it has .* with 0 copies"):
        setup.changed({"players": 4})
