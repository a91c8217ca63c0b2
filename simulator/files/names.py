"""Forgiving look-up of the names that users type."""

import difflib
import unicodedata
from collections.abc import Iterable

from simulator.files.errors import PakliError


def fold(name: str) -> str:
    """A name without its case, accents or choice of separator."""
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).replace("-", "_").replace(" ", "_")


def find(name: object, known: Iterable[str], what: str) -> str:
    """The known name that was meant, or an error that offers the nearest one."""
    names = list(known)
    if name in names:
        return str(name)
    folded = {fold(candidate): candidate for candidate in names}
    typed = fold(str(name))
    if typed in folded:
        return folded[typed]
    near = [key for key in folded if key.endswith(f".{typed}")] or difflib.get_close_matches(typed, folded, 1, 0.5)
    hint = f" Did you mean '{folded[near[0]]}'?" if near else ""
    choices = f" Choose from: {', '.join(names)}." if names else " There are none to choose from."
    raise PakliError(f"unknown {what} '{name}'.{hint}{choices if len(names) <= 20 or not near else ''}")
