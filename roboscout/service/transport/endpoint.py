"""A ZeroMQ endpoint, and whether it stays on this machine."""

import ipaddress
import re
from typing import NamedTuple

import zmq

from roboscout.errors import InputError

_TCP = re.compile(r"tcp://(\[[0-9A-Fa-f:.]+\]|[\w.-]+|\*):([0-9]{1,5}|\*)")
_EVERY_INTERFACE = {"*": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}


class Endpoint(NamedTuple):
    """`host` is None for ipc, and `place` is then the path instead of the port."""

    host: str | None
    place: str

    @staticmethod
    def parse(text: str) -> "Endpoint":
        if text.startswith("ipc://") and (path := text.removeprefix("ipc://")):
            if len(path.encode()) > zmq.IPC_PATH_MAX_LEN:
                raise InputError(f"{text}: the path is over the limit of {zmq.IPC_PATH_MAX_LEN} bytes")
            return Endpoint(None, path)
        match = _TCP.fullmatch(text)
        if not match or (match[2] != "*" and int(match[2]) > 65535):
            raise InputError(f"{text!r} is not an endpoint\n  Write tcp://HOST:PORT or ipc://PATH.")
        # ZeroMQ resolves no host name when it binds.
        return Endpoint("127.0.0.1" if match[1] == "localhost" else match[1], match[2])

    def __str__(self) -> str:
        return f"ipc://{self.place}" if self.host is None else f"tcp://{self.host}:{self.place}"

    @property
    def is_ipv6(self) -> bool:
        return ":" in (self.host or "")

    @property
    def is_local(self) -> bool:
        if self.host in (None, "lo", "lo0"):
            return True
        try:
            return ipaddress.ip_address(str(self.host).strip("[]")).is_loopback
        except ValueError:
            return False

    def as_destination(self) -> "Endpoint":
        """Where to connect, on this machine, to reach a socket that is bound here."""
        return self._replace(host=_EVERY_INTERFACE.get(self.host or "", self.host))
