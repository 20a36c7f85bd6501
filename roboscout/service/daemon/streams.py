"""Recognition on live streams, with what only a wall clock can tell: which are silent, and what was shed."""

from dataclasses import dataclass, field
from typing import Any, Literal

import structlog

from roboscout.behaviors.recognizer import Recognizer
from roboscout.events import Event
from roboscout.frames import Frame
from roboscout.service.daemon.context import Bookmark, Context, Outline

MAX_SILENT_STREAMS = 256
REPORT_SILENT_S = 600.0

log = structlog.get_logger()


@dataclass(slots=True)
class _Record:
    seen_at: float
    shed: int = 0
    context: Context = field(default_factory=Context)
    last_status: dict[str, Any] = field(default_factory=dict)
    logged: set[str] = field(default_factory=set)


class Streams:
    """`bookmarks` are those of the streams that an earlier run was watching."""

    def __init__(self, recognizer: Recognizer, bookmarks: dict[str, Bookmark]) -> None:
        self.recognizer = recognizer
        self.live: dict[str, _Record] = {}
        self.frames = self.shed = self.ended = 0
        self.ended_counts = dict.fromkeys(("late", "future", "restarts", "rejected_instances"), 0)
        self._silent: dict[str, _Record] = {}
        self._paused = dict(bookmarks)
        self._owed: dict[str, _Record] = {}

    def update(self, frame: Frame, now: float) -> list[Event]:
        """FrameError if the recognizer refuses the frame."""
        name = frame.stream
        record = self.live.get(name)
        owed = self._owed.pop(name, None)
        if owed:
            owed.context.restore(frame)
        # A feed that goes on after a pause need not repeat its profile; one with a new clock is a new feed.
        if record is None and (bookmark := self._paused.pop(name, None)) and frame.t >= bookmark.t:
            bookmark.context.restore(frame)
        events = self.recognizer.update(frame)
        if record is None:
            self._silent.pop(name, None)
            record = self.live[name] = _Record(now)
            log.info("stream began", stream=name)
        record.seen_at = now
        record.shed += owed.shed if owed else 0
        record.context.remember(frame)
        self.frames += 1
        return events

    def note_shed(self, frame: Outline) -> None:
        """The stream's next frame will say what this one said."""
        name = str(frame.stream)
        self.shed += 1
        if name not in self._owed:
            self._owed[name] = _Record(0.0)
            _keep_newest(self._owed, 4 * self.recognizer.settings.max_streams)
        self._owed[name].shed += 1
        self._owed[name].context.remember(frame)

    def overdue(self, since: float) -> list[str]:
        return [name for name, record in self.live.items() if record.seen_at < since]

    def end(self, names: list[str], reason: Literal["is silent", "ended", "paused"]) -> list[Event]:
        """Frees the streams' memory, but for a line in the heartbeat and, unless they have ended, a bookmark."""
        status = self.recognizer.status() if names else {}
        events = []
        for name in names:
            if record := self.live.pop(name, None):
                record.last_status = status[name] | {"robots": 0, "live_instances": 0}
                self._silent[name] = record
                self.ended += 1
                if reason != "ended":
                    self._paused[name] = Bookmark(status[name]["t"], record.context)
                for key in self.ended_counts:
                    self.ended_counts[key] += status[name][key]
                write = log.warning if reason == "is silent" else log.info
                write(f"stream {reason}", stream=name, frames=status[name]["frames"])
            events += self.recognizer.end_stream(name)
        _keep_newest(self._silent, MAX_SILENT_STREAMS)
        _keep_newest(self._paused, MAX_SILENT_STREAMS)
        return events

    def bookmarks(self, report: dict[str, dict[str, Any]]) -> dict[str, Bookmark]:
        """Of every stream that may go on. `report` is a current one."""
        live = {name: Bookmark(report[name]["t"], record.context) for name, record in self.live.items()}
        return self._paused | live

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


def _keep_newest(entries: dict[str, Any], limit: int) -> None:
    while len(entries) > limit:
        del entries[next(iter(entries))]


def _entry(state: str, status: dict[str, Any], record: _Record, now: float) -> dict[str, Any]:
    return {"state": state, "idle_s": round(now - record.seen_at, 3), "shed": record.shed, **status}
