"""The one way from a stream's frames to its tracks, for recognition and for fitting."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from roboscout.behaviors.tracking.clock import FrameClock
from roboscout.behaviors.tracking.parts import PartJoiner
from roboscout.behaviors.tracking.pitch import FITS
from roboscout.behaviors.tracking.restarts import Restarts
from roboscout.behaviors.tracking.roster import Roster
from roboscout.behaviors.tracking.steps import take_step
from roboscout.behaviors.tracking.world import FIELD_SIZES, NOBODY, OBJECTS, World
from roboscout.config.profile import Profile
from roboscout.frames import MAX_SIGNALS, Context, Frame, RobotKey
from roboscout.kernel import bind

_NO_AGES = np.empty(0)
_UNSEEN = (math.nan, math.nan)


class Tracker:
    """`profile_for` gives the profile of a name, or the default for None.

    After each step, `t` is the tracks' time and `stamp` the frame's own. They differ where time had to be mended.
    `anew` says that nothing carries on from the step before. Only the `signals` named there are kept.
    """

    def __init__(self, profile_for: Callable[[str | None], Profile], first_profile: str | None = None) -> None:
        self.parts, self.clock, self.context = PartJoiner(), FrameClock(), Context()
        self.frames = 0
        self.signals: dict[str, int] = {}
        self.signals_seen: set[str] = set()
        self.t = self.stamp = self.dt_s = math.nan
        self.anew, self.misfit = True, FITS
        self._profile_for = profile_for
        self._begin(profile_for(first_profile))

    def follow(self, frame: Frame | None) -> Iterator[None]:
        """Stops after each step that this frame brings. None takes what is still waiting, at a stream's end."""
        for whole in self.parts.add(frame) if frame else self.parts.flush():
            for admitted in self.clock.admit(whole, self.profile.gap_s):
                if self.context.remember(admitted):
                    self.take_context()
                keys, poses, ages = admitted.robots, admitted.poses, getattr(admitted, "ages", _NO_AGES)
                if admitted.objects:
                    keys += tuple((OBJECTS, own) for own in admitted.objects)
                    poses = np.concatenate([poses, admitted.object_poses])
                    ages = np.concatenate([ages[:-1], getattr(admitted, "object_ages", _NO_AGES), ages[-1:]])
                slots, poses = self.roster.slots(keys), np.ascontiguousarray(poses, np.float64)
                if admitted.signals and self.signals:
                    self._take_signals(admitted.signals)
                x, y = admitted.ball or _UNSEEN
                z = math.nan if admitted.ball_z is None else admitted.ball_z
                self.stamp = float(admitted.t)
                self.frames += getattr(admitted, "parts", 1)
                seen, steps_left = (self.stamp, slots, poses, ages, float(x), float(y), float(z)), 1
                while steps_left:
                    self.t, self.dt_s, steps_left, self.anew, self.misfit = self._take_step(*seen)
                    yield

    def warm_up(self) -> None:
        """Load its kernels, by a made-up frame."""
        next(self.follow(Frame(0.0, (("team", 0),), np.zeros((1, 3)))))

    def _take_signals(self, signals: dict[RobotKey, dict[str, float]]) -> None:
        kept = self.world.robots["signals"]
        for robot, own in signals.items():
            for name, value in own.items():
                if (index := self.signals.get(name.lower())) is not None and self.roster.slot(robot) != NOBODY:
                    kept[self.roster.slot(robot), index] = value
                if len(self.signals_seen) < 2 * MAX_SIGNALS:
                    self.signals_seen.add(name.lower())

    def take_context(self) -> None:
        """Bring the world in line with the lasting keys. Another profile is another world."""
        context = self.context
        if (profile := self._profile_for(context.profile)) is not self.profile:
            self._begin(profile)
        self.world.state["playing"] = self.playing = context.playing is not False
        self.restarts.hear(context.restart, self.playing)
        self.roster.set_roles(context.left_team, context.keepers)
        if context.field:
            self.world.set_field(context.field)

    def field(self) -> dict[str, float] | None:
        """The pitch's sizes, under a frame's names for them."""
        state = self.world.state[0]
        return {name: float(state[size]) for name, size in FIELD_SIZES.items()} if self.profile.pitch else None

    def zones(self) -> dict[str, dict[str, Any]]:
        return {name: zone.model_dump(mode="json", exclude_none=True) for name, zone in self.profile.zones.items()}

    def place_in_feed(self, slot: int) -> tuple[float, float]:
        """A robot's place, in the feed's own origin, axes and units."""
        ((xx, xy, x0), (yx, yy, y0)), (x, y) = self._to_ours.tolist(), self._places.item(slot)
        x, y, determinant = x - x0, y - y0, xx * yy - xy * yx
        return (yy * x - xy * y) / determinant, (xx * y - yx * x) / determinant

    def picture(self) -> Frame:
        """What is tracked now, as a frame in our coordinates."""
        tracks, ball, keys = self.world.robots, self.world.ball[0], self.roster.keys
        slots, others = np.flatnonzero(tracks["present"]), np.flatnonzero(tracks["tracked"] & tracks["is_object"])
        poses = np.column_stack([tracks[name][: len(keys)] for name in ("x", "y", "heading")])
        frame = Frame(self.stamp, tuple(keys[slot] for slot in slots.tolist()), poses[slots])
        frame.objects, frame.object_poses = tuple(keys[slot][1] for slot in others.tolist()), poses[others]
        frame.ball = (float(ball["x"]), float(ball["y"])) if ball["seen"] else None
        self.context.restore(frame)
        return frame

    def _begin(self, profile: Profile) -> None:
        self.profile, self.world, self.playing = profile, World(profile), True
        self.roster, self.restarts = Roster(self.world), Restarts(self.world)
        state, robots = self.world.state, self.world.robots
        self._take_step = bind(take_step, state, robots)
        # Several fields of a record are read at once in about the time of one.
        self._to_ours, self._places = state["to_ours"][0], robots[["x", "y"]]
        self.last_touch = self.world.ball[["toucher", "touched_t"]].item
        self.ball_now = self.world.ball[["x", "y", "holder", "seen", "present"]].item
