"""Turns a CSV recording's sightings into frames, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roboscout.errors import FrameError
from roboscout.frames import MAX_OBJECTS, MAX_ROBOTS, Frame, RobotKey
from roboscout.service.recordings.assembly import BALL, OBJECTS, assemble, moments
from roboscout.service.recordings.csv_order import Order
from roboscout.service.recordings.rotations import Floats
from roboscout.service.recordings.skips import Skips

_COARSE = " (if these are two moments, t is too coarse, as a 32-bit number is)"


class Sightings(NamedTuple):
    """A row of `values` is the line, t, x, y, heading and height."""

    keys: Sequence[RobotKey]
    values: Floats

    def only(self, kept: NDArray[np.bool_]) -> "Sightings":
        return self if kept.all() else Sightings(tuple(compress(self.keys, kept.tolist())), self.values[kept])


def frames(
    path: Path, batches: Iterable[tuple[Sightings, dict[int, FrameError]]], skips: Skips, profile: str | None
) -> Iterator[Frame]:
    """Each batch comes with what was wrong in it, by line. Its last moment may go on in the next."""
    order, waiting = Order(path), Sightings((), np.empty((0, 6)))
    for (keys, values), problems in batches:
        order.check(values[:, 1], keys, values[:, 0])
        keys, values = _sound(Sightings((*waiting.keys, *keys), np.vstack([waiting.values, values])), problems)
        if keys:
            skips.found_good()
        for line in sorted(problems):
            skips.add(line, problems[line])
        whole = int(np.flatnonzero(np.diff(values[:, 1])).max(initial=-1)) + 1
        waiting = Sightings(keys[whole:], values[whole:])
        yield from assemble(values[:whole, 1], keys[:whole], values[:whole, 2:5], profile, values[:, 5])
    keys, values = waiting
    yield from assemble(values[:, 1], keys, values[:, 2:5], profile, values[:, 5])


def _sound(sightings: Sightings, problems: dict[int, FrameError]) -> Sightings:
    """Without what a frame cannot hold: a body's second sighting at one time, and those over a limit."""
    keys, values = sightings
    if np.diff(values[:, 1]).all():
        return sightings
    kept, known_good = np.ones(len(keys), np.bool_), keys[:0]
    for first, end in moments(values[:, 1]):
        if end - first == 1 or (listed := keys[first:end]) == known_good:
            continue
        if len(set(listed)) == len(listed) <= min(MAX_ROBOTS, MAX_OBJECTS):
            known_good = listed
            continue
        seen: dict[RobotKey, int] = {}
        room = {"robots": MAX_ROBOTS, "objects": MAX_OBJECTS, "ball": 1}
        for row, key in enumerate(listed, first):
            line, t = int(values[row, 0]), values[row, 1]
            kind = "ball" if key == BALL else "objects" if key[0] == OBJECTS else "robots"
            kept[row] = key not in seen and room[kind] > 0
            if kept[row]:
                seen[key], room[kind] = row, room[kind] - 1
            elif key not in seen:
                limit = MAX_OBJECTS if kind == "objects" else MAX_ROBOTS
                problems[line] = FrameError(f"more than {limit} {kind} at t = {t}", "over_limit")
            elif not np.array_equal(values[seen[key], 2:], values[row, 2:], equal_nan=True):
                who = "the ball" if key == BALL else f"{key[0] or 'object'!r} {key[1]!r}"
                problems[line] = FrameError(f"{who} is in two places at t = {t}{_COARSE}", "repeated_id")
    return sightings.only(kept)
