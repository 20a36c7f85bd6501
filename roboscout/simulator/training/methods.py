"""The learning methods by name, and the loops that run them on any `Mdp`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np

from roboscout.simulator.training.mdp import Experience, Mdp, Values, greedy, mean_return
from roboscout.simulator.training.planning import ModelBased, policy_iteration, q_iteration, value_iteration
from roboscout.simulator.training.q_learning import ApproximateQ, TabularQ

FINAL_EXPLORATION = 0.05
CHECKPOINTS = 20
LARGEST_BATCH = 500  # episodes between two refreshes of the policy that is followed


class Learner(Protocol):
    def learn(self, experience: Experience) -> None: ...

    def guide(self) -> Values:
        """Q values that are good enough to explore by."""

    def values(self) -> Values:
        """Q values from everything learned so far."""


LEARNERS: dict[str, Callable[[tuple[int, ...], int, float], Learner]] = {
    "q-learning": partial(TabularQ, step=1.0, decay=0.75),
    "q-deterministic": partial(TabularQ, step=1.0, decay=0.0),
    "q-constant": partial(TabularQ, step=0.05, decay=0.0),
    "q-visits": partial(TabularQ, step=1.0, decay=1.0),
    "value-iteration": partial(ModelBased, solve=value_iteration),
    "q-iteration": partial(ModelBased, solve=q_iteration),
    "policy-iteration": partial(ModelBased, solve=policy_iteration),
    "approximate": partial(ApproximateQ, step=0.02),
}
METHODS = (*LEARNERS, "policy-search")

Checkpoints = Iterator[tuple[int, Values]]


def learn(mdp: Mdp, method: str, episodes: int, rng: np.random.Generator) -> Checkpoints:
    """Yields the episodes used so far and the Q values, at even intervals and at the end."""
    if method != "policy-search":
        yield from _explore(mdp, LEARNERS[method](mdp.shape, mdp.actions, mdp.discount), episodes, CHECKPOINTS, rng)
        return
    head_start = (episodes + 1) // 2
    for used, q in _explore(mdp, LEARNERS["q-learning"](mdp.shape, mdp.actions, mdp.discount), head_start, 10, rng):
        yield used, q
    for used, preferences in hill_climb(mdp, q, episodes - head_start, rng):
        yield head_start + used, preferences


def _milestones(episodes: int, count: int) -> list[int]:
    return sorted({episodes * n // count for n in range(count + 1)} - {0})


def _explore(mdp: Mdp, learner: Learner, episodes: int, checkpoints: int, rng: np.random.Generator) -> Checkpoints:
    """Exploration decays geometrically from 1."""
    used, batch = 0, min(LARGEST_BATCH, 1 + episodes // 400)
    for milestone in _milestones(episodes, checkpoints):
        while used < milestone:
            size = min(batch, milestone - used)
            learner.learn(mdp.sample(greedy(learner.guide()), FINAL_EXPLORATION ** (used / episodes), size, rng))
            used += size
        yield used, learner.values()


def hill_climb(mdp: Mdp, q: Values, episodes: int, rng: np.random.Generator) -> Checkpoints:
    """Jolt the action preferences of a few like states, and keep the change if it earns more on the same starts.

    What comes out ranks the actions, but no longer predicts their return.
    """
    used, trial = 0, min(LARGEST_BATCH, 1 + episodes // 200)
    digits = np.indices(mdp.shape).reshape(len(mdp.shape), -1).T
    for milestone in _milestones(episodes, 10):
        while used < milestone:
            starts = rng.integers(2**63)
            present = mdp.sample(greedy(q), 0.0, trial, np.random.default_rng(starts))
            state = rng.choice(present["state"])
            alike = (digits != digits[state]).sum(axis=1) <= 1
            candidate = q.copy()
            candidate[alike] += rng.normal(0.0, q[state].std(), mdp.actions)
            changed = mdp.sample(greedy(candidate), 0.0, trial, np.random.default_rng(starts))
            if mean_return(changed) > mean_return(present):
                q = candidate
            used += 2 * trial
        yield used, q
