import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from roboscout.simulator import physics
from roboscout.simulator.referee import FREE_KICK_TICKS, officiate
from roboscout.simulator.world import NOBODY, RESTART, STOP, new_world


def scene(blue=-2 + 2j, yellow=2 + 2j, ball=0j, ball_velocity=0j):
    world = new_world(0, players=1)
    world.robots["position"][:2] = blue, yellow
    world.ball, world.ball_velocity, world.rolls_below, world.spot = ball, ball_velocity, 9.0, 1j
    return world


def run(world, steps, refereed=False):
    for _ in range(steps):
        physics.step(world)
        if refereed:
            officiate(world)
    return world


def holding():
    world = scene(blue=0j, ball=0.11 + 0j)
    world.robots["dribbling"][0] = True
    assert run(world, 2).holder == 0
    return world


def test_a_robot_keeps_to_its_limits_of_acceleration_speed_and_turn():
    world = scene(blue=-4 + 0j, ball=2j)
    robot = world.robots[0]
    robot["wanted_velocity"], robot["wanted_heading"] = 100, -1 + 0.01j
    run(world, 6)
    assert (robot["velocity"], robot["spin"]) == approx((0.4, 5.0))
    run(world, 6)
    assert robot["spin"] == approx(6.0)
    run(world, 108)
    assert (robot["velocity"], robot["heading"]) == approx((3.0, -1 + 0.01j), abs=1e-3)


def test_robots_that_drive_into_each_other_stop_hull_to_hull():
    world = scene(blue=-1 + 1j, yellow=1 + 1j)
    world.robots["wanted_velocity"][:2] = 3, -3
    assert run(world, 90).robots["position"][:2] == approx([-0.09 + 1j, 0.09 + 1j])


def test_a_rolling_ball_stops_where_its_deceleration_says():
    assert run(scene(ball_velocity=1 + 0j), 200).ball == approx(1 / (2 * 0.4), abs=0.02)


@given(st.floats(1, 6.5), st.floats(-0.09, 0.09), st.floats(0.5, 0.7), st.floats(-3.2, 3.2))
def test_no_shot_goes_through_a_robot(speed, aside, distance, angle):
    way = cmath.rect(1, angle)
    world = run(scene(blue=way * complex(distance, aside), ball_velocity=way * speed), 50)
    assert world.toucher == 0
    assert abs(world.ball_velocity) < speed


def test_the_ball_rebounds_from_a_post_and_from_a_wall():
    assert run(scene(ball=4 + 0.5j, ball_velocity=3 + 0j), 30).ball_velocity.real < -0.5
    assert run(scene(ball=2.5j, ball_velocity=3j), 30).ball_velocity.imag < -0.5


def test_the_dribbler_takes_the_ball_only_from_the_front():
    for ball, holder in [(0.5, 0), (-0.5, NOBODY), (0.5j, NOBODY)]:
        world = scene(blue=0j, ball=ball, ball_velocity=-4 * ball)
        world.robots["dribbling"][0] = True
        assert run(world, 30).holder == holder


def test_a_held_ball_rides_ahead_and_is_lost_in_fast_reverse():
    world = holding()
    world.robots["wanted_velocity"][0] = 1
    assert run(world, 30).ball - world.robots["position"][0] == approx(0.1)
    world.robots["wanted_velocity"][0] = -3
    assert run(world, 60).holder == NOBODY


def test_a_kick_is_capped_then_slides_then_rolls():
    world = holding()
    world.ball = world.robots["position"][0] = -4
    world.robots["kick_speed"][0] = 20
    speeds = [abs(run(world, 1).ball_velocity) for _ in range(60)]
    assert speeds[0] == approx(6.5)
    assert -60 * np.diff(speeds)[[0, -1]] == approx([3.4, 0.4])


def test_an_opponent_knocks_a_held_ball_loose():
    world = holding()
    world.robots["position"][1], world.robots["wanted_velocity"][1] = 0.5, -1
    assert run(world, 40).holder == NOBODY


@pytest.mark.parametrize(
    ("ball", "velocity", "score", "spot"),
    [
        (4, 3, [1, 0], 0),
        (4 + 1j, 3, [0, 0], 3.5 + 2.7j),
        (-4 - 1j, -3, [0, 0], -4.2 - 2.7j),
        (1 + 2j, 3j, [0, 0], 1 + 2.7j),
    ],
    ids=["goal", "goal kick", "corner", "side line"],
)
def test_restarts_after_blue_touched_the_ball_last(ball, velocity, score, spot):
    world = scene(ball=ball, ball_velocity=velocity)
    world.toucher = 0
    run(world, 100, refereed=True)
    assert (world.phase, world.score.tolist(), world.possession) == (STOP, score, 1)
    assert world.ball == approx(spot)
    assert run(world, FREE_KICK_TICKS + 60, refereed=True).phase == RESTART


def test_a_dribble_of_over_a_metre_is_a_foul():
    world = holding()
    world.robots["wanted_velocity"][0] = 1
    assert run(world, 60, refereed=True).phase != STOP
    assert (run(world, 15, refereed=True).phase, world.possession) == (STOP, 1)
