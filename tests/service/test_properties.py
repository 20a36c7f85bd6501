"""The fuzz targets, on damaged copies of good input and on what fuzzing has found."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roboscout import InputError
from roboscout.config.settings import load_settings
from roboscout.frames import MAX_COORDINATE, MAX_ROBOTS, MAX_TIME, pack_frame
from tests.service.fuzz_targets import SEPARATOR, TARGETS, frames

EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 2), st.binary(max_size=2)), max_size=3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("name", TARGETS)
@given(edits=EDITS)
def test_damaged_input_is_refused_or_handled(folder, name, edits):
    check, seeds = TARGETS[name]
    data = bytearray(seeds[-1])
    for place, removed, inserted in edits:
        start = int(place * len(data))
        data[start : start + removed] = inserted
    check(folder, bytes(data))


@given(seed=st.integers(0, 2**32))
def test_frames_at_the_edge_of_every_limit_are_recognized_without_harm(folder, seed):
    pick = random.Random(seed).choice
    numbers = [0.0, 5e-324, 0.05, -0.1, 1.0, 6.0, MAX_COORDINATE, -MAX_COORDINATE][: pick([3, 6, 8])]
    t, bodies, teams = pick([0.0, -MAX_TIME, 1.8e9, MAX_TIME]), [], pick([1, 2, 200])
    for step in range(40):
        t += pick([0.0, 1e-300, 1e-9, 0.02, 0.02, 0.1, 0.1, 0.5])
        ids = range(first := pick([0, 0, 0, 50 * step]), first + pick([0, 2, 2, 2, MAX_ROBOTS]))
        frame = {
            "t": t,
            "robots": [{"team": f"t{i % teams}", "id": i, "x": pick(numbers), "y": pick(numbers)} for i in ids],
        }
        field = {name: pick([5e-324, 1.0, MAX_COORDINATE]) for name in ("length", "width", "goal_width")}
        extras = [{"field": field}, {"keepers": {"t0": 1}}, {"left_team": pick(["t0", "nobody"])}, {"profile": "sim2d"}]
        ball = pick([None, {"x": pick(numbers), "y": pick(numbers)}])
        bodies.append(pack_frame(frame | {"ball": ball} | pick(extras + [{}] * 20)))
    frames(folder, SEPARATOR.join(bodies))


@pytest.mark.parametrize(("text", "cause"), [("state_dir: ~s0/tate", "no home folder"), (r'keys: "a\0"', "null")])
def test_a_path_that_cannot_exist_is_refused_with_its_line(tmp_path, text, cause):
    (config := tmp_path / "settings.yaml").write_text(text)
    with pytest.raises(InputError, match=f"settings.yaml:1: .*{cause}"):
        load_settings(config)
