"""`report` as a whole process, beside `analyze`, which reads and recognizes the same recording and no more."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import MATCH_DATA, Row, best_seconds, run_command

REAL_MATCHES = {
    "5 s of Small Size": "ssl/kiks_erforce",
    "12 min of Small Size": "ssl/robocin_zjunlict",
    "10 min of the 2D league, 22 robots": "sim2d/check/m11_cyrus_helios",
}


def compare(name: str, match: Path, out: Path) -> Iterator[Row]:
    memory = []
    report_s, analyze_s = best_seconds(
        lambda: memory.append(run_command("report", match, "--out", out)[2]),
        lambda: run_command("analyze", match),
        rounds=2,
    )
    yield Row(
        f"report, {name}", f"{report_s:.2f} s, {report_s / analyze_s:.2f} times analyze, at most {min(memory):.0f} MB"
    )
    megabytes = out.stat().st_size / 1e6
    target = ("under 10 MB", megabytes < 10) if name.startswith("10 min") else ()
    yield Row(f"report's size, {name}", f"{megabytes:.2f} MB", *target)


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as temporary:
        out, match = Path(temporary, "report.html"), Path(temporary, "match")
        for name, folder in REAL_MATCHES.items():
            if (MATCH_DATA / folder).is_dir():
                yield from compare(name, MATCH_DATA / folder, out)
        for minutes in (1, 10):
            run_command(
                "simulate", "--seconds", 60 * minutes, "--seed", 71, "--players", 11, "--out", f"{match}{minutes}"
            )
            yield from compare(f"{minutes} min of the simulator, 22 robots", Path(f"{match}{minutes}"), out)
