"""Decks that players bring: their lists, who gets which, and what is reported of them."""

import itertools
import random
from collections import Counter
from pathlib import Path

import pytest

import pakli
from simulator.script.trials.leaks import look_for_leaks
from simulator.script.trials.playouts import Playout, compare_with_python
from tests.script.support import setup_of
from tests.support import cell, plan_of, row, run, told, write
from tests.table.support import Person

GAME = """\
from pakli.script import Card, Deck, Player, Rule, Script, Trait, Zone

class Die(Card):
    pips = Trait(0, "its number")

class Roller(Player):
    hand, deck = Zone("owner"), Zone("nobody")
    shown = Zone()

class Dice(Script):
    players = Rule(2, low=2, high=3)
    cards = "dice.csv"
    red = Deck("two, four and nine")
    green = Deck(cards="green.txt")
    blue = Deck(cards={"three": 1, "Five": 1, "seven": 1})

    def check_deck(self, cards):
        if len(cards) < 3 or any(card.copies > 2 for card in cards):
            return "a deck has three cards or more, and two of each at most"

    def play(self):
        for player in self.seats:
            player.deck.deal(1, player.hand)
        for player in self.seats:
            player.play("show", player.hand).move(player.shown)

    def score(self, player):
        return sum(card.pips for card in player.shown)
"""
NAMES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
PIPS = {"red": (2, 4, 9), "green": (1, 1, 6, 6, 8, 8), "blue": (3, 5, 7)}


@pytest.fixture
def dice():
    rows = (f"{name};{n};{'1' * (n in PIPS['red'])}\n" for n, name in enumerate(NAMES, 1))
    write("dice.csv", "Name;Pips;Red\n" + "".join(rows))
    write("green.txt", "My green deck\n2 one\n2x Six\neight x2\n")
    return write("dice.py", GAME)


def chance(one, other):
    pairs = list(itertools.product(one, other))
    return sum(a > b for a, b in pairs) / len(pairs)


def casts(game, games=6000, **rules):
    frame = run(game, rules=rules, games=games).games()
    return Counter(frame.filter(like="role_").astype(str).itertuples(index=False, name=None))


def test_match_ups_of_decks_have_their_exact_odds_and_their_circle(dice):
    result = run(dice, games=60_000, studies=["matchups"])
    for own in result.tables["matchups"].itertuples():
        assert own.win_rate == pytest.approx(chance(PIPS[own.role], PIPS[own.other]), abs=0.015)
    assert {"deck_red", "deck_gap"} <= set(result.tables["metrics"].metric)
    assert "Decks beat each other in a circle" in told(result) and "role" not in told(result)


def test_a_count_in_a_deck_is_a_setting_and_a_goal_holds_for_every_deck(dice):
    variants = {"nines": {"deck.red.nine": 2, "card.Two.RED": 0}}
    metrics = run({"game": dice, "variants": variants}, games=40_000).tables["metrics"]
    exact = (chance((4, 9, 9), PIPS["green"]) + chance((4, 9, 9), PIPS["blue"])) / 2
    typed = run(dice, variants=["deck.red.nine=2,deck.red.two=0"], games=100)._contents.run
    assert typed.name("deck.red.nine=2,deck.red.two=0") == "2 nine in red, no two in red"
    assert row(metrics, variant="nines", metric="deck_red").value == pytest.approx(exact, abs=0.015)
    tune = {"search": {"deck.red.nine": [1, 2]}, "goals": {"deck_*": {"max": 0.53}}}
    changes = run({"game": dice, "rules": {"deck.red.nine": 2}, "tune": tune}, pakli.tune, games=20_000).tables[
        "changes"
    ]
    assert changes[["name", "before", "after"]].iloc[0].tolist() == ["nine", "2", "1"]


