"""Model files, how they join the written behaviors, and the kernels that run them."""

import json
import math
import shutil
from dataclasses import replace
from itertools import islice, pairwise
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roboscout import Frame, Recognizer, read_frames
from roboscout.archive import archives_in
from roboscout.behaviors.analysis.score import Truth, figures, judge
from roboscout.behaviors.behavior_set import LIBRARY
from roboscout.behaviors.features.catalog import Catalog
from roboscout.behaviors.features.table import Plan
from roboscout.behaviors.fitting.inputs import offered, with_history
from roboscout.behaviors.fitting.replay import Augmentation, replay, replay_whole
from roboscout.behaviors.fitting.tracked_matches import Match, track_matches
from roboscout.behaviors.models.model_file import load_model, write_model
from roboscout.behaviors.models.network import SCRATCH, Input, Network, forward, pack, run_network
from roboscout.config.profile import Profile
from roboscout.config.recognition import RecognitionSettings
from roboscout.errors import InputError
from roboscout.service.recordings.match_folder import read_truth
from tests.scenes import ATTACK, run

SHIPPED = LIBRARY / "sim2d"
FIVE = ["block", "dribble", "go_to_ball", "pass", "shoot"]


def fitted_names(profile="sim2d", **settings):
    behavior_set = Recognizer(settings=RecognitionSettings(**settings)).behavior_set(profile)
    return [behavior_set.names[index] for index in behavior_set.fitted if index < len(behavior_set.names)]


def test_which_model_runs(tmp_path):
    assert fitted_names() == FIVE
    assert fitted_names(fitted=False) == fitted_names("ssl") == []
    assert fitted_names("few", profiles={"few": Profile(extends="sim2d", shipped_behaviors=["pass"])}) == ["pass"]
    assert fitted_names("slow", profiles={"slow": Profile(extends="sim2d", robot_speed_m_s=1)}) == []

    shutil.copy(LIBRARY / "pass.yaml", tmp_path)
    assert "pass" not in fitted_names(behaviors=tmp_path)
    shutil.copy(SHIPPED / "pass.npz", tmp_path)
    shutil.copy(SHIPPED / "shoot.npz", tmp_path / "Volley.npz")
    assert fitted_names(behaviors=tmp_path) == [*FIVE, "volley"]
    assert fitted_names("ssl", behaviors=tmp_path) == []


