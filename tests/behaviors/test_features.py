"""The catalog: names, history, other robots' features, and pairs."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from roboscout import Frame, InputError, Recognizer
from roboscout.behaviors.features.catalog import FAMILIES, Catalog
from roboscout.behaviors.features.family import read_table
from roboscout.behaviors.features.table import FeatureTable, Plan
from roboscout.behaviors.models.network import Input, gather, locate_inputs
from roboscout.behaviors.tracking.tracker import Tracker
from roboscout.config.recognition import RecognitionSettings
from tests.scenes import ATTACK, run


def measured(frames, names, profile="mobile", pace="frame"):
    """(frames, robots, names)"""
    found = RecognitionSettings().find_profile(profile)
    tracker, plan = Tracker(lambda _: found), Plan(Catalog())
    plain = [Input(name, unknown=math.nan) if isinstance(name, str) else name for name in names]
    inputs = locate_inputs(plain, plan, pace, paired=False)
    table, values = FeatureTable(plan, tracker.world), []
    for frame in frames:
        for _ in tracker.follow(frame):
            table.measure_robots()
            values.append(np.empty((len(tracker.roster.keys), len(names)), np.float32))
            for slot, out in enumerate(values[-1]):
                gather(inputs, table.values, table.layouts[0], table.links[0][slot], slot, out)
    return np.array(values)


def moving(paths, seconds, hz=50):
    """Each path gives a robot's x and y at a time."""
    keys = tuple(("default", name) for name in paths)
    poses = ([(*path(step / hz), math.nan) for path in paths.values()] for step in range(round(seconds * hz) + 1))
    return [Frame(step / hz, keys, np.array(pose, float)) for step, pose in enumerate(poses)]


def test_no_feature_hides_another():
    names = Counter(name for family in FAMILIES for name in read_table(family.table))
    names.update(f"{x}_{name}" for family in FAMILIES for x in family.anchors for name in read_table(family.measures))
    catalog = Catalog()
    assert names.most_common(1)[0][1] == 1 and names.total() == len(catalog.features) + len(catalog.targets)


def of_the_first_pair(frames, names):
    """(samples, names)"""
    profile = RecognitionSettings().find_profile("mobile")
    tracker, plan = Tracker(lambda _: profile), Plan(Catalog())
    plan.range_m[0], values = 9.0, []
    inputs = locate_inputs([Input(name, unknown=math.nan) for name in names], plan, "frame", paired=True)
    table = FeatureTable(plan, tracker.world)
    for frame in frames:
        for _ in tracker.follow(frame):
            table.measure_robots()
            table.measure_pairs()
            values.append(np.empty(len(names), np.float32))
            gather(inputs, table.values, table.layouts[0], table.links[1][0], 0, values[-1])
    return np.array(values)


def test_every_feature_of_a_pair_is_measured_and_the_same_whichever_others_are_read():
    frames = moving({"a": lambda t: (t, 0), "b": lambda t: (min(t + 0.8, 4.8), max(t - 4, 0))}, 6, hz=10)
    names = [name for name, feature in Catalog().features.items() if feature.family.of_pairs and "facing" not in name]
    together = dict(zip(names, of_the_first_pair(frames, names).T, strict=True))
    of_zones_and_objects = ["target_kind", "in_target", "target_screened"]
    assert [name for name in names if not np.nan_to_num(together[name]).any()] == of_zones_and_objects
    assert together["target_bearing"][[30, 50]] == pytest.approx([0, math.atan2(1, -0.2)], abs=0.02)
    for name in names:
        np.testing.assert_array_equal(of_the_first_pair(frames, [name])[:, 0], together[name], name)


def test_every_feature_is_measured_and_the_same_whichever_others_are_read():
    names = [name for name, feature in Catalog().features.items() if not feature.family.of_pairs]
    names = [name for name in names if "actor" not in name and "lane" not in name]
    frames = ATTACK.frames(hz=50, noise_m=0.002)
    together = measured(frames, names, "ssl")[::5]
    assert [name for name, known in zip(names, np.isfinite(together).any(axis=(0, 1)), strict=True) if not known] == []
    for family in (family for family in FAMILIES if not family.of_pairs):
        own = [index for index, name in enumerate(names) if Catalog().features[name].family is family]
        alone = measured(frames, [names[index] for index in own], "ssl", "sample")[::5]
        np.testing.assert_array_equal(alone, together[..., own], family.name)


@pytest.mark.parametrize("hz", [2.5, 10, 60, 240])
def test_history_is_by_time_at_any_rate(hz):
    values = measured(moving({"a": lambda t: (t, 0)}, 12, hz), ["x", "x@0.8s", "x@10s"])[:, 0]
    assert values[-1] == pytest.approx([12, 11.2, 2], abs=0.051)
    assert values[round(2 * hz)] == pytest.approx([2, 1.2, 0], abs=0.051)


def test_another_robots_feature_and_its_history():
    frames = moving({"a": lambda t: (0, 0), "b": lambda t: (1, 0.5 * t * (t < 2) + (t >= 2))}, 3)
    mine, theirs = measured(frames, ["teammate.speed", "teammate.speed@2s", "opponent.speed"])[-1]
    assert mine == pytest.approx([0, 0.5, math.nan], abs=0.03, nan_ok=True) and theirs[1] == pytest.approx(0, abs=0.01)


