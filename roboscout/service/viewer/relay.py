"""Subscribes to a daemon, and hands each open page the messages of the stream that it shows."""

import asyncio
from collections import OrderedDict, deque
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import msgspec
import structlog
import zmq

from roboscout.events import Event, topic
from roboscout.service.client import EventSubscriber
from roboscout.service.transport.messages import BELIEF_PREFIX, DECODE_ERRORS, Heartbeat
from roboscout.service.transport.sockets import Sockets, waiting_message

RECENT_EVENTS = 4000
MAX_STREAMS = 256

_SILENT_S = 3.0
_MAX_BATCH = 1000
_QUEUED_BEFORE_SKIPPING = 16
_MAX_QUEUED = 2000


class Watcher:
    """One page. Until it has chosen a stream, it gets every stream's frames and no events."""

    def __init__(self) -> None:
        self.stream: str | None = None
        self.outbox: asyncio.Queue[str] = asyncio.Queue()
        self.overrun = asyncio.Event()

    @property
    def belief_topic(self) -> bytes:
        return BELIEF_PREFIX if self.stream is None else topic("belief", self.stream)

    def send(self, message: str, skippable: bool = False) -> None:
        """A slow page loses frames. One that has stopped reading is let go, and catches up when it reconnects."""
        if self.outbox.qsize() >= _MAX_QUEUED:
            self.overrun.set()
        elif not skippable or self.outbox.qsize() < _QUEUED_BEFORE_SKIPPING:
            self.outbox.put_nowait(message)


class Relay:
    """Frames are asked for only while a page is open, so an idle viewer costs the daemon next to nothing."""

    def __init__(self, events: str, history: str | None, keys: Path | None, insecure: bool) -> None:
        self.watchers: set[Watcher] = set()
        self._daemon = events
        self._subscribe = lambda after: EventSubscriber(
            events,
            history,
            after=after,
            keys=keys,
            insecure=insecure,
            on_gap=lambda daemon, gap: structlog.get_logger().warning(str(gap), daemon=daemon),
        )
        self._recent: OrderedDict[str, deque[Event]] = OrderedDict()
        self._heartbeat: Heartbeat | None = None
        self._rewound = self._caught_up = False
        with ExitStack() as cleanup:
            self._beliefs = cleanup.enter_context(Sockets(keys, insecure)).connect(zmq.SUB, events)
            self._subscriber = self._subscribe(None)
            cleanup.callback(lambda: self._subscriber.close())
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def join(self) -> Watcher:
        watcher = Watcher()
        self.watchers.add(watcher)
        self._beliefs.subscribe(watcher.belief_topic)
        watcher.send(self._status())
        return watcher

    def leave(self, watcher: Watcher) -> None:
        self.watchers.remove(watcher)
        self._beliefs.unsubscribe(watcher.belief_topic)

    def show(self, watcher: Watcher, stream: str) -> None:
        former, watcher.stream = watcher.belief_topic, stream
        self._beliefs.subscribe(watcher.belief_topic)
        self._beliefs.unsubscribe(former)
        self._send_recent(watcher)

    def pump(self) -> None:
        """Passes on what has arrived. Never waits."""
        events: list[Event] = []
        while len(events) < _MAX_BATCH and (event := self._subscriber.receive(0)):
            events.append(event)
            self._remember(event)
        self._follow_heartbeat()
        if not self._caught_up:
            self._catch_up()
        elif events:
            for watcher in self.watchers:
                _send_events(watcher, [event for event in events if event.stream == watcher.stream])
        for _ in range(_MAX_BATCH):
            if not (parts := waiting_message(self._beliefs)):
                break
            self._send_belief(parts[0], parts[-1])

    def _remember(self, event: Event) -> None:
        """Keeps each stream's latest events, since its clock last restarted, for a page that opens later."""
        recent = self._recent.setdefault(event.stream, deque(maxlen=RECENT_EVENTS))
        if recent and event.t < recent[-1].t:
            recent.clear()
        recent.append(event)
        self._recent.move_to_end(event.stream)
        if len(self._recent) > MAX_STREAMS:
            self._recent.popitem(last=False)

    def _follow_heartbeat(self) -> None:
        """A heartbeat of None says that the daemon is silent."""
        silent = self._subscriber.silence_s[self._daemon] > _SILENT_S
        heartbeat = None if silent else self._subscriber.heartbeats[self._daemon] or self._heartbeat
        if heartbeat is not self._heartbeat:
            self._heartbeat = heartbeat
            for watcher in self.watchers:
                watcher.send(self._status())

    def _catch_up(self) -> None:
        """Begins a little way back in the journal, so that a behavior which is already under way shows."""
        if self._heartbeat is None:
            return
        if not self._rewound:
            self._subscriber.close()
            self._subscriber = self._subscribe(max(self._heartbeat.seq - RECENT_EVENTS, self._heartbeat.first_seq - 1))
            self._rewound = True
        elif (position := self._subscriber.positions.get(self._daemon)) and position.seq >= self._heartbeat.seq:
            self._caught_up = True
            for watcher in self.watchers:
                self._send_recent(watcher)

    def _send_recent(self, watcher: Watcher) -> None:
        if self._caught_up and watcher.stream and watcher.stream in self._recent:
            _send_events(watcher, list(self._recent[watcher.stream]))

    def _send_belief(self, subject: bytes, body: bytes) -> None:
        try:
            message = _message("belief", msgspec.msgpack.decode(body))
        except DECODE_ERRORS:
            return
        for watcher in self.watchers:
            if subject.startswith(watcher.belief_topic):
                watcher.send(message, skippable=True)

    def _status(self) -> str:
        return _message("status", {"daemon": self._daemon, "heartbeat": self._heartbeat})


def _send_events(watcher: Watcher, events: list[Event]) -> None:
    if events:
        watcher.send(_message("events", events))


def _message(kind: str, body: Any) -> str:
    return msgspec.json.encode([kind, body]).decode()
