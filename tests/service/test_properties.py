"""The fuzz targets, on damaged copies of good input and on what fuzzing has found."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roboscout import InputError
from roboscout.config.settings import load_settings
from tests.service.fuzz_targets import TARGETS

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


@pytest.mark.parametrize(("text", "cause"), [("state_dir: ~s0/tate", "no home folder"), (r'keys: "a\0"', "null")])
def test_a_path_that_cannot_exist_is_refused_with_its_line(tmp_path, text, cause):
    (config := tmp_path / "settings.yaml").write_text(text)
    with pytest.raises(InputError, match=f"settings.yaml:1: .*{cause}"):
        load_settings(config)