def test_mirror_matches_and_pins(dice):
    assert set(casts(dice)) == set(itertools.permutations(PIPS, 2))
    assert set(casts(dice, mirror="always")) == {(name, name) for name in PIPS}
    assert set(casts(dice, **{"seat.2": "Blue"})) == {("red", "blue"), ("green", "blue")}
    assert set(casts(dice, **{"seat.2": "red", "mirror": "always", "players": 3})) == {("red",) * 3}
    assert set(casts(dice, **{"seat.1": "red", "seat.3": "red", "players": 3})) == {
        ("red", name, "red") for name in ("green", "blue")
    }
    counts = casts(dice, 9000, mirror="sometimes")
    assert len(counts) == 9 and all(abs(count - 1000) < 130 for count in counts.values())


def test_a_pinned_deck_is_not_ranked(dice):
    result = run(dice, rules={"seat.1": "red"}, games=2000, studies=["matchups"])
    assert "deck_gap" not in set(result.tables["metrics"].metric) and "matchups" not in result.tables
    assert "As the decks are seated" in told(result)
    assert any("may come from the seat or from the deck" in note for note in result.manifest["notes"])


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        ({"deck.red.nine": 3}, "the deck red, of 5 cards, is not legal: a deck has three cards or more"),
        ({"deck.rde.nine": 1}, "Did you mean 'red'?"),
        ({"seat.1": "gren"}, "Did you mean 'green'?"),
        ({"seat.3": "red"}, "there are only 2 players"),
        ({"seat.1": "red", "seat.2": "blue", "mirror": "always"}, "seat.1 and seat.2 differ"),
    ],
)
def test_wrong_decks_are_refused(dice, rules, problem):
    with pytest.raises(pakli.PakliError) as refusal:
        plan_of(dice, rules=rules)
    assert problem in str(refusal.value)


def test_a_wrong_list_is_refused_with_its_row(dice):
    write("green.txt", "2 one\n2 sox\n")
    with pytest.raises(
        pakli.PakliError, match=r"the deck green: green.txt: row 2: unknown card 'sox'. Did you mean 'six'"
    ):
        plan_of(dice)


def test_a_sheet_holds_the_decks_and_an_empty_count_is_none(dice):
    usual = plan_of(dice).baseline
    assert pakli.cards(dice, "all.xlsx").attrs["in_box"] == 12
    assert plan_of(dice, rules={"sheet": "all.xlsx"}).baseline.lists == usual.lists
    write("new.csv", "name,red\n" + "".join(f"{name},{'2' * (name in ('one', 'two'))}\n" for name in NAMES))
    setup = plan_of(dice, rules={"sheet": "new.csv"}).baseline
    assert [setup.cards[n].name for n in setup.lists[0]] == ["one", "one", "two", "two"]
    assert setup.lists[1:] == usual.lists[1:]


def test_a_dealt_card_is_valued_against_its_own_deck(dice):
    played = cell(dice, games=100_000)
    rivals = (*PIPS["green"], *PIPS["blue"], *PIPS["blue"])
    assert played.card_value("nine").value == pytest.approx(1 - chance(PIPS["red"], rivals), abs=0.015)


def test_a_made_up_world_keeps_each_deck_to_its_list(dice):
    setup = plan_of(dice, rules={"players": 3}).baseline
    compare_with_python(setup, 10, 1)
    assert look_for_leaks(setup, 20, 1) > 20
    playout, luck, held = Playout(setup, 1), random.Random(1), Counter()
    assert playout.step()
    truth, rival = playout.states.tobytes(), list(PIPS)[playout.table["roles"][1]]
    for _ in range(900):
        playout.states.view("u1")[:] = list(truth)
        playout.states["luck"]["picks"] = luck.getrandbits(63), luck.getrandbits(32)
        playout.call("resample", 0)
        held[setup.cards[playout.own["face"][playout.own["cards"][setup.game.capacity.cards]]].traits["pips"]] += 1
    assert held.keys() == set(PIPS[rival]) and all(abs(count - 300) < 65 for count in held.values())


