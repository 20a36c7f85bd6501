"""Recordings in every form, read as one stream of frames."""

from collections.abc import Iterator
from importlib import import_module
from os import PathLike
from pathlib import Path

from roboscout.errors import InputError
from roboscout.frames import Frame
from roboscout.service.recordings.skips import Skips

__all__ = ["read_frames"]

_READERS = {".jsonl": "jsonl", ".rcg": "sim2d"}


def read_frames(path: str | PathLike[str], *, stream: str | None = None, profile: str | None = None) -> Iterator[Frame]:
    file = Path(path)
    if file.is_dir():
        file = next(file.glob("match.*"))
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    if suffix not in _READERS:
        raise InputError(f"{file}: not a recording")
    skips = Skips(file)
    for frame in skips.watch(import_module(f"{__name__}.{_READERS[suffix]}").read(file, skips)):
        frame.stream = stream or frame.stream
        frame.profile = profile or frame.profile
        yield frame
