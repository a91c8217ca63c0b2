"""A stored run, as Python sees it."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from reports.contents import Contents


class Result:
    """A run folder. Each table is a pandas frame, in `tables` and as an attribute: `result.seats`."""

    def __init__(self, path: str | Path) -> None:
        from experiments.stored.folder import read_manifest, read_tables

        self.path = Path(path).absolute()
        self._as_typed = Path(path).as_posix()
        self._manifest = read_manifest(Path(path))
        self.manifest: dict[str, Any] = self._manifest.model_dump(mode="json", exclude_unset=True)
        self.tables: dict[str, pd.DataFrame] = read_tables(Path(path), self._manifest)

    def __getattr__(self, name: str) -> "pd.DataFrame":
        tables = self.__dict__.get("tables", {})
        if name not in tables:
            raise AttributeError(f"this run has no table '{name}'. It has: {', '.join(tables)}")
        return tables[name]

    def __fspath__(self) -> str:
        return str(self.path)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @functools.cached_property
    def _contents(self) -> "Contents":
        from reports.contents import contents_of
        from reports.run import Run

        return contents_of(Run.of(self._manifest, self.tables, self._as_typed))

    def games(self, variant: str = "baseline", lineup: str | None = None) -> "pd.DataFrame":
        """One row per game of a variant and line-up (by default the first). They are played again to get it."""
        from experiments.commands.replay import Replayer

        return Replayer(self.path).games(variant, lineup)

    def moves(
        self,
        deals: int | Iterable[int] = 0,
        variant: str = "baseline",
        lineup: str | None = None,
        *,
        rotation: int | None = None,
        why: bool = False,
    ) -> "pd.DataFrame":
        """One row per decision of a deal or of several, by default in every rotation, with all that a replay tells."""
        from experiments.commands.replay import Replayer

        return Replayer(self.path).moves(deals, variant, lineup, rotation, why)

    def __repr__(self) -> str:
        from reports.summary import plain

        return plain(self._contents)

    def _repr_html_(self) -> str:
        from reports.summary import notebook

        return notebook(self._contents)
