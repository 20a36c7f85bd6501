"""The long forms of the reliability tests, with real processes on loopback. Takes about five minutes."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from benchmarks.service_load import REAL_MATCH, simulated
from roboscout import Recognizer, read_frames
from tests.scenes import run
from tests.service import ordeals
from tests.service.crowd import crowd, crowd_config
from tests.service.daemon_process import DaemonProcess


def kills(folder: Path) -> Iterator[Row]:
    heard, journal = ordeals.kills(folder, 100)
    whole = heard == journal and [event["seq"] for event in heard] == list(range(1, len(heard) + 1))
    yield Row(
        "100 kills under load", f"{len(heard)} events heard, {len(journal)} journaled", "the same, in order", whole
    )
    left_open = len(ordeals.unpaired(heard))
    yield Row("  executions without exactly one end", str(left_open), "none", not left_open)


def stall(folder: Path) -> Iterator[Row]:
    with DaemonProcess(folder, "--config", crowd_config(folder)) as daemon, daemon.subscriber() as stalled:
        daemon.play(crowd(2500))
        last = daemon.status().seq
        for name, events in (("stalls through", daemon.drain(stalled)), ("joins after", daemon.journal())):
            whole = [event.seq for event in events] == list(range(1, last + 1))
            yield Row(f"a subscriber that {name} {last} events", f"gets {len(events)}", "each once, in order", whole)


def malformed(folder: Path) -> Iterator[Row]:
    frames = list(read_frames(REAL_MATCH)) if REAL_MATCH.exists() else simulated(100)
    clean = run(Recognizer(), frames)
    with DaemonProcess(folder) as daemon:
        events, causes = ordeals.malformed_mix(daemon, frames, 100_000)
    yield Row(
        f"{causes.total()} malformed messages among {len(frames)} frames, under a memory cap",
        f"{len(events)} events, {len(clean)} in the clean run",
        "the same events",
        events == clean,
    )


def day(folder: Path) -> Iterator[Row]:
    match = list(read_frames(REAL_MATCH)) if REAL_MATCH.exists() else simulated(300)[::6]
    # An hour passes in seconds here. With the usual 5 s of silence, dozens of finished games would count as live.
    (config := folder / "settings.yaml").write_text("silent_after_s: 0.3")
    with DaemonProcess(folder, "--config", config) as daemon:
        first, *later = ordeals.tournament(daemon, match, hours=24)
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
