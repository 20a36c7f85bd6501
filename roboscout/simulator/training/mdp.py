"""The one interface between tasks and learning methods: run a policy, and get back what happened."""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Policy: TypeAlias = NDArray[np.uint8]  # (states,): the action to take in each
Values: TypeAlias = NDArray[np.float64]
Experience: TypeAlias = NDArray[Any]  # of TRANSITION, episode after episode

# `terminal`: nothing follows, so `next_state` means nothing. `last`: the episode ends here, if only for lack of time.
TRANSITION = np.dtype(
    [
        ("state", "i4"),
        ("action", "i4"),
        ("reward", "f8"),
        ("next_state", "i4"),
        ("terminal", "?"),
        ("last", "?"),
        ("success", "?"),
    ],
    align=True,
)


class Mdp(Protocol):
    @property
    def shape(self) -> tuple[int, ...]:
        """The number of values of each feature. A state is a flat index into an array of this shape."""

    @property
    def actions(self) -> int: ...

    @property
    def discount(self) -> float: ...

    def sample(self, policy: Policy, exploration: float, episodes: int, rng: np.random.Generator) -> Experience:
        """Follow the policy, but take a random action with probability `exploration`."""


@dataclass(frozen=True)
class TableMdp:
    """An MDP that is written out in full. Episodes start anywhere."""

    transitions: Values  # (states, actions, states)
    rewards: Values  # (states, actions)
    discount: float
    horizon: int = 20

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rewards.shape[:1]

    @property
    def actions(self) -> int:
        return self.rewards.shape[1]

    def sample(self, policy: Policy, exploration: float, episodes: int, rng: np.random.Generator) -> Experience:
        experience = np.zeros((episodes, self.horizon), TRANSITION)
        state = rng.integers(len(policy), size=episodes)
        for column in experience.T:
            wander = rng.random(episodes) < exploration
            action = np.where(wander, rng.integers(self.actions, size=episodes), policy[state])
            column["state"], column["action"], column["reward"] = state, action, self.rewards[state, action]
            column["next_state"] = state = rng.multinomial(1, self.transitions[state, action]).argmax(axis=1)
        experience["last"][:, -1] = True
        return experience.ravel()


def greedy(q: NDArray[np.floating]) -> Policy:
    return q.argmax(axis=1).astype(np.uint8)


def success_rate(experience: Experience) -> float:
    return float(experience["success"][experience["last"]].mean())


def mean_return(experience: Experience) -> float:
    """The undiscounted reward of an episode."""
    return float(experience["reward"].sum() / experience["last"].sum())
