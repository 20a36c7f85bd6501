"""`Recognizer.update` against the cost of unpacking the same frames, and how it grows with the work."""

import shutil
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgpack
import numpy as np

from benchmarks.harness import Row, best_seconds
from benchmarks.service_load import matches, simulated
from roboscout import Frame, Recognizer
from roboscout.behaviors.behavior_set import LIBRARY
from roboscout.frames import pack_frame


def recognizing(frames: list[Frame], behaviors: Path | None = None) -> Callable[[], None]:
    recognizer = Recognizer(behaviors=behaviors)
    recognizer.warm_up()

    def run() -> None:
        for frame in frames:
            recognizer.update(frame)
        recognizer.finish()

    return run


def unpacking(frames: list[Frame]) -> Callable[[], None]:
    messages = [pack_frame(frame) for frame in frames]

    def run() -> None:
        for message in messages:
            np.array([(robot["x"], robot["y"], robot["heading"]) for robot in msgpack.unpackb(message)["robots"]])

    return run


def repeated(frames: list[Frame], times: int) -> Iterator[Frame]:
    length_s = frames[-1].t - frames[0].t + 0.02
    return (replace(frame, t=frame.t + turn * length_s) for turn in range(times) for frame in frames)


def crowded(frame: Frame, times: int) -> Frame:
    robots = chain(*([(team, number + 100 * turn) for team, number in frame.robots] for turn in range(times)))
    poses = np.vstack([frame.poses + np.array([0.21 * turn, 0.37 * turn, 0]) for turn in range(times)])
    return replace(frame, robots=tuple(robots), poses=poses)


def peak_bytes(frames: Iterator[Frame]) -> int:
    recognizer = Recognizer()
    recognizer.warm_up()
    tracemalloc.start()
    for frame in frames:
        recognizer.update(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # tracemalloc does not see the one table that can grow.
    return peak + recognizer.stream(frame.stream).rows[0].loop.instances.nbytes


def measure() -> Iterator[Row]:
    for name, frames in matches(120):
        ours, floor = (s / len(frames) * 1e6 for s in best_seconds(recognizing(frames), unpacking(frames)))
        detail = f"{ours / floor:.1f} times unpacking ({ours:.1f} us against {floor:.1f} us)"
        limit = 4 if frames[0].profile == "sim2d" else 2
        yield Row(f"update, 22 robots, {name}", detail, str(limit), ours / floor <= limit)

    frames = simulated(30, players=6)
    with tempfile.TemporaryDirectory() as folder:
        for path in LIBRARY.glob("*.yaml"):
            for copy in range(9):
                shutil.copy(path, Path(folder, f"{path.stem}_{copy}.yaml"))
        larger = {
            "frames": recognizing(list(repeated(frames, 10))),
            "robots": recognizing([crowded(frame, 10) for frame in frames]),
            "behaviors": recognizing(frames, Path(folder)),
        }
    base, *times = best_seconds(recognizing(frames), *larger.values())
    for what, seconds in zip(larger, times, strict=True):
        # A tenth more is allowed for the timer's own scatter.
        yield Row(
            f"10 times the {what}", f"{seconds / base:.1f} times the time", "10, within a tenth", seconds / base <= 11
        )
    short, long = peak_bytes(repeated(frames, 2)), peak_bytes(repeated(frames, 20))
    yield Row("10 times the frames", f"{long / short:.2f} times the peak memory", "no growth", long / short < 1.05)
