"""Positions set up by card names, and moves played by name. Only this file knows how the games' records are laid out.

Seats count from 1. Cards are given as a list or as "blue 1, plus2", and come back as lists of names.
"""

import copy
from collections import Counter
from string import ascii_lowercase

import numpy as np

from simulator.contract.records import Fields
from simulator.contract.setup import Setup
from simulator.drivers import invariants
from simulator.drivers.hooks import imagined
from simulator.drivers.step import Batch
from simulator.games import deka, kutyavilag
from simulator.games.deka.deck import COLOURS
from simulator.games.deka.play import NO_REQUEST
from simulator.games.kutyavilag.rows import ROW
from simulator.jit.masks import WIDTH, stored

REWARDS = ["bowl", "ball", "bone"]


def members(bits):
    return [n for n in range(64) if bits >> n & 1]


def fill(pile, cards):
    pile.cards[:] = 0
    pile.cards[: len(cards)], pile.size = cards, len(cards)


def contents(pile):
    return pile.cards[: pile.size].tolist()


class Position:
    """One game in `batch`. `rules` is a dict or a Setup. Every move checks that the cards are conserved."""

    game = None

    def __init__(self, rules, seating, seed):
        self.setup = rules if isinstance(rules, Setup) else Setup(self.game, rules)
        self.batch = Batch(self.setup, seed, [0], seating)
        self.names = [self._name(card) for card in self.setup.cards]

    @classmethod
    def dealt(cls, rules=None, seating=None, seed=0):
        """A game as it was dealt."""
        position = cls.__new__(cls)
        Position.__init__(position, rules, seating, seed)
        return position

    @property
    def _state(self):
        return Fields(self.batch.states[0])

    @property
    def _table(self):
        return self._state.table

    def _name(self, card):
        return card.name

    def _numbers(self, cards):
        names = [name.strip() for name in cards.split(",") if name.strip()] if isinstance(cards, str) else cards
        return [self.names.index(name) for name in names]

    def _sorted(self, cards):
        return sorted(self.names[card] for card in cards)

    def _take(self, spare, cards):
        numbers = self._numbers(cards)
        spare.subtract(numbers)
        assert not -spare, f"the deck has no more of {self._sorted(-spare)}"
        return numbers

    def _set_hands(self, spare, hands):
        for seat, hand in enumerate(hands):
            cards = self._take(spare, hand)
            self._hand(seat).counts, self._hand(seat).held = np.bincount(cards, minlength=WIDTH), stored(cards)
            self._table.hand_sizes[seat] = len(cards)

    def _check(self):
        assert not list(invariants.faults(self.setup, self.batch.states))

    def _arranged(self):
        self._check()
        self.batch.play_on(0)  # brings `batch.waiting` up to date

    def hand(self, seat):
        return self._sorted(np.repeat(np.arange(WIDTH), self._hand(seat - 1).counts))

    @property
    def hand_sizes(self):
        return self._table.hand_sizes[: self.setup.players].tolist()

    @property
    def pile(self):
        return self._sorted(contents(self._state.hidden.pile))

    @property
    def seat(self):
        return self._table.seat + 1

    @property
    def decision(self):
        return self.game.decisions[self._table.decision].name

    @property
    def turns(self):
        return self._table.turns

    @property
    def result(self):
        """None while the game goes on, and then its ending and the winning seat, or None."""
        table = self._table
        return (self.game.ending_names[table.ending], table.winner + 1 or None) if table.over else None

    def count(self, event):
        return int(self._state.notes.events[list(self.game.events).index(event)])

    @property
    def moves(self):
        """The number of each legal move, by name."""
        return {self._move_name(move): move for move in np.flatnonzero(self.batch.observe()[1][0]).tolist()}

    @property
    def choices(self):
        return sorted(self.moves)

    def choose(self, name):
        """Make one decision."""
        moves = self.moves
        assert name in moves, f"seat {self.seat} cannot choose {name!r}, only {sorted(moves)}"
        self.batch.step([moves[name]])
        self._check()
        return self

    def play(self, *turns):
        """Make moves for whichever seats are to move. A card and its option are written "ask > red"."""
        for turn in turns:
            for name in turn.split(" > "):
                self.choose(name)
            self._finish_turn()
        return self

    def _finish_turn(self):
        pass

    def decide(self):
        """Let the seated strategy make one decision, and say what it chose."""
        names = {move: name for name, move in self.moves.items()}
        if not self.batch.answer(0):
            assert self.batch.seating.player(0, self.seat - 1).address >= 0, "no strategy sits in this seat"
            self.batch.play_on(1)
        return names[int(self.batch.traces[0]["counts"]["move"])]

    def _with(self, states, seed):
        other = copy.copy(self)
        other.batch = Batch(self.setup, seed, [0], self.batch.seating)
        luck = other.batch.states["luck"].copy()
        other.batch.states[:], other.batch.states["luck"] = states, luck
        other.batch.play_on(0)
        return other

    def copies(self, count):
        """The same position so many times, each with its own luck."""
        return (self._with(self.batch.states, seed) for seed in range(count))

    def worlds(self, seat, count=30):
        """Games that this seat cannot tell from the real one, as a search would make them up."""
        worlds = [self._with(imagined(self.batch, [seat - 1], key), key) for key in range(count)]
        for world in worlds:
            world._check()
        return worlds

    def seen_by(self, seat):
        """Every byte of the state that a strategy in this seat is handed."""
        raw, fields = self.batch.states.tobytes(), self.game.state_type.fields
        (table, table_at), (seats, seats_at) = fields["table"], fields["seats"]
        size = seats.base.itemsize
        return raw[table_at:][: table.itemsize] + raw[seats_at + (seat - 1) * size :][:size]


