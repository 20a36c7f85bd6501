"""A bag as frames. All its poses are read before the first frame, since a robot or the map may turn up late."""

from collections.abc import Iterator, Mapping
from heapq import merge
from operator import attrgetter
from pathlib import Path

import numpy as np

from roboscout.config.bodies import Bodies
from roboscout.errors import InputError
from roboscout.frames import DEFAULT_STREAM, MAX_COORDINATE, MAX_NAME_LENGTH, Frame, RobotKey
from roboscout.service.recordings.about import About
from roboscout.service.recordings.assembly import assemble
from roboscout.service.recordings.notices import held_notices, warn
from roboscout.service.recordings.roles import assign, listed, profile_for, role_name, up_axis
from roboscout.service.recordings.rotations import on_floor
from roboscout.service.recordings.skips import Skips
from roboscout.service.ros.links import read_links
from roboscout.service.ros.robots import find_robots, odometry_for
from roboscout.service.ros.stamps import runs
from roboscout.service.ros.storage import Bag
from roboscout.service.ros.tree import Track, Tree

_ROWS_AT_A_TIME = 4096


def read_bag(path: Path, skips: Skips, bodies: Bodies, about: About) -> Iterator[Frame]:
    bag = Bag(path, skips)
    trees = [Tree(links) for links in runs(path, read_links(bag, skips))]
    whole = Tree(link for tree in trees for link in tree.links.values())
    roles = assign(path, find_robots(whole), [x for x in whole.links if whole.chain(x)], bodies)
    if all(link.static for source in roles.values() for link in whole.chain(source)):
        skips.raise_first()
        raise InputError(_no_poses(bag, whole))
    roots = {key: whole.root(source) for key, source in roles.items()}
    odometry = {key: odometry_for(whole, source) for key, source in roles.items()}
    streams = _streams(path, roots, bodies)

    def tracks(tree: Tree) -> dict[RobotKey, Track]:
        here = {
            key: source for key, source in roles.items() if source in tree.links and tree.root(source) == roots[key]
        }
        return {
            key: tree.corrected(driven, source) if (driven := odometry[key]) in tree.links else tree.track(source)
            for key, source in here.items()
        }

    found = [tracks(tree) for tree in trees]
    ranges = np.max([np.ptp(track.places, axis=0) for run in found for track in run.values()], axis=0)
    up = bodies.up or up_axis(*ranges[1:]) or "z"
    about.tell("Read as a ROS bag, by header stamps" + ", with y up" * (up == "y"))
    for key, source in roles.items():
        helped = f" and {odometry[key]}" * bool(odometry[key])
        about.tell(f"  {role_name(key)}: {source}{helped} in {roots[key] or 'no named frame'}")
    if unused := [x for x in whole.links if x.startswith("/") and x not in (*roles.values(), *odometry.values())]:
        about.tell(f"  not used: {listed(sorted(unused))}")
    for tree, run in zip(trees, found, strict=True):
        about.log_time = _LogClock(tree)
        by_stream = [{key: run[key] for key in keys if key in run} for keys in streams.values()]
        parts = [_frames(one, up, profile_for(roles), name) for name, one in zip(streams, by_stream, strict=True)]
        yield from parts[0] if len(parts) == 1 else merge(*parts, key=attrgetter("t"))


def _streams(path: Path, roots: Mapping[RobotKey, str], bodies: Bodies) -> dict[str, list[RobotKey]]:
    """Distances between bodies in different trees mean nothing, so each tree is a stream."""
    named = list(dict.fromkeys(filter(None, roots.values())))
    if len(named) < 2 or bodies.shared_origin:
        return {DEFAULT_STREAM: list(roots)}
    warn(
        "no transform joins these frames, so each is a stream of its own and no pair spans two. "
        "If they have one origin, set `bodies: {shared_origin: true}`",
        file=str(path),
        frames=listed(named),
    )
    return {
        name[-MAX_NAME_LENGTH:]: [key for key, root in roots.items() if (root or named[0]) == name] for name in named
    }


def _frames(tracks: Mapping[RobotKey, Track], up: str, profile: str | None, stream: str) -> Iterator[Frame]:
    """A frame for each stamp. What never moves is told whenever the fastest body is."""
    if not tracks:
        return
    fastest = max((track.t for track in tracks.values()), key=len)
    times = [track.t if len(track.t) else fastest for track in tracks.values()]
    floors = [on_floor(track.places, track.turns, up) for track in tracks.values()]
    poses = np.vstack([np.broadcast_to(rows, (len(t), 4)) for t, rows in zip(times, floors, strict=True)])
    t, who = np.concatenate(times), np.repeat(np.arange(len(times)), [len(t) for t in times])
    order = np.argsort(t, kind="stable")
    order = order[np.abs(poses[:, [0, 1, 3]]).max(axis=1)[order] <= MAX_COORDINATE]
    keys, t, first = list(tracks), t[order], 0
    while first < len(t):
        end = int(np.searchsorted(t, t[min(first + _ROWS_AT_A_TIME, len(t) - 1)], side="right"))
        rows = order[first:end]
        listed_keys = [keys[index] for index in who[rows].tolist()]
        yield from assemble(t[first:end], listed_keys, poses[rows, :3], profile, poses[rows, 3], stream)
        first = end


class _LogClock:
    """Players go by log time, which in a simulation is another clock than the stamps', at another pace."""

    def __init__(self, tree: Tree) -> None:
        main = max(tree.links.values(), key=lambda link: len(link.rows))
        self._t, self._offsets = main.t.copy(), np.maximum.accumulate(main.log) - main.t

    def __call__(self, t: float) -> float:
        return t + float(np.interp(t, self._t, self._offsets))


def _no_poses(bag: Bag, tree: Tree) -> str:
    with held_notices():
        counts = sorted(bag.topics().items())
    topics = listed((f"{x.name} ({x.type}, {count} messages)" for x, count in counts), "\n    ")
    lines = [f"{bag.path}: no robot's poses were found in this bag"]
    lines.append("  They are read from /tf, and from Odometry, PoseStamped and PoseWithCovarianceStamped topics.")
    if tree.links:
        lines.append(f"  Name them in the setting `bodies.robots`. It has poses of: {listed(sorted(tree.links))}")
    return "\n".join([*lines, f"  Its topics:\n    {topics}" if topics else "  It has no topics."])
