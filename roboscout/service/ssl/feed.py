"""Listens to the league's UDP streams."""

import selectors
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple

from roboscout.errors import FrameError, InputError
from roboscout.frames import DEFAULT_STREAM, Frame
from roboscout.service.logs import log
from roboscout.service.ssl.decoder import Decoder
from roboscout.service.ssl.protocols import OTHER_PROTOCOL
from roboscout.service.ssl.schemas import Vision
from roboscout.service.ssl.udp import arrival, listen

VISION, TRACKER, REFEREE = "224.5.23.2:10006", "224.5.23.2:10010", "224.5.23.1:10003"
SIMULATOR = "224.5.23.2:10020"
"""Where grSim and ER-Force's simulator send their vision."""
NO_PACKETS_S = 2.0

_MAX_PACKETS_AT_ONCE = 64
_MAX_DATAGRAM_BYTES = 65_536
# Cameras or a tracker that are running give a frame before a simulator has given this many.
_SIMULATOR_TRIAL_FRAMES = 15


class _Port(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        return f"{self.name} at {self.address}"


class SslFeed:
    """Each address is "GROUP:PORT" for multicast, "HOST:PORT" of this machine for unicast, or None to leave it out.

    `simulator` is a second address for vision. It counts only until vision or the tracker gives a frame, so that
    a pause in a real match is never filled with someone's simulation.
    `interface` is the name or the address of the network interface for multicast; by default the system chooses.
    `on_reject` is told of each malformed packet.
    """

    def __init__(
        self,
        vision: str | None = VISION,
        tracker: str | None = TRACKER,
        referee: str | None = REFEREE,
        *,
        simulator: str | None = None,
        interface: str | None = None,
        positions: str = "auto",
        stream: str = DEFAULT_STREAM,
        on_reject: Callable[[FrameError], None] | None = None,
    ) -> None:
        self._decoder = Decoder(positions, stream)
        self._interface, self._on_reject = interface, on_reject
        tracker = None if positions == "cameras" else tracker
        if not tracker and (positions == "tracker" or not vision):
            raise InputError(f'positions from "{positions}" need a vision or tracker address to listen on')
        # Compile before packets start to queue.
        Decoder().vision(Vision(detection={"t": 0.0}).SerializeToString())
        self._ports: dict[socket.socket, _Port] = {}
        with ExitStack() as opened:
            self._selector = opened.enter_context(selectors.DefaultSelector())
            for name, address in (("vision", vision), ("tracker", tracker), ("referee", referee)):
                if address:
                    self._ports[opened.enter_context(listen(name, address, interface))] = _Port(name, address)
            # Nobody asked for this port, so it is no error if another program keeps it to itself.
            with suppress(InputError):
                if simulator and positions != "tracker":
                    udp = opened.enter_context(listen("simulator", simulator, interface))
                    self._ports[udp] = _Port("simulator", simulator)
            for udp in self._ports:
                self._selector.register(udp, selectors.EVENT_READ, udp)
            self.close = opened.pop_all().close
        self.sockets = list(self._ports)
        unused = ("referee", "vision") if positions == "tracker" else ("referee",)
        self._position_ports = " or ".join(str(port) for port in self._ports.values() if port.name not in unused)
        self._simulator = _Simulator(Decoder(positions, stream)) if simulator else None
        self._ignored_simulator: tuple[_Port, float] | None = None
        self._frame_at = self._packet_at = time.monotonic()
        self._malformed: dict[_Port, tuple[float, str]] = {}

    def receive(self) -> list[Frame]:
        """The frames of the packets that are waiting. Never blocks; the sockets stay readable if there are more."""
        frames = []
        for _ in range(_MAX_PACKETS_AT_ONCE):
            if not (udp := self._earliest()):
                break
            port = self._ports[udp]
            try:
                payload, (host, _) = udp.recvfrom(_MAX_DATAGRAM_BYTES)
                if new := self._decode(port, payload, host):
                    frames += new
                    self._frame_at = self._packet_at
            except BlockingIOError:
                break
            except FrameError as error:
                self._malformed[port] = time.monotonic(), f": {error}" if error.cause == OTHER_PROTOCOL else ""
                if self._on_reject:
                    self._on_reject(error)
        return frames

    def trouble(self) -> list[str]:
        """What is wrong now, in words that stay the same for as long as it lasts."""
        since = time.monotonic() - NO_PACKETS_S
        if self._packet_at < since:
            return [self._silence(since)]
        found = [f"malformed packets from {port}{why}" for port, (at, why) in self._malformed.items() if at >= since]
        if self._frame_at < since:
            found.append(f"packets arrive, but {self._position_ports} gives no positions")
        return found + (self._simulator.decoder if self._simulator else self._decoder).trouble()

    def _silence(self, since: float) -> str:
        if self._ignored_simulator and self._ignored_simulator[1] >= since:
            address = self._ignored_simulator[0].address
            return f"no packets but a simulator's, which is ignored after other positions; use --ssl-vision {address}"
        interface = f"interface {self._interface}" if self._interface else "the default interface"
        return (
            f"no packets from {self._position_ports} on {interface}; check the interface, the port and the firewall. "
            f"grSim and ER-Force's simulator send to {SIMULATOR}, or with --localhost to 127.0.0.1:10020"
        )

    def _decode(self, port: _Port, payload: bytes, host: str) -> list[Frame]:
        if port.name == "referee":
            self._decoder.referee(payload, host)
            if self._simulator:
                self._simulator.decoder.referee(payload, host)
            return []
        if port.name == "simulator" and not self._simulator:
            self._ignored_simulator = port, time.monotonic()
            return []
        self._packet_at = time.monotonic()
        if port.name == "simulator" and self._simulator:
            return self._simulator.take(port, payload, host)
        frame = getattr(self._decoder, port.name)(payload, host)
        if not frame:
            return []
        self._simulator = None
        return [frame]

    def _earliest(self) -> socket.socket | None:
        """A referee's command must take effect between the same two camera packets as it would in a log."""
        ready = self._selector.select(0)
        # An earlier packet may have reached one socket while the poll was looking at the next.
        if 0 < len(ready) < len(self.sockets):
            ready = self._selector.select(0)
        waiting = [key.data for key, _ in ready]
        return min(waiting, key=arrival) if len(waiting) > 1 else next(iter(waiting), None)


class _Simulator:
    """Holds its first frames back, in case real cameras are about to be heard."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self._held: list[Frame] | None = []

    def take(self, port: _Port, payload: bytes, host: str) -> list[Frame]:
        frame = self.decoder.vision(payload, host)
        if not frame:
            return []
        if self._held is None:
            return [frame]
        self._held.append(frame)
        if len(self._held) < _SIMULATOR_TRIAL_FRAMES:
            return []
        log.info("following a simulator", address=port.address)
        held, self._held = self._held, None
        return held
