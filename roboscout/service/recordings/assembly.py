"""Makes frames of sightings: rows that each place one body at one time."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from roboscout.frames import DEFAULT_STREAM, Frame, RobotKey
from roboscout.service.recordings.rotations import Floats

# In a sighting's key, no team has this name.
OBJECTS = ""
BALL: RobotKey = (OBJECTS, -1)
# The id of a robot that its recording gives no name.
NAMELESS = "robot"


class _Layout:
    """Where the robots, the objects and the ball are among one moment's sightings."""

    def __init__(self, keys: tuple[RobotKey, ...]) -> None:
        robots = [row for row, key in enumerate(keys) if key[0] != OBJECTS]
        objects = [row for row, key in enumerate(keys) if key[0] == OBJECTS and key != BALL]
        self.robots, self.robot_rows = tuple([keys[row] for row in robots]), np.array(robots, np.intp)
        self.objects, self.object_rows = tuple([keys[row][1] for row in objects]), np.array(objects, np.intp)
        self.ball_row = keys.index(BALL) if BALL in keys else None


_layout = lru_cache(256)(_Layout)


def moments(t: Floats) -> Iterator[tuple[int, int]]:
    """The first row of each run of equal times, and the first after it."""
    return pairwise([0, *(np.flatnonzero(t[1:] != t[:-1]) + 1).tolist(), len(t)] if len(t) else [])


def assemble(
    t: Floats,
    keys: Sequence[RobotKey],
    poses: Floats,
    profile: str | None = None,
    heights: Floats | None = None,
    stream: str = DEFAULT_STREAM,
) -> Iterator[Frame]:
    """A frame for each run of equal times, within which the keys must differ and keep to a frame's limits."""
    times, keys, poses = t.tolist(), tuple(keys), np.ascontiguousarray(poses)
    if keys and keys[0][0] != OBJECTS and keys[1:] == keys[:-1]:
        # With one robot, the loop below would take longer than reading the file.
        each = map(np.ndarray.copy, poses[:, None])
        yield from map(Frame, times, repeat(keys[:1]), each, repeat(None), repeat(stream), repeat(profile))
        return
    last: tuple[RobotKey, ...] = ()
    layout: Any = None
    for first, end in moments(t):
        if (listed := keys[first:end]) != last:
            last, layout = listed, _layout(listed)
        rows = poses[first:end]
        if len(layout.robots) == end - first:
            yield Frame(times[first], layout.robots, rows.copy(), None, stream, profile)
            continue
        frame = Frame(times[first], layout.robots, rows.take(layout.robot_rows, 0), None, stream, profile)
        if layout.ball_row is not None:
            frame.ball = rows.item(layout.ball_row, 0), rows.item(layout.ball_row, 1)
            if heights is not None and not math.isnan(height := heights.item(first + layout.ball_row)):
                frame.ball_z = height
        if layout.objects:
            frame.objects, frame.object_poses = layout.objects, rows.take(layout.object_rows, 0)
        yield frame
