import itertools

import numpy as np
import pytest
from hmmlearn import _hmmc

from roboscout.behaviors.hmm.chains import ACCEPT, CHAIN, INITIAL, REJECT, build_chains
from roboscout.behaviors.hmm.executions import ENDED, GAVE_UP, RECOGNIZED
from roboscout.behaviors.hmm.loop import Loop
from roboscout.config.behavior import MAX_STATES, Behavior
from tests.behaviors import slide

THREE_STEPS = Behavior.model_validate(
    {"timeout_s": 1, "states": {"a": {"kind": "initial", "next": "b"}, "b": {"next": "c"}, "c": {"kind": "accept"}}}
)


def random_chain(rng, states, **settings):
    chain = np.zeros(1, CHAIN)[0]
    chain["states"] = states
    chain["kind"][:states] = [INITIAL, *rng.integers(0, 4, states - 3), ACCEPT, REJECT]
    chain["start"][:states] = rng.dirichlet(np.ones(states))
    chain["leave_per_s"][:states] = rng.uniform(0.2, 8, states)
    successor = rng.random((states, states)) * (rng.random((states, states)) < 0.6)
    successor[:, -1] += 0.05
    chain["successor"][:states, :states] = successor / successor.sum(axis=1, keepdims=True)
    drawn = {
        "instantiate_s": rng.uniform(0, 0.3),
        "timeout_s": round(rng.uniform(0.2, 1.5), 3) + 5e-5,  # never the exact age of an instance
        "accept_threshold": rng.uniform(0.3, 0.9),
        "reject_threshold": rng.uniform(0.4, 0.99),
        "release_s": rng.uniform(0, 0.3),
        "evidence_s": rng.uniform(0.01, 0.03) * np.pi,
    }
    for name, value in (drawn | settings).items():
        chain[name] = value
    return chain


def new_loop(chains, rows):
    loop = Loop(np.array(chains, CHAIN), len(rows))
    loop.chains["index"] = range(len(chains))
    loop.rows[["actor", "target"]], loop.rows["watched"] = rows, True
    return loop


def live(loop, behavior, row):
    """The belief of each instance, by its birth."""
    instances = loop.instances[behavior, : loop.pools["live"][behavior]]
    states = loop.chains["states"][behavior]
    return {one["born_t"]: one["belief"][:states] for one in instances[instances["row"] == row]}


@pytest.mark.parametrize("seed", range(12))
def test_the_compiled_loop_signals_exactly_as_the_slide(seed):
    rng = np.random.default_rng(seed)
    chains, rows = [random_chain(rng, rng.integers(3, MAX_STATES + 1)) for _ in range(2)], [(0, 1), (0, 2), (1, 0)]
    loop = new_loop(chains, rows)
    plain = {(b, row): slide.Executions(chain) for b, chain in enumerate(chains) for row in range(len(rows))}
    now, recognized = 0.0, 0
    for dt in [0.0, *rng.choice([0.0071, 0.0233, 0.1031], 100)]:
        now += dt
        likelihood = rng.lognormal(0, 1, loop.likelihood.shape)
        for b, chain in enumerate(chains):
            likelihood[b, :, : chain["states"] - 1] *= rng.random((len(rows), chain["states"] - 1)) > 0.1
        loop.likelihood[:] = likelihood
        signals = {
            (b, row): ("recognized", start, pytest.approx(probability)) if kind == RECOGNIZED else ("ended",)
            for start, probability, kind, b, row, _, _ in loop.step(now, dt)
            if kind != GAVE_UP
        }
        for (b, row), expected in plain.items():
            signal = expected.turn(now, dt, likelihood[b, row, : chains[b]["states"]])
            assert signals.get((b, row)) == signal
            recognized += signal is not None
            beliefs = live(loop, b, row)
            # Any one of the overdue instances may be the one that is kept.
            overdue = expected.overdue(now)
            dropped = [one for one in overdue if one.started not in beliefs]
            assert len(dropped) == max(len(overdue) - 1, 0)
            expected.slide.active = active = [one for one in expected.slide.active if one not in dropped]
            assert sorted(beliefs) == [one.started for one in active]
            assert all(np.abs(beliefs[one.started] - one.belief).max() < 1e-9 for one in active)
    assert recognized
    assert loop.pools["rejected"].sum() == sum(one.slide.rejections for one in plain.values())


