"""JSON Lines: one frame a line."""

from collections.abc import Iterator
from pathlib import Path

from roboscout.errors import FrameError
from roboscout.frames import Frame
from roboscout.service.recordings.files import read_lines
from roboscout.service.recordings.skips import Skips


def read(path: Path, skips: Skips) -> Iterator[Frame]:
    for number, line in read_lines(path):
        if line.strip():
            try:
                yield Frame.from_json(line)
            except FrameError as error:
                skips.add(number, error)
