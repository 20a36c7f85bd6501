"""Logs of the RoboCup 2D league's server: text versions 4, 5 and 6, and JSON."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from roboscout.errors import FrameError, InputError
from roboscout.frames import MAX_COORDINATE, MAX_ROBOTS, Frame, RobotKey
from roboscout.service.recordings.files import read_lines
from roboscout.service.recordings.skips import Skips

CYCLES_PER_SECOND = 10

_RESTARTS = (
    "kick_off kick_in free_kick corner_kick goal_kick indirect_free_kick penalty_kick penalty_ready penalty_taken"
)
_PLAYING_MODES = {b"play_on", b"drop_ball"} | {f"{mode}_{side}".encode() for mode in _RESTARTS.split() for side in "lr"}

# The server's y points down and its angles are in degrees.
_TO_OUR_AXES = np.array([1.0, -1.0, -math.pi / 180])

_TEXT_LINE = re.compile(rb"\s*\((?:show (\d{1,9} )?|playmode \d+ (\w+))")
_TEXT_BALL = re.compile(rb"\(\(b\) ([^ ]+) ([^ )]+)")
_TEXT_PLAYER = re.compile(rb"\(\(([lr] \d{1,9})\) [^ ]+ ([^ ]+) ([^ ]+) ([^ ]+) [^ ]+ [^ ]+ ([^ )]+)")
_JSON_LINE = re.compile(rb'\s*\{\s*"(?:show"(?:[^{]*\{\s*"time"\s*:\s*(\d{1,9})\b)?|playmode".*"mode"\s*:\s*"(\w+))')

# The ball's x and y, each player on the field as b"l 7", and the players' x, y and body angle in one flat list.
_Show = tuple[float, float, tuple[bytes, ...], Sequence[float]]


def read(path: Path, skips: Skips) -> Iterator[Frame]:
    """One frame a cycle. In a stoppage the server repeats a cycle while it moves the players; the first one counts."""
    lines = ((number, line) for number, line in read_lines(path) if line)
    _, header = next(lines, (0, b""))
    kind_of_line, parse_show = _dialect(path, header.strip())
    playing, last_cycle = None, None
    was_playing = interrupted = False
    for number, line in lines:
        if not (kind := kind_of_line.match(line)):
            if line.startswith(b'{"type":"show"'):
                raise InputError(f"{path}:{number}: this is an early JSON layout; that of server version 19 is read")
            continue
        cycle, mode = kind.groups()
        if mode:
            playing = mode in _PLAYING_MODES
            # A stoppage can begin and end within one repeated cycle, and must still show in a frame.
            interrupted |= was_playing and not playing
        elif cycle is None:
            skips.add(number, FrameError("the show line does not start with its cycle", "missing_key"))
        elif cycle != last_cycle:
            try:
                frame = _frame(int(cycle), parse_show(line), playing and not interrupted)
            except FrameError as error:
                skips.add(number, error)
            else:
                last_cycle, was_playing, interrupted = cycle, bool(frame.playing), False
                yield frame


def _dialect(path: Path, header: bytes) -> tuple[re.Pattern[bytes], Callable[[bytes], _Show]]:
    if header in (b"ULG4", b"ULG5", b"ULG6"):
        return _TEXT_LINE, _parse_text
    if header == b"[":
        return _JSON_LINE, _parse_json
    if header[:4] in (b"ULG\x02", b"ULG\x03"):
        found = f"a binary 2D-league log of version {header[3]}"
    elif re.fullmatch(rb"ULG\d{1,3}", header):
        found = f"a 2D-league log of version {header[3:].decode()}"
    else:
        found = "not a 2D-league log, which starts with a line of ULG4, ULG5, ULG6 or ["
    raise InputError(f"{path}:1: this is {found}. Versions 4, 5, 6 and JSON are read.")


def _parse_text(line: bytes) -> _Show:
    ball = _TEXT_BALL.search(line)
    players = _TEXT_PLAYER.findall(line)
    if not ball or len(players) != line.count(b"((") - 1 or line.count(b"(") != line.count(b")"):
        raise FrameError("the show line is incomplete", "undecodable")
    names = []
    values: list[float] = []
    try:
        for name, state, x, y, body in players:
            if state.strip(b"0x"):
                names.append(name)
                values += (float(x), float(y), float(body))
        return float(ball[1]), float(ball[2]), tuple(names), values
    except ValueError:
        raise FrameError("a position or an angle is not a number", "wrong_type") from None


class _JsonBall(msgspec.Struct, gc=False):
    x: float
    y: float


class _JsonPlayer(_JsonBall, gc=False):
    side: Literal["l", "r"]
    unum: int
    state: int
    body: float


class _JsonShow(msgspec.Struct, gc=False):
    ball: _JsonBall
    players: list[_JsonPlayer]


_JSON_SHOW = msgspec.json.Decoder(dict[str, _JsonShow])


def _parse_json(line: bytes) -> _Show:
    try:
        show = _JSON_SHOW.decode(line.rstrip(b", \t"))["show"]
    except (ValueError, RecursionError) as error:
        raise FrameError(f"cannot be decoded: {error}", "undecodable") from None
    players = [player for player in show.players if player.state]
    names = tuple([f"{player.side} {player.unum}".encode() for player in players])
    return show.ball.x, show.ball.y, names, [value for p in players for value in (p.x, p.y, p.body)]


def _frame(cycle: int, show: _Show, playing: bool | None) -> Frame:
    ball_x, ball_y, names, values = show
    if not math.hypot(ball_x, ball_y, *values) <= MAX_COORDINATE:
        raise FrameError("a position or an angle is not a finite number in range", "not_finite")
    poses = np.array(values, np.float64).reshape(-1, 3)
    poses *= _TO_OUR_AXES
    t = cycle / CYCLES_PER_SECOND
    return Frame(t, _robots(names), poses, (ball_x, -ball_y), profile="sim2d", left_team="left", playing=playing)


@lru_cache(maxsize=16)
def _robots(names: tuple[bytes, ...]) -> tuple[RobotKey, ...]:
    robots = tuple([("left" if name.startswith(b"l") else "right", int(name[2:])) for name in names])
    if len(robots) > MAX_ROBOTS or not all(0 <= number < 10**9 for _, number in robots):
        raise FrameError(f"more than {MAX_ROBOTS} players, or a uniform number out of range", "over_limit")
    if len(set(robots)) < len(robots):
        raise FrameError("a player is listed twice", "repeated_id")
    return robots
