"""Where frames come in: the bound socket, the feeds that we connect to, and the league's UDP streams."""

from functools import partial
from time import monotonic
from typing import Protocol, cast

import zmq
from zmq.utils.monitor import parse_monitor_message

from roboscout.config.settings import Settings
from roboscout.frames import Frame
from roboscout.service.logs import BoundedLog, log
from roboscout.service.reactor import Reactor
from roboscout.service.refusals import Refusals
from roboscout.service.senders import Connection, Message, Sender, Tokens
from roboscout.service.transport.messages import NUMBERED_PREFIX, PACED_PREFIX
from roboscout.service.transport.sockets import Sockets, is_readable, waiting_message

# ZeroMQ drops the whole link for a larger part. Below this, an oversize frame costs its feed nothing but itself.
MAX_PART_BYTES = 1 << 24

_MAX_HEADER_BYTES = 64
_BATCH = 256
_OPTIONS = {zmq.MAXMSGSIZE: MAX_PART_BYTES}
_NOBLOCK, _RCVMORE, _SRCFD = int(zmq.NOBLOCK), int(zmq.RCVMORE), int(zmq.SRCFD)


class Sink(Protocol):
    refusals: Refusals

    def take_live(self, message: Message) -> None:
        """A plain sender's frame."""

    def take_paced(self, message: Message) -> None:
        """A lossless sender's frame or note."""

    def take_frames(self, sender: Sender, frames: list[Frame]) -> None:
        """Frames that a source in this process has made."""


class Inlet:
    def __init__(self, settings: Settings, sockets: Sockets, reactor: Reactor, sink: Sink) -> None:
        self.addresses: dict[str, str] = {}
        self.trouble: list[str] = []
        self._sockets, self._reactor, self._sink = sockets, reactor, sink
        self._warnings = BoundedLog()
        self._open: dict[str, zmq.Socket] = {}
        self._feeds = dict.fromkeys(settings.connect, False)
        self._tokens = Tokens(self._tell)
        self.confirm = self._tokens.confirm
        # The bound socket's senders, by the descriptor of their connection
        self._accepted: dict[int, Sender] = {}
        self._connections = 0
        self._feed_senders: dict[str, Sender] = {}
        self._ssl = None
        if settings.uses_ssl:
            from roboscout.service.ssl_source import SslSource

            league = Sender(Connection("the league's feed"))
            self._ssl = SslSource(settings, reactor, partial(sink.take_frames, league), sink.refusals.add)
            self.addresses["ssl"] = " ".join(self._ssl.addresses)
        if settings.binds_frames:
            socket = sockets.bind(zmq.SUB, settings.frames, _OPTIONS, zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
            self.addresses["frames"] = socket.get_string(zmq.LAST_ENDPOINT)
            self._listen("", socket)
        for feed in self._feeds:
            self._connect(feed)

    def tend(self) -> None:
        """Call a few times a second: mends the links to feeds, and brings `trouble` up to date."""
        self._follow_connections()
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

    def _tell(self, receipt: bytes) -> None:
        for socket in self._open.values():
            socket.subscribe(receipt)
            socket.unsubscribe(receipt)
            self._reactor.revisit(socket.fileno())

    def _follow_connections(self) -> None:
        """A closed connection's last messages may still wait, so its descriptor stays its own until it is used anew."""
        while "" in self._open and is_readable(monitor := self._open[""].get_monitor_socket()):
            report = parse_monitor_message(monitor.recv_multipart())
            descriptor = int(report["value"])
            if report["event"] == zmq.EVENT_ACCEPTED:
                self._connections += 1
                self._accepted[descriptor] = Sender(Connection(number=self._connections))
            elif descriptor in self._accepted:
                self._accepted[descriptor].connection.open = False

    def _sender_of(self, part: zmq.Frame) -> Sender:
        descriptor = cast(int, part.get(_SRCFD))
        sender = self._accepted.get(descriptor)
        if sender is None or not sender.connection.open:
            self._follow_connections()
            sender = self._accepted.setdefault(descriptor, Sender(Connection()))
        sender.connection.host = sender.connection.host or str(part.get("Peer-Address"))
        return sender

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
        self._feed_senders[feed] = Sender(Connection(feed))
        self._listen(feed, self._sockets.connect(zmq.SUB, feed, _OPTIONS, watched))

    def _replace(self, feed: str, socket: zmq.Socket) -> None:
        for _ in range(socket.rcvhwm // _BATCH + 1):
            self._read(feed, socket)
        self._feed_senders[feed].connection.open = False
        self._reactor.unwatch(socket.fileno())
        monitor = socket.get_monitor_socket()
        socket.disable_monitor()
        monitor.close()
        socket.close()
        self._connect(feed)

    def _listen(self, name: str, socket: zmq.Socket) -> None:
        socket.subscribe(b"")
        socket.subscribe(NUMBERED_PREFIX)
        socket.subscribe(PACED_PREFIX)
        self._open[name] = socket
        self._reactor.watch(socket.fileno(), partial(self._read, name, socket))

    def _read(self, feed: str, socket: zmq.Socket) -> bool:
        if not feed:
            self._follow_connections()
        for _ in range(_BATCH):
            try:
                part = socket.recv(_NOBLOCK, copy=False)
            except zmq.Again:
                return False
            sender = self._feed_senders[feed] if feed else self._sender_of(part)
            header = body = part.bytes
            number = b""
            if part.more:
                body = socket.recv()
                while socket.get(_RCVMORE):
                    number, body = body, socket.recv()
            if not header.startswith(PACED_PREFIX) or len(header) > _MAX_HEADER_BYTES:
                self._sink.take_live(Message(sender, monotonic(), body))
            elif message := self._tokens.admit(sender.connection, monotonic(), header, number, body):
                self._sink.take_paced(message)
        return True