def rewritten(path, header=None, **arrays):
    with np.load(SHIPPED / "pass.npz") as stored:
        text = json.dumps(json.loads(stored["header"].tobytes()) | (header or {}))
        content = {**stored, "header": np.frombuffer(text.encode(), np.uint8), **arrays}
    np.savez_compressed(path, **{name: array for name, array in content.items() if array is not None})
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"header": {"version": 3, "new": 1}}, "has version 3, and this release reads up to version 2"),
        ({"header": {"gate": {"mood": {"above": 1}}}}, 'unknown feature "mood"'),
        ({"header": {"version": 1, "gate": {"mood": [0, 1]}}}, "'mood' is missing or unknown"),
        ({"header": {"version": 1, "scales": [0, "x"]}}, "not a usable model"),
        ({"header": {"target_inputs": [Input("speed", scale=0)]}}, "scales are not positive"),
        ({"header": {"mix": [[1, 0]] * 9}}, "states do not fit"),
        ({"header": {"sharpness": "sharp"}}, "sharpness"),
        ({"layer1": np.zeros((3, 3), np.float32)}, "layers do not fit"),
        ({"layer3": None}, "a layer is missing"),
        ({"target_layer2": np.full((25, 2), np.nan, np.float32)}, "not a number"),
        ({"layer0": np.array([print])}, "allow_pickle=False"),
        ({"extra": np.zeros(65_000_000, np.uint8)}, "over the limit"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(tmp_path, change, message):
    rewritten(tmp_path / "pass.npz", **change)
    with pytest.raises(InputError, match=rf"(?s)pass\.npz: .*{message}"):
        Recognizer("sim2d", tmp_path)


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(tmp_path_factory, where, cut):
    content = bytearray((SHIPPED / "shoot.npz").read_bytes())
    place = int(where * len(content))
    content[place] ^= 0x55
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(content[:place] if cut else content)
    try:
        model = load_model(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert all(map(np.array_equal, model.network.layers, load_model(SHIPPED / "shoot.npz").network.layers))


@given(st.lists(st.integers(1, 70), min_size=2, max_size=5), st.integers(0, 99))
def test_both_forward_passes_are_a_dense_network(widths, seed):
    rng = np.random.default_rng(seed)
    layers = [rng.normal(0, 0.3, (fed + 1, outputs)).astype(np.float32) for fed, outputs in pairwise(widths)]
    network, values = Network([Input("speed")] * widths[0], layers), rng.normal(size=widths[0]).astype(np.float32)
    values *= rng.random(widths[0]) > 0.3
    packed, _, weights = pack([(network, "sample")] * 2, Plan(Catalog()), paired=False)
    scratch = np.zeros(1, SCRATCH)[0]
    scratch["values"][: widths[0]] = expected = values
    for layer in layers:
        logits = np.append(expected, 1) @ layer
        expected = np.maximum(logits, 0)
    run_network(packed[1], weights, scratch)
    assert scratch["values"][: widths[-1]] == pytest.approx(logits, abs=1e-4)
    assert forward(layers, values[None])[-1][0] == pytest.approx(logits, abs=1e-4)


def predict(layers, values):
    odds = np.exp(forward(layers, values)[-1].astype(float))
    return odds / odds.sum(axis=1, keepdims=True)


def measured(frames, augmentation):
    tracked = track_matches([Match("", frames, Truth([]))], RecognitionSettings())
    inputs = with_history(offered(tracked.catalog, tracked.profile))
    return replay_whole(tracked, augmentation, np.random.default_rng(0), np.arange(tracked.who.size), inputs)[1]


@pytest.mark.parametrize(("x", "y"), [(1, -1), (-1, -1), (-1, 1)])
def test_an_augmentation_is_what_the_camera_would_have_seen(x, y):
    def flipped(frame):
        headings = np.arctan2(y * np.sin(frame.poses[:, 2]), x * np.cos(frame.poses[:, 2]))
        poses = np.column_stack([frame.poses[:, :2] * (x, y), headings])
        ball = frame.ball[0] * x, frame.ball[1] * y
        return replace(frame, poses=poses, ball=ball, left_team="blue" if x > 0 else "yellow")

    frames = ATTACK.frames(hz=20, noise_m=0.002)
    varied = measured(frames, Augmentation(mirrored=x != y, turned=x < 0))
    assert varied == pytest.approx(measured(map(flipped, frames), Augmentation()), abs=1e-3, nan_ok=True)


def test_fitting_sees_what_the_live_loop_sees(fitted, yard):
    frames = list(islice(yard.frames(hz=10), 300))
    recognizer, model = Recognizer(behaviors=fitted[0]), load_model(fitted[0] / "chase.npz")
    live = []
    for frame in frames:
        recognizer.update(frame)
        stream = recognizer.stream("default")
        live.append(stream.rows[0].loop.likelihood[stream.behavior_set.names.index("chase"), :6, :4].copy())
    tracked = track_matches([Match("", frames, Truth([]))], RecognitionSettings())
    cells, rng = np.arange(tracked.who.size), np.random.default_rng(0)
    ((found, values),) = replay(tracked, Augmentation(), rng, cells, model.network.inputs, model.header.gate)
    expected = (predict(model.network.layers, values) @ np.transpose(model.header.mix)) ** model.header.sharpness
    ((_, few),) = replay(tracked, Augmentation(), rng, cells[found], model.prefilter.inputs, {})
    expected[predict(model.prefilter.layers, few)[:, 0] <= 0.5] = 0, 0, 0, 1
    assert (expected[:, 2] > 0.5).sum() > 50
    assert np.concatenate(live)[found] == pytest.approx(expected, abs=1e-3)


_COORDINATES = st.one_of(st.sampled_from([0.0, 52.5, -52.5, 1e7]), st.floats(-60, 60))
_ROBOTS = st.dictionaries(
    st.tuples(st.sampled_from("abc"), st.integers(0, 3)),
    st.tuples(_COORDINATES, _COORDINATES, st.sampled_from([math.nan, 0.0, 2.0])),
)
_STEPS = st.tuples(st.sampled_from([1e-6, 0.01, 0.1, 0.4, 30]), _ROBOTS, st.none() | st.tuples(*[_COORDINATES] * 2))


@pytest.fixture(scope="module")
def league():
    return Recognizer("sim2d")


@given(st.lists(_STEPS, max_size=8))
def test_likelihoods_stay_numbers_whatever_the_frames(league, steps):
    league.finish()
    t = 0.0
    for dt, robots, ball in steps:
        for _ in range(3):
            t += dt
            league.update(Frame(t, tuple(robots), np.array([*robots.values()]).reshape(-1, 3), ball))
            stream = league.stream("default")
            assert np.isfinite(stream.rows[0].loop.likelihood[[*stream.behavior_set.fitted]]).all()


@pytest.mark.parametrize("in_stoppages", [False, True])
def test_a_model_runs_in_a_stoppage_only_if_it_was_fitted_for_that(fitted, yard, tmp_path, in_stoppages):
    model = load_model(fitted[0] / "chase.npz")
    behavior = model.header.behavior.model_copy(update={"in_stoppages": in_stoppages})
    with (tmp_path / "chase.npz").open("wb") as file:
        write_model(model._replace(header=model.header.model_copy(update={"behavior": behavior})), file)
    frames = [replace(frame, playing=False) for frame in islice(yard.frames(hz=10), 300)]
    told = {(event.behavior, event.kind) for event in run(Recognizer(behaviors=tmp_path), frames)}
    assert (("chase", "recognized") in told) == in_stoppages


def test_reasons_name_what_is_wrong(fitted, yard):
    recognizer = Recognizer(behaviors=fitted[0])
    for frame in islice(yard.frames(dropped=0), 40):
        recognizer.update(frame)
    stream = recognizer.stream("default")
    index = stream.behavior_set.names.index("loop_left")
    reasons = stream.reasons(index, 2, 0)
    assert reasons[0].feature.startswith("turn_rate") and reasons[0].wanted.endswith("rad/s")
    assert reasons[0].cost > 1


def test_the_shipped_models_are_small():
    assert [path.stem for path in archives_in(SHIPPED) if path.stat().st_size < 500_000] == FIVE


def test_the_shipped_models_on_matches_that_they_were_not_fitted_on(match_data):
    matches = {one: run(Recognizer(), read_frames(one)) for one in sorted((match_data / "sim2d" / "check").iterdir())}
    table = figures(judge(read_truth(folder), events) for folder, events in matches.items())
    assert mean(one.f1 for one in table.values()) >= 0.93
    assert max(one.median_delay_s for one in table.values()) <= 0.3 + 1e-6
    assert table["pass"].target_right >= 0.85
    blocks = [e for events in matches.values() for e in events if (e.kind, e.behavior) == ("recognized", "block")]
    assert mean(event.target_team not in (None, event.team) for event in blocks) > 0.8
