"""Each fault that real vision has gives the events of the clean scene."""

import math
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from roboscout import Recognizer, read_frames
from roboscout.frames import Frame
from tests.inputs import league
from tests.inputs.league import Picture, decode, film, in_play, referee, together
from tests.scenes import ATTACK, Scene, executions, run

SAME_MOMENT_S = 0.15
BALL_BEHAVIORS = {"go_to_ball", "go_behind_ball", "intercept", "receive", "dribble", "kick", "pass", "shoot"}


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer("ssl")


@pytest.fixture(scope="module")
def clean(recognizer):
    events = run(recognizer, decode(in_play(film(ATTACK))))
    assert {("dribble", "blue", 3, None), ("pass", "blue", 3, 5), ("shoot", "blue", 5, None)} <= {*executions(events)}
    return events


def assert_same(events, clean, scene_time=lambda t: t):
    assert executions(events) == executions(clean)
    assert moments(events, scene_time) == pytest.approx(moments(clean), abs=SAME_MOMENT_S)


def moments(events, scene_time=lambda t: t):
    found = sorted((e.behavior, e.team, e.id, scene_time(e.t)) for e in events if e.kind == "recognized")
    return [t for *_, t in found]


def two_cameras(seam=0.5, shift=(0.04, 0.0), hz=(60, 73), overlap=0.5):
    left = film(ATTACK, 0, hz[0], x_range=(-99, seam + overlap))
    return together(left, film(ATTACK, 1, hz[1], phase_s=0.006, x_range=(seam - overlap, 99), shift=shift))


def during(pictures, start, end, change):
    return [change(p) if start <= p.t < end else p for p in pictures]


def ghost_ball(x, y, confidence=0.9):
    """Listed first, as the likeliest candidate would be."""
    return lambda p: replace(p, balls=[(x, y, confidence), *p.balls])


def hidden(picture):
    return replace(picture, balls=[])


def silent_camera():
    both = together(film(ATTACK, 0), film(ATTACK, 1, 73, phase_s=0.006, shift=(0.03, -0.03)))
    return [p for p in both if p.camera == 1 or p.t < 2.8]


def camera_that_returns():
    both = together(film(ATTACK, 0), film(ATTACK, 1, 73, phase_s=0.006, shift=(0.03, -0.03)))
    return [p for p in both if p.camera == 1 or not 1.0 < p.t < 4.3]


def thinned_camera():
    rng = np.random.default_rng(1)
    return [p for p in two_cameras(seam=2.0) if p.camera == 0 or rng.random() < 0.45]


def slow_camera_link():
    return sorted(two_cameras(), key=lambda p: p.t + 0.04 * p.camera)


def flickering_ghost_balls():
    rng = np.random.default_rng(2)
    return [ghost_ball(*rng.uniform(-4.4, 4.4, 2))(p) if rng.random() < 0.5 else p for p in film(ATTACK)]


def marker_taken_for_a_ball():
    return [ghost_ball(p.robots[0][2] - 0.03, p.robots[0][3] + 0.04)(p) for p in film(ATTACK)]


def ghost_ids():
    """An unused id shows three times beside the ball, again and again; a used one shows in a second place."""

    def haunt(p):
        ghosts = [("yellow", 11, p.balls[0][0] + 0.1, p.balls[0][1], math.pi), ("blue", 3, -4.0, 3.0, 0.0)]
        return replace(p, robots=ghosts + p.robots) if 7 <= p.number % 30 < 10 else p

    return [haunt(p) for p in film(ATTACK)]


def jumping_ball():
    return [replace(p, balls=[(-3.0, 2.0, 0.9)]) if p.number % 25 in (8, 9) else p for p in film(ATTACK)]


def ball_hidden_by_its_holder():
    return during(during(film(ATTACK), 2.6, 3.9, hidden), 5.1, 5.9, hidden)


def ghost_while_the_ball_is_hidden():
    return during(ball_hidden_by_its_holder(), 2.8, 3.7, ghost_ball(-1.0, 3.0))


def jitter():
    rng = np.random.default_rng(3)
    return [replace(p, t=p.t + rng.uniform(-0.004, 0.004)) for p in two_cameras()]


def camera_clock_off_by(seconds):
    return [replace(p, t=p.t + seconds * p.camera) for p in two_cameras()]


def one_camera_restarts():
    """It comes back on another clock, while the other camera happens to lose a few packets."""
    pictures = [p for p in two_cameras() if p.camera == 1 or not 2.99 < p.t < 3.07]
    return [replace(p, t=p.t - 500, number=p.number - 1200) if p.camera == 1 and p.t > 3 else p for p in pictures]


def second_sender(camera, epoch, first_number):
    """A simulator plays the mirrored scene on the same port."""

    def mirrored(p):
        robots = [(team, number, -x, -y, heading + math.pi) for team, number, x, y, heading in p.robots]
        return Picture(camera, first_number + p.number, p.t, robots, [(-x, 1 - y, sure) for x, y, sure in p.balls])

    own = film(ATTACK)
    both = together(own, map(mirrored, film(ATTACK, hz=100, phase_s=0.105)))
    return [p if any(p is q for q in own) else replace(p, t=p.t + epoch) for p in both]


