"""Where frames come in: the bound socket, and the feeds that we connect to."""

from collections.abc import Callable
from functools import partial

import structlog
import zmq
from zmq.utils.monitor import parse_monitor_message

from roboscout.config.settings import Settings
from roboscout.service.logs import BoundedLog
from roboscout.service.reactor import Reactor
from roboscout.service.transport.messages import PACED_PREFIX, RECEIPT_PREFIX
from roboscout.service.transport.sockets import Sockets, waiting_message

# ZeroMQ drops the whole link for a larger part. Below this, an oversize frame costs its feed nothing but itself.
MAX_PART_BYTES = 1 << 24

_MAX_HEADER_BYTES = 64
_BATCH = 256
_OPTIONS = {zmq.MAXMSGSIZE: MAX_PART_BYTES}
_NOBLOCK, _RCVMORE = int(zmq.NOBLOCK), int(zmq.RCVMORE)

log = structlog.get_logger()


class Inlet:
    """`on_live` gets each ordinary message's last part.

    `on_paced` gets a lossless sender's token, its note (empty with a frame) and the last part.
    """

    def __init__(
        self,
        settings: Settings,
        sockets: Sockets,
        reactor: Reactor,
        on_live: Callable[[bytes], None],
        on_paced: Callable[[bytes, bytes, bytes], None],
    ) -> None:
        self._sockets, self._reactor = sockets, reactor
        self._on_live, self._on_paced = on_live, on_paced
        self._warnings = BoundedLog()
        self._open: dict[str, zmq.Socket] = {}
        self._feeds = dict.fromkeys(settings.connect, False)
        self.bound: str | None = None
        if settings.binds_frames:
            socket = sockets.bind(zmq.SUB, settings.frames, _OPTIONS)
            self.bound = socket.get_string(zmq.LAST_ENDPOINT)
            self._listen("", socket)
        for feed in self._feeds:
            self._connect(feed)

    def confirm(self, token: bytes, count: bytes) -> None:
        """Tells a lossless sender that its first `count` messages are dealt with."""
        receipt = b"%s%s/%s" % (RECEIPT_PREFIX, token, count)
        for socket in self._open.values():
            socket.subscribe(receipt)
            socket.unsubscribe(receipt)
            self._reactor.revisit(socket.fileno())

    def tend(self) -> None:
        """Call a few times a second. After an oversize message ZeroMQ never reconnects, so we do."""
        for feed in self._feeds:
            socket = self._open[feed]
            while report := waiting_message(socket.get_monitor_socket()):
                self._feeds[feed] = parse_monitor_message(report)["event"] == zmq.EVENT_HANDSHAKE_SUCCEEDED
                if not self._feeds[feed]:
                    self._warnings.warning(
                        f"feed lost: it stopped, has no allowed key or sent a part over {MAX_PART_BYTES} bytes",
                        feed,
                        feed=feed,
                    )
                    self._replace(feed, socket)
                    break
                log.info("feed connected", feed=feed)

    def trouble(self) -> list[str]:
        return [f"not connected to the feed at {feed}" for feed, connected in self._feeds.items() if not connected]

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
                self._on_paced(token, note, body)
            else:
                self._on_live(body)
        return True
