"""Frames of 22 robots for the benchmarks of the daemon."""

from collections.abc import Iterator

from benchmarks.harness import MATCH_DATA
from roboscout.frames import Frame
from roboscout.service.recordings import read_frames
from roboscout.simulator.match import Match

REAL_MATCH = MATCH_DATA / "sim2d" / "check" / "m11_cyrus_helios"


def simulated(seconds: float, seed: int = 9001, players: int = 11) -> list[Frame]:
    return list(Match(seed, players=players).frames(seconds))


def matches(seconds: float) -> Iterator[tuple[str, list[Frame]]]:
    yield "simulated Small Size match", simulated(seconds)
    if REAL_MATCH.exists():
        yield "2D-league match", list(read_frames(REAL_MATCH))
