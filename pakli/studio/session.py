"""What the server keeps from game to game."""

from collections.abc import Callable
from pathlib import Path

from pakli.studio.messages import Openable
from pakli.studio.model import Studio
from pakli.studio.process import Worker


class Session:
    """One game is open at a time, and `listeners` are told when that is another. Only `exported` files are served."""

    def __init__(self, worker: Worker) -> None:
        self.worker, self.exported = worker, list[Path]()
        self.studio: Studio | None = None
        self.listeners: set[Callable[[], None]] = set()

    async def offered(self) -> dict[str, list[Openable]]:
        offered: dict[str, list[Openable]] = await self.worker.call("offered")
        return offered

    async def open(self, target: Openable) -> None:
        target = await self.worker.call("settled", target)
        if not self.studio or self.studio.target.name != target.name:
            before, self.studio = self.studio, Studio(self.worker, target)
            if before:
                before.close()
            for listener in list(self.listeners):
                listener()
