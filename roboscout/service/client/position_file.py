"""Remembers, across a subscriber's restarts, how far it got with each daemon."""

import os
from pathlib import Path

import msgspec

from roboscout.errors import InputError
from roboscout.service.client.order import Position
from roboscout.service.transport.messages import DECODE_ERRORS

FORMAT_VERSION = 1
_MAX_BYTES = 1 << 20


class _Stored(msgspec.Struct):
    v: int
    positions: msgspec.Raw


class PositionFile:
    def __init__(self, path: Path) -> None:
        self._file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), "r+b", buffering=0)
        text = self._file.read(_MAX_BYTES)
        self._length = len(text)
        try:
            self.positions = _parse(text) if text else {}
        except DECODE_ERRORS as error:
            self._file.close()
            raise InputError(f"{path}: not a usable position file: {error}") from None

    def save(self, daemon: str, position: Position) -> None:
        """One write in place, padded with spaces: cheap enough for every event, and a kill cannot tear it."""
        self.positions[daemon] = position
        text = msgspec.json.encode({"v": FORMAT_VERSION, "positions": self.positions}).ljust(self._length)
        self._file.seek(0)
        self._file.write(text)
        self._length = len(text)

    def close(self) -> None:
        self._file.close()


def _parse(text: bytes) -> dict[str, Position]:
    stored = msgspec.json.decode(text, type=_Stored)
    if stored.v > FORMAT_VERSION:
        raise ValueError(f"it has version {stored.v}, and this release reads up to {FORMAT_VERSION}")
    return msgspec.json.decode(stored.positions, type=dict[str, Position])
