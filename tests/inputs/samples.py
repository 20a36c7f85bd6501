"""Small recordings in each form."""

import json

from roboscout import read_frames
from roboscout.frames import Frame
from roboscout.service.recordings import McapWriter


def as_dicts(frames):
    return [frame.to_dict() for frame in frames]


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return as_dicts(read_frames(path, **options))


def jsonl(frames):
    return "".join(json.dumps(frame.to_dict() if isinstance(frame, Frame) else frame) + "\n" for frame in frames)


def csv_text(frames):
    rows = ["t,team,id,x,y,heading"]
    for frame in frames:
        rows += [f"{frame.t},ball,,{frame.ball[0]},{frame.ball[1]},"] if frame.ball else []
        for (team, number), (x, y, heading) in zip(frame.robots, frame.poses.tolist(), strict=True):
            rows.append(f"{frame.t},{team},{number},{x},{y},{heading}")
    return "\n".join(rows) + "\n"


def write_mcap(path, frames):
    with McapWriter(path, overwrite=True) as writer:
        for frame in frames:
            writer.write(frame)
    return path


def show(cycle, ball="1.5 -2", players=(("l", 7, "0x1", "-10.5", "4", "90"), ("r", 11, "0x9", "20", "-3", "-45"))):
    """A line of a 2D-league log."""
    parts = [
        f"(({side} {number}) 3 {state} {x} {y} 0.1 0.2 {body} 15 (v h 180) (fp 0 0) (s 8000 1 1 130600) (c 0 0 9 0))"
        for side, number, state, x, y, body in players
    ]
    return f"(show {cycle} ((b) {ball} 0.3 0.4) {' '.join(parts)})\n"


def json_show(cycle):
    players = [
        {"side": "l", "unum": 7, "state": 1, "x": -10.5, "y": 4, "vx": 0.1, "body": 90},
        {"side": "r", "unum": 11, "state": 9, "x": 20, "y": -3, "vx": 0.1, "body": -45},
        {"side": "r", "unum": 2, "state": 0, "x": 3, "y": -37, "vx": 0, "body": 0},
    ]
    return json.dumps({"show": {"time": cycle, "ball": {"x": 1.5, "y": -2}, "players": players}}) + ",\n"
