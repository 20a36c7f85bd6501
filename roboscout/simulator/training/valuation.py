"""Three ways to value a fixed policy from episodes in which it ran."""

import math

import numpy as np

from roboscout.kernel import kernel
from roboscout.simulator.training.mdp import Experience, Mdp, Policy, Values
from roboscout.simulator.training.planning import ModelBased, evaluate_policy, value_iteration


def direct_evaluation(experience: Experience, states: int, discount: float) -> Values:
    """The mean return after every visit to each state; NaN where there was none."""
    returns = np.empty(len(experience))
    _fill_returns(experience, float(discount), returns)
    with np.errstate(invalid="ignore"):
        return np.bincount(experience["state"], returns, states) / np.bincount(experience["state"], minlength=states)


@kernel
def _fill_returns(experience: Experience, discount: float, returns: Values) -> None:
    future = 0.0
    for n in range(len(experience) - 1, -1, -1):
        future = returns[n] = experience[n].reward + (0.0 if experience[n].last else discount * future)


@kernel
def temporal_difference(v: Values, experience: Experience, discount: float, step: float) -> None:
    """TD(0), in place: V(s) moves towards r + discount * V(s')."""
    for row in experience:
        sample = row.reward + (0.0 if row.terminal else discount * v[row.next_state])
        v[row.state] += step * (sample - v[row.state])


def value_of_start(mdp: Mdp, policy: Policy, episodes: int, rng: np.random.Generator) -> dict[str, float]:
    """What the policy is worth at the start of an episode, by each of the three methods, on the same episodes."""
    experience, states = mdp.sample(policy, 0.0, episodes, rng), math.prod(mdp.shape)
    counted = ModelBased(mdp.shape, mdp.actions, mdp.discount, value_iteration)
    counted.learn(experience)
    running = np.zeros(states)
    for step in (1.0, 0.5, 0.2, 0.1, 0.05, 0.02):
        temporal_difference(running, experience, mdp.discount, step)
    starts = experience["state"][np.roll(experience["last"], 1)]
    return {
        "exact": float(evaluate_policy(counted.model(), policy)[starts].mean()),
        "direct": float(direct_evaluation(experience, states, mdp.discount)[starts].mean()),
        "td": float(running[starts].mean()),
    }
