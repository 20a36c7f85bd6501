"""One daemon under 64 cameras, with the journal on and a subscriber that checks every event's number; and a flood."""

import os
import statistics
import time
from collections.abc import Iterator
from tempfile import TemporaryDirectory

import msgpack
import psutil

from benchmarks.harness import Row
from benchmarks.service_load import simulated
from tests.service.daemon_process import DaemonProcess, wait_for
from tests.service.ordeals import in_background

STREAMS, RATE_HZ, SECONDS = 64, 75, 30


def cameras() -> Iterator[Row]:
    steps = RATE_HZ * SECONDS
    match = [frame.to_dict() for frame in simulated(120)]
    # Each stream plays its own stretch of the match. The frames are packed first, so that the sender costs little.
    offsets = [stream * (len(match) - steps) // STREAMS for stream in range(STREAMS)]
    bodies = [
        [
            msgpack.packb(
                match[offset + step] | {"t": step / RATE_HZ, "stream": f"field-{stream}", "left_team": "blue"}
            )
            for stream, offset in enumerate(offsets)
        ]
        for step in range(steps)
    ]
    # An empty kernel cache, as after an install, is the worst case for memory.
    with (
        TemporaryDirectory() as folder,
        DaemonProcess(folder, env=os.environ | {"NUMBA_CACHE_DIR": folder}) as daemon,
        daemon.subscriber() as subscriber,
        daemon.sender() as sender,
    ):
        process = psutil.Process(daemon.process.pid)
        first_start_s = sum(process.cpu_times()[:2])
        numbers, peak_bytes = [], 0
        cpu_before_s, began = sum(process.cpu_times()[:2]), time.monotonic()
        for step, batch in enumerate(bodies):
            for body in batch:
                sender.send_packed(body)
            if step % RATE_HZ == RATE_HZ - 1:
                peak_bytes = max(peak_bytes, process.memory_info().rss)
            while event := subscriber.receive(0):
                numbers.append(event.seq)
            time.sleep(max(0, began + (step + 1) / RATE_HZ - time.monotonic()))
        wait_for(lambda: all(entry["idle_s"] > 0.1 for entry in daemon.status().streams.values()))
        cores = (sum(process.cpu_times()[:2]) - cpu_before_s) / SECONDS
        entries = daemon.status().streams.values()
        numbers += [event.seq for event in daemon.drain(subscriber)]

    shed, missing = sum(entry["shed"] for entry in entries), STREAMS * steps - sum(entry["frames"] for entry in entries)
    in_order = numbers == list(range(1, len(numbers) + 1))
    name = f"{STREAMS} streams of 22 robots at {RATE_HZ} Hz for {SECONDS} s"
    yield Row(name, f"{shed} frames shed, {missing} not recognized in all", "none", missing == 0)
    yield Row("  memory", f"{peak_bytes / 1e6:.0f} MB", "under 400 MB", peak_bytes < 400e6)
    yield Row("  processor", f"{cores:.2f} cores, {cores / STREAMS / RATE_HZ * 1e6:.0f} us a frame")
    yield Row("  its first start, which compiles", f"{first_start_s:.0f} s of processor time")
    yield Row("  events", f"{len(numbers)}, {'in order' if in_order else 'not in order'}", "each once", in_order)


def flood() -> Iterator[Row]:
    """Frames carry the time of sending, so the age of a stream's latest frame is how far the daemon is behind."""
    frame = simulated(2)[-1].to_dict()
    robots = msgpack.packb(frame.pop("robots"))

    def stamped(stream: str) -> bytes:
        return msgpack.packb(frame | {"t": time.monotonic(), "stream": stream, "robots": None})[:-1] + robots

    with (
        TemporaryDirectory() as folder,
        DaemonProcess(folder) as daemon,
        daemon.sender() as calm,
        daemon.sender() as wild,
    ):
        ages_s, sent = {"calm": [], "flood": []}, 5 * RATE_HZ
        with in_background(lambda: wild.send_packed(stamped("flood"))):
            for step in range(sent):
                calm.send_packed(stamped("calm"))
                if step > 2 * RATE_HZ and step % 5 == 0:
                    for name, entry in daemon.status().streams.items():
                        ages_s[name].append(time.monotonic() - entry["t"])
                time.sleep(1 / RATE_HZ)
        time.sleep(0.5)
        streams = daemon.status().streams
    for name, entry in streams.items():
        age_ms = statistics.median(ages_s[name]) * 1e3
        yield Row(
            f"one flooding stream beside a calm one: {name}",
            f"{entry['frames']} frames recognized, {entry['shed']} shed, {age_ms:.0f} ms behind at the median",
            *(("none lost", entry["frames"] == sent) if name == "calm" else ()),
        )


def measure() -> Iterator[Row]:
    yield from cameras()
    yield from flood()
