"""The game contract: what a game declares, and the verbs it writes."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from simulator.contract.decisions import FACTS, Decision, Facts, ScriptWord, Word
from simulator.contract.decks import COPIES, KIND, LIKE, MAX_NEW_KINDS, Card, CardPool, language_of
from simulator.contract.effects.language import Language, free_text
from simulator.contract.records import Capacity, record
from simulator.contract.rules import Rule, settle
from simulator.contract.scripted import Scripted
from simulator.contract.seats.casting import casting_rules
from simulator.contract.sheets.cards import Sheet, lay_out, read_sheet
from simulator.contract.sheets.decklists import read_list, with_lists
from simulator.contract.streams import STREAM
from simulator.files.errors import PakliError
from simulator.files.modules import explain
from simulator.files.names import find, fold, match, unused
from simulator.files.programs import Program, running
from simulator.files.sources import read_data
from simulator.files.values import as_list, show
from simulator.jit.compiling import Kernel, kernel
from simulator.jit.fingerprints import Fingerprint, fingerprint

MAX_PLAYERS, MAX_KINDS, MAX_DECISION_TYPES, MAX_ROLES = 12, 128, 63, 32
MAX_FACES = 512  # different cards in a script, each of which may be a kind
HIGHEST, LOWEST = "highest", "lowest"
F = TypeVar("F", bound=Callable[..., Any])


def copies_trait(most: int, has_decks: bool = False) -> Rule:
    meaning = "how many there are outside the players' decks" if has_decks else "how many the deck holds"
    return Rule(COPIES, int(not has_decks), meaning, low=0, high=max(1, most))


def about_trait(trait: Rule) -> tuple[str, str]:
    """The name and the meaning of its word."""
    return f"card.{trait.name}", f"The card's trait: {trait.meaning or trait.name}."


def kept_with_first(function: F) -> F:
    """Like `functools.cache`, but the results go when the first argument does: each command loads its game anew."""

    @functools.wraps(function)
    def cached(owner: Any, *arguments: Any) -> Any:
        kept = vars(owner).setdefault("_kept", {})
        if (function, *arguments) not in kept:
            kept.setdefault((function, *arguments), function(owner, *arguments))
        return kept[function, *arguments]

    return cast(F, cached)


@kernel
def _same_move(table: Any, rules: Any, move: int) -> int:
    return move


VERBS = ("deal", "legal", "apply", "standing", "options", "resample", "progress", "swapped")
MAX_TURN_SECONDS = 3600


@dataclass(frozen=True, eq=False)
class Game:
    """A card game. docs/kernels.md explains each part."""

    name: str
    _: KW_ONLY
    rules: Sequence[Rule]
    cards: Callable[[Mapping[str, Any]], Sequence[Card]] | str | Path
    endings: Mapping[str, str]
    deal: Any
    legal: Any
    apply: Any
    standing: Any
    title: str = ""
    kinds: Mapping[str, str] = field(default_factory=dict)
    players: int = 2
    sides: Any = None
    best_score: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    rare: Sequence[str] = ()
    decisions: Sequence[Decision] = (Decision("play"),)
    open_hands: bool = False
    has_rounds: bool = False
    standing_unit: str = "points"
    seconds_per_turn: float = 6.0
    traits: Sequence[Rule | str] = ()
    price_trait: str = ""
    uninherited: Sequence[str] = ()
    spare_cards: Sequence[Card] = ()
    table: Mapping[str, Any] = field(default_factory=dict)
    private: Mapping[str, Any] = field(default_factory=dict)
    hidden: Mapping[str, Any] = field(default_factory=dict)
    derived: Mapping[str, Any] = field(default_factory=dict)
    streams: Sequence[str] = ()
    events: Mapping[str, str] = field(default_factory=dict)
    words: Sequence[Any] = ()
    options: Any = None
    resample: Any = None
    progress: Any = None
    swapped: Any = None
    check: Callable[[Mapping[str, Any]], str | None] | None = None
    derive: Callable[[Any, Any], None] | None = None
    loose_cards: Callable[[Any, Any], Sequence[int]] | None = None
    places: Sequence[str] = ()
    say_card: Callable[[Card], Sequence[str]] | None = None
    say_move: Callable[..., str | None] | None = None
    say_position: Callable[..., Sequence[str]] | None = None
    say_result: Callable[..., Sequence[str]] | None = None
    script: Scripted | None = None
    decks: Mapping[str, Any] = field(default_factory=dict)  # that a script's players bring, each with its list
    check_deck: Callable[[Sequence[Card], Mapping[str, Any]], str | None] | None = None
    capacity: Capacity = field(default_factory=Capacity)

    program: Program | None = field(init=False, default_factory=running.get)  # the user's file that declared it
    checked: bool = field(init=False, default=True)  # only the built-in games are compiled without index checks
    sheet: Sheet | None = field(init=False, default=None)  # that its cards come from

    def __post_init__(self) -> None:
        folder = self.program.folder if self.program else Path()
        settle(self, decks={name: read_list(name, own, folder, self._count) for name, own in self.decks.items()})
        settle(self, uninherited=[find(name, self.trait, "trait") for name in as_list(self.uninherited)])
        self._settle_price()
        if not callable(self.cards):
            self._take_cards_from(folder / self.cards)
        settle(self, **{verb: kernel(getattr(self, verb)) for verb in VERBS if inspect.isfunction(getattr(self, verb))})
        words = [word if isinstance(word, Word | ScriptWord) else Word(word) for word in self.words]
        for word in words:
            if isinstance(word, Word) and not (isinstance(word.function, Kernel) and 1 <= word.arity <= 3):
                raise PakliError(f"the word '{word.name}' must be a @kernel of (view), (view, card) or all three.")
        settle(self, words=words, title=self.title or self.name, rules=[self._linked(rule) for rule in self.rules])
        if not 1 <= min(self._table_sizes) <= self.max_players <= MAX_PLAYERS:
            raise PakliError(f"a game has 1 to {MAX_PLAYERS} players.")
        self._settle_outcomes()
        if len(self.kinds) > (most := MAX_FACES if self.capacity.of_script else MAX_KINDS):
            mend = "Give like cards one kind=" + ("" if self.capacity.of_script else ", or write the game as a script")
            raise PakliError(f"the game has {len(self.kinds):,} kinds of card, and the limit is {most}. {mend}.")
        if len(self.decisions) > MAX_DECISION_TYPES:
            raise PakliError(
                f"the game has {len(self.decisions):,} decisions, and the limit is {MAX_DECISION_TYPES}. Ask like "
                "choices under one name."
            )
        if not any(decision.sort == "turn" for decision in self.decisions):
            raise PakliError("one of the decisions must be of the sort 'turn'.")
        if type(self.seconds_per_turn) not in (int, float) or not 0 < self.seconds_per_turn <= MAX_TURN_SECONDS:
            raise PakliError(f"seconds_per_turn must be a number above 0 and up to {MAX_TURN_SECONDS:,}, such as 20.")
        if "unfinished" in self.endings:
            raise PakliError("every game has the ending 'unfinished': leave it out of endings.")
        _ = self.state_type, self.rules_type  # a bad field is reported here, at the line that declares the game

    def _settle_price(self) -> None:
        numbers = [name for name, trait in self.trait.items() if trait.low is not None and not trait.parse]
        usual = match("cost", numbers) or match("price", numbers) or ""
        settle(
            self, price_trait=find(self.price_trait, numbers, "number in price_trait") if self.price_trait else usual
        )

    def _settle_outcomes(self) -> None:
        if self.best_score is not None:
            settle(self, best_score=find(self.best_score, (HIGHEST, LOWEST), "best_score"))
        roles = self.roles if isinstance(self.roles, Mapping) else dict.fromkeys(as_list(self.roles), "")
        if len(roles) == 1 or len(roles) > MAX_ROLES or len({fold(str(name)) for name in roles}) < len(self.roles):
            raise PakliError(
                f"a game with {self.role_word}s has 2 to {MAX_ROLES} of them, each with a name of its own."
            )
        settle(self, roles={str(name): str(meaning or "") for name, meaning in roles.items()})
        if roles:
            settle(
                self, rules=[*self.rules, *casting_rules([*self.roles], self.role_word, self.max_players, self.rules)]
            )
        cards = self.own_cards({rule.name: rule.default for rule in self.rules}) if self.script else ()
        known = [*self.endings, *(x.name for x in self.decisions), *(x.name for x in cards), *self.kinds]
        settle(self, rare=[find(name, known, "ending, decision or card in rare") for name in as_list(self.rare)])

    def _take_cards_from(self, path: Path) -> None:
        """A sheet beside the game's file. Its kinds follow any that are declared."""
        settle(self, sheet=(sheet := self.read_sheet(read_data(path, path.name), path.name)))
        cards, columns = self.own_cards({}), sheet.table.columns
        kinds = sorted({card.kind for card in cards} - self.kinds.keys())
        doubts = [f"it has no column '{x}', so no card has that effect." for x in self.effects if x not in columns]
        if len(self.decks) == 1 and COPIES not in columns and not all(x.traits[next(iter(self.decks))] for x in cards):
            doubts.append("it has no column of copies, so the cards outside the deck stay in the box.")
        settle(self, sheet=Sheet.of(sheet, sheet.table.saying(sheet, warnings=doubts)))
        settle(self, kinds={**self.kinds, **dict.fromkeys(kinds, "")})

    def read_sheet(self, data: bytes, name: str) -> Sheet:
        return read_sheet(data, name, self.trait, with_kinds=not callable(self.cards))

    def own_cards(self, rules: Mapping[str, Any]) -> Sequence[Card]:
        """Before a user's sheet or edits."""
        if callable(self.cards):
            return with_lists(self.cards(rules), self.decks, self._count)
        assert self.sheet
        for name in (name for name, own in self.decks.items() if own is not None and name in self.sheet.table.columns):
            raise PakliError(f"the deck {name} has a list, and a column in {self.sheet} too. Keep one.")
        deck = CardPool(self.trait, self.kinds, [], lists=self.decks)
        lay_out(deck, self.sheet, inventing=True)
        cards = [replace(deck.cards[key], kind=deck.proper_kind(deck.cards[key].kind)) for key in deck.keys]
        return with_lists(cards, self.decks, self._count)

    @property
    def sheets(self) -> list[Sheet]:
        return [sheet for sheet in (self.sheet, *self.decks.values()) if isinstance(sheet, Sheet)]

    @property
    def _count(self) -> Rule:
        return copies_trait(self.capacity.largest.cards)

    @functools.cached_property
    def trait(self) -> dict[str, Rule]:
        """All that can be set of a card, `copies` first. A bare name stands for any number that its field can hold."""
        traits = {COPIES: copies_trait(self.capacity.largest.cards, bool(self.decks))}
        for trait in self.traits:
            own = trait if isinstance(trait, Rule) else Rule(trait, 0, "", low=-(2**15), high=2**15 - 1)
            if not -(2**15) <= (own.low or 0) <= (own.high or 0) < 2**15:
                raise PakliError(f"the range of trait '{own.name}' is too wide: keep it from -32,768 to 32,767.")
            traits[own.name] = own
        for name in self.decks:
            if taken := match(name, [*traits, KIND, LIKE, "name"]):
                raise PakliError(f"the deck {name} is named like the column {taken} of the cards. Rename the deck.")
            traits[name] = replace(self._count, name=name, default=0, meaning=f"how many the deck {name} holds")
        return traits

    @functools.cached_property
    def effects(self) -> dict[str, Language]:
        return {name: language for name, trait in self.trait.items() if (language := language_of(trait))}

    @functools.cached_property
    def amounts(self) -> dict[str, Rule]:
        """`EFFECT.VERB` is a number that each card has too: the sum of that verb's amounts in that effect."""
        names = [(effect, verb) for effect, language in self.effects.items() for verb in language.verbs]
        return {f"{x}.{verb}": Rule(f"{x}.{verb}", 0, f"its {verb} in {x}", low=0, high=0) for x, verb in names}

    @functools.cached_property
    def columns(self) -> dict[str, str]:
        """The field of the rules for each trait and amount. A script's gives way to any other of its name."""
        taken = {*self._rule_fields, *self.derived} if self.capacity.of_script else set()
        fields: dict[str, str] = {}
        for name in (*self.trait, *self.amounts):
            fields[name] = unused(name, taken) if self.capacity.of_script else name
            taken.add(fields[name])
        return fields

    @property
    def has_typed_traits(self) -> bool:
        return any(isinstance(trait, Rule) for trait in self.traits)

    @property
    def most_kinds(self) -> int:
        """Records have room for new kinds, so that those need no compiling. Nor do most new rows of a sheet."""
        most = len(self.kinds) + MAX_NEW_KINDS
        return -(-most // MAX_NEW_KINDS) * MAX_NEW_KINDS if self.capacity.of_script and self.sheet else most

    def _linked(self, rule: Rule) -> Rule:
        """A rule with those that it replaces under their proper names."""
        names = [other.name for other in self.rules]
        return replace(rule, replaces=[match(name, names) or name for name in rule.replaces]) if rule.replaces else rule

    def call(self, function: Callable[..., Any] | None, *arguments: Any) -> Any:
        """Call one of the game's Python functions, if it has it. An exception is blamed on the line that raised it."""
        if function is None:
            return None
        try:
            return self.program.call(function, *arguments) if self.program else function(*arguments)
        except PakliError:
            raise
        except Exception as error:
            raise PakliError(explain(error, self.program.name if self.program else self.title)) from error

    def words_on(self, card: Card) -> list[str]:
        """What a printed card says: the game's words for it, or else its traits, effects and texts."""
        if self.say_card:
            return [str(line) for line in as_list(self.call(self.say_card, card) or ())]
        traits, lines = [], []
        for name, value in card.traits.items():
            trait = self.trait[name]
            if name in self.effects:
                sentences = self.effects[name].words(value)
                if sentences and trait.meaning and len(self.effects) > 1:
                    sentences[0] = f"{trait.meaning[0].upper()}{trait.meaning[1:]}: {sentences[0]}"
                lines += sentences
            elif trait.parse is free_text:
                lines += value.splitlines()
            elif (value or trait.default) and name not in self.decks and not (trait.choices and value == "none"):
                traits.append(name if value is True and self.effects else f"{name}: {show(value)}")
        return [*([", ".join(traits)] if self.effects and traits else traits), *lines]

    def importable(self) -> contextlib.AbstractContextManager[None]:
        """While the game is compiled, its modules must be found by name."""
        return self.program.modules.importable() if self.program else contextlib.nullcontext()

    @property
    def first_copy(self) -> Any:
        """See `ScriptVerbs`."""
        return self.script.verbs.first_copy if self.script else _same_move

    def deck_rule(self, kind: str) -> str | None:
        """The rule that says how many cards of a kind there are."""
        return match(f"deck.{kind}", self.rule)

    @functools.cached_property
    def rule(self) -> dict[str, Rule]:
        return {rule.name: rule for rule in self.rules}

    @property
    def _table_sizes(self) -> Sequence[int]:
        return next((rule.values for rule in self.rules if rule.name == "players"), [self.players])

    @functools.cached_property
    def max_players(self) -> int:
        return max(self._table_sizes)

    @property
    def played(self) -> str:
        """The word for a counted play. Where cards have effects, a choice such as "buy" need not set them off."""
        names = [x.name for x in self.decisions if x.plays_card and x.moves != 1]  # without `begin_turn`
        is_plain = not (self.effects and names) or "play" in names or "card" in names
        return "played" if is_plain else f"chosen for “{' or '.join(names)}”"

    @property
    def role_word(self) -> str:
        return "deck" if len(self.decks) > 1 else "role"

    @property
    def score_sign(self) -> int:
        """What makes a standing higher for the seat that is ahead."""
        return -1 if self.best_score == LOWEST else 1

    @property
    def ending_names(self) -> list[str]:
        return [*self.endings, "unfinished"]

    @functools.cached_property
    def facts(self) -> Facts:
        def those(holds: Callable[[Decision], bool]) -> int:
            return sum(holds(decision) << n for n, decision in enumerate(self.decisions))

        return Facts(
            seats=self.max_players,
            **{name: len(getattr(self, name)) for name in ("kinds", "events", "endings", "decisions", "roles")},
            streams=self.state_type["luck"].itemsize // STREAM.itemsize,
            no_card=self.capacity.no_card,
            has_rounds=int(bool(self.has_rounds)),
            has_sides=int(self.sides is not None),
            by_score=int(bool(self.best_score)),
            sign=self.score_sign,
            opens_turn=those(lambda decision: decision.opens_turn),
            plays_card=those(lambda decision: decision.plays_card),
            in_turn=those(lambda decision: decision.in_turn),
            picks_card=those(lambda decision: decision.picks_card),
            is_option=those(lambda decision: decision.sort == "option"),
        )

    @property
    def may_have_sides(self) -> bool:
        """The records of all scripts have the same fields."""
        return self.sides is not None or self.capacity.of_script

    @property
    def may_have_roles(self) -> bool:
        return bool(self.roles) or self.capacity.of_script

    @functools.cached_property
    def state_type(self) -> np.dtype[Any]:
        seats, kinds, capacity = self.max_players, self.most_kinds, self.capacity
        header = dict.fromkeys(("seat", "decision", "turns", "rounds", "ending", "winner"), int)
        hands = {"hands": (capacity.hand, seats)} if self.open_hands else {}
        own_hand = {} if self.open_hands else {"hand": capacity.hand}
        luck = record({"seats": (STREAM, seats), "pile": STREAM}, dict.fromkeys(self.streams, STREAM))
        notes: dict[str, Any] = {"reshuffled": (int, kinds), "wasted": (int, kinds), "events": (int, len(self.events))}
        notes |= {"in_play": (np.uint8, capacity.width)} if self.script else {}  # each card that was moved or seen
        result = {"shared": int, "scores": (np.int64, seats)}  # the seats that share a win, as bits
        flags = dict.fromkeys(("usage", "finished_twice", "remembers", "unwatched"), bool)
        roles = {"roles": (int, seats)} if self.may_have_roles else {}
        hidden = {"hidden": record({} if capacity.of_script else {"pile": capacity.pile}, self.hidden)}
        return record(
            {"table": record(header, {"over": bool, "hand_sizes": (int, seats)}, roles, self.table, hands)},
            {"seats": (record({"card": int}, own_hand, self.private), seats)},
            {} if self.script else hidden,
            {"luck": luck, "notes": record(notes, {"first_round": (np.int8, seats)}, flags, result)},
            hidden if self.script else {},  # its end is seldom in use
        )

    @property
    def _rule_fields(self) -> list[str]:
        return ["players", "cards", "deck", KIND, *(rule.field for rule in self.rules if not rule.parse)]

    @functools.cached_property
    def rules_type(self) -> np.dtype[Any]:
        """A script's own fields come first, where its code finds them without knowing the game."""
        settable, width = [x for x in self.rules if not x.parse and x.name != "players"], self.capacity.width
        sides = {"sides_": int, **dict.fromkeys(("side_of_", "seats_of_", "weight_of_"), (int, self.max_players))}
        kind = np.int16 if self.capacity.of_script else np.int8
        return record(
            {**self.derived, "facts_": FACTS} if self.script else {},
            {"players": int, "cards": int, "deck": self.capacity.pile, "kind": (kind, width)},
            *({rule.field: bool if isinstance(rule.default, bool) else int} for rule in settable),
            dict.fromkeys(self.columns.values(), (np.int16, width)),
            # The engine's own. A new card has its model's `kind`, but is counted under a kind of its own.
            {"kinds_in_all_": int, "own_kind_": (np.int16, width), "kind_tag_": (int, width)},
            sides if self.may_have_sides else {},
            {"mirror_": int, "pinned_": (int, self.max_players)} if self.may_have_roles else {},
            {} if self.script else self.derived,
        )

    @functools.cached_property
    def key(self) -> Fingerprint:
        """Names all the code of this game."""
        shapes = (self.state_type.descr, self.rules_type.descr, self.decisions, list(self.endings), list(self.roles))
        facts = (self.facts, "players" in self.rule)
        if self.script:
            return fingerprint(self.script.digest).including(shapes, facts)
        code = fingerprint(*(getattr(self, verb) for verb in VERBS), [word.function for word in self.words])
        texts = self.program.code_digest if self.program else ""  # compiled code holds their line numbers
        return code.including(shapes, facts, texts, [(word.name, word.values) for word in self.words])
