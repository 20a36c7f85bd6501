"""`replay`, `record` and `listen` as whole processes, on a short and a ten times longer recording, beside `analyze`."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, best_seconds
from benchmarks.service_load import simulated
from roboscout import read_frames
from roboscout.service.recordings import McapWriter
from tests.service.daemon_process import DaemonProcess
from tests.service.ordeals import running

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def roboscout(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "roboscout", *map(str, arguments)], check=True, **QUIET)


def record_s(recording: Path, frames: int) -> float:
    out, endpoint = recording.with_name("copy.mcap"), f"ipc://{recording.parent}/frames"
    with running(["-m", "roboscout", "record", "--out", out, "--frames", endpoint], stderr=subprocess.PIPE) as recorder:
        recorder.stderr.readline()
        began = time.perf_counter()
        roboscout("replay", recording, "--frames", endpoint, "--speed", "max")
        seconds = time.perf_counter() - began
    assert sum(1 for _ in read_frames(out)) == frames
    return seconds


def rows(folder: Path, seconds: int) -> Iterator[Row]:
    frames = simulated(seconds)
    with McapWriter(recording := folder / "match.mcap") as writer:
        for frame in frames:
            writer.write(frame)
    with DaemonProcess(folder) as daemon:
        replay_s, analyze_s = best_seconds(
            lambda: roboscout("replay", recording, "--frames", daemon.frames, "--speed", "max"),
            lambda: roboscout("analyze", recording, "--json"),
            rounds=2,
        )
        events = daemon.status().seq
        listen = ("listen", "--events", daemon.events, "--from-start", "--json", "--count", events)
        (listen_s,) = best_seconds(lambda: roboscout(*listen), rounds=2)
    name = f"{len(frames)} frames of 22 robots"
    yield Row(f"replay --speed max to a daemon, {name}", f"{replay_s:.2f} s, {replay_s / analyze_s:.2f} times analyze")
    yield Row(f"replay --speed max to record, {name}", f"{record_s(recording, len(frames)):.2f} s, none lost")
    yield Row(f"listen --from-start --json, {events} events", f"{listen_s:.2f} s")


def measure() -> Iterator[Row]:
    for seconds in (60, 600):
        with TemporaryDirectory() as folder:
            yield from rows(Path(folder), seconds)
