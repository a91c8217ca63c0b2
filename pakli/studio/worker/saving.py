"""Makes a try the game itself: its cells go into the designer's sheet, and the rest into a config.

Only what the try changes is rewritten, and only in a file that still is as it was read.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from experiments.planning.inputs import BUNDLED
from pakli.studio.messages import Changes, Question, SaveResult, Try
from pakli.studio.worker.exports import write_config
from pakli.studio.worker.workspace import Workspace, in_words, plain
from simulator.contract.decks import LIKE, value_of
from simulator.contract.settings import CARD, SHEET, card_key, merged, read_rules, setting
from simulator.contract.setup import Setup
from simulator.contract.sheets.cards import name_column
from simulator.files.disk import write_atomically
from simulator.files.errors import PakliError
from simulator.files.names import fold, match
from simulator.files.sources import decoded, read_data
from simulator.sheets.writing import with_cells


class _Rewrite(NamedTuple):
    path: Path
    old: bytes
    new: bytes


def _changed_meanwhile(path: Path) -> PakliError:
    return PakliError(f"{path.name} was just changed in another program, so nothing is saved. Look, and save again.")


def _own_sheet(workspace: Workspace) -> tuple[Path, bytes] | None:
    baseline, inputs = workspace.home.baseline, workspace.inputs
    if baseline.sheet:
        return inputs.path(baseline.sheet), inputs.data(baseline.sheet)
    files = baseline.game.program.files if baseline.game.program else {}
    return next(((path, data) for path, data in files.items() if path.name == baseline.game.sheet), None)


def _in_sheet(workspace: Workspace, changes: Changes) -> tuple[list[_Rewrite], Changes]:
    """The rewrite of a text sheet, if that gives exactly the try's cards, and the changes that are left."""
    baseline, game = workspace.home.baseline, workspace.home.game
    sheet, file, wanted = baseline.sheet or game.sheet, _own_sheet(workspace), baseline.changed(changes)
    if not (sheet and file and sheet.table.separator) or SHEET in changes:
        return [], changes
    table, cells, rest = sheet.table, {}, dict(changes)
    rows = {fold(cell.text): x.row - 1 for x in table.records if (cell := x.get(name_column(game.trait)))}
    for key in changes:
        name, trait = card_key(game, key) or ("", "")
        column = trait if trait in game.trait else trait.partition(".")[0]
        if name in rows and name in wanted.edited.cards and column in table.columns:
            value = value_of(wanted.edited.cards[name], column)
            cells[rows[name], table.places[table.columns.index(column)]] = "none" if value is None else value
            del rest[key]
    with suppress(PakliError, UnicodeError):
        new = with_cells(file[1], sheet, table.separator, cells)
        rules = merged(game, baseline.given, {**rest, SHEET: game.read_sheet(new, sheet)})
        if cells and Setup(game, rules).plays_like(wanted):
            return [_Rewrite(*file, new)], rest
    return [], changes


def _leaves(table: Any, prefix: str = "") -> Iterator[tuple[Any, str, str]]:
    """Each value's own table, its key there, and its dotted key."""
    for key, value in list(table.items()):
        yield from _leaves(value, f"{prefix}{key}.") if isinstance(value, Mapping) else [(table, key, prefix + key)]


def _in_config(workspace: Workspace, path: Path, changes: Changes) -> _Rewrite:
    """With its comments, its encoding and its line endings."""
    game, old = workspace.home.game, read_data(path, path.name)
    if (source := decoded(old, path.name)).text != workspace.inputs.read(path.name).text:
        raise _changed_meanwhile(path)
    document, wanted = tomlkit.parse(source.text), merged(game, plain(workspace.home.config.rules), changes)
    heading, left = match("rules", document) or "rules", dict(changes)
    for table, key, dotted in _leaves(document.setdefault(heading, {})):
        if (proper := setting(game, dotted)[0]) in left:
            table[key] = left.pop(proper)
        elif proper not in wanted:
            del table[key]
    rules: Any = document[heading]
    rules.update(left)
    text = tomlkit.dumps(document)
    if plain(read_rules(game, tomlkit.parse(text).unwrap()[heading])) != wanted:
        raise PakliError(f"the changes do not fit the way that {path.name} is laid out. Export a config instead.")
    text = text.replace("\n", "\r\n") if "\r\n" in old.decode(source.encoding) else text
    try:
        return _Rewrite(path, old, text.encode(source.encoding))
    except UnicodeError:
        raise PakliError(f"{path.name} cannot hold all of these letters. Save it as UTF-8 first.") from None


def _undoing(workspace: Workspace, changes: Changes) -> dict[str, Any]:
    """The changes that lead from the try back to the baseline. A new card stays, with no copies."""
    baseline, wanted, undo = workspace.home.baseline, workspace.home.baseline.changed(changes), {}
    for key in changes:
        if not (about := card_key(baseline.game, key)):
            undo[key] = baseline.current(key)
            continue
        trait = about[1] if about[1] in (*baseline.game.trait, LIKE) else about[1].partition(".")[0]
        for name in wanted.edited.named(about[0]):
            if name in baseline.edited.cards:
                undo[f"{CARD}{name}.{trait}"] = value_of(baseline.edited.cards[name], trait)
            else:
                undo |= {f"{CARD}{name}.{count}": 0 for count in wanted.edited.counts}
    return plain(undo)


def save(workspace: Workspace, changes: Changes) -> SaveResult:
    target, home = workspace.target, workspace.home
    undo, (rewrites, rest) = _undoing(workspace, changes), _in_sheet(workspace, changes)
    is_config = bool(workspace.name) and workspace.name not in BUNDLED
    if rest and is_config:
        rewrites.append(_in_config(workspace, workspace.inputs.base / Path(target.name).name, rest))
    for own in rewrites:
        if read_data(own.path, own.path.name) != own.old:
            raise _changed_meanwhile(own.path)
        if not os.access(own.path, os.W_OK):
            raise PakliError(f"{own.path.name} is read-only, so nothing is saved. Export the try instead.")
    files = [own.path for own in rewrites]
    if rest and not is_config:
        data = workspace.config(Question((), "", 0)) | {"rules": merged(home.game, plain(home.config.rules), rest)}
        stem = Path(target.name).stem
        files.append(write_config(workspace, stem if home.game.program else f"my {stem}", data))
        target = replace(target, name=files[-1].name)
    for own in rewrites:
        mode = own.path.stat().st_mode
        write_atomically(own.path.resolve(), own.new)
        own.path.chmod(mode)
    return SaveResult(target, files, undo)


def rebased(workspace: Workspace, tries: Sequence[Try], undo: Changes) -> list[Try]:
    """For the workspace of the saved files: each try with the changes that keep it the game that it was."""
    found, manifest = [], workspace.manifest()
    for own in tries:
        changes = merged(workspace.home.game, undo, own.changes)
        with suppress(PakliError):  # then it says why when it is opened
            changes = workspace.without_idle(changes, list(undo))
        found.append(replace(own, changes=changes, words=in_words(manifest, changes)))
    return found
