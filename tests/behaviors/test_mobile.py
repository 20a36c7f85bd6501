"""The seven behaviors of the profile `mobile`, with its defaults."""

import json
import tracemalloc

import numpy as np
import pytest

from roboscout import Frame, Recognizer
from roboscout.behaviors.analysis.score import Truth, judge
from roboscout.config.recognition import RecognitionSettings
from roboscout.simulator import lab
from tests.behaviors.floor_scenes import ON_THE_SPOT, ZONES, FloorScene, on_a_circle, scenes, through
from tests.behaviors.test_features import measured, moving
from tests.inputs.bags import bag_of, write_bag
from tests.scenes import run

FEEDS = {
    "plain": {},
    "slow, own stamps": {"hz": 2.5, "own_stamps": True, "noise_m": 0.01},
    "noise and dropouts": {"hz": 15, "noise_m": 0.02, "dropped": 0.2},
}


def mobile(zones):
    return Recognizer("mobile", settings=RecognitionSettings(profiles={"mobile": {"zones": zones}}))


@pytest.fixture(scope="module")
def recognizer():
    return mobile(ZONES)


def told(recognizer, frames):
    events = [event for event in run(recognizer, frames) if event.kind == "recognized"]
    return sorted((event.behavior, event.id, event.target_id or event.place) for event in events)


def assert_told_once_each(recognizer, named, **feed):
    found = {name: told(recognizer, scene.frames(**feed)) for name, scene in named.items()}
    assert found == {name: sorted(scene.told) for name, scene in named.items()}


@pytest.mark.parametrize("feed", FEEDS)
@pytest.mark.parametrize("speed", [0.2, 1.0, 5.0])
def test_at_any_speed_and_from_any_feed(recognizer, speed, feed):
    assert_told_once_each(recognizer, scenes(speed), **FEEDS[feed])


def test_at_240_hz_with_headings(recognizer):
    assert_told_once_each(recognizer, scenes(1.5), hz=240, noise_m=0.002, headings=True)


@pytest.mark.parametrize("feed", ["plain", "noise and dropouts"])
def test_stuck_and_what_looks_like_it(recognizer, feed):
    assert_told_once_each(recognizer, ON_THE_SPOT, **FEEDS[feed])


def test_a_parked_robot_with_a_noisier_marker_than_the_others_is_not_stuck(recognizer):
    rng, keys = np.random.default_rng(0), tuple(("default", name) for name in "abcdef")
    places, noise_m = np.array([(5.0 * n, 0, 0) for n in range(6)]), np.array([0.05, *[0.001] * 5])[:, None]
    frames = [Frame(step / 30, keys, places + noise_m * rng.normal(size=(6, 3)) * (1, 1, 0)) for step in range(1800)]
    assert told(recognizer, frames) == []


def test_jumps_of_localization_change_nothing(recognizer):
    assert_told_once_each(recognizer, scenes(0.5) | ON_THE_SPOT, hz=10, own_stamps=True, noise_m=0.005, leaps_m=0.3)


def test_a_jump_is_no_speed_and_a_sudden_start_is():
    paths = {"jumps": lambda t: (0.3 * t + 0.4 * (t > 2), 0), "starts": lambda t: (5 * max(t - 2, 0), 9)}
    speeds = measured(moving(paths, 3, hz=20), ["speed"])[5:, :, 0]
    assert speeds[:, 0] == pytest.approx(0.3, abs=0.02) and speeds[-15:, 1] == pytest.approx(5, rel=0.1)


@pytest.mark.parametrize(("turns", "expected"), [(1, []), (4, [("stuck", "a", None)])])
def test_spinning_is_stuck_and_turning_round_is_not(recognizer, turns, expected):
    poses = (np.array([(1, 1, min(step / 10, turns * 6.3))]) for step in range(300))
    assert told(recognizer, (Frame(n / 10, (("default", "a"),), x) for n, x in enumerate(poses))) == expected


def test_a_visit_needs_an_entry_and_may_keep_moving(recognizer):
    paths = {
        "was there": lambda t: 50j + 0.5,
        "roams": through((0, 50j - 5), *((5 + 4 * n, 50j + 0.8 * (-1) ** (n + 1)) for n in range(7))),
    }
    assert [one for one in told(recognizer, FloorScene(29, paths, set()).frames()) if one[0] == "visit"] == [
        ("visit", "roams", "dock")
    ]


def test_only_the_robot_at_the_object_pushes(recognizer):
    paths = {"a": lambda t: 0.4 * t + 0j, "b": lambda t: 0.4 * t - 0.6 + 0j, "crate": lambda t: 0.4 * t + 0.5 + 0j}
    assert told(recognizer, FloorScene(8, paths, set()).frames()) == [("follow", "b", "a"), ("push", "a", "crate")]


def test_the_circle_from_json_lines_and_from_a_bag(cli, tmp_path):
    frames = list(on_a_circle().frames(hz=10, headings=True))
    (tmp_path / "run.jsonl").write_text("".join(json.dumps(frame.to_dict()) + "\n" for frame in frames))
    for recording in (tmp_path / "run.jsonl", "--profile", "mobile"), (write_bag(tmp_path / "bag", bag_of(frames)),):
        events = map(json.loads, cli("analyze", *recording, "--json").stdout.splitlines())
        assert [(x["kind"], x["behavior"], x["id"], x["target_id"]) for x in events] == [
            (kind, "follow", "second", "leader") for kind in ("recognized", "ended")
        ]


@pytest.mark.parametrize("seed", range(3))
def test_the_lab_shows_all_seven_and_little_else(seed):
    scene = lab.Lab(seed)
    events = run(mobile(lab.ZONES), scene.frames(70))
    assert {event.behavior for event in events if event.kind == "recognized" and event.t < 26} == set(lab.BEHAVIORS)
    verdict = judge(Truth(scene.labels()), events)
    assert [label for label in verdict.misses if label.end < 70] == []
    # The tug halts facing the aisle just as others come along it, which is how giving way looks.
    assert {(event.behavior, event.id) for event in verdict.false_alarms} <= {("give_way", "tug")}


def test_ids_come_and_go_by_the_thousand_in_the_same_memory():
    """Twenty robots a second join a queue, each for 3 s."""
    recognizer, followers, sizes = Recognizer("mobile"), 0, []
    for step in range(1500):
        if step == 400:
            tracemalloc.start()
        numbers = np.arange(max(2 * step - 60, 0), 2 * step + 1)
        poses = np.column_stack([0.1 * (step - numbers // 2) * 2, numbers % 20 * 3.0, np.zeros(len(numbers))])
        events = recognizer.update(Frame(step / 10, tuple(("default", f"r{n}") for n in numbers), poses))
        told = [(int(x.id[1:]), int(x.target_id[1:])) for x in events if x.kind == "recognized"]
        assert all(own == leader + 20 for own, leader in told)
        followers += len(told)
        sizes += [tracemalloc.get_traced_memory()[0]] if step in (800, 1499) else []
    tracemalloc.stop()
    assert followers > 2500 and sizes[1] < sizes[0] + 50_000