def play(loop, *scripts):
    """A script gives its row's only possible state in each frame: a, b, c or "." for none. "-" is not watched.

    Returns the signals as (frame, kind, actor, target, the frame of the start).
    """
    signals = []
    for frame, letters in enumerate(zip(*scripts, strict=True)):
        loop.rows["watched"] = [letter != "-" for letter in letters]
        loop.likelihood[0, :, :4] = [[*(2.0 * (letter == state) for state in "abc"), 0.01] for letter in letters]
        step = loop.step(frame / 10, 0.1 * (frame > 0))
        signals += [(frame, kind, actor, target, round(10 * start)) for start, _, kind, _, _, actor, target in step]
    return signals


def test_two_targets_of_one_actor_have_their_own_instances_and_executions():
    loop = new_loop(build_chains([THREE_STEPS]), [(7, 1), (7, 2), (7, 3)])
    signals = play(loop, "abccccc.....", "..abccccccc-", ".ab........a")
    assert [signal[:4] for signal in signals] == [
        (2, RECOGNIZED, 7, 1),
        (3, GAVE_UP, 7, 3),
        (4, RECOGNIZED, 7, 2),
        (9, ENDED, 7, 1),
        (11, ENDED, 7, 2),
    ]
    assert [signal[4] for signal in signals[:3]] == [0, 1, 2]
    assert [list(live(loop, 0, row)) for row in range(3)] == [[], [], [1.1]]


def test_a_row_that_was_not_watched_for_a_frame_inherits_nothing():
    loop = new_loop(build_chains([THREE_STEPS]), [(7, 1), (7, 2)])
    assert play(loop, "abb-ccc", "abbbccc") == [(4, RECOGNIZED, 7, 2, 0)]


def test_a_long_execution_is_one_and_keeps_few_instances():
    loop = new_loop(build_chains([THREE_STEPS]), [(7, 1)])
    assert play(loop, "aaab" + "c" * 100) == [(4, RECOGNIZED, 7, 1, 0)]
    assert len(live(loop, 0, 0)) == 1


def test_the_leader_is_the_instance_that_has_come_furthest():
    loop = new_loop(build_chains([THREE_STEPS]), [(7, 1), (7, 2)])
    play(loop, "..a", "...")
    loop.likelihood[0, 0, :4] = 1, 2, 0, 0.01
    loop.step(0.3, 0.1)
    leader, idle = loop.leaders(2)[:, 0]
    assert sorted(live(loop, 0, 0)) == [0.2, 0.3]
    assert leader["born_t"] == 0.2 and leader["belief"][1] > 0.5
    assert np.isnan(idle["born_t"]) and idle["belief"][:4].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("dt_s", [0.01, 0.025, 0.06, 0.1, 0.4])
def test_evidence_counts_by_the_time_that_it_covers(dt_s):
    loop = new_loop([random_chain(np.random.default_rng(0), 4, evidence_s=0.025)], [(0, 0)])
    loop.likelihood[0, 0, :4] = likelihood = np.array([0, 0.3, 1, 2])
    loop.step(0.0, dt_s)
    assert loop.likelihood[0, 0, :4] == pytest.approx(likelihood ** (dt_s / 0.025))


def one_instance_beliefs(rng, states, frames):
    chain = random_chain(rng, states, instantiate_s=99, timeout_s=99, reject_threshold=2, evidence_s=0.125)
    chain["accept_threshold"] = 2
    likelihoods, loop, beliefs = rng.lognormal(0, 1, (frames, states)), new_loop([chain], [(0, 0)]), []
    for frame, likelihood in enumerate(likelihoods):
        loop.likelihood[0, 0, :states] = likelihood
        loop.step(frame * 0.125, 0.125 * (frame > 0))
        beliefs.append(live(loop, 0, 0)[0.0])
    return np.array(beliefs), chain["start"][:states].copy(), slide.transition(chain, 0.125), likelihoods


@pytest.mark.parametrize("seed", range(10))
def test_beliefs_match_hmmlearn(seed):
    beliefs, start, transition, likelihoods = one_instance_beliefs(np.random.default_rng(seed), 3 + seed % 6, 300)
    _, forward, _ = _hmmc.forward_scaling(start, transition, likelihoods)
    np.testing.assert_allclose(beliefs, forward, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_beliefs_match_a_sum_over_all_paths(seed):
    beliefs, start, transition, likelihoods = one_instance_beliefs(np.random.default_rng(seed), 4, 6)
    total = np.zeros(4)
    for path in itertools.product(range(4), repeat=6):
        moves = np.prod([transition[a, b] for a, b in itertools.pairwise(path)])
        total[path[-1]] += start[path[0]] * moves * likelihoods[range(6), path].prod()
    np.testing.assert_allclose(beliefs[-1], total / total.sum(), atol=1e-12)