def test_decks_come_out_of_the_largest_pool():
    lists = "".join(f"    deck{n} = Deck(cards={{f'die {{k}}': 2 for k in range({n}, 512, 30)}})\n" for n in range(30))
    start, stop = GAME.index('    cards = "dice.csv"'), GAME.index("    def check_deck")
    pool = '    cards = [Die(f"die {n}", pips=n // 6) for n in range(512)]\n'
    game = write("pool.py", GAME[:start] + pool + lists + GAME[stop:])
    played = cell(game, games=3000, rules={"seat.1": "deck29", "seat.2": "deck0"})
    pips = [[k // 6 for k in range(n, 512, 30)] for n in (29, 0)]
    assert played.seat_wins(0).value == pytest.approx(chance(*pips), abs=0.04)


def test_a_released_script_may_call_a_constant_decks():
    text = (
        GAME[: GAME.index('    cards = "dice.csv"')] + '    cards, decks, box = [Die("one", 2)], ("a", "b"), Zone()\n'
    )
    setup = setup_of(text + GAME[GAME.index("    def check_deck") :])
    assert not setup.game.roles and len(setup.deck) == 2


def playtests(dice, log):
    result = run(dice, games=20_000, playtests=write("log.csv", log))
    return result.tables["playtests"].set_index("metric"), result.manifest["notes"]


def test_a_log_may_name_the_winner_by_deck(dice):
    found, _ = playtests(dice, "winner,decks\n" + "Red,red vs green\n" * 22 + 'green,"red, green"\n' * 18)
    assert found.expected["deck_red"] == pytest.approx(5 / 9, abs=0.025) and found.verdict["deck_red"] == "agrees"
    assert found.observed["seat_1"] == 0.55 and "deck_blue" not in found.index
    found, notes = playtests(dice, "winner\n" + "blue\n" * 30)
    assert found.verdict["wins_of_blue"] == "higher" and any("which decks met" in note for note in notes)
    with pytest.raises(pakli.PakliError, match=r"row 2: column 'winner': 'bleu' is no deck.*Did you mean 'blue'"):
        playtests(dice, "winner\nbleu\n")


def test_a_log_is_set_against_games_that_are_seated_alike(dice):
    variants = {"nines": {"deck.red.nine": 2, "deck.red.two": 0}}
    log = "winner,decks,variant\n" + "1,red vs green,nines\n" * 78 + "2,red vs green,nines\n" * 22
    found = run({"game": dice, "variants": variants}, games=20_000, playtests=write("log.csv", log)).tables["playtests"]
    assert row(found, metric="seat_1").expected == pytest.approx(chance((4, 9, 9), PIPS["green"]), abs=0.015)
    assert set(found.verdict) == {"agrees"}


def test_draws_count_only_beside_winners_of_their_own_sort(dice):
    found, _ = playtests(dice, "winner\n" + "red\ngreen\nblue\n" * 10 + "nobody\n")
    assert "seat_1" not in found.index and found.logged["wins_of_red"] == 31
    found, _ = playtests(dice, "winner\n" + "red\ngreen\nblue\n1\n2\n" * 10 + "nobody\n")
    assert (found.logged["seat_1"], found.logged["wins_of_red"]) == (20, 30)


def test_mirror_matches_do_not_pass_for_better_balance(dice):
    config = {"game": dice, "rules": {"deck.red.nine": 2}, "variants": {"mirrors": {"mirror": "sometimes"}}}
    result = run(config, games=60_000)
    gaps = [row(result.tables["metrics"], variant=x, metric="deck_gap").value for x in ("baseline", "mirrors")]
    assert gaps[0] > 0.15 and gaps[1] == pytest.approx(gaps[0], abs=0.025)
    assert not result.tables["comparisons"].metric.str.startswith("deck_").any()


def test_a_card_of_a_deck_is_drawn_when_it_leaves_it(dice):
    usage = run(dice, games=9000, studies=["cards"]).tables["usage"]
    assert row(usage, card="nine", measure="drawn").value == pytest.approx(2 / 3 / 3, abs=0.02)
    assert row(usage, card="nine", measure="played_per_draw").value == 1


def test_a_game_by_hand_logs_its_decks(dice):
    lines = Person().play(dice, log=Path("log.csv"), **{"seat.1": "blue", "seat.2": "red"})
    assert "blue, red" in Path("log.csv").read_text("utf-8") and "The game was added to log.csv." in lines
