"""Giving out a game's roles, and counting how they fare. For a game without any, these kernels do nothing."""

from typing import Any

import numpy as np

from simulator.contract.game import MAX_PLAYERS, MAX_ROLES
from simulator.contract.records import Rules, State, record
from simulator.contract.seats.casting import ALWAYS, MIRRORS, NEVER
from simulator.contract.streams import begin, below, mix, spare_stream
from simulator.engine.model import Model
from simulator.engine.referee import Referee
from simulator.jit.compiling import kernel
from simulator.jit.machine import finder, local

CAST = record({"roles": (np.int8, MAX_PLAYERS)})
_NEVER, _ALWAYS = MIRRORS.index(NEVER), MIRRORS.index(ALWAYS)


@kernel
def _take(pool: Any, size: int, place: int) -> int:
    role = pool[place] + 0
    pool[place] = pool[size - 1]
    return role


@kernel
def _without_pinned(pool: Any, size: int, rules: Rules) -> int:
    """Take each pinned role out of the pool once, if it is there. Gives the new size."""
    left = size
    for seat in range(rules.players):
        for place in range(left):
            if pool[place] == rules.pinned_[seat]:
                _take(pool, left, place)
                left -= 1
                break
    return left


def caster(model: Model) -> Any:
    facts = model.facts
    if not model.may_have_roles:
        return kernel(lambda state, rules, seating, number, key: None)
    cast_at, new_pool = finder(CAST), local(record({"roles": (np.int8, MAX_ROLES + MAX_PLAYERS)}))

    @kernel
    def cast(state: State, rules: Rules, seating: Any, number: int, key: int) -> None:
        """Give each seat a role: the seating's for this deal, its pinned one, or else a random one. Without mirror
        matches, those come from as few sets as will do."""
        players, roles = rules.players, facts(rules).roles
        if not roles:
            return
        if seating.cast_count:
            given = cast_at(seating.casts + MAX_PLAYERS * (number % seating.cast_count)).roles
            for seat in range(players):
                state.table.roles[seat] = given[(seat - seating.rotation) % players]
            return
        pool, luck, size = new_pool().roles, spare_stream(), roles * -(-players // roles)
        begin(luck, mix(key, -2), 0)
        for place in range(size):
            pool[place] = place % roles
        left, shared = _without_pinned(pool, size, rules), -1
        for seat in range(players):
            shared = max(shared, rules.pinned_[seat])
        for seat in range(players):
            if rules.pinned_[seat] >= 0:
                role = rules.pinned_[seat] + 0
            elif rules.mirror_ == _NEVER:
                role = _take(pool, left, below(luck, left))
                left -= 1
            else:
                role = shared if rules.mirror_ == _ALWAYS and shared >= 0 else below(luck, roles)
            state.table.roles[seat] = role
            shared = role

    return cast


def role_counter(referee: Referee) -> tuple[Any, Any]:
    """A kernel that counts a game's roles, and one that gives a seat's."""
    if not referee.model.may_have_roles:
        return kernel(lambda block, state, counts, rules: None), kernel(lambda state, seat: 0)
    facts, players = referee.model.facts, referee.model.players
    payoff, sides, side_of = referee.payoff, referee.sides, referee.side_of

    @kernel
    def add_roles(block: Any, state: State, counts: Any, rules: Rules) -> None:
        """A role meets its rivals, or where there are none its partners."""
        for seat in range(players(rules) if facts(rules).roles else 0):
            role, paid = state.table.roles[seat], payoff(state, rules, seat)
            block.cast[seat, role] += 1
            block.role_paid[role] += paid
            block.role_first_round[role] += state.notes.first_round[seat]
            for kind in range(rules.kinds_in_all_):
                block.role_dealt[role, kind] += counts.dealt[seat, kind]
            for other in range(players(rules)):
                if side_of(rules, other) != side_of(rules, seat) or (sides(rules) == 1 and other != seat):
                    block.met[role, state.table.roles[other]] += 1
                    block.met_paid[role, state.table.roles[other]] += paid

    return add_roles, kernel(lambda state, seat: state.table.roles[seat] + 0)
