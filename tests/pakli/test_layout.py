"""The shape of the source: who may import whom, and how large a folder may grow."""

import ast
import graphlib
import re
from collections import Counter

import pytest

from tests.support import ROOT

# Each part may import those before it in its own package, and the parts of other packages that are listed here.
ORDER = {
    "simulator": ["files", "sheets", "jit", "contract", "engine", "drivers", "script", "stories", "kit", "games"],
    "strategies": ["written", "learned", "plugins", "search", "catalogue", "reasons"],
    "experiments": ["stored", "statistics", "planning", "running", "studies", "commands"],
}
OUTSIDE = {
    "simulator": (),
    "strategies": ("simulator",),
    "experiments": ("simulator", "strategies"),
    "reports": ("simulator.files", "experiments.stored"),
    "pakli": ("simulator", "strategies", "experiments", "reports"),
}
SOURCES = {
    path.relative_to(ROOT).with_suffix("").parts: path
    for name in OUTSIDE
    for path in (ROOT / name).rglob("*.py")
    if "bundled" not in path.parts  # files for users to start from
}


def imports_of(parts):
    for node in ast.walk(ast.parse(SOURCES[parts].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*(parts[: -node.level] if node.level else ()), *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)


def may_import(parts, module):
    package, part, *_ = *module.split("."), None
    if package in ("numba", "llvmlite"):
        return parts[:2] == ("simulator", "jit")
    if package != parts[0]:
        return package not in OUTSIDE or module.startswith(OUTSIDE[parts[0]])
    if parts[:2] == ("simulator", "games"):  # a built-in game has no more than a user's has
        return part == "kit" or module.startswith(".".join(parts[:3]))
    return package not in ORDER or ORDER[package].index(part) <= ORDER[package].index(parts[1])


def test_imports_point_one_way_and_numba_is_reached_through_jit_alone():
    wrong = [(parts, module) for parts in SOURCES for module in imports_of(parts) if not may_import(parts, module)]
    assert wrong == []


@pytest.mark.parametrize(
    ("importer", "module"),
    [
        ("simulator.files.documents", "simulator.contract.rules.show"),
        ("simulator.engine.moves", "numba.int64"),
        ("experiments.statistics.rows", "experiments.running.runner"),
        ("reports.page", "experiments.planning.plan"),
    ],
)
def test_a_wrong_import_would_be_noticed(importer, module):
    assert not may_import(tuple(importer.split(".")), module)


def test_no_modules_import_each_other_in_a_circle():
    names = {".".join(parts): parts for parts in SOURCES if parts[-1] != "__init__"}
    needs = {
        name: {own for module in imports_of(parts) for own in (module, module.rpartition(".")[0]) if own in names}
        for name, parts in names.items()
    }
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) == len(names)


def test_no_class_name_means_two_things():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES.values()]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    twice = {name for name, count in names.items() if count > 1 and not name.startswith("_")}
    assert twice == {"Card", "Rule"}  # as pakli.kit and pakli.script each document them


def test_only_a_games_folder_names_it():
    general = [path for parts, path in SOURCES.items() if parts[0] != "pakli" and "games" not in parts]
    assert [path for path in general if re.search("deka|kutyavil", path.read_text(encoding="utf-8"), re.I)] == []


def test_no_folder_has_more_than_twelve_source_files():
    assert max(Counter(parts[:-1] for parts in SOURCES).values()) <= 12
