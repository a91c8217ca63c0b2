"""Cells as people type them, the words that cards print, and what is refused."""

import pytest
from hypothesis import given, settings

from simulator.contract.effects.syntax import text_of
from simulator.files.errors import PakliError
from tests.effects.support import RUBBISH, bench, effects, language

SEEDED = settings(max_examples=100, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Gain 2;IF Red : HIT 4", "gain 2; if red: hit 4"),
        ("gain 2\r\n\r\nif red, then hit 4.", "gain 2; if red: hit 4"),
        ("• gain 2\n- hit 1", "gain 2; hit 1"),
        ("+2 gain, draw", "gain 2 and draw 1"),
        ("gain -1 & draw2", "gain -1 and draw 2"),
        ("gain \N{MINUS SIGN}1", "gain -1"),
        ("Draw a card, then ring-bell", "draw 1 and ring_bell"),
        ("You may draw 2 cards.", "may draw 2"),
        ("Deal 3 damage to a rival, or to a wall or gain 1 coin", "hit 3 or gain 1"),
        ("draw 2\nOR\ngain 5", "draw 2 or gain 5"),
        ("Unless it is red, gain two coins", "if not red: gain 2"),
        ("hit 2 for each Sky Blue card on the shelf", "hit 2 per shelved sky blue"),
        ("fetch Dire Wolf 2", "fetch 2 Dire Wolf"),
        ("fetch 1 \u201cSalt and Pepper\u201d", 'fetch 1 "Salt and Pepper"'),
        ("If red and not multiple 2: gain 1.\nOtherwise, draw 1", "if red and not multiple 2: gain 1; else: draw 1"),
        (
            "if red: gain 1, else if multiple 2: hit 1; else draw",
            "if red: gain 1; else: if multiple 2: hit 1; else: draw 1",
        ),
        ("You may pay 2 to draw 2 cards and hit 1 damage", "may pay 2 to draw 2 and hit 1"),
        ("Choose one: pay 1 or hire an Anvil", "pay 1 or hire Anvil"),
        (["gain 1", "draw 2"], "gain 1; draw 2"),
        (" None ", "none"),
    ],
)
def test_a_cell_is_read_as_people_type_it(typed, meant):
    assert language()(typed) == meant


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("gian 2", "unknown verb in 'gian 2'. Did you mean 'gain'?"),
        ("if rad: gain 1", "unknown test in 'rad'. Did you mean 'red'?"),
        ("draw 10", "'draw 10': 10 is out of range. Use a value from 0 to 9."),
        ("gain 2.5", "'2.5' is not a whole number"),
        ("gain", "'gain' cannot be read. gain is written as 'gain N', or in its own words"),
        ("gain X", "'gain N'"),
        ("ring bell 2", "is written as 'ring_bell'"),
        ("gain 2 draw 1", "'gain 2 draw 1' cannot be read"),
        ("red", "card 'Anvil': on_play: red is a test that only looks"),
        ("if gain 1: draw 1", "gain gives no answer"),
        ("if red:\ngain 1\ndraw 1", "Add one on the same line"),
        ("if red or multiple 2: gain 1", "'if TEST and TEST: STEP'"),
        ("gain 1; else: draw 1", "right after a condition's steps"),
        ("gain 1 to draw 1", "cannot be a price"),
        ("hire Salt and Pepper", "Put a name in double quotes"),
        ("gain 1 if red", "A condition comes first"),
        ("gain 1, draw 1 or hit 1", "can be read two ways"),
        ("may gain 1, draw 1", "can be read two ways"),
        ("gain 2 or hit 3, then draw 1", "can be read two ways"),
        ("gain - 2", "'gain N'"),
        ("gain-2", "'gain N'"),
        ("gain 1, if red: draw 1", "A condition comes first"),
        ("hit 1 per shelved rde", "unknown colour 'rde'. Did you mean 'red'?"),
        (" or ".join(["gain 1"] * 5), "at most 4 ways"),
        ("gain 1;" * 17, "at most 16 verbs"),
        ("fetch 1 Dire Wolves", "card 'Anvil': on_play: unknown card 'Dire Wolves'. Did you mean Dire Wolf?"),
    ],
)
def test_a_wrong_cell_is_refused_with_its_mend(typed, told):
    with pytest.raises(PakliError) as refusal:
        bench(typed)
    assert told in str(refusal.value)


def test_a_card_says_its_effects_in_the_verbs_own_words():
    setup = bench("draw 1; if not red: may draw 2 and ring_bell or gain 3 per shelved blue")
    assert setup.game.words_on(setup.cards[0]) == [
        "colour: red",
        "When you play it: Draw 1 card.",
        "Unless it is red, you may draw 2 cards and ring the bell, or gain 3 coins for each blue card on the shelf.",
        *("Heavy.", "Very heavy."),
    ]


def test_a_name_is_printed_as_its_card_has_it():
    setup = bench("fetch 2 ANVILS; hire anvil; if shelved red: pay 1 to hire dire-wolf; else: draw 1")
    assert setup.game.words_on(setup.cards[0])[1:4] == [
        *("When you play it: Fetch 2 Anvils.", "Hire an Anvil."),
        "If the shelf has red, pay 1 to hire a Dire Wolf. Otherwise, draw 1 card.",
    ]


@SEEDED
@given(effects())
def test_an_effect_reads_back_from_its_text_and_from_its_printed_words(effect):
    text = text_of(effect)
    assert language().parse(text) == effect
    known = {"name": ["Anvil", "Dire Wolf"]}
    assert language().with_names("\n".join(language().words(text)), known) == text


@settings(SEEDED, max_examples=1000)
@given(RUBBISH)
def test_any_text_is_refused_plainly_or_reads_back_the_same(typed):
    try:
        text = language()(typed)
    except PakliError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert language()(text) == text


def test_each_amount_is_a_setting():
    setup = bench("hit 1; if multiple 3: hit 2 per shelved red")
    keys = [f"card.anvil.on_play.{key}" for key in ("hit", "hit_2", "multiple", "draw")]
    assert list(map(setup.current, keys)) == [1, 2, 3, 0]
    changed = setup.changed({"Card": {"ANVIL": {"On Play": {"Hit": 5, "hit 2": 0, "multiple": 2, "draw": 3}}}})
    assert changed.cards[0].traits["on_play"] == "hit 5; if multiple 2: hit 0 per shelved red; draw 3"
    assert changed.changed({"card.anvil.on_play": "hit 7"}).cards[0].traits["on_play"] == "hit 7"
    assert setup.changed({keys[3]: 0}).plays_like(setup)


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        ("on_play.drew", 1, "Did you mean 'draw'?"),
        ("on_play.draw", 10, "from 0 to 9"),
        ("on_play.ring_bell", 1, "takes no amount"),
        ("on_play.gain_2", 1, "'gain 1' has no gain_2"),
        ("on_play.fetch", 1, "Set the whole effect"),
    ],
)
def test_a_wrong_amount_is_refused_with_its_key(key, value, told):
    with pytest.raises(PakliError) as refusal:
        bench("gain 1", **{f"card.anvil.{key}": value})
    assert f"card.anvil.{key}" in str(refusal.value) and told in str(refusal.value)
