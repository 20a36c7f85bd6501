"""Waits for sockets and signals, and calls whoever has something to read."""

import os
import select
import signal
from collections.abc import Callable
from typing import Any, Self

# Returns whether there may be more to read.
Reader = Callable[[], bool]


class Reactor:
    """Polls descriptors itself: zmq_poll makes several system calls for every socket before the first can be read.

    A ZeroMQ descriptor signals only changes. So a reader reads until nothing is left or else returns True, and whoever
    else uses a watched socket calls `revisit`.
    """

    def __init__(self) -> None:
        self.stopping = self.reload_wanted = False
        self._poll = select.poll()
        self._readers: dict[int, Reader] = {}
        self._unfinished: dict[int, None] = {}

    def __enter__(self) -> Self:
        self._wakeup = os.pipe()
        os.set_blocking(self._wakeup[1], False)
        self._poll.register(self._wakeup[0], select.POLLIN)
        self._readers[self._wakeup[0]] = lambda: not os.read(self._wakeup[0], 512)
        self._former_wakeup = signal.set_wakeup_fd(self._wakeup[1], warn_on_full_buffer=False)
        numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        self._former_handlers = {number: signal.signal(number, self._on_signal) for number in numbers}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._former_handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(self._former_wakeup)
        for descriptor in self._wakeup:
            os.close(descriptor)

    def watch(self, descriptor: int, reader: Reader) -> None:
        self._poll.register(descriptor, select.POLLIN)
        self._readers[descriptor] = reader
        self.revisit(descriptor)

    def unwatch(self, descriptor: int) -> None:
        self._poll.unregister(descriptor)
        del self._readers[descriptor]
        self._unfinished.pop(descriptor, None)

    def revisit(self, descriptor: int) -> None:
        self._unfinished[descriptor] = None

    def stop_at_end_of(self, descriptor: int) -> None:
        """A pipe from the parent closes however the parent ends."""

        def read() -> bool:
            self.stopping |= not os.read(descriptor, 4096)
            return False

        self._poll.register(descriptor, select.POLLIN)
        self._readers[descriptor] = read

    def turn(self, timeout_s: float) -> None:
        """Gives each reader that has work one turn, after waiting for at most `timeout_s`."""
        due, self._unfinished = self._unfinished, {}
        for descriptor, _ in self._poll.poll(0 if due or timeout_s <= 0 else timeout_s * 1000):
            due[descriptor] = None
        for descriptor in due:
            if self._readers[descriptor]():
                self._unfinished[descriptor] = None

    def _on_signal(self, number: int, _: Any) -> None:
        if number == signal.SIGHUP:
            self.reload_wanted = True
        else:
            self.stopping = True
