"""Where frames come in: the bound socket, the feeds that we connect to, and the league's UDP streams."""

from functools import partial
from typing import Protocol

import structlog
import zmq
from zmq.utils.monitor import parse_monitor_message

from roboscout.config.settings import Settings
from roboscout.frames import Frame
from roboscout.service.logs import BoundedLog
from roboscout.service.reactor import Reactor
from roboscout.service.refusals import Refusals
from roboscout.service.transport.messages import PACED_PREFIX, RECEIPT_PREFIX
from roboscout.service.transport.sockets import Sockets, waiting_message

# ZeroMQ drops the whole link for a larger part. Below this, an oversize frame costs its feed nothing but itself.
MAX_PART_BYTES = 1 << 24

_MAX_HEADER_BYTES = 64
_BATCH = 256
_OPTIONS = {zmq.MAXMSGSIZE: MAX_PART_BYTES}
_NOBLOCK, _RCVMORE = int(zmq.NOBLOCK), int(zmq.RCVMORE)

log = structlog.get_logger()


class Sink(Protocol):
    refusals: Refusals

    def take_live(self, body: bytes) -> None:
        """An ordinary message's last part."""

    def take_paced(self, token: bytes, note: bytes, body: bytes) -> None:
        """A lossless sender's message. The note is empty where the body is a frame."""

    def take_frames(self, frames: list[Frame]) -> None:
        """Frames that a source in this process has made."""


class Inlet:
    def __init__(self, settings: Settings, sockets: Sockets, reactor: Reactor, sink: Sink) -> None:
        self.addresses: dict[str, str] = {}
        self.trouble: list[str] = []
        self._sockets, self._reactor, self._sink = sockets, reactor, sink
        self._warnings = BoundedLog()
        self._open: dict[str, zmq.Socket] = {}
        self._feeds = dict.fromkeys(settings.connect, False)
        self._ssl = None
        if settings.uses_ssl:
            from roboscout.service.ssl_source import SslSource

            self._ssl = SslSource(settings, reactor, sink.take_frames, sink.refusals.add)
            self.addresses["ssl"] = " ".join(self._ssl.addresses)
        if settings.binds_frames:
            socket = sockets.bind(zmq.SUB, settings.frames, _OPTIONS)
            self.addresses["frames"] = socket.get_string(zmq.LAST_ENDPOINT)
            self._listen("", socket)
        for feed in self._feeds:
            self._connect(feed)

    def tell(self, token: bytes, note: bytes) -> None:
        """Tells a lossless sender how many of its messages are dealt with, or were refused."""
        receipt = b"%s%s/%s" % (RECEIPT_PREFIX, token, note)
        for socket in self._open.values():
            socket.subscribe(receipt)
            socket.unsubscribe(receipt)
            self._reactor.revisit(socket.fileno())

    def tend(self) -> None:
        """Call a few times a second: mends the links to feeds, and brings `trouble` up to date."""
        for feed in self._feeds:
            self._follow_link(feed)
        trouble = [f"not connected to the feed at {feed}" for feed, connected in self._feeds.items() if not connected]
        if self._ssl:
            trouble += self._ssl.trouble()
        for text in trouble:
            if text not in self.trouble:
                self._warnings.warning(text)
        self.trouble = trouble

    def close(self) -> None:
        if self._ssl:
            self._ssl.close()

    def _follow_link(self, feed: str) -> None:
        """After an oversize message ZeroMQ never reconnects, so a socket that has lost its link is replaced."""
        socket = self._open[feed]
        while report := waiting_message(socket.get_monitor_socket()):
            self._feeds[feed] = parse_monitor_message(report)["event"] == zmq.EVENT_HANDSHAKE_SUCCEEDED
            if not self._feeds[feed]:
                causes = f"it stopped, has no allowed key, or sent a part over {MAX_PART_BYTES} bytes"
                self._warnings.warning("feed lost", feed, feed=feed, causes=causes)
                return self._replace(feed, socket)
            log.info("feed connected", feed=feed)

    def _connect(self, feed: str) -> None:
        watched = zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED
        self._listen(feed, self._sockets.connect(zmq.SUB, feed, _OPTIONS, watched))

    def _replace(self, feed: str, socket: zmq.Socket) -> None:
        for _ in range(socket.rcvhwm // _BATCH + 1):
            self._read(socket)
        self._reactor.unwatch(socket.fileno())
        monitor = socket.get_monitor_socket()
        socket.disable_monitor()
        monitor.close()
        socket.close()
        self._connect(feed)

    def _listen(self, name: str, socket: zmq.Socket) -> None:
        socket.subscribe(b"")
        socket.subscribe(PACED_PREFIX)
        self._open[name] = socket
        self._reactor.watch(socket.fileno(), partial(self._read, socket))

    def _read(self, socket: zmq.Socket) -> bool:
        for _ in range(_BATCH):
            try:
                header = body = socket.recv(_NOBLOCK)
            except zmq.Again:
                return False
            while socket.get(_RCVMORE):
                body = socket.recv()
            if header.startswith(PACED_PREFIX) and len(header) <= _MAX_HEADER_BYTES:
                token, _slash, note = header[len(PACED_PREFIX) :].partition(b"/")
                self._sink.take_paced(token, note, body)
            else:
                self._sink.take_live(body)
        return True
