"""JSON Lines: one frame a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from roboscout.errors import FrameError
from roboscout.frames import Frame
from roboscout.service.recordings.files import read_lines
from roboscout.service.recordings.skips import Skips

_KEYS = "t robots ball stream profile left_team playing field keepers team id x y heading length width goal_width"
_KEY = re.compile(rf'"(?:{"|".join(_KEYS.split())})"\s*:'.encode(), re.IGNORECASE)
_CAPITAL_IN_KEY = re.compile(rb'[A-Z][a-z_]{0,9}"\s*:')


def read(path: Path, skips: Skips) -> Iterator[Frame]:
    for number, line in read_lines(path):
        if not line.strip():
            continue
        # An unknown key is ignored, so "Ball" would lose the ball without a word.
        if not line.islower() and _CAPITAL_IN_KEY.search(line):
            line = _KEY.sub(lambda key: key[0].lower(), line)
        try:
            yield Frame.from_json(line)
        except FrameError as error:
            skips.add(number, error)
