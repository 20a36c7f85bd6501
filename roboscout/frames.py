"""A frame: where everything was at one moment, and its wire form."""

import dataclasses
import math
import re
import struct
from collections.abc import Mapping
from copy import copy
from operator import attrgetter
from typing import Annotated, Any, Final, Literal, get_args

import msgpack
import msgspec
import numpy as np
from numpy.typing import NDArray

from roboscout.errors import FrameError

DEFAULT_STREAM = "default"
DEFAULT_TEAM = "default"
NO_BALL = "no_ball"
"""As a frame's `profile`: the one that the user chose, or else `mobile`."""
MAX_FRAME_BYTES = 65_536
MAX_ROBOTS = 128
MAX_OBJECTS = 128
MAX_SIGNALS = 32
MAX_NAME_LENGTH = 64
MAX_ID = 2**31 - 1
MAX_COORDINATE = 1e7
MAX_TIME = 1e19

Id = int | str
RobotKey = tuple[str, Id]

Restart = Literal["kick_off", "kick_in", "free_kick", "corner_kick", "goal_kick", "penalty"]
RESTARTS: tuple[Restart, ...] = get_args(Restart)
OPEN_PLAY: Final = ""
"""`restart: null` on the wire. It is false like None, which means that the frame does not say."""

NO_POSES = np.empty((0, 3))

# Bounds also shut out NaN and infinity.
_Coordinate = Annotated[float, msgspec.Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Length = Annotated[float, msgspec.Meta(gt=0, le=MAX_COORDINATE)]
WireName = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_ID)]
_Id = _Count | WireName
WireKeepers = Annotated[dict[WireName, _Id], msgspec.Meta(max_length=MAX_ROBOTS)]
_TeamNames = Annotated[dict[WireName, WireName], msgspec.Meta(max_length=MAX_ROBOTS)]
_Score = Annotated[dict[WireName, _Count], msgspec.Meta(max_length=MAX_ROBOTS)]
_Signals = Annotated[dict[WireName, float | bool | None], msgspec.Meta(max_length=MAX_SIGNALS)]


def id_order(name: Id) -> tuple[bool, list[Id], Id]:
    """A sort key: numbers, then names, with robot2 before robot10."""
    if isinstance(name, str):
        return True, [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))], name
    return False, [], name


def robot_order(robot: RobotKey) -> tuple[str, tuple[bool, list[Id], Id]]:
    return robot[0], id_order(robot[1])


def robot_name(robot: RobotKey) -> str:
    """For people: "blue 3", or "scout" for a robot that was given no team."""
    return str(robot[1]) if robot[0] == DEFAULT_TEAM else f"{robot[0]} {robot[1]}"


class Field(msgspec.Struct, frozen=True, omit_defaults=True):
    """Sizes in metres. One that is left out keeps its value."""

    length: _Length | None = None
    width: _Length | None = None
    goal_width: _Length | None = None


@dataclasses.dataclass(slots=True, eq=False)
class Frame:
    """`poses[i]` is x, y and heading (NaN when unknown) of `robots[i]`, as C-ordered float64.

    `object_poses` is the same for `objects`. `signals` has the robots that report any, and only known values.
    For the keys of `Context`, None means "as before on this stream". `ball_z` is the ball's height, where known.
    The constructor checks nothing: input from outside comes through `unpack`, `from_json` or `from_dict`.
    """

    t: float
    robots: tuple[RobotKey, ...]
    poses: NDArray[np.float64]
    ball: tuple[float, float] | None = None
    stream: str = DEFAULT_STREAM
    profile: str | None = None
    left_team: str | None = None
    playing: bool | None = None
    field: Field | None = None
    keepers: Mapping[str, Id] | None = None
    team_names: dict[str, str] | None = None
    ball_z: float | None = None
    restart: Restart | Literal[""] | None = None
    score: dict[str, int] | None = None
    signals: dict[RobotKey, dict[str, float]] | None = None
    objects: tuple[Id, ...] = ()
    object_poses: NDArray[np.float64] = dataclasses.field(default_factory=lambda: NO_POSES)

    @staticmethod
    def unpack(message: bytes) -> "Frame":
        return _decode(_MSGPACK, message)

    @staticmethod
    def from_json(line: bytes | str) -> "Frame":
        return _decode(_JSON, line)

    @staticmethod
    def from_dict(frame: Mapping[str, Any]) -> "Frame":
        return Frame.unpack(pack_frame(frame))

    def to_dict(self) -> dict[str, Any]:
        robots = [
            {"team": team, "id": number, "x": x, "y": y}
            if math.isnan(heading)
            else {"team": team, "id": number, "x": x, "y": y, "heading": heading}
            for (team, number), (x, y, heading) in zip(self.robots, self.poses.tolist(), strict=True)
        ]
        if self.signals:
            for key, robot in zip(self.robots, robots, strict=True):
                if key in self.signals:
                    robot["signals"] = self.signals[key]
        objects = self.objects and [
            {"id": name, "x": x, "y": y} if math.isnan(heading) else {"id": name, "x": x, "y": y, "heading": heading}
            for name, (x, y, heading) in zip(self.objects, self.object_poses.tolist(), strict=True)
        ]
        height = {} if self.ball_z is None else {"z": self.ball_z}
        optional = {
            "objects": objects or None,
            "ball": self.ball and {"x": self.ball[0], "y": self.ball[1]} | height,
            "stream": self.stream,
            "profile": self.profile,
            "left_team": self.left_team,
            "playing": self.playing,
            "field": self.field and msgspec.to_builtins(self.field),
            "keepers": self.keepers,
            "team_names": self.team_names,
            "score": self.score,
        }
        frame = {"t": self.t, "robots": robots} | {key: value for key, value in optional.items() if value is not None}
        return frame if self.restart is None else frame | {"restart": self.restart or None}


