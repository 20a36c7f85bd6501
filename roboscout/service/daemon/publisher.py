"""The events socket. It is an XPUB, which is a PUB that also tells who subscribes."""

import zmq
import zmq.backend

from roboscout.service.reactor import Reactor
from roboscout.service.transport.messages import BELIEF_PREFIX, HEARTBEAT_TOPIC
from roboscout.service.transport.sockets import Sockets, is_readable

_MAX_SUBSCRIPTION_BYTES = 4096
_BATCH = 256
_SNDMORE = int(zmq.SNDMORE)
# pyzmq's own method wraps this one in Python, for options that we do not use.
_send = zmq.backend.Socket.send


class Publisher:
    """A subscriber that falls behind loses messages; it never holds up the others or the daemon."""

    def __init__(self, address: str, sockets: Sockets, reactor: Reactor) -> None:
        options = {zmq.XPUB_VERBOSE: 1, zmq.LINGER: 500, zmq.MAXMSGSIZE: _MAX_SUBSCRIPTION_BYTES}
        self._socket = sockets.bind(zmq.XPUB, address, options)
        self.address = self._socket.get_string(zmq.LAST_ENDPOINT)
        self.belief_prefixes: set[bytes] = set()
        self.heartbeat_wanted = False
        self._reactor, self._descriptor = reactor, self._socket.fileno()
        reactor.watch(self._descriptor, self._read_subscriptions)

    def send(self, topic: bytes, body: bytes) -> None:
        _send(self._socket, topic, _SNDMORE)
        _send(self._socket, body)
        self._reactor.revisit(self._descriptor)

    def _read_subscriptions(self) -> bool:
        for _ in range(_BATCH):
            if not is_readable(self._socket):
                return False
            message = self._socket.recv()
            action, prefix = message[:1], message[1:]
            if action == b"\x00":
                self.belief_prefixes.discard(prefix)
            elif action == b"\x01":
                self.heartbeat_wanted |= HEARTBEAT_TOPIC.startswith(prefix)
                if BELIEF_PREFIX.startswith(prefix) or prefix.startswith(BELIEF_PREFIX):
                    self.belief_prefixes.add(prefix)
        return True
