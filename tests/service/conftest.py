from dataclasses import replace

import pytest
import zmq

from tests.scenes import ATTACK
from tests.service.daemon_process import DaemonProcess


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """Shared, because starting one takes a second. Each test keeps to a stream of its own."""
    with DaemonProcess(tmp_path_factory.mktemp("shared"), "--metrics", "0") as process:
        yield process


@pytest.fixture
def stream(request):
    return request.node.name[-60:]


@pytest.fixture
def scene(stream):
    return [replace(frame, stream=stream) for frame in ATTACK.frames(30)]


@pytest.fixture
def plain():
    """Makes sockets that owe nothing to the client library."""
    context, sockets = zmq.Context(), []

    def make(kind, connect=None, subscribe=()):
        sockets.append(socket := context.socket(kind))
        socket.rcvtimeo = 60_000
        for prefix in subscribe:
            socket.subscribe(prefix)
        if connect:
            socket.connect(connect)
        return socket

    yield make
    context.destroy(0)


@pytest.fixture
def ipc(tmp_path_factory):
    """Makes endpoints that are known before anything binds them."""
    folder = tmp_path_factory.mktemp("ipc")
    return lambda name: f"ipc://{folder / name}"
