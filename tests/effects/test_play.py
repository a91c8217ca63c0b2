"""Effects in play: against their meaning, in Python and compiled, and as players and people are told of them."""

import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pakli
from simulator.contract.effects.syntax import text_of
from simulator.contract.setup import Setup
from simulator.script.trials.lockstep import Lockstep
from simulator.script.trials.playouts import Playout
from tests.effects.support import BENCH, HERE, bench, effects, game_in
from tests.script.support import played, setup_of
from tests.support import cell, line_of, run, write
from tests.table.support import Person

NUMBERS = {"gain": 1, "hit": 2, "draw": 3, "ring_bell": 4, "fetch": 5, "hire": 5, "pay": 6}
SHELF = {"Anvil": 1, "Dire Wolf": 0, "red": 1, "green": 1, "blue": 0, "sky blue": 0}


class Reader:
    """Carries out the bench's effects from their trees, as the manual says."""

    def __init__(self, echo, luck):
        self.echo, self.luck, self.trail, self.moves = echo, luck, 0, []

    def note(self, step, times=1):
        amount = step.amount * times * SHELF.get(step.subject, 1)
        self.trail = (self.trail * 1009 + NUMBERS[step.verb.name] * 211 + amount) % 1_000_003

    def answer(self, test):
        if test.verb.name == "pay":
            self.note(test)
            return test.amount < 6
        return self.trail % test.amount == 0 if test.verb.name == "multiple" else SHELF.get(test.subject, 1)

    def take(self, steps):
        for step in steps:
            if step.is_price:
                if not self.answer(step):
                    return
            elif times := self.answer(step.per) if step.per else 1:
                self.carry_out(self.echo) if step.verb.name == "echo" else self.note(step, times)

    def carry_out(self, effect):
        for sentence in effect:
            if all(bool(self.answer(test)) != test.is_negated for test in sentence.tests):
                way = self.luck.randrange(len(sentence.ways) + sentence.is_optional)
                legal = [*range(len(sentence.ways)), *[4] * sentence.is_optional]
                self.moves += [(legal, legal[way])] * (len(legal) > 1)
                self.take([*sentence.ways, ()][way])
            elif sentence.otherwise:
                self.carry_out([sentence.otherwise])


def trail_of(setup, moves=()):
    playout = Playout(setup, 1, Lockstep(setup))
    assert playout.step() and playout.step(playout.legal[0])
    for legal, move in moves:
        assert playout.legal == legal and playout.step(move), playout.script.trouble(setup, playout.states[0])
    assert playout.table["over"]
    return playout.own["values"][0]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(effects(), effects(without=["echo"]), st.integers(0, 99))
def test_any_cell_does_what_it_says_both_compiled_and_in_python(effect, echo, seed):
    (reader := Reader(echo, random.Random(seed))).carry_out(effect)
    assert trail_of(bench(text_of(effect), **{"card.anvil.on_echo": text_of(echo)}), reader.moves) == reader.trail


def test_an_amount_for_each_is_multiplied_and_a_verb_without_one_is_repeated():
    three = {"card.anvil.copies": 3}
    assert trail_of(bench("gain 2 per shelved red", **three)) == trail_of(bench("gain 6"))
    assert trail_of(bench("ring bell per shelved red", **three)) == trail_of(bench("ring bell;" * 3))


@pytest.mark.parametrize("echo", ["echo", "gain 1 or hit 1; echo"])
def test_an_effect_that_never_ends_stops_with_its_card_and_its_deal(echo):
    with pytest.raises(pakli.PakliError, match=r"(?s)over 100 deep, in the effect on_echo of Anvil\..*Deal 0") as stop:
        run(BENCH, rules={"card.anvil": {"on_play": "echo", "on_echo": echo}}, games=10)
    assert "Traceback" not in str(stop.value)


def test_an_edited_cell_or_a_new_row_makes_no_new_code():
    shutil.copy(BENCH, "bench.py")
    sheet = (HERE / "bench.csv").read_text("utf-8")
    write("bench.csv", sheet.replace("gain 2; if red: hit 4", "may echo or draw 3") + "Tongs,2,blue,ring bell,,\n")
    edited, usual = game_in(Path("bench.py").absolute()), game_in(BENCH)
    assert len(edited.kinds) == 4 and edited.script.addresses == usual.script.addresses
    variant = Setup(usual, {"sheet": "bench.csv", "card.new": {"like": "anvil", "on_play": "hit 1 per shelved red"}})
    assert variant.game is usual


CHOICE = {"card.anvil.on_play": "may gain 1 and hit 5 or gain 3"}


@pytest.mark.parametrize(
    ("score", "chosen"), [("option.gain", "gain 3"), ("option.hit", "gain 1; hit 5"), ("declines", "none")]
)
def test_a_strategy_file_sees_what_each_way_does(score, chosen):
    player = write("player.toml", f'[[prefer]]\ndecision = "effect"\nscore = "{score}"')
    assert cell(BENCH, player, 50, rules=CHOICE).score(0).value == trail_of(bench(chosen))


