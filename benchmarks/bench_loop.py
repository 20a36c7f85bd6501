"""The loop alone against hmmlearn's compiled forward pass, on the instance-steps of real play."""

import time
from collections.abc import Iterator
from itertools import islice

import numpy as np
from hmmlearn import _hmmc

from benchmarks.harness import MATCH_DATA, Row, best_seconds
from benchmarks.service_load import matches
from roboscout import Frame, Recognizer, read_frames
from roboscout.behaviors.hmm.loop import Loop

REAL_ROBOTS = MATCH_DATA / "ssl" / "robocin_tigers"


def measure_match(name: str, frames: list[Frame]) -> Row:
    recognizer = Recognizer()
    recognizer.warm_up()
    recognizer.update(frames[0])
    loop = recognizer.stream(frames[0].stream).rows[0].loop
    step, calls, live = loop.step, [], []

    def recording_step(t: float, dt_s: float, playing: bool) -> list:
        calls.append((loop.rows.copy(), loop.likelihood[:, : loop.used].copy(), t, dt_s, playing))
        signals = step(t, dt_s, playing)
        live.append(loop.pools["live"].copy())
        return signals

    loop.step = recording_step
    for frame in frames[1:]:
        recognizer.update(frame)

    def ours() -> float:
        """Everything that the loop does in a frame, from Python: temper, instantiate, step, signal and remove."""
        again, seconds = Loop(loop.chains, loop.used), 0.0
        for rows, likelihood, *arguments in calls:
            again.rows[:], again.likelihood[:, : likelihood.shape[1]] = rows[: loop.used], likelihood
            began = time.perf_counter()
            again.step(*arguments)
            seconds += time.perf_counter() - began
        return seconds

    # hmmlearn gets its best case: one long sequence for each behavior, and nothing to do but the forward steps.
    rng = np.random.default_rng(0)
    problems = [
        (np.full(states, 1 / states), rng.dirichlet(np.ones(states), states), rng.uniform(0.5, 1.5, (steps, states)))
        for states, steps in zip(loop.chains["states"], np.sum(live, axis=0), strict=True)
        if steps
    ]
    (their_s,) = best_seconds(lambda: [_hmmc.forward_scaling(*problem) for problem in problems])
    our_s, counts = min(ours() for _ in range(5)), np.sum(live, axis=1)
    times = f"{our_s / len(calls) * 1e6:.1f} us a frame against {their_s / len(calls) * 1e6:.1f} us"
    instances = f"{counts.mean():.0f} instances on average, {counts.max()} at most"
    return Row(f"loop against hmmlearn, {name}", f"{their_s / our_s:.2f} times as fast ({times}; {instances})")


def measure() -> Iterator[Row]:
    for name, frames in matches(120):
        yield measure_match(name, frames)
    if REAL_ROBOTS.exists():
        yield measure_match("real Small Size match", list(islice(read_frames(REAL_ROBOTS), 10_000)))
