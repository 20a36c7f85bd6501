"""Asks a daemon how it is."""

from pathlib import Path

import msgspec
import zmq

from roboscout.config import endpoints
from roboscout.service.transport.messages import DECODE_ERRORS, Heartbeat, Request, encode
from roboscout.service.transport.sockets import Sockets


def read_status(
    history: str = endpoints.HISTORY, *, timeout_s: float = 3.0, keys: Path | str | None = None, insecure: bool = False
) -> Heartbeat:
    """A fresh heartbeat, or ConnectionError. The daemon's main loop answers, so an answer shows that it turns."""
    with Sockets(keys, insecure) as sockets:
        socket = sockets.connect(zmq.DEALER, history)
        socket.send(encode(Request("status")))
        if not socket.poll(int(timeout_s * 1000)):
            raise ConnectionError(
                f"{history}: no answer within {timeout_s:g} s\n  Check that the daemon runs, the endpoint and the keys."
            )
        try:
            return msgspec.msgpack.decode(socket.recv_multipart()[-1], type=Heartbeat)
        except DECODE_ERRORS:
            raise ConnectionError(f"{history}: this is not a daemon's catch-up socket") from None
