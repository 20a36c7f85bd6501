"""What happens to the malformed frames of a recording."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import structlog

from roboscout.errors import FrameError, InputError
from roboscout.frames import Frame

MAX_LOGGED = 10
MAX_BAD_AT_START = 1000


class Skips:
    """Counts them by cause and logs the first few. A file with nothing else in it is refused."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.causes: Counter[str] = Counter()
        self._unlogged: list[str] = []
        self._any_good = False

    def add(self, place: int | str, error: FrameError) -> None:
        """`place` is a line number, or words such as "record 7"."""
        self.causes[error.cause] += 1
        if self.causes.total() <= MAX_LOGGED:
            self._unlogged.append(f"{self.path}:{place}: {error}")
        if self._any_good:
            self._log()
        elif self.causes.total() >= MAX_BAD_AT_START:
            raise self._refusal()

    def watch(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        first = next(frames, None)
        if first is None:
            raise self._refusal()
        self._any_good = True
        self._log()
        yield first
        yield from frames
        if self.causes:
            structlog.get_logger().warning("frames skipped", file=str(self.path), **self.causes)

    def _log(self) -> None:
        while self._unlogged:
            structlog.get_logger().warning("skipped a malformed frame", cause=self._unlogged.pop(0))

    def _refusal(self) -> InputError:
        if not self._unlogged:
            return InputError(f"{self.path}: there are no frames in this recording")
        return InputError(f"{self._unlogged[0]}\n  No usable frame was found; {self.causes.total()} are malformed.")
