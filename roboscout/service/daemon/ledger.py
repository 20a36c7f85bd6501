"""What a daemon must know of the runs before it: the numbers given out, and the executions left open."""

import os

import msgspec
from msgspec.structs import replace

from roboscout.events import Event


class Ledger(msgspec.Struct):
    """Stored about once a second. The events that were journaled after it bring it up to date."""

    journal: str = msgspec.field(default_factory=lambda: os.urandom(8).hex())
    seq: int = 0
    execution: int = 0
    open: dict[int, Event] = {}
    times: dict[str, float] = {}

    def note(self, event: Event) -> None:
        self.seq = event.seq
        self.execution = max(self.execution, event.execution)
        self.times[event.stream] = event.t
        if event.kind == "recognized":
            self.open[event.execution] = event
        else:
            self.open.pop(event.execution, None)

    def set_times(self, times: dict[str, float]) -> None:
        """The streams' frame times, of which only those with an open execution matter."""
        self.times = {event.stream: times.get(event.stream, event.t) for event in self.open.values()}

    def endings(self) -> list[Event]:
        """An `ended` for each open execution, at the last time that its stream is known to have reached."""
        return [
            replace(event, seq=seq, kind="ended", t=max(event.t, self.times.get(event.stream, event.t)))
            for seq, event in enumerate(self.open.values(), self.seq + 1)
        ]