def test_a_strategy_file_sees_the_amounts_of_a_new_card():
    buyer = write("buyer.toml", '[[prefer]]\nwhen = "my.table.on_use.coins >= 2"\nscore = "card.on_use.draw"')
    new = {"card.oracle": {"like": "clerk", "cost": 2, "copies": 10, "on_use": "draw 2; draw 2"}}
    assert cell(HERE / "parish.py", buyer, 50, rules=new).plays("oracle").value == 10


def test_a_replay_and_a_person_are_told_effects_in_words():
    result = run(BENCH, rules={"card.anvil.on_play": "draw 1 or draw 1; gain 2 per shelved green"}, games=5)
    told = pakli.replay(result, 0)
    assert "chooses to draw 1 card (Anvil)" in told and "Anvil, for seat 1: Gain 2 coins." in told
    assert "Anvil, for seat 1: for each green card on the shelf: 1." in told
    lines = "\n".join(Person().play(str(BENCH), **CHOICE))
    assert "chooses to gain 1 coin and deal 5 damage to a rival, or to a wall (Anvil)" in lines
    assert "chooses not to gain 1 coin" in lines and "Under way: Anvil. You may gain 1 coin" in lines


GAME = """\
from pakli.script import Card, Effect, Player, Script, Trait, Zone, verb

class Spell(Card):
    on_play = Effect()
    lore = Trait("", "a story")

class Mage(Player):
    hand, pile = Zone("owner"), Zone()
    life = 0

    @verb("Heal {count}")
    def heal(self, count):
        self.life += count

class Duel(Script):
    cards = [Spell("balm", 4, on_play="heal 2")]
    deck = Zone("nobody")

    def play(self):
        self.deck.deal(2, self.seats[0].hand)
        card = self.seats[0].play("cast", self.seats[0].hand)
        card.on_play(self.seats[0])

    def score(self, player):
        return player.life
"""


@pytest.mark.parametrize(
    ("old", "new", "at", "told"),
    [
        ('("Heal {count}")', "", "@verb", "@verb needs the words"),
        ("Heal {count}", "Heal {amount}", "@verb", "must have {count} in braces"),
        ("self, count)", "self, count, more)", "@verb", "Split heal into two"),
        ("def heal", "def pile", "@verb", 'give its @verb name="pile"'),
        ("def heal", "def may", "@verb", "could not tell the verb may"),
        ("self.life += count", "return self.hand", "@verb", "Return True, False or a number"),
        ("card.on_play(self.seats[0])", "card.on_play(self)", "on_play(self)", "a player is needed"),
        ("card.on_play(self.seats[0])", "card.on_play()", "on_play()", "does not take those arguments"),
        ("card.on_play(self.seats[0])", "pass", "def play", "on_play is never carried out"),
        ("card.on_play(self.seats[0])", 'assert card.lore == ""', "assert", "lore is free text"),
    ],
)
def test_a_slip_in_declaring_effects_is_refused_with_its_line(old, new, at, told):
    text = GAME.replace(old, new)
    text = text.replace(', on_play="heal 2"', "") if "return self.hand" in new else text
    with pytest.raises(pakli.PakliError) as refusal:
        setup_of(text)
    assert f"line {line_of(text, at)}" in str(refusal.value) and told in str(refusal.value)


def test_a_script_can_read_a_verbs_amount():
    setup = setup_of(GAME.replace("card.on_play(self.seats[0])", "card.on_play(self.seats[card.on_play.heal // 5])"))
    playout, _ = played(setup.changed({"card.balm.on_play": "heal 2; heal 3"}))
    assert playout.own["values"].tolist() == [0, 5]


def test_a_trait_may_be_named_like_a_field_or_a_rule():
    traits = 'deck, cards, players, life = (Trait(0, "any") for _ in range(4))\n    on_play ='
    text = GAME.replace("on_play =", traits).replace("4, on_play", "4, deck=1, cards=2, players=3, life=4, on_play")
    text = text.replace("Player, Script", "Player, Rule, Script").replace(
        "    deck = Zone", "    life = Rule(9)\n    deck = Zone"
    )
    text = text.replace(
        "return player.life", "return sum(x.deck + 10 * x.cards + 100 * x.players for x in player.hand)"
    )
    game = write("named.py", text)
    player = write("player.toml", '[[prefer]]\nscore = "card.deck + card.cards + card.players + card.life"')
    assert cell(game, player, 10, rules={"card.balm.players": 5}).score(0).value == 2 * 521
    pakli.cards(game, "out.csv")
    assert pakli.cards(game, rules={"sheet": "out.csv"}).iloc[0].tolist()[2:7] == [4, 1, 2, 3, 4]
