"""Where structlog writes, and how a log is kept from flooding or blocking."""

import os
import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_MAX_QUEUED_LINES = 1000
_MAX_KINDS = 1000
_MAX_VALUE_LENGTH = 2000
_LAST_LINES_S = 0.5


def printable(text: str) -> str:
    """A sentence may quote a feed's names, which must not move the cursor or start a line."""
    return text if text.isprintable() else "".join(one if one.isprintable() else ascii(one)[1:-1] for one in text)


def _escape_message(_logger: object, _level: str, entry: Any) -> Any:
    return entry | {"event": printable(str(entry["event"]))}


def _processors(json: bool) -> list[Any]:
    """Both forms quote what users sent, so a name cannot forge a line."""
    import structlog

    plain = structlog.dev.ConsoleRenderer(colors=False, repr_native_str=True, sort_keys=False, pad_event_to=0)
    return [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso" if json else "%Y-%m-%d %H:%M:%S", utc=json),
        *([structlog.processors.JSONRenderer()] if json else [_escape_message, plain]),
    ]


class _Log:
    """structlog's logger, imported at the first line: that takes a tenth of a second, and most commands log nothing."""

    def __getattr__(self, level: str) -> Any:
        import structlog

        if structlog.is_configured():
            return getattr(structlog.get_logger(), level)
        # Left alone, structlog would write into the results.
        return getattr(structlog.wrap_logger(structlog.WriteLogger(sys.stderr), _processors(json=False)), level)


log = _Log()


@contextmanager
def logging_in_background(json: bool = False) -> Iterator[None]:
    """While nobody reads stderr, lines are dropped and counted instead of stopping the program."""
    import structlog

    stderr: Any = _BackgroundStderr()
    structlog.configure(_processors(json), logger_factory=structlog.WriteLoggerFactory(stderr))
    try:
        yield
    finally:
        stderr.close()
        structlog.configure(logger_factory=structlog.WriteLoggerFactory(sys.stderr))


class BoundedLog:
    """Writes each kind of warning at most once in `interval_s`, with the number of times that it was left out."""

    def __init__(self, interval_s: float = 5.0) -> None:
        self._interval_s = interval_s
        self._kinds: dict[tuple[str, str], tuple[float, int]] = {}

    def warning(self, message: str, kind: str = "", **fields: object) -> None:
        now = time.monotonic()
        next_at, left_out = self._kinds.get((message, kind), (now, 0))
        if now < next_at:
            self._kinds[message, kind] = next_at, left_out + 1
            return
        if len(self._kinds) >= _MAX_KINDS:
            self._kinds.clear()
        self._kinds[message, kind] = now + self._interval_s, 0
        short = {key: value[:_MAX_VALUE_LENGTH] if isinstance(value, str) else value for key, value in fields.items()}
        log.warning(message, **short, **({"similar_left_out": left_out} if left_out else {}))


class _BackgroundStderr:
    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._dropped = 0
        self._thread = threading.Thread(target=self._write_lines, daemon=True)
        self._thread.start()

    def write(self, line: str) -> None:
        if self._lines.qsize() < _MAX_QUEUED_LINES:
            self._lines.put(line)
        else:
            self._dropped += 1

    def flush(self) -> None:
        pass

    def close(self) -> None:
        self._lines.put("")
        self._thread.join(_LAST_LINES_S)

    def _write_lines(self) -> None:
        while line := self._lines.get():
            # Not through sys.stderr: a thread that is stuck with its lock would abort the interpreter's exit.
            with suppress(OSError):
                os.write(2, line.encode(errors="backslashreplace"))
            if self._dropped and self._lines.empty():
                dropped, self._dropped = self._dropped, 0
                log.warning("log lines dropped while stderr was not read", lines=dropped)
