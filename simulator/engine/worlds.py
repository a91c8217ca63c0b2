"""The kernels that give a game its luck, and that make up a world from one seat's view."""

from typing import Any

import numpy as np

from simulator.contract.cards import hand_of, held
from simulator.contract.records import Rules, State, View, record
from simulator.contract.streams import STREAM, begin
from simulator.engine.model import Model
from simulator.jit.compiling import kernel
from simulator.jit.machine import address_of, clear, copy, encloser, finder, local
from simulator.jit.masks import WIDTH

_STREAM_BYTES = STREAM.itemsize


def reseeder(model: Model) -> Any:
    facts, stream_at = model.facts, finder(STREAM)

    @kernel
    def reseed(state: State, rules: Rules, key: int) -> None:
        for number in range(facts(rules).streams):
            begin(stream_at(address_of(state.luck) + _STREAM_BYTES * number), key, number)

    return reseed


def imaginer(model: Model, reseed: Any) -> Any:
    """A kernel that builds a whole game from one view and a key: all that the seat cannot know is made up.

    A script's game needs to know where its code has got to, so it starts from the state in which the view lies.
    """
    resample, open_hands, copy_state = model.resample, model.open_hands, model.copy
    new_counts, whole = local(record({"copies": (np.int16, WIDTH)})), encloser(model.state)

    @kernel
    def imagine_from_truth(world: State, view: View, seat: int, key: int) -> None:
        copy_state(world, whole(view.table), view.rules, True)
        reseed(world, view.rules, key)
        resample(world, view.rules, seat, 0)

    @kernel
    def imagine(world: State, view: View, seat: int, key: int) -> None:
        rules, unseen = view.rules, new_counts().copies
        clear(world)
        copy(world.table, view.table)
        copy(world.seats[seat], view.me)
        reseed(world, rules, key)
        for card in range(WIDTH):
            unseen[card] = rules.copies[card]
        for other in range(rules.players):
            if open_hands or other == seat:
                hand = hand_of(world, other)
                for card in held(hand):
                    unseen[card] -= hand.counts[card]
        resample(world, rules, seat, unseen)

    return imagine_from_truth if model.script else imagine
