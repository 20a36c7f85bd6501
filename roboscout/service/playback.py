"""Plays frames to a daemon at the pace of their own timestamps."""

import math
import time
from collections.abc import Iterable, Iterator

from roboscout.errors import InputError
from roboscout.frames import Frame
from roboscout.service.client import FrameSender

# Longer pauses are cut short, and a sender that has fallen further behind does not rush to make it up.
MAX_PAUSE_S = 2.0


def parse_speed(text: str) -> float:
    try:
        speed = math.inf if text.lower() == "max" else float(text.lower().removesuffix("x"))
    except ValueError:
        speed = math.nan
    if not speed > 0:
        raise InputError(f"--speed: expected a number above 0 or max, not {text!r}")
    return speed


def paced(frames: Iterable[Frame], speed: float) -> Iterator[Frame]:
    """Each stream may have its own epoch, so each has its own schedule."""
    if speed == math.inf:
        yield from frames
        return
    schedule: dict[str, tuple[float, float]] = {}
    for frame in frames:
        now = time.monotonic()
        last_t, due_at = schedule.get(frame.stream, (frame.t, now))
        # A late frame must not turn the clock back, but a clock that has restarted must.
        if not -MAX_PAUSE_S < frame.t - last_t < 0:
            due_at = max(due_at + min(max(frame.t - last_t, 0) / speed, MAX_PAUSE_S / min(speed, 1)), now - MAX_PAUSE_S)
            schedule[frame.stream] = frame.t, due_at
        if due_at > now:
            time.sleep(due_at - now)
        yield frame


def play(frames: Iterable[Frame], sender: FrameSender, speed: float) -> int:
    """Sends every frame, ends the streams as the end of a recording does, and returns the number of frames.

    InputError at the end if the daemon refused any.
    """
    streams: dict[str, None] = {}
    count = 0
    for count, frame in enumerate(paced(frames, speed), 1):  # noqa: B007
        streams[frame.stream] = None
        sender.send(frame)
    for stream in streams:
        sender.end_stream(stream)
    sender.flush()
    if sender.refused:
        causes = ", ".join(sender.refused)
        raise InputError(f"the daemon refused {sender.refused.total()} of {count} frames ({causes}); its log says more")
    return count
