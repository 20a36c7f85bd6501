"""`explain` early and late in a match, beside `analyze` of all of it. Whole processes."""

import tempfile
from collections.abc import Callable, Iterator

from benchmarks.harness import Row, best_seconds, run_command


def command(line: str, *more: str) -> Callable[[], object]:
    return lambda: run_command(*line.split(), *more)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        command("simulate --seconds 600 --seed 8001 --players 11 --out", folder)()
        ask = "explain --team blue --id 3 --behavior pass --at"
        early, late, whole = best_seconds(
            command(f"{ask} 5", folder), command(f"{ask} 595", folder), command("analyze --json", folder), rounds=3
        )
    for name, seconds in (("5 s", early), ("595 s", late)):
        yield Row(f"explain at {name} of a ten-minute match", f"{seconds:.2f} s, {seconds / whole:.2f} times analyze")
