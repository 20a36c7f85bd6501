"""Reading a CSV and a bag, against the least that their libraries need."""

import csv
import math
import tempfile
import time
from collections import deque
from functools import partial
from pathlib import Path

from rosbags.highlevel import AnyReader

from benchmarks.harness import best_seconds, ratio_row
from roboscout import read_frames
from tests.inputs import bags, samples

SECONDS = 60


best_cpu_seconds = partial(best_seconds, clock=time.process_time)


def reading(path):
    return lambda: deque(read_frames(path), 0)


def circling(n):
    return lambda t: (n + math.cos(t), math.sin(t), t % 3)


def split_long(path):
    with path.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for t, _, _, x, y, heading in rows:
            float(t), float(x), float(y), float(heading or "nan")


def split_wide(path, header_rows):
    with path.open(newline="") as file:
        for number, row in enumerate(csv.reader(file)):
            if number >= header_rows:
                list(map(float, filter(None, row)))


def csv_rows(folder):
    path, times = folder / "a.csv", [step / 60 for step in range(60 * SECONDS)]

    def cells(n, t):
        return ",".join(f"{value:.4f}" for value in circling(n)(t))

    for robots in (22, 6, 1):
        lines = ["t,team,id,x,y,heading"]
        for t in times:
            lines += [f"{t:.4f},ball,,1.2345,-2.3456,"] * (robots > 1)
            lines += [f"{t:.4f},{('blue', 'yellow')[n % 2]},{n // 2},{cells(n, t)}" for n in range(robots)]
        path.write_text("\n".join(lines))
        seconds = best_cpu_seconds(reading(path), lambda: split_long(path))
        yield ratio_row(f"a CSV of {robots} robots / csv.reader and float", *seconds, 2)

    header = "t," + ",".join(f"r{n}_{part}" for n in range(22) for part in ("x", "y", "heading"))
    path.write_text("\n".join([header, *[f"{t:.4f}," + ",".join(cells(n, t) for n in range(22)) for t in times]]))
    yield ratio_row("a wide CSV of 22 robots", *best_cpu_seconds(reading(path), lambda: split_wide(path, 1)), 2)
    path.write_text(samples.motive_text({f"r{n}": circling(n) for n in range(6)}, times))
    yield ratio_row("Motive's export of 6 bodies", *best_cpu_seconds(reading(path), lambda: split_wide(path, 7)), 2)


def decode_poses(path):
    with AnyReader([path]) as reader:
        wanted = [connection for connection in reader.connections if connection.msgtype != bags.TEXT]
        for connection, _, data in reader.messages(wanted):
            reader.deserialize(data, connection.msgtype)


def bag_rows(folder):
    poses = []
    for n in range(6):
        poses += bags.link("map", f"r{n}/odom", (n, 0, 0), end=SECONDS)
        poses += bags.link(f"r{n}/odom", f"r{n}/base_link", circling(n), rate_hz=50, start=n / 1000, end=SECONDS)
    small, picture = (
        bytes(bags.types().serialize_cdr(bags.ros_message(bags.TEXT, "x" * n), bags.TEXT)) for n in (300, 300_000)
    )
    others = [(step / 1000, "/imu", bags.TEXT, small) for step in range(1000 * SECONDS)]
    others += [(step / 15, "/camera", bags.TEXT, picture) for step in range(15 * SECONDS)]
    for form in ("mcap", "db3", "ros1"):
        bare = bags.write_bag(folder / f"bare_{form}", poses, form)
        full = bags.write_bag(folder / f"full_{form}", poses + others, form)
        seconds = best_cpu_seconds(
            reading(bare), partial(decode_poses, bare), reading(full), partial(decode_poses, full), rounds=5
        )
        yield ratio_row(f"a bag of 6 robots in /tf, {form} / rosbags decoding its poses", *seconds[:2], 1.5)
        yield ratio_row("  the same among 60,000 small messages and 270 MB of pictures", *seconds[2:], 1.5)
        yield ratio_row("  with those topics / without", seconds[2], seconds[0], 1.15)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        yield from csv_rows(Path(folder))
        yield from bag_rows(Path(folder))
