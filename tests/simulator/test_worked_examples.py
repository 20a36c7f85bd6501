"""The numbers worked out in the two slide decks, from the code that trains the players."""

from itertools import pairwise

import numpy as np
import pytest
from mdptoolbox import mdp as reference
from pytest import approx

from roboscout.simulator.training.mdp import TRANSITION, TableMdp, greedy
from roboscout.simulator.training.methods import LEARNERS, METHODS, hill_climb, learn
from roboscout.simulator.training.planning import Model, evaluate_policy, policy_iteration, q_iteration, value_iteration
from roboscout.simulator.training.valuation import direct_evaluation, temporal_difference, value_of_start

PLANNERS = [value_iteration, q_iteration, policy_iteration]
NORTH, EAST, SOUTH, WEST = range(4)


def episode(*steps):
    """Steps are (state, action, reward, next state), where None ends the episode for good."""
    rows = [(s, a, r, following or 0, following is None, False, False) for s, a, r, following in steps]
    experience = np.array(rows, TRANSITION)
    experience["last"][-1] = True
    return experience


def joined(*episodes):
    return np.concatenate(episodes, dtype=TRANSITION)


def deterministic(next_states, rewards, discount):
    return TableMdp(np.eye(len(next_states))[np.array(next_states)], np.array(rewards, float), discount)


def grid():
    """States 0 1 2 above 3 4 5, and 2 is the goal. A move off the grid stays put."""
    moves = np.array([[0, 1, 3, 0], [1, 2, 4, 0], [2, 2, 2, 2], [0, 4, 3, 3], [1, 5, 4, 3], [2, 5, 5, 4]])
    return deterministic(moves, 100 * ((moves == 2) & (np.arange(6) != 2)[:, None]), 0.9)


def random_mdp(seed, states=12, actions=4, discount=0.9):
    rng = np.random.default_rng(seed)
    return TableMdp(
        rng.dirichlet(np.full(states, 0.2), (states, actions)), rng.normal(size=(states, actions)), discount
    )


def learned(mdp, method, episodes):
    return list(learn(mdp, method, episodes, np.random.default_rng(0)))[-1][1]


@pytest.mark.parametrize("solve", [*PLANNERS, "q-deterministic"])
def test_grid(solve):
    q = learned(grid(), solve, 200) if isinstance(solve, str) else solve(Model.of(grid()))
    assert q.max(axis=1) == approx([90, 100, 0, 81, 90, 100])
    assert [q[0, SOUTH], q[3, NORTH], q[0, EAST], q[1, EAST]] == approx([72.9, 81, 90, 100])


def test_one_update():
    learner = LEARNERS["q-deterministic"]((2,), 3, 0.9)
    learner.q[:] = [[72, 0, 0], [63, 81, 100]]
    learner.learn(episode((0, 0, 0, 1)))
    assert learner.q[0, 0] == approx(90)


def test_three_laps():
    lap = episode((6, NORTH, 0, 1), (1, EAST, 0, 2), (2, EAST, 0, 3), (3, SOUTH, 0, 4), (4, WEST, 10, 5))
    learner = LEARNERS["q-deterministic"]((7,), 4, 0.8)
    for expected in ([0, 0, 10], [0, 8, 10], [6.4, 8, 10]):
        learner.learn(lap)
        assert [learner.q[2, EAST], learner.q[3, SOUTH], learner.q[4, WEST]] == approx(expected)


def test_hot_mild_cold():
    (hot, mild, cold), (west, east) = range(3), range(2)
    world = deterministic([[hot, mild], [hot, cold], [mild, cold]], [[10, 0], [10, 0], [-10, -10]], 0.5)
    learner, state = LEARNERS["q-deterministic"]((3,), 2, 0.5), mild
    for action, expected in [(west, 10), (east, 5), (east, 0), (west, -5)]:
        following = world.transitions[state, action].argmax()
        learner.learn(episode((state, action, world.rewards[state, action], following)))
        assert learner.q[state, action] == expected
        state = following
    assert evaluate_policy(Model.of(world), np.full(3, west))[hot] == approx(20)
    assert evaluate_policy(Model.of(world), np.full(3, east)) == approx([-5, -10, -20])


