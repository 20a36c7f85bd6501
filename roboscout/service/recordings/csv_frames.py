"""CSV recordings: one object a row, and the rows of one moment together."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from roboscout.errors import FrameError, InputError
from roboscout.frames import MAX_COORDINATE, MAX_ROBOTS, MAX_TIME, Frame, RobotKey
from roboscout.service.recordings.skips import Skips
from roboscout.service.recordings.tables import Table, is_blank

_BALL = ("ball", 0)
_USUAL_TEAMS = ("ball", "blue", "yellow", "left", "right")
_MAX_REMEMBERED = 4096

_Poses = dict[RobotKey, tuple[float, float, float]]


def read(path: Path, skips: Skips) -> Iterator[Frame]:
    """A bad row costs only that object in that frame."""
    table = Table(path, ("t", "team", "id", "x", "y"), ("heading",))
    objects = _Objects(table)
    now, now_cell = -math.inf, None
    poses: _Poses = {}
    for row in table.rows():
        try:
            t_cell, team, number, x, y, heading = table.cells(row)
            if t_cell != now_cell:
                t = table.number("t", t_cell, MAX_TIME)
                if t < now:
                    raise InputError(f"{path}:{table.line}: t goes back from {now} to {t}. Sort the rows by t.")
                if t > now and poses:
                    yield _frame(now, poses)
                    poses = {}
                now, now_cell = t, t_cell
            key = objects.key(team, number)
            if pose := _pose(table, x, y, heading):
                if poses.get(key, pose) != pose:
                    raise FrameError(f"{key[0]!r} {key[1]} is in two places at t = {now}", "repeated_id")
                if key != _BALL and len(poses) - (_BALL in poses) >= MAX_ROBOTS:
                    raise FrameError(f"more than {MAX_ROBOTS} robots at t = {now}", "over_limit")
                poses[key] = pose
        except FrameError as error:
            skips.add(table.line, error)
    if poses:
        yield _frame(now, poses)


class _Objects:
    """Team names that differ only in letter case are one team."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._spellings = {team: team for team in _USUAL_TEAMS}
        self._keys: dict[tuple[str, str], RobotKey] = {}

    def key(self, team_cell: str, id_cell: str) -> RobotKey:
        if key := self._keys.get((team_cell, id_cell)):
            return key
        team = self._table.name("team", team_cell)
        team = self._spellings.get(team.casefold(), team)
        key = _BALL if team == "ball" else (team, self._table.whole_number("id", id_cell))
        if len(self._keys) < _MAX_REMEMBERED:
            self._spellings[team.casefold()] = team
            self._keys[team_cell, id_cell] = key
        return key


def _pose(table: Table, x: str, y: str, heading: str) -> tuple[float, float, float] | None:
    """None for an object that is unseen."""
    if is_blank(x) and is_blank(y):
        return None
    angle = math.nan if is_blank(heading) else table.number("heading", heading, MAX_COORDINATE)
    return table.number("x", x, MAX_COORDINATE), table.number("y", y, MAX_COORDINATE), angle


def _frame(t: float, poses: _Poses) -> Frame:
    ball = poses.pop(_BALL, None)
    return Frame(t, tuple(poses), np.array(list(poses.values()), np.float64).reshape(-1, 3), ball and ball[:2])
