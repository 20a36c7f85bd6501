"""Model-based learning: count what happened, then solve the counted model as if it were right."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roboscout.simulator.training.mdp import Experience, Policy, TableMdp, Values

TOLERANCE = 1e-9
MAX_SWEEPS = 10_000


@dataclass(frozen=True)
class Model:
    """Sparse transitions: pair `pairs[k]`, which is state * actions + action, leads to `next_states[k]`.

    Where a pair's probabilities add up to less than 1, the episode ends otherwise. An action that was never tried has
    the reward -inf, unless its state was never seen at all.
    """

    rewards: Values  # (states, actions)
    pairs: NDArray[np.int64]
    next_states: NDArray[np.int64]
    probabilities: Values
    discount: float

    @staticmethod
    def of(mdp: TableMdp) -> "Model":
        table = mdp.transitions.reshape(mdp.rewards.size, -1)
        pairs, next_states = table.nonzero()
        return Model(mdp.rewards, pairs, next_states, table[pairs, next_states], mdp.discount)

    def look_ahead(self, v: Values) -> Values:
        """Q(s, a) = R(s, a) + discount * sum over s' of T(s, a, s') V(s')."""
        future = np.bincount(self.pairs, self.probabilities * v[self.next_states], self.rewards.size)
        return self.rewards + self.discount * future.reshape(self.rewards.shape)


def evaluate_policy(model: Model, policy: Policy) -> Values:
    """V of a fixed policy: the solution of V = R + discount * T V. An untried action ends the episode.

    Sweeping the sparse model to within TOLERANCE is many times faster than a dense solver on a skill's table.
    """
    states, actions = np.divmod(model.pairs, model.rewards.shape[1])
    taken = actions == policy[states]
    rewards = np.nan_to_num(model.rewards[np.arange(len(policy)), policy], neginf=0.0)
    chain = Model(rewards, states[taken], model.next_states[taken], model.probabilities[taken], model.discount)
    return _fixed_point(chain.look_ahead, np.zeros(len(policy)))


def value_iteration(model: Model) -> Values:
    """Q*, by iterating on V."""
    return model.look_ahead(_fixed_point(lambda v: model.look_ahead(v).max(axis=1), np.zeros(len(model.rewards))))


def q_iteration(model: Model) -> Values:
    """Q*, by iterating on Q."""
    return _fixed_point(lambda q: model.look_ahead(q.max(axis=1)), np.zeros(model.rewards.shape))


def policy_iteration(model: Model) -> Values:
    """Q*, by valuing a policy exactly and improving it until it stands."""
    policy = model.rewards.argmax(axis=1).astype(np.uint8)
    for _ in range(MAX_SWEEPS):
        q = model.look_ahead(evaluate_policy(model, policy))
        better = q.max(axis=1) > q[np.arange(len(q)), policy] + 100 * TOLERANCE
        if not better.any():
            break
        policy[better] = q.argmax(axis=1)[better]
    return q


def _fixed_point(sweep: Callable[[Values], Values], values: Values) -> Values:
    for _ in range(MAX_SWEEPS):
        values, before = sweep(values), values
        if np.allclose(values, before, rtol=0, atol=TOLERANCE):
            break
    return values


class ModelBased:
    """Counts experience, and plans anew whenever it has grown by half."""

    def __init__(self, shape: tuple[int, ...], actions: int, discount: float, solve: Callable[[Model], Values]) -> None:
        self._states, self._discount, self._solve = math.prod(shape), discount, solve
        self._tries = np.zeros((self._states, actions))
        self._reward_sums = np.zeros_like(self._tries)
        self._outcomes: NDArray[np.int64] = np.zeros(0, np.int64)  # pair * states + next state
        self._counts: NDArray[Any] = np.zeros(0)
        self._uncounted: list[NDArray[np.int64]] = []
        self.q, self._planned_with = np.zeros_like(self._tries), 0.0

    def learn(self, experience: Experience) -> None:
        pairs = experience["state"].astype(np.int64) * self._tries.shape[1] + experience["action"]
        np.add.at(self._tries.ravel(), pairs, 1.0)
        np.add.at(self._reward_sums.ravel(), pairs, experience["reward"])
        self._uncounted.append((pairs * self._states + experience["next_state"])[~experience["terminal"]])
        if self._tries.sum() > 1.5 * self._planned_with:
            self.values()
        elif len(self._uncounted) >= 50:
            self._count()

    def _count(self) -> None:
        outcomes = np.concatenate([self._outcomes, *self._uncounted])
        counts = np.concatenate([self._counts, np.ones(len(outcomes) - len(self._counts))])
        self._outcomes, index = np.unique(outcomes, return_inverse=True)
        self._counts, self._uncounted = np.bincount(index, counts), []

    def model(self) -> Model:
        self._count()
        pairs, next_states = np.divmod(self._outcomes, self._states)
        rewards = self._reward_sums / np.maximum(self._tries, 1)
        rewards[(self._tries == 0) & self._tries.any(axis=1, keepdims=True)] = -np.inf
        return Model(rewards, pairs, next_states, self._counts / self._tries.ravel()[pairs], self._discount)

    def guide(self) -> Values:
        return self.q

    def values(self) -> Values:
        if self._tries.sum() > self._planned_with:
            self.q, self._planned_with = self._solve(self.model()), self._tries.sum()
        return self.q
