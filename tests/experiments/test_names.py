"""What a thing is called changes no figure."""

import pytest

from tests.support import plan_of, row, run, write

MINE = """
from pakli.kit import *

@kernel
def deal(state, rules):
    draw_many(state, 0, 3)
    draw_many(state, 1, 3)

@kernel
def legal(view):
    return held(view.hand) if view.table.decision == 0 else bits(3)

@kernel
def apply(state, rules, move):
    table, seat = state.table, state.table.seat
    if table.decision == 0:
        take(state, seat, move)
        put(table.played, move)
        table.hands[seat] += rules.bonus * move + below(state.luck.dice, 9)
        table.decision = 1
    else:
        table.hands[seat] += 3 * move
        note(state, 0, rules.bonus)
        table.seat, table.decision = 1 - seat, 0
        if table.turns == 4:
            finish(state, 0, 1 * (table.hands[1] > table.hands[0]))

GAME = Game("mine", kinds={{"{kind}": "", "gold": ""}},
    rules=[Rule("bonus", 1, "", source="{source}", low=0, high=3, readings=[3]), Rule("{rule}", 6, "", low=0, high=20)],
    cards=lambda rules: [Card("one", "{typed}", rules["{rule}"]), Card("two", "gold", 6)],
    decisions=[Decision("play", "{sort}"), Decision("then", "other", ["rest", "dig"], bans=["{ban}"])],
    table={{"hands": (int, 2), "played": Pile}}, streams=["dice"], endings={{"done": ""}}, events={{"{event}": "digs"}},
    deal=deal, legal=legal, apply=apply, standing=lambda state, rules, seat: state.table.hands[seat])
"""
PLAIN = {
    "kind": "coal",
    "typed": "coal",
    "rule": "deck.coal",
    "ban": "dig",
    "source": "assumed",
    "sort": "turn",
    "event": "digs",
}
ODD = {
    "kind": "dig",
    "typed": "Dig",
    "rule": "deck.DIG",
    "ban": "Dig",
    "source": "Assumed",
    "sort": "Turn",
    "event": "win_streak",
}


def test_other_names_and_letter_cases_give_the_same_figures():
    config = {"games": 4000, "studies": ["cards", "assumptions"], "variants": {"rich": {"bonus": 2}}}
    plain, odd = (run(config | {"game": write("mine.py", MINE.format(**names))}) for names in (PLAIN, ODD))
    assert {"assumptions", "deck_changes"} <= plain.tables.keys() == odd.tables.keys()
    for name, table in plain.tables.items():
        assert odd.tables[name].select_dtypes("number").equals(table.select_dtypes("number")), name
    assert odd.cards.query("method == 'banned'").card.tolist() == ["dig", "gold", "dig (then)"]
    assert row(odd.cards, card="dig (then)").verdict == "helps"
    assert [own.weight for own in odd._contents.findings] == [own.weight for own in plain._contents.findings]


def test_an_event_never_takes_the_name_of_another_metric():
    text = MINE.format(**PLAIN).replace(
        '"digs": "digs"', '"turns": "a", "event_turns": "b", "win_x": "c", "x_p95": "d"'
    )
    plan = plan_of(write("mine.py", text), strategies={"x": {"based_on": "random"}}, lineups=["random", "x,random"])
    events = {
        metric.event: name for name, metric in plan.metrics_of(plan.baseline, plan.lineups[:1]).items() if metric.event
    }
    assert events == {"turns": "event_turns_2", "event_turns": "event_turns", "win_x": "event_win_x", "x_p95": "x_p95"}
    assert plan.metrics["x_p95"].tolerance(1, None) == 0.02


TOLL = """
from pakli.kit import *

@kernel
def apply(state, rules, move):
    table = state.table
    if table.decision == 0:  # the road is safe; the bridge wins only for one who then pays the toll
        table.decision = 1
        if move == 0:
            finish(state, 0, below(state.luck.dice, 2))
    else:
        finish(state, 0, move)

GAME = Game("toll", rules=[], kinds={}, cards=lambda rules: [], streams=["dice"], endings={"done": ""},
    decisions=[Decision("way", "turn", ["road", "bridge"]), Decision("toll", "other", ["pay", "refuse"], bans=["pay"])],
    deal=lambda state, rules: None, legal=lambda view: bits(3), apply=apply, standing=lambda state, rules, seat: 0,
    resample=lambda world, rules, seat, unseen: None)
"""
PAYER = (
    """prefer = [{ when = "move == 'bridge'", score = 1 }, { decision = "toll", when = "move == 'pay'", score = 1 }]"""
)


def test_a_ban_binds_the_rollouts_of_search_and_a_game_without_cards_gets_a_note():
    strategies = {"search": {"rollout": write("payer.toml", PAYER)}}
    config = {"game": write("toll.py", TOLL), "games": 4000, "lineups": "search", "strategies": strategies}
    result = run(config, studies=["cards"], report=True)
    assert row(result.seats, seat=1).win_rate == 1
    # It moves in half its games. Knowing that it will not pay, it takes the road, and loses half of those, not all.
    banned = row(result.cards, card="pay")
    assert banned.low < 0.25 < banned.high < 0.3
    assert "has no cards" in (result.path / "summary.md").read_text()


PIG = """
from pakli.script import Player, Script

class Roller(Player):
    banked = 0

class Pig(Script):
    pot = 0

    def play(self):
        player = self.seats[0]
        while True:
            if player.play("act", ["roll", "hold"]) == "hold":
                player.banked += self.pot
                if player.banked >= 100:
                    self.finish("won", player)
            elif (die := self.roll()) > 1:
                self.pot += die
                continue
            self.pot, player = 0, player.left

    def score(self, player):
        return player.banked
"""


def test_a_strategy_file_names_a_move_that_is_no_card_and_hears_of_an_idle_entry():
    enough = "table.pot >= 20 or my.banked + table.pot >= 100"
    entries = f"""{{ when = "move == 'hold'", score = "1 if {enough} else -1" }}, {{ when = "turn < 0", score = 1 }}"""
    result = run(write("pig.py", PIG), lineups=write("hold.toml", f"prefer = [{entries}]"), games=400_000)
    # The known value of holding at 20, within 3.5 standard errors. Random play gives 0.516.
    assert row(result.seats, seat=1).win_rate == pytest.approx(0.534698, abs=0.0028)
    (warning,) = result.manifest["warnings"]
    assert warning.startswith('hold.toml: entry 2 (when = "turn < 0") never applied in 400,000 games')
    assert warning in repr(result)
    assert "has no cards" in run("pig.py", games=100, studies=["cards"], report=True).manifest["notes"][0]


def test_a_parameter_called_move_keeps_its_meaning_and_inherited_entries_are_not_watched():
    write("mine.toml", "based_on = 'expert'\nparameters = { move = 0 }\n[[prefer]]\nscore = 'move * gain'")
    result = run({"game": "deka", "games": 20, "lineups": ["mine.toml", "expert"]})
    assert result.length["mean"].nunique() == 1
    assert result.manifest["warnings"] == []
