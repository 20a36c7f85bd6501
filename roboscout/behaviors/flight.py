"""The ball's way from one touch, as the tracks show it: to the next touch, or over a line."""

import math
from typing import NamedTuple

from roboscout.behaviors.tracking.pitch import FITS
from roboscout.behaviors.tracking.tracker import Tracker
from roboscout.behaviors.tracking.world import NOBODY
from roboscout.events import GOALS, Outcome
from roboscout.frames import RobotKey

# Until the ball has left, further touches belong to the same kick.
_WIND_UP_S = 0.4
# A deflected ball may still be a goal if it would be in within this time.
_GOAL_BOUND_S = 2.0
# A keeper is within this share of the field's length of its goal; twice that, if the frames name it.
_KEEPER_RANGE = 0.2


class Result(NamedTuple):
    outcome: Outcome
    toucher: RobotKey | None = None


OUT, STOPPED = Result("out"), Result("stopped")


class Flight:
    """`crossing` is what the tracks say of a ball that went over a line, where it may or may not be `seen_beyond`.

    `deflection` is an opponent's touch that has not kept the ball from making for the goal.
    """

    def __init__(self, tracker: Tracker, slot: int, touched_t: float) -> None:
        self._tracker = tracker
        self._state, self._ball, track = tracker.world.state[0], tracker.world.ball[0], tracker.world.robots[slot]
        self.robot, self.touched_t = tracker.roster.keys[slot], touched_t
        self.began_t = self.followed_t = tracker.t
        self.began_stamp = tracker.stamp
        self.crossed_t = self.stopped_t = math.inf
        self.result: Result | None = None
        self.crossing: Result | None = None
        self.deflection: Result | None = None
        self._touch_since: Result | None = None
        self.seen_beyond = self._has_left = self._is_lost = False
        self._attack = float(track["attack"])
        self._half_length, self._half_width, self._half_goal = (
            float(self._state[size]) / 2 for size in ("field_length_m", "field_width_m", "goal_width_m")
        )
        # Where the ball was last known to be, up to a line.
        self._x, self._y = float(track["x"]), float(track["y"])

    def follow(self) -> Result | None:
        """Take one step. Returns the touch that ends the flight, if there is one."""
        if self.seen_beyond:
            self._touch_since = self._touch_since or self.next_touch()
            return None
        if self._tracker.playing and (touch := self.next_touch()):
            is_theirs = touch.outcome in ("keeper", "opponent") and self.deflection in (None, touch)
            if not (is_theirs and self._makes_for_goal()):
                return self.deflection or touch
            self.deflection = touch
        self._watch_lines()
        return None

    def is_back(self) -> bool:
        return self.seen_beyond and self._beyond_m(self._ball["x"], self._ball["y"]) < 0

    def play_on(self) -> Result | None:
        """The ball was not out after all, as when a camera saw it in the air. Returns any touch since."""
        self.crossing, self.seen_beyond = None, False
        return self._touch_since and (self.deflection or self._touch_since)

    def as_seen(self) -> Result:
        """A shot that goes in off an opponent is still a goal."""
        if self.crossing and self.crossing.outcome in GOALS:
            return self.crossing
        return self.deflection or self.crossing or STOPPED

    def goal_for(self, team: str) -> Result:
        return Result("goal" if team.casefold() == self.robot[0].casefold() else "own_goal")

    def is_near_goal(self) -> bool:
        """Or it may be, for all that is known."""
        margin_m = 3.0 * self._tracker.profile.touch_m
        near = abs(self._x) > self._half_length - margin_m and abs(self._y) < self._half_goal + margin_m
        return near or (self._is_lost and not self.crossing) or self._tracker.misfit != FITS

    def next_touch(self) -> Result | None:
        slot, touched_t = self._tracker.last_touch()
        if slot == NOBODY or touched_t < self.touched_t:
            return None
        toucher = self._tracker.roster.keys[slot]
        winding_up = not self._has_left and touched_t - self.began_t < _WIND_UP_S
        if toucher == self.robot and (touched_t == self.touched_t or winding_up):
            self.touched_t = touched_t
            return None
        return self.touch_by(toucher)

    def touch_by(self, toucher: RobotKey) -> Result:
        if toucher[0] == self.robot[0]:
            return Result("kept" if toucher == self.robot else "teammate", toucher)
        return Result("keeper" if toucher == self._keeper() else "opponent", toucher)

    def catch(self) -> Result | None:
        """If this frame has the ball at the other team's keeper. Its track may not have stopped yet."""
        if (keeper := self._keeper()) is None:
            return None
        tracker, ball = self._tracker, self._ball
        track = tracker.world.robots[tracker.roster.keys.index(keeper)]
        apart_m = math.hypot(track["x"] - ball["new_x"], track["y"] - ball["new_y"])
        return Result("keeper", keeper) if apart_m < 1.5 * tracker.profile.touch_m else None

    def _keeper(self) -> RobotKey | None:
        """The other team's. A feed may name one wrongly, so the name counts only while that robot is near its goal."""
        keys, robots = self._tracker.roster.keys, self._tracker.world.robots
        columns = [robots[name][: len(keys)].tolist() for name in ("x", "y", "present", "named_keeper")]
        candidates = []
        for slot, (x, y, present, named) in enumerate(zip(*columns, strict=True)):
            distance_m = math.hypot(x - self._attack * self._half_length, y)
            range_m = _KEEPER_RANGE * (1 + named) * 2 * self._half_length
            if present and keys[slot][0] != self.robot[0] and distance_m < range_m:
                candidates.append((not named, distance_m, slot))
        return keys[min(candidates)[2]] if candidates else None

    def _makes_for_goal(self) -> bool:
        ball = self._ball
        ahead_m, speed = self._half_length - self._attack * ball["x"], self._attack * ball["vx"]
        if ball["holder"] != NOBODY or speed <= 0 or not ahead_m < _GOAL_BOUND_S * speed:
            return False
        return bool(abs(ball["y"] + ball["vy"] * ahead_m / speed) < self._half_goal + self._state["touch_m"])

    def _beyond_m(self, x: float, y: float) -> float:
        return max(abs(x) - self._half_length, abs(y) - self._half_width)

    def _watch_lines(self) -> None:
        tracker = self._tracker
        x, y, holder, seen, present = tracker.ball_now()
        self._is_lost = not present
        if self._is_lost:
            return
        self._has_left = self._has_left or holder == NOBODY
        beyond_m = self._beyond_m(x, y)
        if beyond_m <= 0 or beyond_m <= 4.0 * self._state["noise_m"] or tracker.misfit != FITS:
            if tracker.playing and (seen or not self.crossing):
                self._x, self._y, self.crossing = x, y, None
        # A restart may be taken from behind the line, and then the ball is on its way in.
        elif self.crossing or beyond_m > self._beyond_m(self._x, self._y):
            if not self.crossing:
                self.crossing, self.crossed_t = self._cross(x, y), tracker.t
            self.seen_beyond = bool(seen)

    def _cross(self, x: float, y: float) -> Result:
        if abs(x) <= max(self._half_length, abs(self._x)):
            self._x, self._y = x, y
            return OUT
        share = max(self._half_length - abs(self._x), 0.0) / (abs(x) - abs(self._x))
        self._x, self._y = self._x + share * (x - self._x), self._y + share * (y - self._y)
        if abs(self._y) > self._half_goal or self._ball["z"] > self._state["robot_height_m"]:
            return OUT
        return Result("goal" if x * self._attack > 0 else "own_goal")
