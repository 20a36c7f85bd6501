"""Messages that are no frame, of every kind that the daemon must refuse."""

import math

import msgpack

from roboscout.frames import MAX_FRAME_BYTES, MAX_ROBOTS

_ROBOT = {"team": "blue", "id": 3, "x": 0.0, "y": 0.0}


def _frame(**changes):
    return msgpack.packb({"t": 1.0, "robots": [_ROBOT]} | changes)


MALFORMED = [
    ("undecodable", b""),
    ("undecodable", b"\xc1"),
    ("undecodable", _frame()[:-3]),
    ("undecodable", _frame() + b"trailing"),
    ("undecodable", b"\x81\xa1z" + b"\x91" * 60_000),
    ("over_limit", b"\x82\xa1t\x01\xa6robots\xdd\xff\xff\xff\xff"),
    ("wrong_type", b'{"t": 1.0, "robots": []}'),
    ("wrong_type", msgpack.packb([1, 2, 3])),
    ("wrong_type", msgpack.packb({b"t": 1.0, b"robots": []})),
    ("wrong_type", _frame(t="noon")),
    ("wrong_type", _frame(robots=[_ROBOT | {"id": 1.5}])),
    ("wrong_type", _frame(robots={"3": _ROBOT}, playing=False)),
    ("wrong_type", _frame(ball=msgpack.ExtType(5, b"x"))),
    ("missing_key", msgpack.packb({"robots": []})),
    ("missing_key", _frame(robots=[{"team": "blue", "id": 3, "x": 0.0}], left_team="yellow")),
    ("not_finite", _frame(t=math.nan)),
    ("not_finite", _frame(ball={"x": math.inf, "y": 0.0})),
    ("repeated_id", _frame(robots=[_ROBOT, _ROBOT], profile="sim2d")),
    ("over_limit", _frame(robots=[_ROBOT | {"id": number} for number in range(MAX_ROBOTS + 1)])),
    ("over_limit", _frame(stream="s" * 1000)),
    ("too_large", _frame(padding="x" * MAX_FRAME_BYTES)),
    ("unknown_profile", _frame(profile="chess\n2027 [info] forged line")),
]
