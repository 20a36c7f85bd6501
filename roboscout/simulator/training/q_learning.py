"""Model-free learning of Q from experience, in a table or as a sum of weights."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from roboscout.kernel import kernel
from roboscout.simulator.training.mdp import Experience, Values


class TabularQ:
    """Q-learning with the step `step / (1 + visits) ** decay`, where visits counts a pair's earlier updates."""

    def __init__(self, shape: tuple[int, ...], actions: int, discount: float, step: float, decay: float) -> None:
        self.q = np.zeros((math.prod(shape), actions))
        self._visits = np.zeros_like(self.q)
        self._settings = float(discount), float(step), float(decay)

    def learn(self, experience: Experience) -> None:
        _update_table(self.q, self._visits, experience, *self._settings)

    def values(self) -> Values:
        return self.q

    guide = values


class ApproximateQ:
    """Q(s, a) is linear in binary features: one for each value of each of the state's features, and of each pair."""

    def __init__(self, shape: tuple[int, ...], actions: int, discount: float, step: float) -> None:
        digits = np.indices(shape).reshape(len(shape), -1)
        groups = [list(group) for size in (1, 2) for group in combinations(range(len(shape)), size)]
        columns, features = [], 0
        for group in groups:
            sizes = [shape[feature] for feature in group]
            columns.append(features + np.ravel_multi_index(tuple(digits[group]), sizes))
            features += math.prod(sizes)
        self._active = np.stack(columns, axis=1)
        self.weights = np.zeros((features, actions))
        self._settings = float(discount), step / len(groups)

    def learn(self, experience: Experience) -> None:
        _update_weights(self.weights, self._active, experience, *self._settings)

    def values(self) -> Values:
        return self.weights[self._active].sum(axis=1)

    guide = values


@kernel
def _update_table(
    q: Values, visits: Values, experience: Experience, discount: float, step: float, decay: float
) -> None:
    """Q(s, a) moves towards r + discount * max Q(s', a'). q, visits: (states, actions)."""
    for row in experience:
        best = -math.inf
        for action in range(q.shape[1]):
            best = max(best, q[row.next_state, action])
        sample = row.reward + (0.0 if row.terminal else discount * best)
        rate = step / (1 + visits[row.state, row.action]) ** decay
        q[row.state, row.action] += rate * (sample - q[row.state, row.action])
        visits[row.state, row.action] += 1


@kernel
def _weighted(weights: Values, active: NDArray[np.int64], state: int, action: int) -> float:
    total = 0.0
    for k in range(active.shape[1]):
        total += weights[active[state, k], action]
    return total


@kernel
def _update_weights(
    weights: Values, active: NDArray[np.int64], experience: Experience, discount: float, step: float
) -> None:
    """weights: (features, actions). active: (states, k), the features that are 1 in each state."""
    for row in experience:
        best = -math.inf
        for action in range(weights.shape[1]):
            best = max(best, _weighted(weights, active, row.next_state, action))
        sample = row.reward + (0.0 if row.terminal else discount * best)
        change = step * (sample - _weighted(weights, active, row.state, row.action))
        for k in range(active.shape[1]):
            weights[active[row.state, k], row.action] += change
