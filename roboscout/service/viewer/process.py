"""Where the viewer listens, and a viewer that runs beside another program."""

import errno
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from roboscout.errors import InputError

DEFAULT_PORT = 5580


def open_listener(port: int | None) -> socket.socket:
    """Always on loopback. Without a port it takes the usual one or, if that is in use, any."""
    try:
        return socket.create_server(("127.0.0.1", DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return open_listener(0)
        raise InputError(
            f"port {port}: {os.strerror(error.errno or 0)}\n  Give another --port, or 0 for any."
        ) from None


def address_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}/"


@contextmanager
def viewer_process(events: str, *arguments: str) -> Iterator[str]:
    """Yields the address of `roboscout view`, which gets `arguments` and ends with its parent however that ends."""
    with open_listener(0) as listener:
        address, descriptor = address_of(listener), listener.fileno()
        command = [
            sys.executable,
            "-m",
            "roboscout",
            "view",
            f"--events={events}",
            f"--listener={descriptor}",
            *arguments,
        ]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, pass_fds=[descriptor], start_new_session=True
        )
    with process:
        try:
            yield address
        finally:
            process.terminate()


def inherited_listener(descriptor: int) -> socket.socket:
    return socket.socket(fileno=descriptor)
