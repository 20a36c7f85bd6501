"""The keys of a frame that hold until they change, and so must outlive a frame that is shed."""

from typing import Annotated, Any

import msgspec

from roboscout.frames import DEFAULT_STREAM, MAX_FRAME_BYTES, MAX_ID, MAX_NAME_LENGTH, MAX_ROBOTS, Field, Frame
from roboscout.service.transport.messages import DECODE_ERRORS

_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
_Id = Annotated[int, msgspec.Meta(ge=0, le=MAX_ID)]

Context = dict[str, Any]


class Outline(msgspec.Struct, gc=False):
    """A frame without its positions, which is several times cheaper to decode."""

    t: float
    robots: msgspec.Raw
    stream: _Name | None = None
    profile: _Name | None = None
    left_team: _Name | None = None
    playing: bool | None = None
    field: Field | None = None
    keepers: Annotated[dict[_Name, _Id], msgspec.Meta(max_length=MAX_ROBOTS)] | None = None


_KEYS = ("profile", "left_team", "playing", "field", "keepers")
_OUTLINE = msgspec.msgpack.Decoder(Outline)


def outline(body: bytes) -> Outline | None:
    """None for a message that is surely no frame."""
    try:
        found = _OUTLINE.decode(body) if len(body) <= MAX_FRAME_BYTES else None
    except DECODE_ERRORS:
        return None
    if found is not None and found.stream is None:
        found.stream = DEFAULT_STREAM
    return found


def remember(context: Context, frame: Frame | Outline) -> None:
    for key in _KEYS:
        if (value := getattr(frame, key)) is not None and value != (old := context.get(key)):
            context[key] = _laid_over(key, old, value)


def restore(context: Context, frame: Frame) -> None:
    """What the frame says itself wins."""
    for key, old in context.items():
        value = getattr(frame, key)
        setattr(frame, key, old if value is None else _laid_over(key, old, value))


def _laid_over(key: str, old: Any, new: Any) -> Any:
    if key != "field" or old is None:
        return new
    return Field(new.length or old.length, new.width or old.width, new.goal_width or old.goal_width)
