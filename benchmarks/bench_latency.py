"""From sending a frame to receiving its first event, over TCP, beside a relay that takes turns with the daemon."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import zmq

from benchmarks.harness import Row
from benchmarks.service_load import matches
from roboscout import Frame, Recognizer
from roboscout.frames import pack_frame
from tests.service.daemon_process import DaemonProcess

SAMPLES = 1000
# Before a timed frame, both rest as long as they would between a camera's frames, so that caches are as cold.
REST_S = 1 / 75


class Route:
    def __init__(self, context: zmq.Context, frames: str, events: str) -> None:
        self.events, self.frames = context.socket(zmq.SUB), context.socket(zmq.XPUB)
        self.events.rcvtimeo = self.frames.rcvtimeo = 30_000
        self.events.subscribe(b"event/")
        self.events.connect(events)
        self.frames.connect(frames)
        self.frames.recv()
        self.delays_s: list[float] = []

    def time(self, body: bytes, replies: int) -> None:
        began = time.perf_counter()
        self.frames.send(body)
        self.events.recv_multipart()
        self.delays_s.append(time.perf_counter() - began)
        for _ in range(replies - 1):
            self.events.recv_multipart()


def delays_ms(frames: list[Frame]) -> tuple[np.ndarray, np.ndarray]:
    recognizer = Recognizer()
    script = [(pack_frame(frame), len(recognizer.update(frame))) for frame in frames]
    command = [sys.executable, Path(__file__).with_name("relay.py")]
    with (
        TemporaryDirectory() as folder,
        DaemonProcess(folder) as daemon,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        ) as relay,
    ):
        context = zmq.Context()
        ours, floor = Route(context, daemon.frames, daemon.events), Route(context, *relay.stdout.readline().split())
        time.sleep(0.5)
        for body, events in script:
            if not events:
                ours.frames.send(body)
                time.sleep(0.0005)
                continue
            for route, replies in ((floor, 1), (ours, events)):
                time.sleep(REST_S)
                route.time(body, replies)
            if len(ours.delays_s) == SAMPLES:
                break
        context.destroy(0)
    return np.array(ours.delays_s) * 1e3, np.array(floor.delays_s) * 1e3


def measure() -> Iterator[Row]:
    for name, frames in matches(300):
        ours, floor = delays_ms(frames)
        for label, percent, limit in (("median", 50, 1.5), ("p99", 99, 2)):
            daemon_ms, relay_ms = np.percentile(ours, percent), np.percentile(floor, percent)
            yield Row(
                f"frame sent to event received, {label} of {len(ours)}, {name}",
                f"{daemon_ms:.2f} ms, {daemon_ms / relay_ms:.2f} times the relay's {relay_ms:.2f} ms",
                f"at most {limit} times",
                bool(daemon_ms <= limit * relay_ms),
            )
