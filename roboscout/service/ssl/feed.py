"""Listens to the league's UDP streams."""

import select
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from ipaddress import IPv4Address
from typing import NamedTuple

from roboscout.errors import FrameError, InputError
from roboscout.frames import DEFAULT_STREAM, Frame
from roboscout.service.ssl.decoder import Decoder
from roboscout.service.ssl.schemas import Vision

VISION, TRACKER, REFEREE = "224.5.23.2:10006", "224.5.23.2:10010", "224.5.23.1:10003"
NO_PACKETS_S = 2.0

_MAX_PACKETS_AT_ONCE = 64
_MAX_DATAGRAM_BYTES = 65_536
_RECEIVE_BUFFER_BYTES = 1 << 22
_LINUX = sys.platform == "linux"
# The socket module has no names for these.
_SO_TIMESTAMP = 29 if _LINUX else 0x400
_IP_MULTICAST_ALL = 49
_TIMEVAL = struct.Struct("@li" if sys.platform == "darwin" else "@ll")


class _Port(NamedTuple):
    name: str
    address: str
    decode: Callable[[bytes, str], Frame | None]


class SslFeed:
    """Each address is "GROUP:PORT" for multicast, "HOST:PORT" of this machine for unicast, or None to leave it out.

    `interface` is the name or the address of the network interface for multicast; by default the system chooses.
    `on_reject` is told of each malformed packet.
    """

    def __init__(
        self,
        vision: str | None = VISION,
        tracker: str | None = TRACKER,
        referee: str | None = REFEREE,
        *,
        interface: str | None = None,
        positions: str = "auto",
        stream: str = DEFAULT_STREAM,
        on_reject: Callable[[FrameError], None] | None = None,
    ) -> None:
        self._decoder = Decoder(positions, stream)
        self._interface, self._on_reject = interface, on_reject
        tracker = None if positions == "cameras" else tracker
        self._position_ports = [
            f"{name} at {address}"
            for name, address in (("vision", positions != "tracker" and vision), ("tracker", tracker))
            if address
        ]
        if not self._position_ports:
            raise InputError(f'positions from "{positions}" need a vision or tracker address to listen on')
        # Compile before packets start to queue.
        Decoder().vision(Vision(detection={"t": 0.0}).SerializeToString())
        self._ports: dict[socket.socket, _Port] = {}
        self._poll = select.poll()
        with ExitStack() as opened:
            for name, address in (("vision", vision), ("tracker", tracker), ("referee", referee)):
                if address:
                    udp = opened.enter_context(_listen(name, address, interface))
                    self._ports[udp] = _Port(name, address, getattr(self._decoder, name))
                    self._poll.register(udp, select.POLLIN)
            opened.pop_all()
        self.sockets = list(self._ports)
        self._by_descriptor = {udp.fileno(): udp for udp in self.sockets}
        self._frame_at = self._packet_at = time.monotonic()
        self._malformed: dict[str, float] = {}

    def receive(self) -> list[Frame]:
        """The frames of the packets that are waiting. Never blocks; the sockets stay readable if there are more."""
        frames = []
        for _ in range(_MAX_PACKETS_AT_ONCE):
            if not (udp := self._earliest()):
                break
            port = self._ports[udp]
            try:
                payload, (host, _) = udp.recvfrom(_MAX_DATAGRAM_BYTES)
                if port.name != "referee":
                    self._packet_at = time.monotonic()
                if frame := port.decode(payload, host):
                    frames.append(frame)
                    self._frame_at = self._packet_at
            except BlockingIOError:
                break
            except FrameError as error:
                self._malformed[f"{port.name} at {port.address}"] = time.monotonic()
                if self._on_reject:
                    self._on_reject(error)
        return frames

    def trouble(self) -> list[str]:
        """What is wrong now, in words that stay the same for as long as it lasts."""
        since = time.monotonic() - NO_PACKETS_S
        ports = " or ".join(self._position_ports)
        if self._packet_at < since:
            interface = f"interface {self._interface}" if self._interface else "the default interface"
            return [f"no packets from {ports} on {interface}; check the interface, the port and the firewall"]
        found = [f"malformed packets from {port}" for port, at in self._malformed.items() if at >= since]
        if self._frame_at < since:
            found.append(f"packets arrive, but {ports} gives no positions")
        return found + self._decoder.trouble()

    def close(self) -> None:
        for udp in self.sockets:
            udp.close()

    def _earliest(self) -> socket.socket | None:
        """A referee's command must take effect between the same two camera packets as it would in a log."""
        ready = self._poll.poll(0)
        # An earlier packet may have reached one socket while the poll was looking at the next.
        if 0 < len(ready) < len(self.sockets):
            ready = self._poll.poll(0)
        waiting = [self._by_descriptor[descriptor] for descriptor, _ in ready]
        return min(waiting, key=_arrival) if len(waiting) > 1 else next(iter(waiting), None)


def _arrival(udp: socket.socket) -> tuple[int, ...]:
    try:
        _, notes, _, _ = udp.recvmsg(1, socket.CMSG_SPACE(16), socket.MSG_PEEK)
    except BlockingIOError:
        return ()
    return _TIMEVAL.unpack_from(notes[0][2]) if notes else ()


def _listen(name: str, address: str, interface: str | None) -> socket.socket:
    try:
        text, _, port = address.removeprefix("udp://").rpartition(":")
        host = IPv4Address("127.0.0.1" if text == "localhost" else text)
        if not 0 <= int(port) < 65536:
            raise ValueError(port)
    except ValueError:
        raise InputError(f'{name}: "{address}" is not an IPv4 address and a port, such as {VISION}') from None
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        udp.setblocking(False)
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
        udp.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)
        if host.is_multicast:
            _join(udp, host, interface)
        # Bound to the group, the socket takes nothing that is sent to this machine's own addresses.
        udp.bind((str(host), int(port)))
    except OSError as error:
        udp.close()
        names = ", ".join(name for _, name in socket.if_nameindex())
        hint = f" Choose an interface by address or from: {names}." if host.is_multicast else ""
        where = f" on interface {interface}" if interface and host.is_multicast else ""
        raise InputError(f"{name}: cannot listen at {address}{where}: {error.strerror or error}.{hint}") from None
    return udp


def _join(udp: socket.socket, group: IPv4Address, interface: str | None) -> None:
    # A team's own software listens on the same port. A unicast port is never shared: only one listener would hear.
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if _LINUX:
        # Otherwise the socket also hears the group on interfaces where another program has joined it.
        udp.setsockopt(socket.IPPROTO_IP, _IP_MULTICAST_ALL, 0)
    try:
        request = group.packed + IPv4Address(interface or "0.0.0.0").packed
    except ValueError:
        request = group.packed + struct.pack("@4xi", socket.if_nametoindex(interface or ""))
    udp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, request)
