"""Warnings about a recording: logged at once, or held for a caller who will log them elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from roboscout.service.logs import log

Notice = tuple[str, dict[str, Any]]

_held: ContextVar[list[Notice] | None] = ContextVar("held", default=None)


def warn(message: str, **details: Any) -> None:
    if (held := _held.get()) is not None:
        held.append((message, details))
    else:
        log.warning(message, **details)


@contextmanager
def held_notices() -> Iterator[list[Notice]]:
    notices: list[Notice] = []
    token = _held.set(notices)
    try:
        yield notices
    finally:
        _held.reset(token)