def repeated(lag):
    pictures = two_cameras()
    return [p for index, picture in enumerate(pictures) for p in (picture, pictures[max(0, index - lag)])]


def under_two_record_types():
    packets = [(kind, p.packet()[1]) for p in two_cameras() for kind in (league.VISION_2010, league.VISION)]
    return [league.geometry_2010(), league.geometry_2010(), *packets]


def one_frame_from_the_future():
    return [replace(p, t=p.t + 3600) if p.number == 170 else p for p in film(ATTACK)]


def two_trackers():
    first = [(p.t, p.tracked()) for p in film(ATTACK, hz=75)]
    second = [(p.t, p.tracked(b"second")) for p in film(ATTACK, hz=100, phase_s=0.004, shift=(0.05, 0.05))]
    return [packet for _, packet in sorted(first + second)]


def two_referees():
    def calls(p):
        return [referee(league.FORCE_START, t=p.t), referee(league.HALT, 40, t=p.t, blue_left=False, source=b"spare")]

    return [packet for p in film(ATTACK) for packet in (p, *calls(p))]


FAULTS = {
    "cameras 2 cm apart": lambda: two_cameras(shift=(0.02, 0.0)),
    "cameras 6 cm apart along the dribble": lambda: two_cameras(shift=(0.06, 0.0)),
    "cameras 6 cm apart against the dribble": lambda: two_cameras(shift=(-0.06, 0.0), overlap=0.2),
    "cameras 6 cm apart at the passer": lambda: two_cameras(seam=0.95, shift=(0.04, -0.045), overlap=0.1),
    "cameras 6 cm apart during the pass": lambda: two_cameras(seam=2.0, shift=(0.04, 0.045), hz=(75, 30)),
    "cameras 6 cm apart at the shooter": lambda: two_cameras(seam=3.0, shift=(0.0, 0.06), hz=(30, 120)),
    "cameras that do not overlap": lambda: two_cameras(seam=2.0, shift=(-0.04, 0.0), overlap=0.0),
    "a camera falls silent": silent_camera,
    "a silent camera returns": camera_that_returns,
    "a camera loses half its packets": thinned_camera,
    "a camera's packets come late": slow_camera_link,
    "a spare ball beside the field": lambda: [ghost_ball(2.0, 4.9, 1.0)(p) for p in film(ATTACK)],
    "a ghost ball on the field": lambda: [ghost_ball(-3.0, 3.0)(p) for p in film(ATTACK)],
    "a ghost ball beside a robot": lambda: during(film(ATTACK), 0.2, 9, ghost_ball(1.7, -3.5, 0.6)),
    "a ghost ball on the line of the pass": lambda: during(film(ATTACK), 1, 9, ghost_ball(2.0, 1.05)),
    "flickering ghost balls": flickering_ghost_balls,
    "a marker taken for a ball": marker_taken_for_a_ball,
    "ghost ids": ghost_ids,
    "a ball that jumps": jumping_ball,
    "a ball hidden by its holder": ball_hidden_by_its_holder,
    "a ghost while the ball is hidden": ghost_while_the_ball_is_hidden,
    "repeated packets": lambda: repeated(lag=0),
    "packets repeated a little later": lambda: repeated(lag=5),
    "packets repeated a second later": lambda: repeated(lag=130),
    "frames under two record types": under_two_record_types,
    "a second sender on the same clock": lambda: second_sender(0, 0.0, 50_000),
    "a second sender on another clock": lambda: second_sender(0, 1.7e9, 0),
    "a second sender with another camera id": lambda: second_sender(3, 0.0, 0),
    "two trackers": two_trackers,
    "two referees": two_referees,
    "jittering timestamps": jitter,
    "a camera on Unix time": lambda: camera_clock_off_by(1.7e9),
    "a camera 17.8 s behind": lambda: camera_clock_off_by(-17.8),
    "a camera 0.15 s ahead": lambda: camera_clock_off_by(0.15),
    "one camera restarts on another clock": one_camera_restarts,
    "one frame from the future": one_frame_from_the_future,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_changes_no_event(recognizer, clean, fault):
    assert_same(run(recognizer, decode(in_play(FAULTS[fault]()))), clean)


@pytest.mark.parametrize("fault", [ghost_ids, jumping_ball, ball_hidden_by_its_holder, ghost_while_the_ball_is_hidden])
def test_frames_that_skip_fusion_get_the_same_protection(recognizer, clean, fault):
    def as_sent(p):
        robots = {(team, number): pose for team, number, *pose in p.robots}
        ball = p.balls[0][:2] if p.balls else None
        return Frame(p.t, tuple(robots), np.array(list(robots.values())), ball, left_team="blue")

    assert_same(run(recognizer, map(as_sent, fault())), clean)


@pytest.mark.parametrize("new_epoch", [5000.0, -1004.0, 0.0], ids=["clock ahead", "clock back", "same clock"])
def test_vision_restart(recognizer, clean, new_epoch):
    """Vision is down while blue 5 turns with the ball, and comes back with its frame numbers at zero."""
    pictures = [replace(p, t=p.t + 1000, number=p.number + 90_000) for p in two_cameras() if not 5.4 < p.t < 5.5]
    restarted = during(pictures, 1005.45, math.inf, lambda p: replace(p, t=p.t + new_epoch, number=p.number - 90_000))
    events = run(recognizer, decode(in_play(restarted)))
    assert_same(events, clean, lambda t: t - 1000 if 1000 < t < 1005.45 else t - 1000 - new_epoch)


@pytest.mark.parametrize("seen_in_flight", [True, False])
def test_chip_over_a_robot_is_not_its_kick(recognizer, seen_in_flight):
    """A raised ball seems to lie further from the camera than it is, so its path bends."""
    robots = {key: path.T for key, path in ATTACK.robots.items()}
    under, beside = ({("yellow", 7): [(0, x, y, -2.3)]} for x, y in ((2.15, 1.1), (2.15, -2.0)))

    def raised(p):
        stretch = 4 / (4 - 1.2 * (p.t - 4.0) * (5.0 - p.t))
        return replace(p, balls=[(x * stretch, y * stretch, sure) for x, y, sure in p.balls])

    def chip(extra):
        pictures = during(film(Scene(ATTACK.seconds, robots | extra, ATTACK.ball.T)), 4.0, 5.0, raised)
        return pictures if seen_in_flight else during(pictures, 4.4, 4.6, hidden)

    def with_ball(events):
        return [event for event in events if event.behavior in BALL_BEHAVIORS]

    rolled = film(Scene(ATTACK.seconds, robots | beside, ATTACK.ball.T))
    expected = with_ball(run(recognizer, decode(in_play(rolled))))
    assert_same(with_ball(run(recognizer, decode(in_play(chip(under))))), expected)


def test_no_ball_at_all(recognizer, clean):
    frames = decode(in_play(map(hidden, two_cameras())))
    assert len(frames) > 400 and all(frame.ball is None and frame.robots for frame in frames)
    assert executions(run(recognizer, frames)) == [e for e in executions(clean) if e[0] == "mark"]


@pytest.mark.parametrize("change", ["ends", "colours", "ends and colours"])
def test_second_half(recognizer, clean, change):
    turn = -1 if "ends" in change else 1
    colour = {"blue": "yellow", "yellow": "blue"} if "colours" in change else {"blue": "blue", "yellow": "yellow"}

    def second_half(p):
        robots = [(colour[team], n, turn * x, turn * y, a + (turn < 0) * math.pi) for team, n, x, y, a in p.robots]
        return Picture(p.camera, p.number + 460, p.t + 7.6, robots, [(turn * x, turn * y, c) for x, y, c in p.balls])

    pictures, blue_left = film(ATTACK), change == "ends and colours"
    later = [second_half(p) for p in pictures]
    halt, start = referee(league.HALT, 2), referee(league.FORCE_START, 3, blue_left=blue_left)
    events = run(recognizer, decode(in_play([*pictures, halt, *later[:20], start, *later[20:]])))
    assert_same([event for event in events if event.t < 7.6], clean)
    renamed = [structs.replace(event, team=colour[event.team]) for event in events]
    assert_same([event for event in renamed if event.t > 7.6], clean, lambda t: t - 7.6)


def test_ends_are_inferred_without_a_referee(recognizer, clean):
    assert_same(run(recognizer, decode([p.packet() for p in two_cameras()])), clean)


def test_ball_placement_is_not_dribbling_and_a_free_kick_goes_live(recognizer):
    pictures = film(ATTACK)
    packets = [referee(league.PLACEMENT), *[p.packet() for p in pictures[:216]]]
    packets += [referee(league.FREE_KICK, 2), *[p.packet() for p in pictures[216:]]]
    found = executions(run(recognizer, decode(packets)))
    assert {("pass", "blue", 3, 5), ("shoot", "blue", 5, None)} <= set(found)
    assert "dribble" not in {behavior for behavior, *_ in found}


@pytest.mark.parametrize("positions", ["cameras", "tracker"])
def test_real_free_kick_and_goal(recognizer, match_data, positions):
    events = run(recognizer, read_frames(match_data / "ssl" / "kiks_erforce", positions=positions))
    found = {(behavior, team, number) for behavior, team, number, _ in executions(events)}
    assert {robot[1:] for robot in found if robot[0] in ("kick", "pass", "shoot")} == {("blue", 2), ("blue", 6)}
    assert {("kick", "blue", 2), ("shoot", "blue", 6)} <= found
