import json

import pytest

from tests.fitting.yard import Yard


@pytest.fixture(scope="session")
def yard():
    """Three dozen labels of each behavior."""
    return Yard(90, seed=1)


@pytest.fixture(scope="session")
def fitted(yard, cli, tmp_path_factory):
    """The folder that `roboscout fit` made, and what it printed."""
    folder = tmp_path_factory.mktemp("fitted")
    result = cli("fit", yard.save(folder / "yard"), "--out", folder / "models", "--json")
    return folder / "models", [json.loads(line) for line in result.stdout.splitlines()]
