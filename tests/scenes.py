"""Scripted Small Size scenes, which can be sampled at any rate. Blue defends the goal at -x."""

import math
from dataclasses import replace

import numpy as np

from roboscout.frames import Frame

HOLD_M = 0.1


class Scene:
    """Robots and the ball move in straight lines between waypoints: (t, x, y), and for robots a heading."""

    def __init__(self, seconds, robots, ball):
        self.seconds = seconds
        self.robots = {key: np.array(path, float).T for key, path in robots.items()}
        self.ball = np.array(ball, float).T

    def at(self, t):
        poses = [[np.interp(t, path[0], values) for values in path[1:]] for path in self.robots.values()]
        ball = tuple(float(np.interp(t, self.ball[0], values)) for values in self.ball[1:])
        return Frame(float(t), tuple(self.robots), np.array(poses), ball, left_team="blue")

    def frames(self, hz=60, noise_m=0.0, seed=0):
        rng = np.random.default_rng(seed)
        frames = [self.at(step / hz) for step in range(round(self.seconds * hz) + 1)]
        for frame in frames if noise_m else ():
            frame.poses[:, :2] += rng.normal(0, noise_m, (len(frame.robots), 2))
            frame.ball = tuple((frame.ball + rng.normal(0, noise_m, 2)).tolist())
        return frames


def behind(t, x, y, heading):
    """The waypoint of a robot that holds the ball at (x, y)."""
    return t, x - HOLD_M * math.cos(heading), y - HOLD_M * math.sin(heading), heading


_PASS = math.atan2(2, 2)
_SHOT = math.atan2(-1.5, 3)

# Blue 3 fetches the ball, dribbles, and passes at 4.0 s to blue 5, who takes it at 5.0 s and shoots at 6.0 s.
ATTACK = Scene(
    7.5,
    robots={
        ("blue", 3): [(0.5, -2, 0, 0), behind(2.0, 0, 0, 0), behind(2.3, 0, 0, 0),
                      behind(3.3, 1, 0, 0), behind(3.8, 1, 0, _PASS)],
        ("blue", 5): [behind(5.2, 3, 2, _PASS - math.pi), behind(5.5, 3, 2, -1.4), behind(5.8, 3, 2, _SHOT)],
        ("blue", 0): [(0, -5.0, -2.5, 0)],
        ("yellow", 0): [(0, 5.0, -2.5, math.pi)],
        ("yellow", 2): [(0, 1.5, -3.5, math.pi)],
    },
    ball=[(2.3, 0, 0), (3.3, 1, 0), (4.0, 1, 0), (5.0, 3, 2), (6.0, 3, 2), (6.62, 6.1, 0.45)],
)  # fmt: skip


def run(recognizer, frames):
    return [event for frame in frames for event in recognizer.update(frame)] + recognizer.finish()


def executions(events):
    """(behavior, team, id, target) of each recognized execution, in an order that does not depend on the rate."""
    found = [(e.behavior, e.team, e.id, e.target_id) for e in events if e.kind == "recognized"]
    return sorted(found, key=str)


def changed(frames, start, end, **fields):
    """The same frames with some fields replaced from `start` to `end`."""
    return [replace(frame, **fields) if start <= frame.t < end else frame for frame in frames]
