"""Stops with a plain message if a user's file would be imported in place of one of Pakli's packages."""

import importlib.util
import sys
from pathlib import Path

for _name in ("simulator", "strategies", "experiments", "reports"):
    _spec = importlib.util.find_spec(_name)
    _found = _spec and (_spec.origin or next(iter(_spec.submodule_search_locations or ()), None))
    if _found and Path(_found).resolve() != Path(__file__).resolve().parent.parent / _name / "__init__.py":
        _message = f"{_found} hides Pakli's own '{_name}' package. Rename it, or work in another folder."
        if Path(sys.argv[0]).stem in ("pakli", "-m"):
            print(f"Error: {_message}", file=sys.stderr)
            sys.exit(2)
        raise ImportError(_message)