class Context(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The keys of a frame that hold for its stream until they change."""

    profile: WireName | None = None
    left_team: WireName | None = None
    playing: bool | None = None
    field: Field | None = None
    keepers: WireKeepers | None = None
    team_names: _TeamNames | None = None
    restart: Restart | Literal[""] | None = None
    score: _Score | None = None

    def remember(self, frame: "Frame | Context") -> bool:
        """Whether the frame changed anything."""
        said, known = _lasting(frame), _lasting(self)
        if said in (known, _NOTHING_SAID):
            return False
        for key, old, new in zip(_LASTING_KEYS, known, said, strict=True):
            if new is not None and new != old:
                setattr(self, key, _laid_over(old, copy(new)))
        return _lasting(self) != known

    def restore(self, frame: Frame) -> None:
        """What the frame says itself wins."""
        for key in _LASTING_KEYS:
            setattr(frame, key, _laid_over(getattr(self, key), getattr(frame, key)))


class WireContext(Context, kw_only=True):
    """Decodes the lasting keys as frames carry them, where a null `restart` says something."""

    restart: Restart | msgspec.UnsetType | None = msgspec.UNSET  # type: ignore[assignment]

    def __post_init__(self) -> None:
        self.restart = None if self.restart is msgspec.UNSET else self.restart or OPEN_PLAY  # type: ignore[assignment]


_LASTING_KEYS = Context.__struct_fields__
_NOTHING_SAID = (None,) * len(_LASTING_KEYS)
_lasting = attrgetter(*_LASTING_KEYS)


def _laid_over(old: Any, new: Any) -> Any:
    if not (isinstance(old, Field) and isinstance(new, Field)):
        return old if new is None else new
    return Field(new.length or old.length, new.width or old.width, new.goal_width or old.goal_width)


def check_shape(frame: Frame) -> None:
    """Kernels check no bounds, so a frame that was built by hand must at least have the right sizes."""
    count = len(frame.robots)
    if getattr(frame.poses, "shape", None) != (count, 3) or (frame.ball is not None and len(frame.ball) != 2):
        raise FrameError(f"poses must be an array of shape ({count}, 3), and the ball an (x, y) or None", "wrong_type")
    if count > MAX_ROBOTS:
        raise FrameError(f"{count} robots are over the limit of {MAX_ROBOTS}", "over_limit")
    if frame.objects or frame.object_poses is not NO_POSES:
        count = len(frame.objects)
        if getattr(frame.object_poses, "shape", None) != (count, 3):
            raise FrameError(f"object_poses must be an array of shape ({count}, 3)", "wrong_type")
        if count > MAX_OBJECTS:
            raise FrameError(f"{count} objects are over the limit of {MAX_OBJECTS}", "over_limit")
    if not -MAX_TIME <= frame.t <= MAX_TIME:
        raise FrameError("t is not a finite number in range", "not_finite")


def pack_frame(frame: Frame | Mapping[str, Any]) -> bytes:
    """The msgpack map that goes on the wire. numpy scalars are welcome."""
    try:
        # msgspec gives the same bytes in half the time, but would also take sets, dates and more from a user's map.
        return _ENCODER.encode(frame.to_dict()) if isinstance(frame, Frame) else msgpack.packb(frame, default=_plain)
    except (TypeError, ValueError, OverflowError) as error:
        raise FrameError(f"cannot be written as msgpack: {error}", "wrong_type") from None


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a frame cannot hold this {type(value).__name__}")


class _WireBall(msgspec.Struct, gc=False):
    x: _Coordinate
    y: _Coordinate
    z: _Coordinate | None = None


class _WireObject(msgspec.Struct, gc=False):
    id: _Id
    x: _Coordinate
    y: _Coordinate
    heading: _Coordinate | None = None


class _WireRobot(msgspec.Struct, gc=False, kw_only=True):
    team: WireName | None = None
    id: _Id
    x: _Coordinate
    y: _Coordinate
    heading: _Coordinate | None = None
    signals: _Signals | None = None


class _WireFrame(WireContext, kw_only=True, gc=False):
    t: Annotated[float, msgspec.Meta(ge=-MAX_TIME, le=MAX_TIME)]
    robots: Annotated[list[_WireRobot], msgspec.Meta(max_length=MAX_ROBOTS)] | None = None
    objects: Annotated[list[_WireObject], msgspec.Meta(max_length=MAX_OBJECTS)] | None = None
    ball: _WireBall | None = None
    stream: WireName | None = None


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_plain)
_MSGPACK = msgspec.msgpack.Decoder(_WireFrame)
_JSON = msgspec.json.Decoder(_WireFrame)


def _decode(decoder: Any, message: bytes | str) -> Frame:
    if len(message) > MAX_FRAME_BYTES:
        raise FrameError(f"{len(message)} bytes is over the limit of {MAX_FRAME_BYTES} for a frame", "too_large")
    try:
        wire = decoder.decode(message)
    except msgspec.ValidationError as error:
        raise _explain(str(error)) from None
    except (ValueError, RecursionError) as error:
        raise FrameError(f"cannot be decoded: {error}", "undecodable") from None

    if wire.robots is None and wire.objects is None and wire.ball is None and _lasting(wire) == _NOTHING_SAID:
        raise FrameError("a frame needs `robots`, `objects`, `ball` or a lasting key", "missing_key")

    robots: list[RobotKey] = []
    values: list[float] = []
    signals: dict[RobotKey, dict[str, float]] = {}
    nan = math.nan
    for robot in wire.robots or ():
        robots.append((robot.team or DEFAULT_TEAM, robot.id))
        values += (robot.x, robot.y, nan if (heading := robot.heading) is None else heading)
        if robot.signals and (known := _known(robot.signals)):
            signals[robots[-1]] = known
    if len(set(robots)) < len(robots):
        team, name = next(key for key in robots if robots.count(key) > 1)
        raise FrameError(f"robot {team!r} {name!r} is listed twice", "repeated_id")
    # Faster than numpy's own ways to take a list.
    poses = np.empty((len(robots), 3))
    struct.pack_into(f"{len(values)}d", poses, 0, *values)  # type: ignore[arg-type]
    objects, object_poses = _objects(wire.objects) if wire.objects else ((), NO_POSES)
    return Frame(
        wire.t,
        tuple(robots),
        poses,
        wire.ball and (wire.ball.x, wire.ball.y),
        wire.stream or DEFAULT_STREAM,
        wire.profile,
        wire.left_team,
        wire.playing,
        wire.field,
        wire.keepers,
        wire.team_names,
        wire.ball and wire.ball.z,
        wire.restart,
        wire.score,
        signals or None,
        objects,
        object_poses,
    )


def _known(signals: dict[str, float | bool | None]) -> dict[str, float]:
    """A sensor with nothing to say must not cost the frame."""
    return {name: float(value) for name, value in signals.items() if value is not None and math.isfinite(value)}


def _objects(objects: list[_WireObject]) -> tuple[tuple[Id, ...], NDArray[np.float64]]:
    names = tuple([thing.id for thing in objects])
    if len(set(names)) < len(names):
        raise FrameError(f"object {next(x for x in names if names.count(x) > 1)!r} is listed twice", "repeated_id")
    poses = [(thing.x, thing.y, math.nan if thing.heading is None else thing.heading) for thing in objects]
    return names, np.array(poses, np.float64)


def _explain(message: str) -> FrameError:
    if "missing required field" in message:
        return FrameError(message, "missing_key")
    if message.startswith("Invalid enum value"):
        return FrameError(f"restart must be null or one of {', '.join(RESTARTS)}", "wrong_type")
    if "`float` >" in message or "`float` <" in message:
        return FrameError(f"not a finite number in range: {message}", "not_finite")
    if ">=" in message or "<=" in message:
        return FrameError(message, "over_limit")
    if "`key`" in message or "got `bytes`" in message:
        return FrameError(f"{message} (keys and names must be msgpack str, not bin)", "wrong_type")
    return FrameError(message, "wrong_type")