def test_a_newcomer_inherits_nothing_from_the_robot_whose_row_it_takes():
    def late(name, path, seconds, start):
        return [
            replace(frame, t=frame.t + start) for frame in moving({name: path, "witness": lambda t: (9, 9)}, seconds)
        ]

    speed = RecognitionSettings().find_profile("mobile").robot_speed_m_s
    alone = [replace(x, robots=x.robots[1:], poses=x.poses[1:]) for x in late("none", lambda t: (0, 0), 11, 8.02)]
    frames = late("fast", lambda t: (1.3 * speed * t, 0), 8, 0) + alone + late("new", lambda t: (3, 3), 2, 19.04)
    top_speed = measured(frames, ["top_speed"])[:, 0, 0]
    assert top_speed[400] > 1.1 * top_speed[0] and top_speed[-1] == top_speed[0]


def test_a_network_sees_a_feature_kept_in_bounds_scaled_and_squashed():
    inputs = [
        Input("speed", centre=1, scale=4, gain=3, offset=5),
        Input("speed", high=1.5),
        Input("speed", low=2.5),
        Input("speed", scale=6, squash=True),
        Input("opponent_distance", unknown=-7),
    ]
    frames = moving({"a": lambda t: (2 * t, 0)}, 2)
    assert measured(frames, inputs)[-1, 0] == pytest.approx([5.75, 1.5, 2.5, 0.25, -7], abs=1e-3)


def test_motion_in_si_units():
    frames = moving({"a": lambda t: (2 * math.cos(t / 2), 2 * math.sin(t / 2))}, 4)
    values = measured(frames, ["speed", "turn_rate", "acceleration"])[-1, 0]
    assert values == pytest.approx([1, 0.5, 0.5], rel=0.03)


@pytest.mark.parametrize("noise_m", [0.003, 0.03])
def test_the_cameras_noise_is_measured_on_moving_robots(noise_m):
    rng = np.random.default_rng(0)
    paths = {n: lambda t, n=n: rng.normal((n + math.cos(t), math.sin(t)), noise_m) for n in range(4)}
    assert measured(moving(paths, 6), ["noise"])[-1, 0, 0] == pytest.approx(noise_m, rel=0.25)


def behavior(folder, when, head=""):
    states = f"states: {{first: {{kind: initial, lasts_s: 0.05, next: so}}, so: {{kind: accept, when: {when}}}}}"
    (folder / "mine.yaml").write_text(f"{head}\n{states}")
    settings = RecognitionSettings(profiles={"mobile": {"shipped_behaviors": []}})
    return Recognizer("mobile", folder, settings=settings)


def test_a_written_behavior_reads_history(tmp_path):
    recognizer = behavior(tmp_path, "{speed: {below: 0.1}, speed@0.5s: {above: 0.8}}")
    events = run(recognizer, moving({"fast": lambda t: (min(t, 2), 0), "slow": lambda t: (0.5 * min(t, 2), 3)}, 4))
    assert [(event.id, round(event.t)) for event in events if event.kind == "recognized"] == [("fast", 2)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sped@0.3s", 'Did you mean "speed"'),
        ("speed@0.25s", "in tenths of a second"),
        ("speed@11s", "goes back 10 s"),
        ("oponent.speed", 'Did you mean "opponent"'),
        ("target.speed", "target: any_robot"),
        ("pair_closing", "target: any_robot"),
    ],
)
def test_a_wrong_reference_is_explained(tmp_path, name, words):
    with pytest.raises(InputError, match=rf"(?s)mine.yaml:2: .*{re.escape(words)}"):
        behavior(tmp_path, f"{{{name}: {{above: 1}}}}")


def test_each_pair_in_range_has_its_own_executions(tmp_path):
    recognizer = behavior(
        tmp_path, "{target.speed: {above: 0.3}, speed: {below: 0.1}}", "target: any_robot\nwithin_m: 2"
    )
    paths = {
        "post": lambda t: (0, 0),
        "near": lambda t: (0.3, 0),
        "a": lambda t: (t - 3, 1),
        "b": lambda t: (4 - t, -1),
    }
    events = [event for event in run(recognizer, moving(paths, 8)) if event.id == "post" and event.kind != "rejected"]
    told = [(event.kind, event.target_id, round(event.t)) for event in events]
    assert told == [("recognized", "a", 1), ("recognized", "b", 2), ("ended", "a", 5), ("ended", "b", 6)]


def test_pair_features(tmp_path):
    when = "{collision_time: {above: 0.8, below: 0.9, soft: 0.01}, pair_closing: {above: 1.9, below: 2.1, soft: 0.01}}"
    recognizer = behavior(tmp_path, when, "target: any_robot\ninstantiate_s: 0")
    paths = {"a": lambda t: (t - 3, 0), "b": lambda t: (3 - t, 0), "aside": lambda t: (3 - t, 0.5)}
    events = [event for event in run(recognizer, moving(paths, 2.5)) if event.kind == "recognized"]
    assert [(event.id, event.target_id) for event in events] == [("a", "b"), ("b", "a")]
    assert events[0].t == pytest.approx(2.0, abs=0.06)
