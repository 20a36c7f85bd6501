"""What the fuzzers share. They need atheris, which is no dependency of the project."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

_ROOT = Path(__file__).parents[1]


def instrumented(*packages):
    """For the imports within. numba cannot compile instrumented bytecode, so modules with kernels are left out."""
    files = (path for path in _ROOT.glob("roboscout/**/*.py") if "roboscout.kernel " in path.read_text())
    kernels = [".".join(path.relative_to(_ROOT).with_suffix("").parts) for path in files]
    return atheris.instrument_imports(include=packages, exclude=kernels)


def fuzz(check, seeds, flags):
    """Calls `check(folder, data)` until it fails, or libFuzzer's flags end the run."""
    with tempfile.TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus")).mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
            check(Path(folder), seed)
        atheris.Setup([sys.argv[0], str(corpus), *flags], partial(check, Path(folder)))
        atheris.Fuzz()
