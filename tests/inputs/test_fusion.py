"""What fusion promises of the positions themselves."""

import math
from dataclasses import replace

import numpy as np
import pytest

from roboscout.errors import FrameError
from roboscout.service.ssl.sightings import MAX_SIGHTINGS
from tests.inputs.league import VISION, Picture, decode, double, film, in_play, part, real, together, whole
from tests.scenes import Scene

ROBOT_SPEED, BALL_SPEED = 1.5, 3.0
CROSSING = Scene(2, {("blue", 1): [(0, -1.5, 1, 0), (2, 1.5, 1, 0)]}, [(0, -3, 0), (2, 3, 0)])


def velocities(frames, position):
    return np.diff([position(frame) for frame in frames], axis=0) / np.diff([frame.t for frame in frames])[:, None]


@pytest.mark.parametrize("overlap", [0.0, 0.1, 1.0])
@pytest.mark.parametrize("shift", [(0.06, 0), (-0.06, 0), (0, 0.06)])
@pytest.mark.parametrize("rates", [(60, 60), (75, 30), (30, 120)])
def test_nothing_jumps_or_changes_speed_between_cameras(overlap, shift, rates):
    left = film(CROSSING, 0, rates[0], x_range=(-9, overlap))
    right = film(CROSSING, 1, rates[1], phase_s=0.007, x_range=(-overlap, 9), shift=shift)
    frames = decode(in_play(together(left, right)))[10:]
    assert np.diff([frame.t for frame in frames]).min() > 0
    assert 0.8 * min(rates) < len(frames) / CROSSING.seconds < 1.05 * max(rates)

    with_robot, with_ball = [f for f in frames if f.robots], [f for f in frames if f.ball]
    assert min(len(with_robot), len(with_ball)) >= len(frames) - (0 if overlap else 4)
    assert np.abs(velocities(with_robot, lambda f: f.poses[0, :2]) - (ROBOT_SPEED, 0)).max() < 0.15 * ROBOT_SPEED
    assert np.abs(velocities(with_ball, lambda f: f.ball) - (BALL_SPEED, 0)).max() < 0.15 * BALL_SPEED
    assert frames[-1].ball == pytest.approx(np.add(CROSSING.at(frames[-1].t).ball, shift), abs=0.005)


def test_what_is_unseen_is_left_out():
    pictures = [replace(p, robots=[], balls=[]) if 50 <= p.number < 60 else p for p in film(CROSSING)]
    frames = decode(in_play(pictures))
    assert [(bool(frame.robots), bool(frame.ball)) for frame in frames] == [(bool(p.balls),) * 2 for p in pictures]


def test_a_slow_cameras_ghost_is_not_repeated():
    slow = film(CROSSING, 1, 20, phase_s=0.003, x_range=(8, 9))
    slow[20].robots.append(("yellow", 9, 4.0, 4.0, 0.0))
    assert sum(("yellow", 9) in frame.robots for frame in decode(in_play(together(film(CROSSING), slow)))) == 1


def test_unusable_sightings_are_left_out():
    robots = [
        ("blue", None, 0, 0, 0),
        ("blue", 99, 0, 1, 0),
        ("blue", 2, math.nan, 0, 0),
        ("yellow", 0, 1, 1, math.inf),
    ]
    [frame] = decode([Picture(0, 0, 0.0, robots, [(math.inf, 0, 1), (2, 2, math.nan)]).packet()])
    assert frame.robots == (("yellow", 0),) and math.isnan(frame.poses[0, 2]) and frame.ball == (2, 2)


def test_fields_of_a_later_protocol_are_passed_over():
    news = part(9, b"\x2a\xff") + whole(300, 2**60) + double(10, 1.0) + whole(3, 5)
    robot = part(7, news, real(4, 2000), real(3, 1000), whole(2, 4), real(3, 1500))
    [frame] = decode([(VISION, part(1, robot, part(40, robot), double(2, 1.0), part(5, real(3, 7), news, real(4, 0))))])
    assert (frame.robots, frame.poses[0, :2].tolist(), frame.ball) == ((("blue", 4),), [1.5, 2.0], (0.007, 0.0))


def test_a_crowded_packet_is_refused():
    assert decode([Picture(0, 0, 0.0, balls=[(1, 1, 1)] * MAX_SIGHTINGS).packet()])[0].ball == (1, 1)
    with pytest.raises(FrameError, match=f"more than {MAX_SIGHTINGS}"):
        decode([Picture(0, 0, 0.0, balls=[(1, 1, 1)] * (MAX_SIGHTINGS + 1)).packet()])


def test_a_robot_and_a_ball_that_were_moved_by_hand_are_followed():
    moved = film(CROSSING)[:60] + film(CROSSING, shift=(0, -3))[60:]
    frame = decode(in_play(moved))[80]
    assert (frame.poses[0, 1], frame.ball[1]) == pytest.approx((-2, -3))
