"""What the fuzzers share. They need atheris, which is no dependency of the project."""

import math
import struct
import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

_ROOT = Path(__file__).parents[1]
# Parsers in C hide their comparisons from the fuzzer, so it is given values that are odd but well formed.
_WORDS = [
    *rb'null true -1 1e308 1e-320 18446744073709551616 nan inf "" "1" "01" "1.0" [] \u0000 \ud800 \r \n \"'.split(),
    *(struct.pack("<d", x) for x in (0, math.nan, math.inf, 1e300)),
]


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
        words = Path(folder, "words")
        words.write_text("\n".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"' for word in _WORDS))
        atheris.Setup([sys.argv[0], str(corpus), f"-dict={words}", *flags], partial(check, Path(folder)))
        atheris.Fuzz()
