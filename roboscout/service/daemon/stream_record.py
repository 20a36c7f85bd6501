"""What the daemon counts of one stream, for its entry in the heartbeat and for the log."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from roboscout.frames import MAX_ROBOTS, Frame, RobotKey, id_order
from roboscout.service.daemon.feed import Feed
from roboscout.service.logs import log
from roboscout.service.refusals import LOSS_LASTS_S

_OUT_OF_ORDER = "frames out of order were dropped"
_SHED = "frames were shed, as they came faster than they are recognized"
_MAX_LOGGED = 64


@dataclass(slots=True)
class StreamRecord:
    name: str
    feed: Feed
    bookmarked_t: float = 0.0
    # Whether its last frame was one that an earlier run has seen
    repeating: bool = False
    last_status: dict[str, Any] = field(default_factory=dict)
    _logged: set[str] = field(default_factory=set)
    _robots: set[RobotKey] = field(default_factory=set)
    _late: int = 0
    _future: int = 0
    _shed: int = 0
    _warm_up: Counter[str] = field(default_factory=Counter)
    _lost_at: dict[str, float] = field(default_factory=dict)

    def count(self, frame: Frame, late: int, future: int, warm_up: bool, now: float) -> tuple[int, int]:
        """Takes the recognizer's totals of late and future frames, and returns by how many this frame raised them."""
        if frame.robots != self.feed.robots and len(self._robots) < MAX_ROBOTS:
            self._robots.update(frame.robots)
        late, future, self._late, self._future = late - self._late, future - self._future, late, future
        if warm_up:
            self._warm_up.update(frames=1 - late - future, late=late, future=future)
        elif late or future:
            self._lost_at[_OUT_OF_ORDER] = now
        return late, future

    def count_shed(self, frames: int, now: float) -> None:
        self._shed += frames
        self._lost_at[_SHED] = now

    def complete(self, status: dict[str, Any], trouble: list[str]) -> dict[str, Any]:
        """The recognizer's status, with the robots and more trouble, and without the frames that only warmed it up."""
        counts = {key: max(0, status[key] - frames) for key, frames in self._warm_up.items()}
        teams, ids = sorted({team for team, _ in self._robots}), sorted({own for _, own in self._robots}, key=id_order)
        return status | counts | {"teams": teams, "ids": ids, "trouble": trouble + status["trouble"]}

    def entry(self, state: str, status: dict[str, Any], now: float) -> dict[str, Any]:
        """A live stream names its recent losses, and a silent one all of them. Trouble that is new is also logged."""
        losses = {_OUT_OF_ORDER: status["late"] + status["future"], _SHED: self._shed}
        recent = {text for text, at in self._lost_at.items() if now - at < LOSS_LASTS_S}
        lost = [text for text, frames in losses.items() if frames and (state == "silent" or text in recent)]
        trouble = status["trouble"] + lost
        for text in trouble:
            if text not in self._logged and len(self._logged) < _MAX_LOGGED:
                self._logged.add(text)
                log.warning(text, stream=self.name)
        idle_s = round(now - self.feed.seen_at, 3)
        return {"state": state, "idle_s": idle_s, "shed": self._shed, **status, "trouble": trouble}
