"""What a daemon must know of the runs before it: the numbers given out, open executions and paused streams."""

import os

import msgspec
from msgspec.structs import replace

from roboscout.events import Event
from roboscout.service.daemon.context import Bookmark


class Ledger(msgspec.Struct):
    """Stored about once a second. The events that were journaled after it bring it up to date."""

    journal: str = msgspec.field(default_factory=lambda: os.urandom(8).hex())
    seq: int = 0
    execution: int = 0
    open: dict[int, Event] = {}
    bookmarks: dict[str, Bookmark] = {}

    def note(self, event: Event) -> None:
        self.seq = event.seq
        self.execution = max(self.execution, event.execution)
        if event.kind == "recognized":
            self.open[event.execution] = event
        else:
            self.open.pop(event.execution, None)

    def endings(self) -> list[Event]:
        """An `ended` for each open execution, at the last time that its stream is known to have reached."""
        reached = {name: bookmark.t for name, bookmark in self.bookmarks.items()}
        return [
            replace(event, seq=seq, kind="ended", t=max(event.t, reached.get(event.stream, event.t)))
            for seq, event in enumerate(self.open.values(), self.seq + 1)
        ]
