"""Draws random events of one behavior, to be judged by eye.

usage: python -m benchmarks.draw_events BEHAVIOR SEED OUT.png RECORDING...

The robot is filled, its team blue and its target ringed. Paths are solid up to the signal and dotted after it; the
ball's is green, then red. The grey line runs from the ball to the robot's own goal.
"""

import random
import sys
from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from roboscout import Event, Frame, Recognizer, read_frames

SAMPLE, COLUMNS = 20, 5


def draw(axes: Axes, frames: list[Frame], event: Event) -> None:
    near = [frame for frame in frames if max(event.start, event.t - 2.5) - 0.4 <= frame.t <= event.t + 1]
    paths = defaultdict(list)
    for frame in near:
        for key, pose in zip(frame.robots, frame.poses, strict=True):
            paths[key].append((frame.t, *pose))
    ball = np.array([(frame.t, *frame.ball) for frame in near if frame.ball]).reshape(-1, 3)
    axes.scatter(*ball[:, 1:].T, c=np.where(ball[:, 0] <= event.t, "g", "r"), s=3, zorder=3)
    shown = list(ball[:, 1:])
    for key, rows in paths.items():
        path, colour = np.array(rows), "tab:blue" if key[0] == event.team else "goldenrod"
        now = np.abs(path[:, 0] - event.t).argmin()
        _, x, y, heading = path[now]
        actor, target = key == (event.team, event.id), key == (event.target_team, event.target_id)
        axes.plot(*path[: now + 1, 1:3].T, "-", *path[now:, 1:3].T, ":", c=colour, lw=1 + actor)
        axes.add_patch(
            Circle((x, y), 0.09, fc=colour if actor else "none", ec="m" if target else colour, lw=1 + target)
        )
        axes.plot([x, x + 0.14 * np.cos(heading)], [y, y + 0.14 * np.sin(heading)], "k", lw=0.8)
        shown += list(path[:, 1:3]) if actor or target else []
    half = ((near[0].field and near[0].field.length) or 12) / 2 * (1 if near[0].left_team == event.team else -1)
    axes.plot([half, half], [-0.9, 0.9], "r", [-half, -half], [-0.9, 0.9], "b", lw=4)
    for _, x, y in ball[ball[:, 0] <= event.t][-1:]:
        axes.plot([x, -half], [y, 0], "grey", lw=0.4)
    (x, y), reach = (np.min(shown, axis=0) + np.max(shown, axis=0)) / 2, np.ptp(shown, axis=0).max() / 2 + 0.5
    axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect=1, xticks=[], yticks=[])
    axes.set_title(f"{event.team} {event.id} at {event.t:.2f}")


if __name__ == "__main__":
    behavior, seed, out, *recordings = sys.argv[1:]
    found = []
    for recording in recordings:
        frames, recognizer = list(read_frames(recording)), Recognizer()
        events = (event for frame in frames for event in recognizer.update(frame))
        found += [(frames, event) for event in events if (event.kind, event.behavior) == ("recognized", behavior)]
    figure = Figure(figsize=(19, 15.5), layout="constrained")
    for place, one in enumerate(random.Random(seed).sample(found, min(SAMPLE, len(found))), 1):
        draw(figure.add_subplot(SAMPLE // COLUMNS, COLUMNS, place), *one)
    figure.savefig(out, dpi=95)
    print(f"{len(found)} events of {behavior}")
