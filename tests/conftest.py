import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def match_data():
    """Real matches, which are not part of the project."""
    folder = Path(os.environ.get("MATCH_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no match data: set MATCH_DATA")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Runs the command in a process of its own."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "roboscout", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
