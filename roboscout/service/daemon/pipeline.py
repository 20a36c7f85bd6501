"""A message's way through the daemon: backlog, recognizer, journal, publisher."""

import traceback
from collections import Counter
from collections.abc import Callable
from time import monotonic

from roboscout.errors import FrameError
from roboscout.events import Event
from roboscout.frames import Frame
from roboscout.service.daemon.backlog import Backlog, LaneKey, Waiting
from roboscout.service.daemon.beliefs import Beliefs
from roboscout.service.daemon.context import outline
from roboscout.service.daemon.journal import Journal
from roboscout.service.daemon.metrics import Metrics
from roboscout.service.daemon.publisher import Publisher
from roboscout.service.daemon.streams import Streams
from roboscout.service.logs import BoundedLog
from roboscout.service.refusals import Refusals
from roboscout.service.transport.messages import END_OF_STREAM, REFUSED

# How long the recognizer works before events are published and the sockets get their turn.
_SLICE_S = 0.002


class Pipeline:
    def __init__(
        self, streams: Streams, journal: Journal, publisher: Publisher, beliefs: Beliefs, metrics: Metrics | None
    ) -> None:
        self.refusals = Refusals()
        self.backlog = Backlog(self._shed)
        self._streams, self._journal, self._publisher = streams, journal, publisher
        self._beliefs, self._metrics = beliefs, metrics
        self._warnings = BoundedLog()
        self._idle = True
        self._untold: Counter[tuple[bytes, str]] = Counter()

    def take_live(self, body: bytes) -> None:
        now = monotonic()
        if self._idle:
            # The usual case, and the one whose delay counts: no look at what else has come before this frame is done.
            self._idle = False
            self.emit(self._recognize_message(body, now), [now])
        elif (frame := outline(body)) is None:
            self.emit(self._recognize_message(body, now), [])
        elif self._has_room(name := str(frame.stream)):
            self.backlog.add(name, Waiting(now, b"", body))

    def take_paced(self, token: bytes, note: bytes, body: bytes) -> None:
        self._idle = False
        if self._has_room(token):
            self.backlog.add(token, Waiting(monotonic(), note, body))

    def take_frames(self, frames: list[Frame]) -> None:
        now = monotonic()
        for frame in frames:
            try:
                self.emit(self._recognize(frame, now), [now])
            except FrameError as error:
                self.refusals.add(error)

    def work(self, tell: Callable[[bytes, bytes], None]) -> None:
        """One slice of the backlog. A receipt goes out only when the events before it are in the journal."""
        lanes = self.backlog.lanes
        if lanes:
            events: list[Event] = []
            arrivals, receipts = [], {}
            deadline = monotonic() + _SLICE_S
            while lanes and (now := monotonic()) < deadline:
                key, (arrived_at, note, body) = self.backlog.take(now)
                if not note:
                    events += self._recognize_message(body, now, key)
                    arrivals.append(arrived_at)
                elif note == END_OF_STREAM:
                    events += self._streams.end([body.decode(errors="replace")], "ended")
                elif isinstance(key, bytes):
                    receipts[key] = note
            self.emit(events, arrivals)
            while self._untold:
                (token, cause), frames = self._untold.popitem()
                tell(token, b"%s%d/%s" % (REFUSED, frames, cause.encode()))
            for token, count in receipts.items():
                tell(token, count)
        self._idle = not lanes

    def emit(self, events: list[Event], arrivals: list[float] | None = None) -> None:
        if events:
            rows = [(event.seq, event.pack()) for event in events]
            self._journal.append(rows)
            for event, (_, body) in zip(events, rows, strict=True):
                self._publisher.send(event.topic(), body)
                self._journal.ledger.note(event)
        if self._metrics:
            now = monotonic()
            self._metrics.count(events, [now - arrived_at for arrived_at in arrivals or ()])

    def _recognize_message(self, body: bytes, now: float, lane: LaneKey = "") -> list[Event]:
        try:
            return self._recognize(Frame.unpack(body), now)
        except FrameError as error:
            self.refusals.add(error)
            if isinstance(lane, bytes):
                self._untold[lane, error.cause] += 1
            return []

    def _recognize(self, frame: Frame, now: float) -> list[Event]:
        try:
            events = self._streams.update(frame, now)
        except FrameError:
            raise
        except Exception:
            # A fault of ours on one stream must not end a tournament's other streams.
            self.refusals.add(FrameError(traceback.format_exc(limit=-3), "internal_error"))
            return self._streams.end([frame.stream], "paused")
        if self._publisher.belief_prefixes:
            self._beliefs.offer(frame)
        return events

    def _has_room(self, key: LaneKey) -> bool:
        """Made-up names must not crowd the real streams out of their turns."""
        lanes, limit = self.backlog.lanes, self._streams.recognizer.settings.max_streams
        if len(lanes) < 2 * limit or key in lanes or key in self._streams.live:
            return True
        self.refusals.add(FrameError(f"over the limit of {limit} streams (max_streams)", "too_many_streams"))
        return False

    def _shed(self, body: bytes) -> None:
        if frame := outline(body):
            self._streams.note_shed(frame)
            self._warnings.warning("overloaded: frames are shed", stream=frame.stream)
