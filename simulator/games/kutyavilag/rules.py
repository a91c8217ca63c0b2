"""Kutyavilág's rules."""

from collections.abc import Mapping
from typing import Any

from simulator.kit import PakliError, Rule

KINDS = {"dog1": "egytappancsos kutya", "dog2": "kéttappancsos kutya", "dog3": "háromtappancsos kutya",
         "leash": "póráz", "sniff": "szimat", "bark": "ugatás", "whistle": "síp", "howl": "vonyítás",
         "cat": "macska"}  # fmt: skip
ACTIONS = {"leash": 6, "sniff": 6, "bark": 6, "whistle": 4, "howl": 4, "cat": 2}
REWARDS = {"bowl": ("etetőtál", 7), "ball": ("labda", 5), "bone": ("csont", 3)}
FIXED, ROTATE, WINNER = range(3)
DROP_OUT, NO_WINNER, SHARE = range(3)
CARRY = 1
MAX_DOGS = 180


def read_breeds(value: Any) -> list[list[int]]:
    if not isinstance(value, list | tuple) or not value or not all(isinstance(b, list | tuple) and b for b in value):
        raise PakliError("write each breed as a list of its cards' paws, such as [[1, 1, 2], [3, 3, 3]].")
    dogs = [paws for breed in value for paws in breed]
    if any(type(paws) is not int or not 1 <= paws <= 3 for paws in dogs):
        raise PakliError("a dog has 1, 2 or 3 paws. Use only those numbers.")
    if len(dogs) > MAX_DOGS:
        raise PakliError(f"{len(dogs)} dogs are too many. List at most {MAX_DOGS}.")
    return [list(breed) for breed in value]


RULES = [
    Rule("players", 4, "players at the table", source="assumed", low=2, high=6),
    Rule("target", 10, "this many reward points or more wins", low=1, high=100, says="Play to {} points"),
    Rule("head_start", 0, "points that seat 1, the youngest, begins with", source="house", low=0, high=99,
         limits="0 to below target", says="A head start of {} for seat 1"),
    Rule("hand_size", 6, "cards dealt, refilled to and redrawn", low=1, high=12, says="Hands of {}"),
    Rule("plays_per_round", 4, "turns each player gets in a round", low=1, high=8),
    Rule("face_down_per_round", 1, "dogs each player may lay face down in a round", low=0, high=8),
    Rule("pair_bonus", 1, "bonus for exactly two dogs of a breed", low=0, high=20),
    Rule("triple_bonus", 3, "bonus for three or more dogs of a breed", low=0, high=20),
    Rule("howl_draw", 3, "cards drawn by a howl", low=0, high=6),
    Rule("redraw", True, "a whole hand may be swapped between rounds",
         says={False: "No swapping of hands", True: "Hands may be swapped"}),
    *(Rule(f"deck.dog{paws}", 40 - 10 * paws, f"{paws}-paw dogs", low=0, high=60, says=f"{{}} of the {paws}-paw dogs")
      for paws in (1, 2, 3)),
    *(Rule(f"deck.{kind}", n, f"{kind} cards ({KINDS[kind]})", low=0, high=12, says=f"{{}} of the {kind} card")
      for kind, n in ACTIONS.items()),
    *(
        Rule(f"rewards.{name}", n, f"{name}s among the rewards ({hungarian})", low=0, high=20,
             says=f"{{}} of the {name} reward")
        for name, (hungarian, n) in REWARDS.items()
    ),
    *(
        Rule(f"reward_points.{name}", points, f"points that a {name} is worth", low=0, high=20,
             says=f"A {name} is worth {{}}")
        for points, name in enumerate(REWARDS, 1)
    ),
    Rule("breed_size", 5, "dogs in a breed", source="assumed", low=3, high=60, readings=(3, 10),
         says="Breeds of {} dogs"),
    Rule("breed_paws", "same", "the dogs of a breed have the same paws, or mixed ones", source="assumed",
         choices=("same", "mixed"), says={"same": "Breeds of equal dogs", "mixed": "Breeds of mixed dogs"}),
    Rule("breeds", None, "each breed as the paws of its cards, in place of the dog counts and the two rules above",
         source="house", parse=read_breeds, limits=f"a list of up to {MAX_DOGS} dogs, such as [[1, 1, 2], [3, 3, 3]]",
         replaces=("deck.dog1", "deck.dog2", "deck.dog3", "breed_size", "breed_paws")),
    Rule("starter", "fixed", "who starts a later round: seat 1, the next seat, or the last round's sole winner",
         source="assumed", choices=("fixed", "rotate", "winner"),
         says={"fixed": "Seat 1 starts every round", "rotate": "Take turns to start", "winner": "The winner starts"}),
    Rule("ties", "drop_out", "tied packs all drop out, or a tie at the top has no winner, or is shared",
         choices=("drop_out", "nobody", "share"),
         says={"drop_out": "Tied packs drop out", "nobody": "Nobody wins a tie", "share": "Ties are shared"}),
    Rule("unclaimed_reward", "discard", "a reward that nobody won is lost, or added to the next", source="assumed",
         choices=("discard", "carry"),
         says={"discard": "An unwon reward is lost", "carry": "An unwon reward carries over"}),
    Rule("self_bark", False, "a bark may also hit your own dog", source="assumed",
         says={False: "Bark only at others", True: "You may bark at your own dog"}),
    Rule("peek_whistled", False, "you may look at a face-down dog that you whistled", source="assumed",
         says={False: "No look at a whistled dog", True: "You may look at a whistled dog"}),
    Rule("max_rounds", 100, "a game with no result after this many rounds is unfinished", source="house", low=1,
         high=500, says="Stop after round {}"),
]  # fmt: skip


def check(values: Mapping[str, Any]) -> str | None:
    if values["head_start"] >= values["target"]:
        return (
            f"head_start ({values['head_start']}) must be below target ({values['target']}). Lower it, or raise target."
        )
    if not any(values[f"rewards.{name}"] for name in REWARDS):
        return "there is no reward to play for. Raise rewards.bowl, rewards.ball or rewards.bone."
    return None
