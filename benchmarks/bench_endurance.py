"""The long forms of the reliability tests, with real processes on loopback. Takes about ten minutes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from benchmarks.service_load import REAL_MATCH, simulated
from roboscout import Frame, Recognizer, read_frames
from tests.scenes import run
from tests.service import ordeals
from tests.service.crowd import crowd, crowd_config
from tests.service.daemon_process import DaemonProcess


def match_frames() -> list[Frame]:
    return list(read_frames(REAL_MATCH)) if REAL_MATCH.exists() else simulated(300)[::6]


def by_kind(kinds: Iterable[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in sorted(Counter(kinds).items()))


def kills(folder: Path) -> Iterator[Row]:
    for name, match in (("under load", None), ("in a match, with default settings", match_frames())):
        (own := folder / name).mkdir()
        heard, journal = ordeals.kills(own, 100, match=match)
        whole = heard == journal and [event["seq"] for event in heard] == list(range(1, len(heard) + 1))
        measured = f"{len(heard)} events heard, {len(journal)} journaled ({by_kind(x['kind'] for x in journal)})"
        yield Row(f"100 kills {name}", measured, "the same, in order", whole)
        left_open = len(ordeals.unpaired(heard))
        yield Row("  executions without exactly one end, or plays one outcome", str(left_open), "none", not left_open)


def stall(folder: Path) -> Iterator[Row]:
    with DaemonProcess(folder, "--config", crowd_config(folder)) as daemon, daemon.subscriber() as stalled:
        daemon.play(crowd(2500))
        last = daemon.status().seq
        for name, events in (("stalls through", daemon.drain(stalled)), ("joins after", daemon.journal())):
            whole = [event.seq for event in events] == list(range(1, last + 1))
            yield Row(f"a subscriber that {name} {last} events", f"gets {len(events)}", "each once, in order", whole)


def malformed(folder: Path) -> Iterator[Row]:
    frames = match_frames()
    clean = run(Recognizer(), frames)
    with DaemonProcess(folder) as daemon:
        events, causes = ordeals.malformed_mix(daemon, frames, 100_000)
    yield Row(
        f"{causes.total()} malformed messages among {len(frames)} frames, under a memory cap",
        f"{len(events)} events ({by_kind(event.kind for event in events)}), {len(clean)} in the clean run",
        "the same events",
        events == clean,
    )


def day(folder: Path) -> Iterator[Row]:
    with DaemonProcess(folder) as daemon:
        first, *later = ordeals.tournament(daemon, match_frames(), hours=24)
        events = daemon.status().seq
    growth = max(later) / first - 1
    yield Row(
        f"24 hours of match time at 10 Hz, 288 streams, {events} events",
        f"{first / 1e6:.0f} MB in the first hour, at most {growth:+.1%} later",
        "under +5%",
        growth < 0.05,
    )


def measure() -> Iterator[Row]:
    for ordeal in (stall, malformed, day, kills):
        with TemporaryDirectory() as folder:
            yield from ordeal(Path(folder))
