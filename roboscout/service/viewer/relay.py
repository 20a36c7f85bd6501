"""Subscribes to a daemon, and hands each open page the messages of the stream that it shows."""

import asyncio
from collections import OrderedDict, deque
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import msgspec
import zmq

from roboscout.events import Event, topic
from roboscout.service.client import EventSubscriber, Position
from roboscout.service.logs import log
from roboscout.service.transport.messages import BELIEF_PREFIX, DECODE_ERRORS, Heartbeat
from roboscout.service.transport.sockets import Sockets, waiting_message
from roboscout.service.viewer.process import Ending
from roboscout.service.viewer.samples import Belief, RecentSamples, Sample, sample_of

RECENT_EVENTS = 50_000
MAX_STREAMS = 256

_SILENT_S = 3.0
_MAX_BATCH = 1000
_MAX_HELD_BELIEFS = 256
_QUEUED_BEFORE_SKIPPING = 16
_MAX_QUEUED = 2000


class Watcher:
    """One page. Until it has chosen a stream, it gets every stream's frames and no events."""

    def __init__(self) -> None:
        self.stream: str | None = None
        self.outbox: asyncio.Queue[str] = asyncio.Queue()
        self.overrun = asyncio.Event()
        self.last_sample: Sample | None = None

    @property
    def belief_topic(self) -> bytes:
        return BELIEF_PREFIX if self.stream is None else topic("belief", self.stream)

    def send(self, message: str) -> None:
        """A page that has stopped reading is let go, and catches up when it reconnects."""
        if self.outbox.qsize() >= _MAX_QUEUED:
            self.overrun.set()
        else:
            self.outbox.put_nowait(message)

    def send_frame(self, stream: str, journal: str | None, sample: Sample) -> None:
        """A slow page loses frames."""
        if self.outbox.qsize() < _QUEUED_BEFORE_SKIPPING:
            self.send(_message("frame", {"stream": stream, "journal": journal, "frame": self.next_frame(sample)}))

    def next_frame(self, sample: Sample) -> dict[str, Any]:
        earlier, self.last_sample = self.last_sample, sample
        return sample.after(earlier)


class Relay:
    """Frames are asked for only while a page is open, so an idle viewer costs the daemon next to nothing."""

    def __init__(self, events: str, history: str | None, keys: Path | None, insecure: bool) -> None:
        self.watchers: set[Watcher] = set()
        self.ending: Ending | None = None
        self.has_ended = False
        self._daemon = events
        self._subscribe = lambda after: EventSubscriber(
            events,
            history,
            after=after,
            keys=keys,
            insecure=insecure,
            on_gap=lambda daemon, gap: log.warning(str(gap), daemon=daemon),
        )
        self._journal: str | None = None
        self._recent: deque[Event] = deque(maxlen=RECENT_EVENTS)
        self._samples = RecentSamples()
        self._streams: OrderedDict[str, None] = OrderedDict()
        self._held_beliefs: deque[Belief] = deque(maxlen=_MAX_HELD_BELIEFS)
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

    @property
    def busy(self) -> bool:
        return bool(self.watchers) or (self._rewound and not self._caught_up)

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
        if self._caught_up:
            self._send_history(watcher)

    def pump(self) -> None:
        """Passes on what has arrived. Never waits."""
        events: list[Event] = []
        while len(events) < _MAX_BATCH and (event := self._subscriber.receive(0)):
            events.append(event)
            self._remember(event)
        self._follow_journal()
        for watcher in self.watchers if self._caught_up and events else ():
            if own := [event for event in events if event.stream == watcher.stream]:
                watcher.send(_message("events", self._events(watcher, own)))
        self._follow_heartbeat()
        if not self._caught_up:
            self._catch_up()
        self._pass_beliefs()
        if self.ending and not self.has_ended:
            self._pass_ending(self.ending)

    def _position(self) -> Position:
        return self._subscriber.positions.get(self._daemon) or Position(0)

    def _follow_journal(self) -> None:
        if (journal := self._position().journal) not in (None, self._journal):
            self._journal, self._samples = journal, RecentSamples()
            self._recent.clear()
            self._streams.clear()

    def _remember(self, event: Event) -> None:
        """Keeps the end of the journal, for a page that opens later."""
        self._follow_journal()
        # A daemon that has lost its newest events gives their numbers out again.
        while self._recent and self._recent[-1].seq >= event.seq:
            self._recent.pop()
        self._recent.append(event)
        self._streams[event.stream] = None
        self._streams.move_to_end(event.stream)
        if len(self._streams) > MAX_STREAMS:
            self._streams.popitem(last=False)

    def _follow_heartbeat(self) -> None:
        """A heartbeat of None says that the daemon is silent."""
        silent = self._subscriber.silence_s[self._daemon] > _SILENT_S
        heartbeat = None if silent else self._subscriber.heartbeats[self._daemon] or self._heartbeat
        if heartbeat is not self._heartbeat:
            self._heartbeat = heartbeat
            for watcher in self.watchers:
                watcher.send(self._status())

    def _catch_up(self) -> None:
        """Begins far back in the journal, so that a page is the same whenever the viewer was started."""
        if self._heartbeat is None:
            return
        if not self._rewound:
            self._subscriber.close()
            self._subscriber = self._subscribe(max(self._heartbeat.seq - RECENT_EVENTS, self._heartbeat.first_seq - 1))
            self._recent.clear()
            self._rewound = True
        elif self._daemon in self._subscriber.positions and self._position().seq >= self._heartbeat.seq:
            self._caught_up = True
            for watcher in self.watchers:
                self._send_history(watcher)

    def _send_history(self, watcher: Watcher) -> None:
        if watcher.stream is not None:
            own = [event for event in self._recent if event.stream == watcher.stream]
            watcher.last_sample = None
            frames = [watcher.next_frame(sample) for sample in self._samples.of(watcher.stream)]
            watcher.send(_message("history", self._events(watcher, own) | {"frames": frames}))
        watcher.send(self._status())

    def _pass_beliefs(self) -> None:
        """Frames come by another socket than events, and wait here for the events that went before them."""
        for _ in range(_MAX_BATCH):
            if not (parts := waiting_message(self._beliefs)):
                break
            with suppress(*DECODE_ERRORS):
                self._held_beliefs.append(msgspec.msgpack.decode(parts[-1], type=Belief))
        while self._held_beliefs and self._held_beliefs[0].seq <= self._position().seq:
            belief = self._held_beliefs.popleft()
            self._samples.add(belief.stream, sample := sample_of(belief))
            for watcher in self.watchers:
                if watcher.stream in (None, belief.stream):
                    watcher.send_frame(belief.stream, self._journal, sample)

    def _pass_ending(self, ending: Ending) -> None:
        self.has_ended = not self.watchers or (self._caught_up and self._position().seq >= ending.seq)
        for watcher in self.watchers if self.has_ended else ():
            watcher.send(_message("ending", ending))

    def _events(self, watcher: Watcher, events: list[Event]) -> dict[str, Any]:
        return {"stream": watcher.stream, "journal": self._journal, "events": events}

    def _status(self) -> str:
        """`current` says that the events up to the heartbeat's have been passed on."""
        heartbeat = self._heartbeat
        current = heartbeat is not None and self._position().seq >= heartbeat.seq
        status = {"daemon": self._daemon, "heartbeat": heartbeat, "current": current, "streams": list(self._streams)}
        return _message("status", status)


def _message(kind: str, body: Any) -> str:
    return msgspec.json.encode([kind, body]).decode()
