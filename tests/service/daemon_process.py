"""A real daemon on free ports, for any test or benchmark.

with DaemonProcess(tmp_path) as daemon, daemon.subscriber() as subscriber:
    daemon.play(frames)
    events = daemon.drain(subscriber)
"""

import math
import time
from pathlib import Path

from msgspec.structs import replace

from roboscout.service.client import EventSubscriber, FrameSender, read_status
from roboscout.service.launcher import LaunchedDaemon
from roboscout.service.playback import play

PATIENCE_S = 60


def wait_for(condition, timeout_s=PATIENCE_S):
    """The condition's first true result."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def take(subscriber, count):
    events = []
    while len(events) < count:
        event = subscriber.receive(PATIENCE_S)
        assert event, f"only {len(events)} of {count} events came"
        events.append(event)
    return events


class DaemonProcess(LaunchedDaemon):
    """`folder` gets the state and the log. `arguments` go to `serve`, and `keys` to this object's own clients."""

    def __init__(self, folder, *arguments, keys=None, **popen_options):
        self.folder, self.keys = Path(folder), keys
        self.state_dir = self.folder / "state"
        self._arguments, self._popen_options = tuple(map(str, arguments)), popen_options
        self.folder.mkdir(parents=True, exist_ok=True)
        self._launch()

    def _launch(self, *endpoints):
        with (self.folder / "daemon.log").open("ab") as log:
            try:
                options = {"stderr": log} | self._popen_options
                super().__init__("--state-dir", self.state_dir, *self._arguments, *endpoints, **options)
            except ChildProcessError as error:
                raise ChildProcessError(f"{error}\n{self.log}") from None

    def start_again(self):
        """After `stop` or `kill`, on the same ports and state."""
        self._launch("--frames", self.frames, "--events", self.events, "--history", self.history)

    def kill(self):
        self.process.kill()
        self.stop()

    @property
    def log(self):
        return (self.folder / "daemon.log").read_text()

    def status(self):
        return read_status(self.history, timeout_s=PATIENCE_S, keys=self.keys)

    def sender(self, **options):
        sender = FrameSender(self.frames, **{"keys": self.keys, "patience_s": PATIENCE_S} | options)
        sender.wait_until_connected()
        return sender

    def subscriber(self, **options):
        subscriber = EventSubscriber(self.events, **{"keys": self.keys} | options)
        subscriber.wait_until_connected(PATIENCE_S)
        return subscriber

    def play(self, frames):
        """Returns when all the frames are recognized and their streams ended."""
        with self.sender(lossless=True) as sender:
            play(frames, sender, math.inf)

    def drain(self, subscriber):
        """What the subscriber delivers up to the daemon's latest event."""
        return list(subscriber.until(self.status().seq, PATIENCE_S))

    def journal(self):
        """Every event that the journal holds."""
        with self.subscriber(from_start=True) as subscriber:
            return self.drain(subscriber)


def unnumbered(events):
    """Events without the numbers that depend on what else a daemon has seen."""
    executions = {}
    return [
        replace(event, seq=0, execution=executions.setdefault(event.execution, len(executions))) for event in events
    ]
