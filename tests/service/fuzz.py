"""Fuzzes one target with atheris, which must be installed: python -m tests.service.fuzz frames -max_total_time=180"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris
import structlog

_BEHAVIORS = Path(__file__).parents[2] / "roboscout" / "behaviors"
# numba cannot compile instrumented bytecode.
_KERNELS = [
    f"roboscout.behaviors.{path.stem}" for path in _BEHAVIORS.glob("*.py") if "roboscout.kernel" in path.read_text()
]
with atheris.instrument_imports(include=["roboscout", "yaml"], exclude=_KERNELS):
    from tests.service.fuzz_targets import TARGETS

if __name__ == "__main__":
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    name, *flags = sys.argv[1:]
    check, seeds = TARGETS[name]
    with tempfile.TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus")).mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
            check(Path(folder), seed)
        atheris.Setup([sys.argv[0], str(corpus), *flags], partial(check, Path(folder)))
        atheris.Fuzz()
