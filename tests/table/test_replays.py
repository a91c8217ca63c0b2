import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import pakli
from experiments.commands.replay import Replayer
from simulator.contract.cards import hand_of
from simulator.contract.records import Fields
from simulator.drivers.step import Batch
from simulator.script.runtime.memory import OWN
from tests.support import run, write
from tests.table.support import AUCTION, EIGHTS, KUTYAVILAG_SCRIPT, SEALED


def cards_of(pile):
    return list(pile.cards[: pile.size])


def places(game, setup, state):
    """Where each card lies, read straight off the state."""
    if setup.game.script:
        own, zones = state.hidden[OWN], setup.game.script.teller.zones(setup)
        return [(zones[own.zone[n]], own.face[n]) for n in range(len(setup.deck))]
    found = [("the draw pile", card) for card in cards_of(state.hidden.pile)]
    for seat in range(setup.players):
        held = Counter(dict(enumerate(hand_of(state, seat).counts.tolist())))
        found += [(f"seat {seat + 1}'s hand", card) for card in held.elements()]
    table = state.table
    if game == "deka":
        return found + [("middle", card) for card in (*cards_of(table.middle), table.top)]
    if game == "kutyavilag":
        found += [(f"seat {n // 8 + 1}'s row", state.hidden.dogs[n]) for n in range(48) if table.taken >> n & 1]
        found += [("leashes", table.leashes[n]) for n in range(48) if table.leashed >> n & 1]
        return found + [("discards", card) for card in cards_of(state.hidden.discards)]
    if game == SEALED:
        loose = [("the table", card) for card in state.seats.laid if card >= 0]
        return [*found, *loose, ("burnt", *cards_of(state.hidden.burnt))]
    return found + [("played", card) for card in cards_of(table.played)]


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("deka", {"target": 14, "deck.number": 3, "deck.die": 6, "card.star.swaps": True, "die_top": "die"}),
        ("deka", {"deck.die": 8}),
        ("kutyavilag", {"peek_whistled": True}),
        (KUTYAVILAG_SCRIPT, {"target": 5}),
        *((game, {}) for game in (AUCTION, EIGHTS, SEALED)),
    ],
    ids=lambda value: Path(value).name if not isinstance(value, dict) else "",
)
def test_applying_the_movements_gives_the_position_after_every_move(game, rules):
    result = run({"game": str(game), "games": 4, "rules": rules, "lineups": "random"})
    job = Replayer(result.path).job("baseline", None)[0]
    for deal, moves in result.moves(range(4)).groupby("deal"):
        batch, lying = Batch(job.setup, job.seed, [deal], job.seating()), defaultdict(Counter)
        lying["box"].update(job.setup.cards[card].name for card in job.setup.deck)
        for move in moves.itertuples():
            for card, source, target, _ in [*move.dealt, *move.movements]:
                assert lying[source][card] > 0
                lying[source][card] -= 1
                lying[target][card] += 1
            batch.play_on(1)
            true = Counter(
                (place, job.setup.cards[n].name) for place, n in places(game, job.setup, Fields(batch.states[0]))
            )
            assert Counter((place, card) for place in lying for card in lying[place].elements()) == true
        assert batch.states["table"]["over"].all() and move.turn == result.games().turns[deal]


def test_the_cards_that_are_shed_to_the_die_are_told():
    result = run({"game": "deka", "games": 40, "lineups": "random"})
    moves = result.moves(range(40))
    shed = [x for own in moves[moves.card == "die"].movements for x in own[1:] if x.target == "middle"]
    assert len(shed) == round(40 * result.metrics.set_index("metric").value["cards_shed"]) > 5
    deal = moves[moves.told.str.contains(r"hand to middle: \w+ \d.*The die")].deal.iloc[0]
    assert re.search(
        r"plays die\.\n(.*\n)+? +From seat \d's hand to middle: (die, )?\w+ \d", pakli.replay(result, deal)
    )


def test_each_movement_says_who_could_see_it():
    moves = run({"game": "kutyavilag", "games": 6, "lineups": "random"}).moves(range(6))
    seen = defaultdict(set)
    for move in moves.itertuples():
        for own in move.movements:
            way = tuple(re.sub(r"seat \d's ", "", place) for place in own[1:3])
            seen[*way, move.move if way[0] == "hand" and move.decision in ("face", "redraw") else ""].add(
                len(own.seen_by)
            )
    assert seen["the draw pile", "hand", ""] == seen["hand", "discards", "redraws"] == {1}
    assert seen["hand", "row", "lays it face down"] == {1} and seen["hand", "hand", ""] == {2}
    assert seen["hand", "row", "lays it face up"] == seen["row", "discards", ""] == {4}
    assert seen["discards", "the draw pile", ""] == {0} and seen["row", "row", ""] >= {1, 4}


def test_a_peek_a_shuffle_and_a_die_are_told_in_their_order():
    story = pakli.replay(run({"game": str(AUCTION), "games": 5}), 1)
    assert re.search(r"\(rival\)\.\n +Shown to seat \d, in seat \d's hand: \w+", story)
    assert re.search(r"In points, seat 1: \d+, seat 2: \d+, seat 3: \d+\.\nSeat", story)
    dice = pakli.new("deka", script=True)
    moves = run({"game": str(dice), "games": 5, "rules": {"deck.die": 10, "deck.number": 1, "target": 20}}).moves(
        range(5)
    )
    assert moves[moves.card == "die"].told.str.match(r"From seat \d's hand to middle: die .*Rolled: \d\.").all()
    assert moves.told.str.contains("Shuffled: pile. From pile to seat").any()


def test_the_reasons_are_those_that_the_players_went_by():
    write("big.toml", "mistakes = 0.3\n[[prefer]]\nwhen = 'dog'\nscore = '10 * paws'\n[[prefer]]\nscore = '-face_down'")
    config = {"game": "kutyavilag", "games": 4, "rules": {"target": 3}, "lineups": "big.toml,search,random"}
    result = run(config)
    moves = result.moves(0, rotation=0, why=True)
    assert (moves[moves.options == 1].reason == "It had no other move.").all()
    moves = moves[moves.options > 1]
    written = moves[(moves.strategy == "big.toml") & (moves.decision == "play")]
    scores = written.reason.str.extract(r"scores (\d+)")[0].astype(int)
    assert list(scores) == [10 * int(card[3]) if card.startswith("dog") else 0 for card in written.card]
    assert written.reason.str.contains(r"entry 1 \(when dog: 10 \* paws\) gives").any()
    assert moves[moves.strategy == "big.toml"].reason.str.startswith("This was one of its random moves").any()
    assert moves[moves.strategy == "search"].reason.str.contains("Asked 10 more times").all()
    assert moves[moves.strategy == "random"].reason.str.endswith("at random.").all()
    assert pakli.replay(result, 0, why=True).count("Why: ") == len(moves)


def test_a_written_player_without_mistakes_always_has_a_reason():
    for game in ("deka", "kutyavilag"):
        reasons = run({"game": game, "games": 3}).moves(range(3), why=True).reason
        assert reasons.str.contains("Most of the lead").any() and not reasons.str.contains("random moves").any()


def test_deals_that_the_run_did_not_play_are_refused():
    result = run({"game": "deka", "games": 3})
    for deals, problem in ((3, "deals 0 to 2"), ([], "deals"), ("all", "deals"), (range(10**9), "at most 10,000")):
        with pytest.raises(pakli.PakliError, match=problem):
            result.moves(deals)
