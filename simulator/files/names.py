"""The names that users type: forgiving look-up, what a name may hold, and how it is quoted in a command."""

import difflib
import functools
import itertools
import os
import re
import shlex
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

from simulator.files.errors import PakliError


@functools.lru_cache(4096)
def fold(name: str) -> str:
    """A name without its case, accents or choice of separator."""
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).replace("-", "_").replace(" ", "_")


def match(name: object, known: Iterable[str]) -> str | None:
    """The known name that is spelt so, or else the one that differs only in case, accents or separators."""
    names = list(known)
    if name in names:
        return str(name)
    return {fold(candidate): candidate for candidate in names}.get(fold(str(name)))


def nearest(name: object, known: Iterable[str]) -> str | None:
    folded, typed = {fold(candidate): candidate for candidate in known}, fold(str(name))
    near = [key for key in folded if key.endswith(f".{typed}")] or difflib.get_close_matches(typed, folded, 1, 0.5)
    return folded[near[0]] if near else None


def did_you_mean(name: object, known: Iterable[str], otherwise: str = "") -> str:
    return f"Did you mean '{near}'?" if (near := nearest(name, known)) else otherwise


def find(name: object, known: Iterable[str], what: str) -> str:
    """The known name that was meant, or an error that offers the nearest one."""
    names = list(known)
    if (found := match(name, names)) is not None:
        return found
    near = nearest(name, names)
    hint = f" Did you mean '{near}'?" if near else ""
    choices = f" Choose from: {', '.join(names)}." if names else " There are none to choose from."
    raise PakliError(f"unknown {what} '{name}'.{hint}{choices if len(names) <= 20 or not near else ''}")


def check_name(name: str, what: str) -> None:
    """A control character would be unseen on the screen, and could split a row of a table."""
    if any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name):
        raise PakliError(f"the {what} {name!r} has a control character, such as a tab or a line break. Take it out.")


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    numbered = (f"{name}_{number}" for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([name], numbered) if candidate not in taken)


def command_line(*words: object) -> str:
    """A command that can be pasted into cmd.exe as well as a Unix shell. Both understand double quotes."""

    def quoted(word: str) -> str:
        if re.fullmatch(r"[\w@+=:,./-]+", word):
            return word
        if os.name != "nt" and re.search(r'["$`\\!]', word):
            return shlex.quote(word)
        return '"' + word.replace('"', '\\"') + '"'

    return " ".join(quoted(word.as_posix() if isinstance(word, Path) else str(word)) for word in words)
