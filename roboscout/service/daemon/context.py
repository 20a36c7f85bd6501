"""The keys of a frame that hold until they change, and so must outlive a shed frame, a silence and a restart."""

from operator import attrgetter
from typing import Any

import msgspec

from roboscout.frames import DEFAULT_STREAM, MAX_FRAME_BYTES, Field, Frame, WireKeepers, WireName
from roboscout.service.transport.messages import DECODE_ERRORS


class Context(msgspec.Struct, kw_only=True, omit_defaults=True):
    profile: WireName | None = None
    left_team: WireName | None = None
    playing: bool | None = None
    field: Field | None = None
    keepers: WireKeepers | None = None

    def remember(self, frame: "Frame | Context") -> None:
        if (said := _read_keys(frame)) != _NOTHING and said != _read_keys(self):
            for key, value in zip(_KEYS, said, strict=True):
                setattr(self, key, _laid_over(getattr(self, key), value))

    def restore(self, frame: Frame) -> None:
        """What the frame says itself wins."""
        for key in _KEYS:
            setattr(frame, key, _laid_over(getattr(self, key), getattr(frame, key)))


class Outline(Context, kw_only=True):
    """A frame without its positions, which is several times cheaper to decode."""

    t: float
    robots: msgspec.Raw
    stream: WireName | None = None


class Bookmark(msgspec.Struct):
    """Where a stream had got to."""

    t: float
    context: Context


_KEYS = Context.__struct_fields__
_NOTHING = (None,) * len(_KEYS)
_read_keys = attrgetter(*_KEYS)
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


def _laid_over(old: Any, new: Any) -> Any:
    if not (isinstance(old, Field) and isinstance(new, Field)):
        return old if new is None else new
    return Field(new.length or old.length, new.width or old.width, new.goal_width or old.goal_width)
