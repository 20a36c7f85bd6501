"""Turns one stream's signals into numbered events, and follows each up until it is closed."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from roboscout.behaviors.flight import Result
from roboscout.behaviors.foresight import Warnings
from roboscout.behaviors.hmm.executions import ENDED, RECOGNIZED
from roboscout.behaviors.hmm.loop import Signal
from roboscout.behaviors.outcomes import Outcomes
from roboscout.behaviors.stream import Stream
from roboscout.behaviors.tracking.tracker import Tracker
from roboscout.behaviors.tracking.world import NOBODY
from roboscout.events import PLAYS, Event, EventKind
from roboscout.frames import Frame, RobotKey

# A warning waits until its target is as likely as all other candidates together.
_CLEAR_TARGET = 0.5


@dataclass(slots=True)
class Numbering:
    """The next numbers, which all streams share."""

    seq: int
    execution: int


class Announcer:
    def __init__(self, name: str, tracker: Tracker, numbering: Numbering) -> None:
        self._name, self._tracker, self._numbering = name, tracker, numbering
        self._open: dict[tuple[int, int], Event] = {}
        self._outcomes, self._warnings = Outcomes(tracker), Warnings()
        # Of the last step that behaviors ran on.
        self._t = math.nan
        self._frame: Frame | None = None

    def announce(self, stream: Stream, signals: list[Signal]) -> list[Event]:
        """The events of one step."""
        tracker, outcomes = self._tracker, self._outcomes
        self._t, self._frame = tracker.stamp, tracker.clock.last
        outcomes.listen()
        events = [event for signal in signals for event in self._signalled(stream, signal)] if signals else []
        if outcomes.pending:
            events += [self._outcome(*told, self._place(told[0])) for told in outcomes.judge()]
        return events

    def close(self) -> list[Event]:
        """Finish all that is open, as of the last step. The tracks may have moved on since, as over a gap."""
        events = [self._follow_up(event, "ended", self._last_place(event)) for event in self._open.values()]
        events += [self._outcome(*told, self._last_place(told[0])) for told in self._outcomes.close()]
        events += [self._follow_up(one, "rejected", self._last_place(one)) for one in self._warnings.standing.values()]
        self._open.clear()
        self._warnings.standing.clear()
        return events

    def _signalled(self, stream: Stream, signal: Signal) -> list[Event]:
        _, probability, kind, behavior, row, slot, target = signal
        if stream.behavior_set.told_as[behavior] != behavior:
            return self._warned(stream, signal)
        if kind == ENDED:
            event = self._open.pop((behavior, row))
            return [self._follow_up(event, "ended", self._place(event))]
        if kind != RECOGNIZED:
            return [self._begin(stream, signal, "rejected", probability)]

        is_play = stream.behavior_set.names[behavior] in PLAYS
        event = self._open[behavior, row] = self._begin(
            stream,
            signal,
            "recognized",
            stream.behavior_set.calibrated(behavior, probability),
            stream.choose_target(behavior, row, target)[0],
            self._tracker.restarts.taken_by(slot, self._outcomes.touch_time(slot)) if is_play else None,
            warning=self._warnings.close((behavior, row), came_true=True),
        )
        if is_play:
            self._outcomes.add(event, slot)
        return [event]

    def _warned(self, stream: Stream, signal: Signal) -> list[Event]:
        """A warning that ends, or is given anew, did not come true. None is given of what is going on already."""
        _, probability, kind, warner, row, slot, target = signal
        behavior = stream.behavior_set.told_as[warner]
        name, earlier = stream.behavior_set.names[behavior], self._warnings.close((behavior, row), came_true=False)
        events = [self._follow_up(earlier, "rejected", self._place(earlier))] if earlier else []
        if kind != RECOGNIZED or (behavior, row) in self._open:
            return events
        target, share = stream.choose_target(warner, row, target)
        if share < _CLEAR_TARGET:
            stream.postpone(warner, row)
            return events
        probability = self._warnings.calibrated(name, stream.behavior_set.calibrated(warner, probability))
        restart = self._tracker.restarts.awaited() if name in PLAYS else None
        expected = self._t + _rounded(stream.expected_s(warner, slot, row))
        event = self._begin(stream, signal, "foreseen", probability, target, restart, expected)
        self._warnings.standing[behavior, row] = event
        return [*events, event]

    def _begin(
        self,
        stream: Stream,
        signal: Signal,
        kind: EventKind,
        probability: float,
        target: int = NOBODY,
        restart: str | None = None,
        expected: float | None = None,
        warning: Event | None = None,
    ) -> Event:
        """The first event of an execution, or the first after its warning."""
        start, _, _, behavior, _, slot, _ = signal
        numbering, behavior_set, (team, own) = self._numbering, stream.behavior_set, stream.roster.keys[slot]
        (x, y), (target_team, target_id, place) = self._tracker.place_in_feed(slot), stream.name_target(target)
        event = Event(
            seq=numbering.seq,
            stream=self._name,
            kind=kind,
            execution=warning.execution if warning else numbering.execution,
            behavior=behavior_set.names[behavior_set.told_as[behavior]],
            team=team,
            id=own,
            t=self._t,
            start=min(start, self._t),
            probability=_rounded(probability),
            target_id=target_id,
            target_team=target_team,
            team_name=(self._tracker.context.team_names or {}).get(team),
            x=_rounded(x),
            y=_rounded(y),
            expected=expected,
            restart=restart,
            place=place,
        )
        numbering.seq += 1
        numbering.execution += not warning
        return event

    def _follow_up(self, event: Event, kind: EventKind, place: tuple[float, float] | None) -> Event:
        """A later event of the same execution. A robot whose place is unknown stays where it was."""
        x, y = (_rounded(place[0]), _rounded(place[1])) if place and math.isfinite(sum(place)) else (event.x, event.y)
        self._numbering.seq += 1
        return replace(event, seq=self._numbering.seq - 1, kind=kind, t=self._t, x=x, y=y, expected=None)

    def _outcome(self, play: Event, result: Result, place: tuple[float, float] | None) -> Event:
        next_team, next_id = result.toucher or (None, None)
        event = self._follow_up(play, "outcome", place)
        return replace(event, outcome=result.outcome, next_team=next_team, next_id=next_id)

    def _place(self, event: Event) -> tuple[float, float] | None:
        slot = self._tracker.roster.slot(_robot(event))
        return None if slot == NOBODY else self._tracker.place_in_feed(slot)

    def _last_place(self, event: Event) -> tuple[float, float] | None:
        frame, robot = self._frame, _robot(event)
        if frame is None or robot not in frame.robots:
            return None
        x, y, _ = frame.poses[frame.robots.index(robot)].tolist()
        return x, y


def _rounded(value: float) -> float:
    """To four decimals, several times faster than `round` does it."""
    return (value * 1e4 + 0.5) // 1 / 1e4


def _robot(event: Event) -> RobotKey:
    return event.team, event.id