class Deka(Position):
    """Cards that are not named lie in the draw pile, or in the middle pile if `pile` is given.

    Moves are a card, "draw" or a colour.
    """

    game = deka.GAME

    def __init__(self, first, second, top, *, pile=None, request=None, seat=1, rules=None, seating=None, seed=0):
        super().__init__(rules, seating, seed)
        table, spare = self._table, Counter(self.setup.deck)
        self._set_hands(spare, [first, second])
        (table.top,) = self._take(spare, top)
        fill(self._state.hidden.pile, list(spare.elements()) if pile is None else self._take(spare, pile))
        fill(table.middle, [] if pile is None else list(spare.elements()))
        table.seat, table.request = seat - 1, COLOURS.index(request) if request else NO_REQUEST
        self._arranged()

    def _hand(self, index):
        return self._table.hands[index]

    def _move_name(self, move):
        return COLOURS[move] if self.decision == "colour" else [*self.names, "draw"][move]

    @property
    def top(self):
        return self.names[self._table.top]

    @property
    def middle(self):
        """The cards under the top card."""
        return self._sorted(contents(self._table.middle))

    @property
    def request(self):
        return None if self._table.request == NO_REQUEST else COLOURS[self._table.request]

    @property
    def rolled(self):
        return self._table.rolled

    def roll(self, number):
        """A copy of this position in which the die was played and showed this number."""
        return next(game for game in self.copies(500) if game.play("die").rolled == number)


class Kutyavilag(Position):
    """The first round, with a seat for each hand. Seats with empty hands lose their turns, so a round can be short.

    A dog is its paws and a letter for its breed: by default 1a to 1f, 2g to 2j, 3k and 3l. Past breed z it has its
    full name. Moves are "1a" (face up), "1a > down", "sniff > 2", "bark > 2:1a" (seat 2's dog; "2:1a#2" is the second
    such), and between rounds "keep", "redraw" or the card to discard. The reward at stake is the least in the deck,
    unless `reward` names another.
    """

    game = kutyavilag.GAME

    def __init__(self, *hands, pile=None, points=(), reward=None, rules=None, seating=None, seed=0):
        super().__init__(rules if isinstance(rules, Setup) else {"players": len(hands), **(rules or {})}, seating, seed)
        table = self._table
        table.points[: len(points)] = points
        table.rewards_left[table.reward - 1] += 1
        kind = REWARDS.index(reward) if reward else np.flatnonzero(table.rewards_left)[0]
        assert table.rewards_left[kind], f"there is no {reward} among the rewards"
        table.rewards_left[kind] -= 1
        table.reward = kind + 1
        self.deal(*hands, pile=pile)

    def deal(self, *hands, pile=None):
        """Exchange all hands with the draw pile for these. With `pile`, the rest of it is discarded unseen."""
        assert len(hands) == self.setup.players
        hidden = self._state.hidden
        spare = Counter(self._numbers(sum((self.hand(seat + 1) for seat in range(len(hands))), self.pile)))
        self._set_hands(spare, hands)
        fill(hidden.pile, sorted(spare.elements()) if pile is None else self._take(spare, pile))
        if pile is not None:
            fill(hidden.discards, contents(hidden.discards) + sorted(spare.elements()))
            self._table.discards = hidden.discards.size
        assert self.hand(self.seat), "the seat to move needs a card"
        self._arranged()
        return self

    def _name(self, card):
        breed = card.traits["breed"] if "(breed" in card.name else None
        return f"{card.traits['paws']}{ascii_lowercase[breed - 1]}" if breed in range(1, 27) else card.name

    def _hand(self, index):
        return self._state.seats[index].hand

    def _places(self, seat):
        return [place for place in members(self._table.taken) if place // ROW == seat - 1]

    def _dog(self, place):
        return self.names[self._state.hidden.dogs[place]]

    def _move_name(self, move):
        if self.decision == "face":
            return ["up", "down"][move]
        if self.decision == "redraw":
            return ["keep", "redraw"][move]
        if self.decision != "target":
            return self.names[move]
        if self.setup.cards[self._state.seats[self.seat - 1].card].traits["action"] == "sniff":
            return str(move + 1)
        seat, dog = move // ROW + 1, self._dog(move)
        nth = sum(self._dog(place) == dog for place in self._places(seat) if place <= move)
        return f"{seat}:{dog}" + (f"#{nth}" if nth > 1 else "")

    def _finish_turn(self):
        if self.decision == "face":
            self.choose("up")

    def keep_all(self):
        """Every player keeps their hand, which takes the game into its next round."""
        while self.decision == "redraw":
            self.choose("keep")
        return self

    def row(self, seat):
        """A seat's dogs in order, such as ["1a", "3k down", "2g leashed"]."""
        down, leashed = members(self._table.face_down), members(self._table.leashed)
        return [self._dog(p) + " down" * (p in down) + " leashed" * (p in leashed) for p in self._places(seat)]

    @property
    def discards(self):
        return self._sorted(contents(self._state.hidden.discards))

    @property
    def points(self):
        return self._table.points[: self.setup.players].tolist()

    @property
    def scores(self):
        """What each pack scored in the last round."""
        return self._table.last_scores[: self.setup.players].tolist()

    @property
    def reward(self):
        return self._table.reward

    @property
    def rewards_left(self):
        return dict(zip(REWARDS, self._table.rewards_left.tolist(), strict=True))

    @property
    def rounds(self):
        return self._table.rounds

    @property
    def deciders(self):
        """The seats that play a deciding round, if it is one."""
        return [seat + 1 for seat in members(self._table.playing)] if self._table.deciding else []
