"""Sends frames: at once and best effort for a camera, or without loss for a recording."""

import os
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import zmq

from roboscout.config import endpoints
from roboscout.frames import Frame, pack_frame
from roboscout.service.transport.messages import END_OF_STREAM, PACED_PREFIX, RECEIPT_PREFIX, REFUSED
from roboscout.service.transport.sockets import Sockets, is_readable

WINDOW = 128
_RECEIPT_EVERY = 32
_FIRST_CONTACT_S = 1.0
_OFFER_GRACE_S = 0.25


class FrameSender:
    """By default `send` never waits, and frames are dropped while no daemon listens.

    With `lossless`, the daemon acknowledges what it has recognized and sheds none of it. `send` and `close` then wait
    for the daemon, and raise ConnectionError after `patience_s` without progress. `refused` counts, by cause, the
    frames that it would not take.
    With `bind`, the daemon connects to this sender (`serve --connect`).
    """

    def __init__(
        self,
        endpoint: str = endpoints.FRAMES,
        *,
        lossless: bool = False,
        bind: bool = False,
        keys: Path | str | None = None,
        insecure: bool = False,
        patience_s: float = 30.0,
    ) -> None:
        self.endpoint = endpoint
        self.refused: Counter[str] = Counter()
        self._lossless, self._patience_s = lossless, patience_s
        token = os.urandom(8).hex().encode() + b"/"
        self._header, self._receipt = PACED_PREFIX + token, b"\x01" + RECEIPT_PREFIX + token
        self._unconfirmed: deque[tuple[bytes, bytes]] = deque()
        self._confirmed = 0
        self._subscribed = self._paced = False

        self._sockets = Sockets(keys, insecure)
        # IMMEDIATE keeps stale frames from queueing up for a daemon that is away.
        options = {zmq.IMMEDIATE: 1, zmq.LINGER: 1000, zmq.XPUB_VERBOSE: 1}
        try:
            self._socket = (self._sockets.bind if bind else self._sockets.connect)(zmq.XPUB, endpoint, options)
        except BaseException:
            self._sockets.close()
            raise
        if self._wait(lambda: self._subscribed, _FIRST_CONTACT_S) and lossless:
            self._wait(lambda: self._paced, _OFFER_GRACE_S)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *error: object) -> None:
        if error_type:
            self._sockets.close()
        else:
            self.close()

    @property
    def connected(self) -> bool:
        self._read_subscriptions()
        return self._subscribed

    def wait_until_connected(self) -> None:
        """Raises ConnectionError after `patience_s`."""
        if not self._subscribed:
            self._insist(lambda: self._subscribed)
            self._wait(lambda: self._paced, _OFFER_GRACE_S)

    def send(self, frame: Frame | Mapping[str, Any]) -> None:
        self.send_packed(pack_frame(frame))

    def send_packed(self, body: bytes) -> None:
        """Sends a frame that is msgpack already."""
        if not self._lossless:
            self._socket.send(body)
            self._read_subscriptions()
        elif self._has_receipts():
            self._send_paced(self._header, body)
        else:
            self._send_without_receipt(body)

    def end_stream(self, stream: str) -> None:
        """Ends the stream's open executions now. Only for a lossless sender: other streams end by falling silent."""
        if self._lossless and self._has_receipts():
            self._send_paced(self._header + END_OF_STREAM, stream.encode())

    def flush(self) -> None:
        """Returns when the daemon has handled all that a lossless sender has sent."""
        if self._unconfirmed:
            self._ask_for_receipt()
            self._insist(lambda: not self._unconfirmed)

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._sockets.close()

    def _has_receipts(self) -> bool:
        """A daemon offers receipts along with its subscription; a plain SUB does not."""
        self.wait_until_connected()
        return self._paced

    def _send_paced(self, header: bytes, body: bytes) -> None:
        self._unconfirmed.append((header, body))
        self._send_pair(header, body)
        if (self._confirmed + len(self._unconfirmed)) % _RECEIPT_EVERY == 0:
            self._ask_for_receipt()
            self._insist(lambda: len(self._unconfirmed) < WINDOW)

    def _send_without_receipt(self, body: bytes) -> None:
        patience_ms = int(self._patience_s * 1000)
        for option, value in ((zmq.XPUB_NODROP, 1), (zmq.SNDTIMEO, patience_ms), (zmq.LINGER, patience_ms)):
            self._socket.set(option, value)
        try:
            self._socket.send(body)
        except zmq.Again:
            raise self._gave_up() from None
        self._read_subscriptions()

    def _ask_for_receipt(self) -> None:
        self._send_pair(b"%s%d" % (self._header, self._confirmed + len(self._unconfirmed)), b"")

    def _send_pair(self, header: bytes, body: bytes) -> None:
        self._socket.send(header, zmq.SNDMORE)
        self._socket.send(body)

    def _insist(self, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + self._patience_s
        while not self._wait(done, min(1.0, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                raise self._gave_up()
            if self._unconfirmed:
                self._ask_for_receipt()

    def _wait(self, done: Callable[[], bool], timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        self._read_subscriptions()
        while not done() and (left_s := deadline - time.monotonic()) > 0:
            self._socket.poll(int(left_s * 1000) + 1)
            self._read_subscriptions()
        return done()

    def _read_subscriptions(self) -> None:
        while is_readable(self._socket):
            message = self._socket.recv()
            if message.startswith(self._receipt):
                self._take_receipt(message[len(self._receipt) :])
            elif message in (b"\x00", b"\x01"):
                self._subscribed = message == b"\x01"
            elif message == b"\x01" + PACED_PREFIX:
                self._paced = True
                # A daemon that has just come back lacks what the last one did not confirm.
                for header, body in self._unconfirmed:
                    self._send_pair(header, body)

    def _take_receipt(self, note: bytes) -> None:
        if note.isdigit():
            while self._unconfirmed and self._confirmed < int(note):
                self._unconfirmed.popleft()
                self._confirmed += 1
        elif refusal := re.fullmatch(REFUSED + rb"(\d+)/(\w+)", note):
            self.refused[refusal[2].decode()] += int(refusal[1])

    def _gave_up(self) -> ConnectionError:
        return ConnectionError(
            f"{self.endpoint}: no daemon took frames for {self._patience_s:g} s\n"
            "  Check that `roboscout serve` runs, the endpoint and the keys."
        )