def test_careers():
    under_d = [[0, 1, 0, 0], [0, 1, 0, 0], [0, 0.9, 0.1, 0], [0, 0.9, 0, 0.1]]
    under_r = [[1, 0, 0, 0], [0.9, 0.1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]  # only the row of S2 matters
    rewards = np.repeat([[0.0], [100], [0], [40]], 2, axis=1)
    model = Model.of(TableMdp(np.stack([under_d, under_r], axis=1), rewards, 0.9))
    v = evaluate_policy(model, np.zeros(4, int))
    assert v == approx([900, 1000, 81000 / 91, 85000 / 91])
    assert model.look_ahead(v)[1, 1] == approx(919)


def test_four_episodes():
    a, b, c, d, e = range(5)
    through_d = [(c, EAST, -1, d), (d, 0, 10, None)]
    experience = joined(
        episode((b, EAST, -1, c), *through_d),
        episode((b, EAST, -1, c), *through_d),
        episode((e, NORTH, -1, c), *through_d),
        episode((e, NORTH, -1, c), (c, EAST, -1, a), (a, 0, -10, None)),
    )
    learner = LEARNERS["value-iteration"]((5,), 4, 1.0)
    learner.learn(experience)
    model = learner.model()
    from_c = model.pairs == c * 4 + EAST
    assert dict(zip(model.next_states[from_c], model.probabilities[from_c], strict=True)) == {d: 0.75, a: 0.25}
    assert direct_evaluation(experience, 5, 1) == approx([-10, 8, 4, 10, -2])


def test_two_episodes():
    def walk(cells, prize):
        return episode(*[(s, 0, -1, following) for s, following in pairwise(cells)], (cells[-1], 0, prize, None))

    # Cell (x, y) is state 10 x + y.
    experience = joined(walk([11, 12, 12, 13, 23, 33, 32, 33, 43], 100), walk([11, 12, 13, 23, 33, 32, 42], -100))
    assert direct_evaluation(experience, 44, 1)[[23, 33]] == approx([-3.5, 94 / 3])


def test_temporal_difference():
    (b, c, d), v = range(3), np.array([0.0, 0.0, 8.0])
    temporal_difference(v, episode((b, EAST, -2, c)), 1.0, 0.5)
    assert v.tolist() == [-1, 0, 8]
    temporal_difference(v, episode((c, EAST, -2, d)), 1.0, 0.5)
    assert v.tolist() == [-1, 3, 8]


def test_in_a_noisy_world_the_step_by_visits_converges_and_the_deterministic_rule_does_not():
    world = random_mdp(1, states=5, actions=2, discount=0.5)
    best = value_iteration(Model.of(world))
    errors = [np.abs(learned(world, "q-visits", episodes) - best).max() for episodes in (20, 10_000)]
    assert errors[1] < 0.03 < errors[0]
    assert np.abs(learned(world, "q-deterministic", 200) - best).max() > 0.1


@pytest.mark.parametrize("solve", PLANNERS)
@pytest.mark.parametrize("seed", range(5))
def test_planners_agree_with_pymdptoolbox(solve, seed):
    world = random_mdp(seed, states=8 + 5 * seed, discount=0.75 + 0.05 * seed)
    peer = reference.PolicyIteration(world.transitions.transpose(1, 0, 2), world.rewards, world.discount)
    peer.run()
    q = solve(Model.of(world))
    assert q.max(axis=1) == approx(peer.V, abs=1e-6)
    assert tuple(greedy(q)) == peer.policy


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_a_shortest_way_through_the_grid(method):
    policy = greedy(learned(grid(), method, 600))
    assert evaluate_policy(Model.of(grid()), policy) == approx([90, 100, 0, 81, 90, 100])


def test_hill_climbing_mends_a_poor_policy():
    world = random_mdp(2, states=3, actions=3)
    model = Model.of(world)
    worst = -value_iteration(model)
    climbed = list(hill_climb(world, worst, 4000, np.random.default_rng(0)))[-1][1]
    assert evaluate_policy(model, greedy(climbed)).mean() > evaluate_policy(model, greedy(worst)).mean() + 1


def test_the_three_valuations_agree_with_the_true_model():
    world, policy = random_mdp(3, states=5, discount=0.3), np.zeros(5, np.uint8)
    truth = evaluate_policy(Model.of(world), policy).mean()
    estimates = value_of_start(world, policy, 5000, np.random.default_rng(0))
    assert list(estimates.values()) == approx([truth] * 3, abs=0.06)
