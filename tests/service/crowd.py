"""Many events from few frames: a behavior that every robot shows for as long as play is on."""

from itertools import count

import numpy as np

from roboscout.frames import Frame

PRESENT = """
states:
  seen: {kind: initial, lasts_s: 0.01, next: there, when: {speed: {below: 5}}}
  there: {kind: accept, lasts_s: 100, when: {speed: {below: 5}}}
"""
CYCLE = 8


def crowd_config(folder, settings=""):
    """A settings file for `serve --config`, whose default profile runs nothing but `present`."""
    (folder / "behaviors").mkdir(parents=True, exist_ok=True)
    (folder / "behaviors" / "present.yaml").write_text(PRESENT)
    config = folder / "settings.yaml"
    config.write_text(
        f"profile: crowd\nprofiles: {{crowd: {{shipped_behaviors: []}}}}\nbehaviors: behaviors\n{settings}"
    )
    return config


def crowd(cycles=None, robots=100, stream="default", first_cycle=0):
    """Each cycle ends in a stoppage, and gives every robot a `recognized` and an `ended`."""
    keys = tuple(("blue", number) for number in range(robots))
    poses = np.array([(number % 10 - 5.0, number // 10 * 0.6 - 3.0, 0.0) for number in range(robots)])
    for cycle in count(first_cycle) if cycles is None else range(first_cycle, first_cycle + cycles):
        for step in range(CYCLE):
            yield Frame((cycle * CYCLE + step) / 10, keys, poses, stream=stream, playing=step < CYCLE - 1)
