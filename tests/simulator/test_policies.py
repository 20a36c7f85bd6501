from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roboscout.errors import InputError
from roboscout.simulator.policies import NAMES, SHIPPED, TABLE_SHAPES, load_team, save_table

TABLE = np.zeros(TABLE_SHAPES["pass"])


def test_a_folder_replaces_only_the_policies_that_it_holds(tmp_path):
    save_table(tmp_path, "pass", TABLE, {})
    changed = (load_team(tmp_path) != load_team()).any(axis=1)
    assert [name for name, differs in zip(NAMES, changed, strict=True) if differs] == ["pass"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "format 2 is newer"),
        ({"q": TABLE[:5]}, "needs a table of"),
        ({"q": TABLE * np.nan}, "NaN"),
        ({"q": np.zeros(3_000_000)}, "over the limit"),
        ({"q": np.array([{}])}, "cannot be read"),
        ({"settings": "{"}, "cannot be read"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, changes, cause):
    np.savez_compressed(tmp_path / "pass.npz", **({"version": 1, "q": TABLE, "settings": "{}"} | changes))
    with pytest.raises(InputError, match=f"pass.npz: .*{cause}"):
        load_team(tmp_path)


@given(st.floats(0, 1, exclude_max=True), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(tmp_path_factory, where, junk, cut):
    folder, data = tmp_path_factory.mktemp("damaged"), (SHIPPED / "dribble.npz").read_bytes()
    at = int(where * len(data))
    (folder / "dribble.npz").write_bytes(data[:at] + junk + (b"" if cut else data[at + len(junk) :]))
    with suppress(InputError):
        assert (load_team(folder, ("dribble",)) == load_team(None, ("dribble",))).all()
