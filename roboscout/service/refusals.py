"""Counts the frames that were refused, and logs each cause at a bounded rate."""

from collections import Counter

from roboscout.errors import FrameError
from roboscout.service.logs import BoundedLog


class Refusals:
    def __init__(self) -> None:
        self.by_cause: Counter[str] = Counter()
        self._warnings = BoundedLog()

    def add(self, error: FrameError) -> None:
        self.by_cause[error.cause] += 1
        self._warnings.warning("frame refused", error.cause, cause=error.cause, detail=str(error))

    def add_stranger(self) -> None:
        self._warnings.warning("a client was refused: its key is not in the allowed list")
