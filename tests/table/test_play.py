import re
from pathlib import Path

import numpy as np
import pytest

import pakli
from simulator.contract.cards import hand_of
from simulator.script.runtime.memory import OWN
from tests.support import EXAMPLES, cli, row, run, write
from tests.table.support import AUCTION, EIGHTS, KUTYAVILAG_SCRIPT, SEALED, Person

ENDING = r"(Seats? [\d, and]+ wins?|Nobody wins) after \d+ turns"


@pytest.mark.parametrize("game", ["deka", "kutyavilag", AUCTION])
def test_a_whole_game_is_played_through_standard_input(game):
    done = cli("play", game, "--seed=5", input="0\n\nten\n" + "1\n" * 1000)
    assert (done.returncode, done.stdout.count("is none of the moves")) == (0, 3), done.stderr
    assert re.match(ENDING, done.stdout.splitlines()[-1]) and "\n   1) " in done.stdout


def test_the_end_of_the_input_stops_cleanly_and_logs_nothing():
    done = cli("play", "kutyavilag", "--log=games.csv", input="1\n")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Stopped. The game was not finished.")
    assert not Path("games.csv").exists()


def named(person, lines):
    text = "\n".join(lines)
    return {n for n, card in enumerate(person.story.setup.cards) if re.search(rf"{re.escape(card.name)}(?!\w)", text)}


def ever_visible(game, person):
    """The cards that seat 1 sees now, by the engine's own account of that and not by the words' own."""
    state, setup = person.story.now, person.story.setup
    if setup.game.script:
        own = state.hidden[OWN]
        lately = own.log_card[own.log_saw & 1 == 1]
        return {*own.face[lately], *own.face[(own.known | own.once_seen) & 1 == 1]}
    seen = set(np.flatnonzero(hand_of(state, 0).counts))
    if game == EIGHTS:
        return seen | set(state.table.played.cards[: state.table.played.size])
    table, me = state.table, state.seats[0]
    places = [place for place in range(48) if table.taken >> place & 1]
    seen |= {me.dogs[place] if me.known >> place & 1 else table.dogs[place] for place in places}
    seen |= {table.leashes[place] for place in places if table.leashed >> place & 1}
    return seen | set(np.flatnonzero(table.shown + me.discarded))


@pytest.mark.parametrize("game", ["kutyavilag", KUTYAVILAG_SCRIPT, EIGHTS], ids=lambda game: Path(game).name)
def test_no_hidden_card_is_printed(game):
    """Every dog is a breed of its own, so that its name can stand for no other card."""
    rules, hidden = {} if game == EIGHTS else {"breeds": [[1], [2], [3]] * 40, "target": 4}, 0

    def check(person):
        nonlocal hidden
        person.seen = getattr(person, "seen", set()) | ever_visible(game, person)
        assert named(person, person.lines) <= person.seen
        hidden += len(person.story.setup.cards) - len(person.seen)

    for seed in range(4):
        assert re.match(ENDING, Person(at_prompt=check).play(game, "me,random", seed, **rules)[-1])
    assert hidden > 500


def test_the_draw_pile_of_a_game_with_open_hands_is_never_named():
    def check(person):
        table = person.story.now.table
        seen = {*np.flatnonzero(table.hands.counts.any(0)), table.top, *table.middle.cards[: table.middle.size]}
        assert person.story.now.notes.events[2] or named(person, person.lines) <= seen

    for seed in range(5):
        assert re.match(ENDING, Person(at_prompt=check).play("deka", seed=seed, must_play=False)[-1])


def test_a_game_that_minds_no_secrets_itself_gives_none_away():
    for seed in range(6):
        person = Person()
        lines = person.play(SEALED, "random,me", seed)
        mine = {*np.flatnonzero(hand_of(person.story.now, 1).counts), person.story.now.seats[1].laid}
        assert named(person, lines) == mine and "Mind the gems." in lines
        assert lines[1:4:2] == ["Seat 1 plays a card.", "Seat 1 makes a choice unseen (bid)."]


