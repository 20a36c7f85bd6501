"""How long the first run after an install spends compiling."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Row, best_seconds

PROGRAMS = {
    "recognizing Small Size frames": ["-c", "import roboscout; roboscout.Recognizer().update({'t': 0, 'robots': []})"],
    "what serve compiles": ["-c", "import roboscout; roboscout.Recognizer().warm_up()"],
    "demo --seconds 0": ["-m", "roboscout", "demo", "--seconds", "0"],
}


def measure() -> Iterator[Row]:
    for name, arguments in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            run = partial(
                subprocess.run, [sys.executable, *arguments], env=environment, capture_output=True, check=True
            )
            first, later = best_seconds(run, run, rounds=1)
        target = ("15 s", first <= 15) if name.startswith("demo") else ()
        yield Row(name, f"{first:.1f} s at first, then {later:.1f} s", *target)
