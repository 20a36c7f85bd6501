"""Recognition on live streams, with what only a wall clock can tell: which are silent, and what was shed."""

from dataclasses import dataclass, field
from typing import Any

import structlog

from roboscout.behaviors.recognizer import Recognizer
from roboscout.events import Event
from roboscout.frames import Frame
from roboscout.service.daemon.context import Context, Outline, remember, restore

MAX_SILENT_STREAMS = 256
REPORT_SILENT_S = 600.0

log = structlog.get_logger()


@dataclass(slots=True)
class _Record:
    seen_at: float
    shed: int = 0
    context: Context = field(default_factory=dict)
    last_status: dict[str, Any] = field(default_factory=dict)
    logged: set[str] = field(default_factory=set)


class Streams:
    def __init__(self, recognizer: Recognizer) -> None:
        self.recognizer = recognizer
        self.live: dict[str, _Record] = {}
        self.frames = self.shed = 0
        self.ended_counts = dict.fromkeys(("late", "future", "restarts", "rejected_instances"), 0)
        self._silent: dict[str, _Record] = {}
        self._owed: dict[str, _Record] = {}

    def update(self, frame: Frame, now: float) -> list[Event]:
        """FrameError if the recognizer refuses the frame."""
        name = frame.stream
        record = self.live.get(name)
        owed = self._owed.pop(name, None) if self._owed else None
        if owed:
            restore(owed.context, frame)
        if record is None:
            before = self._silent.get(name)
            # A feed that goes on after a pause need not repeat its profile; one with a new clock is a new feed.
            if before and frame.t >= before.last_status["t"]:
                restore(before.context, frame)
        events = self.recognizer.update(frame)
        if record is None:
            self._silent.pop(name, None)
            record = self.live[name] = _Record(now)
            log.info("stream began", stream=name)
        record.seen_at = now
        record.shed += owed.shed if owed else 0
        remember(record.context, frame)
        self.frames += 1
        return events

    def note_shed(self, frame: Outline) -> None:
        """The stream's next frame will say what this one said."""
        assert frame.stream
        self.shed += 1
        if frame.stream in self._owed or len(self._owed) < 2 * self.recognizer.settings.max_streams:
            owed = self._owed.get(frame.stream) or self._owed.setdefault(frame.stream, _Record(0.0))
            owed.shed += 1
            remember(owed.context, frame)

    def overdue(self, since: float) -> list[str]:
        return [name for name, record in self.live.items() if record.seen_at < since]

    def end(self, names: list[str], *, for_good: bool) -> list[Event]:
        """Frees the streams' memory, but for a line in the heartbeat and, unless `for_good`, their context."""
        status = self.recognizer.status() if names else {}
        events = []
        for name in names:
            if record := self.live.pop(name, None):
                record.last_status = status[name] | {"robots": 0, "live_instances": 0}
                if for_good:
                    record.context.clear()
                for key in self.ended_counts:
                    self.ended_counts[key] += status[name][key]
                self._silent[name] = record
                if for_good:
                    log.info("stream ended", stream=name, frames=status[name]["frames"])
                else:
                    log.warning("stream is silent", stream=name, frames=status[name]["frames"])
            events += self.recognizer.end_stream(name)
        while len(self._silent) > MAX_SILENT_STREAMS:
            del self._silent[next(iter(self._silent))]
        return events

    def report(self, now: float) -> dict[str, dict[str, Any]]:
        """Each stream's entry in the heartbeat. Trouble that is new is also logged."""
        status = self.recognizer.status()
        report = {
            name: _entry("silent", record.last_status, record, now)
            for name, record in self._silent.items()
            if now - record.seen_at < REPORT_SILENT_S
        }
        for name, record in self.live.items():
            report[name] = _entry("live", status[name], record, now)
            for trouble in set(status[name]["trouble"]) - record.logged:
                record.logged.add(trouble)
                log.warning(trouble, stream=name)
        return report


def _entry(state: str, status: dict[str, Any], record: _Record, now: float) -> dict[str, Any]:
    return {"state": state, "idle_s": round(now - record.seen_at, 3), "shed": record.shed, **status}