def test_a_bid_that_is_made_at_once_is_not_told_before_ones_own():
    def check(person):
        rounds = person.story.now.table.rounds
        bids = sum(line.startswith("Seat 1 plays") for line in person.lines)
        assert bids == rounds + (person.story.now.table.decision != 0)

    assert re.match(ENDING, Person(at_prompt=check).play(AUCTION, "random,random,me")[-1])


def test_each_of_two_people_sees_only_their_own_hand():
    screens = re.split(r"For seat (\d):", "\n".join(Person().play(EIGHTS, "me,me")))[1:]
    assert {*screens[::2]} == {"1", "2"}
    for seat, screen in zip(screens[::2], screens[1::2], strict=True):
        assert set(re.findall(r"Seat (\d) holds \w of", screen)) <= {seat}


def test_a_hint_names_a_legal_move_and_changes_nothing():
    plain, helped = (Person(typed).play("kutyavilag", "expert,me", target=2) for typed in ([], ["h"]))
    (hint,) = (line for line in helped if line not in plain)
    assert f"   {re.fullmatch(r'Hint from (?:search|learned), .*: (.*)[.]', hint)[1]}" in plain
    assert [line for line in helped if line != hint] == plain


def test_a_hint_comes_from_a_strong_player():
    def follow(person):
        hint = re.match(r"Hint .*?: (\d+)\)", person.lines[-1])
        person.typed = [hint[1] if hint else "h"]

    wins = sum(
        Person(at_prompt=follow).play("deka", "random", seed, must_play=False)[-1][5] == "1" for seed in range(20)
    )
    assert wins >= 16


def test_games_are_added_to_a_log_that_a_run_can_read():
    write("games.csv", "Our evenings\r\n\r\nDátum;Turns;Winner;Variant\r\nMonday;20;2;\r\n")
    config = write("mine.toml", 'game = "deka"\ngames = 2000\nplaytests = "games.csv"\n[variants.short]\ntarget = 6\n')
    before = Path("games.csv").read_bytes()
    ending = Person().play(config, variant="short", log=Path("games.csv"))[-2]
    Person().play(config, "me,me", log=Path("games.csv"), target=8)
    lines = Path("games.csv").read_text("utf-8-sig").splitlines()
    assert Path("games.csv").read_bytes().startswith(before)
    assert lines[:4] == ["Our evenings", "", "Dátum;Turns;Winner;Variant", "Monday;20;2;"]
    assert lines[4] == ";{};{};short".format(*reversed(re.findall(r"\d+", ending)))
    found = run(config).playtests
    assert set(found.variant) == {"baseline", "short", "target=8"}
    assert row(found, variant="baseline", metric="turns").observed == 20


def test_a_new_log_has_every_column_and_a_co_operative_game_is_won_or_lost():
    Person().play(EXAMPLES / "towers.py", "me,me", log=Path("new.csv"))
    head, game = Path("new.csv").read_text("utf-8-sig").splitlines()
    assert head == "winner,turns,rounds,minutes,ending,players,variant,game"
    assert re.fullmatch(r"(won|lost),\d+,,1,\w+,2,baseline,Towers", game)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"lineup": "expert,expert"}, "--lineup: with a seat for you, that is 3 players"),
        ({"lineup": "me,exprt"}, "Did you mean 'expert'"),
        ({"variant": "shrt"}, "unknown variant"),
        ({"seed": -1}, "seed"),
        ({"log": Path("games.xlsx")}, "only to a .csv"),
        ({"log": Path("nowhere/games.csv")}, "no folder"),
        ({"log": Path("dos.csv")}, "dos.csv ends with an end-of-file mark"),
        ({"log": Path("old.csv"), "target": 8}, "old.csv: it has no column 'variant'"),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_move(options, problem):
    write("old.csv", "winner\n1\n")
    write("dos.csv", "winner\n1\n\x1a")
    with pytest.raises(pakli.PakliError, match=problem):
        Person(at_prompt=lambda person: pytest.fail("it asked")).play("deka", **options)
