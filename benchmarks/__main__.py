"""`python -m benchmarks [NAME...]` runs `measure()` of each bench_NAME.py, and fails if a target is missed."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    every = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    missed = False
    for name in sys.argv[1:] or every:
        print(f"== {name}", flush=True)
        for row in import_module(f"benchmarks.bench_{name}").measure():
            print(row, flush=True)
            missed |= row.met is not None and not row.met
    sys.exit(int(missed))
