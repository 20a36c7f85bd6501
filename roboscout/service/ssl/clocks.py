"""Decides which packets count, and puts every camera on one clock.

Only the packets' order and contents are used, never their arrival times, so a log gives the same frames as the live
feed did, at any speed.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from roboscout.errors import FrameError

MAX_CAMERAS = 16
SILENT_S = 1.0

_USUAL_STEP_S = 0.3
_MAX_FRAME_RATE = 1000
_PACKETS_TO_TAKE_OVER = 3
_RIVAL_WAIT_S = 0.5
_SAME_CLOCK_S = 0.2
_ALLOWED_LAG_S = 0.05
_LAG_GAIN = 0.03
_STUCK_PACKETS = 100
_MAX_STRANGERS = 4


@dataclass(slots=True)
class _Run:
    """Packets that follow one another in sender, frame number and time."""

    sender: Hashable
    number: int
    t: float
    step: float = _USUAL_STEP_S
    numbered: bool = False

    def is_ours(self, sender: Hashable, number: int, t: float) -> bool:
        if 0 < t - self.t <= _USUAL_STEP_S and number == self.number + 1:
            return sender == self.sender
        step = abs(t - self.t)
        near = step <= _USUAL_STEP_S or step <= 3 * min(self.step, _USUAL_STEP_S)
        return near and abs(number - self.number) <= 10 + _MAX_FRAME_RATE * step and sender == self.sender

    def resumes_as(self, later: "_Run") -> bool:
        """The same sender after a pause, with its clock and its frame numbers still running."""
        frames, seconds = later.number - self.number, later.t - self.t
        return later.sender == self.sender and seconds > _USUAL_STEP_S and 0 <= frames <= _MAX_FRAME_RATE * seconds

    def advance(self, number: int, t: float) -> bool:
        """False for a repeated or late packet. Some senders never number their frames."""
        if t <= self.t or (self.numbered and number == self.number):
            return False
        self.numbered = number != self.number
        self.number, self.t, self.step = number, t, t - self.t
        return True


@dataclass(slots=True)
class _Stranger:
    """A run that a camera id does not follow yet: a restart, the far side of a gap, a glitch or a second sender."""

    run: _Run
    since: float
    accepted_before: int
    heard_at: float
    packets: int = 1
    rival: bool = False


class Camera:
    __slots__ = ("heard_at", "index", "lag", "offset", "refused", "rival_at", "run", "serial", "strangers")

    def __init__(self, index: int) -> None:
        self.index = index
        self.run: _Run | None = None
        self.strangers: list[_Stranger] = []
        self.offset = self.lag = self.heard_at = 0.0
        self.rival_at: float | None = None
        self.serial = self.refused = 0


class Clocks:
    """The first camera's capture time is the clock. `restarts` counts the times that it went back."""

    def __init__(self, noun: str) -> None:
        self.now = 0.0
        self.restarts = 0
        self._noun = noun
        self._cameras: dict[int, Camera] = {}
        self._anchor: Camera | None = None
        self._accepted = 0

    def admit(self, camera_id: int, sender: Hashable, number: int, t: float) -> Camera | None:
        """The packet's camera, on whose `offset` the shared clock is reached; None for a packet to ignore."""
        camera = self._cameras.get(camera_id) or self._add_camera(camera_id)
        run = camera.run
        if run and run.is_ours(sender, number, t):
            accepted = run.advance(number, t)
            if accepted and camera.strangers:
                self._outlast_strangers(camera)
            if accepted and camera is not self._anchor:
                self._follow_anchor(camera, run)
        else:
            accepted = self._meet_stranger(camera, _Run(sender, number, t))
        if not accepted:
            camera.refused += 1
            return None
        self._accepted += 1
        if t + camera.offset > self.now:
            self.now = t + camera.offset
        camera.heard_at, camera.serial, camera.refused = self.now, self._accepted, 0
        return camera

    def trouble(self) -> Iterator[str]:
        for camera_id, camera in sorted(self._cameras.items()):
            name = self._noun.format(camera_id)
            if camera.refused >= _STUCK_PACKETS and len({stranger.run.t for stranger in camera.strangers}) > 1:
                yield f"{name}: capture times or frame numbers jump at every frame; is the time in milliseconds?"
            elif camera.refused >= _STUCK_PACKETS:
                yield f"{name}: the capture time does not advance"
            elif camera.run and self.now - camera.heard_at > SILENT_S:
                yield f"{name} is silent"
            if camera.rival_at is not None and abs(self.now - camera.rival_at) < SILENT_S:
                yield f"{name} has two senders; following the first"

    def _add_camera(self, camera_id: int) -> Camera:
        index = len(self._cameras)
        if index == MAX_CAMERAS:
            unused = [i for i, camera in self._cameras.items() if self.now - camera.heard_at > SILENT_S]
            if not unused:
                raise FrameError(f"more than {MAX_CAMERAS} cameras", "over_limit")
            index = self._cameras.pop(unused[0]).index
        self._cameras[camera_id] = Camera(index)
        return self._cameras[camera_id]

    def _meet_stranger(self, camera: Camera, run: _Run) -> bool:
        if self._anchor is None:
            self._jump(camera, run)
            return True
        if (camera.run is None or camera.run.resumes_as(run)) and self._fits_clock(camera, run):
            camera.run = run
            return True
        stranger = next((s for s in camera.strangers if s.run.is_ours(run.sender, run.number, run.t)), None)
        if stranger is None:
            camera.strangers = [
                *camera.strangers[1 - _MAX_STRANGERS :],
                _Stranger(run, run.t, self._accepted, self.now),
            ]
            return False
        if not stranger.run.advance(run.number, run.t):
            return False
        stranger.packets, stranger.heard_at = stranger.packets + 1, self.now
        if stranger.packets == 1:
            stranger.since, stranger.accepted_before = run.t, self._accepted
        if stranger.rival:
            camera.rival_at = self.now
        if stranger.packets < _PACKETS_TO_TAKE_OVER or (stranger.rival and run.t - stranger.since < _RIVAL_WAIT_S):
            return False
        # One packet from another camera may have been on its way when the whole system stopped.
        if self._accepted - stranger.accepted_before > 1 or self._fits_clock(camera, run):
            self._join(camera, stranger.run)
        elif run.t - stranger.since >= _USUAL_STEP_S or self._all_have_paused(camera, run):
            self._jump(camera, stranger.run)
        else:
            return False
        camera.strangers, camera.rival_at = [], None
        return True

    def _all_have_paused(self, camera: Camera, run: _Run) -> bool:
        """False while it may be only this camera that is new, and the others are between two packets."""
        running = (c for c in self._cameras.values() if c is not camera and self.now - c.heard_at < _USUAL_STEP_S)
        return bool(camera.run and camera.run.resumes_as(run)) or all(c.strangers or not c.run for c in running)

    def _outlast_strangers(self, camera: Camera) -> None:
        """A stranger that speaks between a camera's own packets is a second sender, and must wait for silence."""
        camera.strangers = [s for s in camera.strangers if abs(self.now - s.heard_at) < SILENT_S]
        for stranger in camera.strangers:
            stranger.rival, stranger.packets = True, 0

    def _fits_clock(self, camera: Camera, run: _Run) -> bool:
        return abs(run.t + camera.offset - self.now) <= _SAME_CLOCK_S

    def _jump(self, camera: Camera, run: _Run) -> None:
        """No other camera is running, so the shared clock follows this one."""
        if not (camera.run and camera.run.resumes_as(run)):
            camera.offset = 0.0
        now = run.t + camera.offset
        self.restarts += self._anchor is not None and now < self.now
        for other in self._cameras.values():
            other.heard_at += now - self.now
        camera.run, self._anchor, self.now = run, camera, now

    def _join(self, camera: Camera, run: _Run) -> None:
        if not self._fits_clock(camera, run):
            camera.offset = 0.0 if abs(run.t - self.now) <= _SAME_CLOCK_S else self.now + run.step / 2 - run.t
        camera.run, camera.lag = run, 0.0

    def _follow_anchor(self, camera: Camera, run: _Run) -> None:
        """A camera on another machine's clock is steered so that its packets fall between their neighbours."""
        anchor = self._anchor
        assert anchor and anchor.run
        if anchor.serial > camera.serial:
            lag = anchor.run.t + anchor.offset + min(run.step, anchor.run.step) / 2 - (run.t + camera.offset)
            if abs(lag) > SILENT_S:
                camera.offset, lag = camera.offset + lag, 0.0
            camera.lag += _LAG_GAIN * (lag - camera.lag)
            if camera.offset or abs(camera.lag) > _ALLOWED_LAG_S:
                camera.offset += _LAG_GAIN * max(-_SAME_CLOCK_S, min(lag, _SAME_CLOCK_S))
        elif self.now - anchor.heard_at > SILENT_S:
            self._anchor = camera
