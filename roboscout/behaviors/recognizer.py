"""The library's front door: frames in, events out."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from roboscout.behaviors.announcer import Announcer, Numbering
from roboscout.behaviors.behavior_set import BehaviorSet
from roboscout.behaviors.stream import Stream
from roboscout.behaviors.tracking.tracker import Tracker
from roboscout.behaviors.tracking.trouble import find_trouble, misfit_trouble
from roboscout.behaviors.unused_files import warn_of_unused_files
from roboscout.config.recognition import RecognitionSettings
from roboscout.errors import FrameError, InputError
from roboscout.events import Event
from roboscout.frames import Frame, check_shape


class _Watch:
    """What the recognizer keeps for one stream."""

    def __init__(self, tracker: Tracker, behavior_set: BehaviorSet, announcer: Announcer) -> None:
        self.tracker, self.stream, self.announcer = tracker, Stream(behavior_set, tracker), announcer
        self.earlier_rejections = 0
        self.misfits: dict[int, str] = {}


class Recognizer:
    """Recognizes behaviors on any number of independent streams.

    `profile` serves the streams whose frames name none. `behaviors` is a folder that adds to the shipped ones.
    Events are numbered from `next_seq`, and their executions from `next_execution`.
    """

    def __init__(
        self,
        profile: str | None = None,
        behaviors: str | PathLike[str] | None = None,
        *,
        settings: RecognitionSettings | None = None,
        next_seq: int = 1,
        next_execution: int = 1,
    ) -> None:
        given = {"profile": profile and profile.lower(), "behaviors": behaviors and Path(behaviors)}
        self._numbering = Numbering(next_seq, next_execution)
        self._watches: dict[str, _Watch] = {}
        self.reload((settings or RecognitionSettings()).model_copy(update={k: v for k, v in given.items() if v}))

    @property
    def next_seq(self) -> int:
        return self._numbering.seq

    @next_seq.setter
    def next_seq(self, seq: int) -> None:
        self._numbering.seq = seq

    @property
    def next_execution(self) -> int:
        return self._numbering.execution

    @next_execution.setter
    def next_execution(self, execution: int) -> None:
        self._numbering.execution = execution

    def update(self, frame: Frame | Mapping[str, Any]) -> list[Event]:
        """The events that this frame brings. A frame that raises FrameError has changed nothing."""
        if not isinstance(frame, Frame):
            frame = Frame.from_dict(frame)
        check_shape(frame)
        if frame.profile is not None and frame.profile not in self._behavior_sets:
            self._behavior_set_for(frame.profile)
        return self._follow(self._watches.get(frame.stream) or self._begin_stream(frame), frame)

    def end_stream(self, name: str) -> list[Event]:
        """End a stream's open executions, give its plays their outcomes, and forget it."""
        watch = self._watches.pop(name, None)
        return self._follow(watch, None) + watch.announcer.close() if watch else []

    def finish(self) -> list[Event]:
        """End every stream, as at the end of a recording."""
        return [event for name in list(self._watches) for event in self.end_stream(name)]

    def reload(self, settings: RecognitionSettings) -> list[Event]:
        """Read the behaviors anew, ending open executions. On InputError, the running set stays."""
        in_use = {settings.profile_name(watch.tracker.context.profile) for watch in self._watches.values()}
        # The user's files are checked now; a shipped profile that no stream uses can wait.
        checked = settings.profile_names() if settings.behaviors else settings.profiles
        settings.find_profile(settings.profile)  # An unknown one is refused now.
        behavior_sets = {name: BehaviorSet(settings, name) for name in dict.fromkeys([*in_use, *checked])}
        warn_of_unused_files(settings)
        self.settings, self._behavior_sets = settings, behavior_sets
        events = []
        for watch in self._watches.values():
            watch.tracker.take_context()
            events += self._begin_anew(watch)
        return events

    def warm_up(self, profiles: Sequence[str] = ()) -> None:
        """Load these profiles, or all, and their kernels now, so that no frame waits for them."""
        for name in profiles or self.settings.profile_names():
            watch = self._new_watch("", name)
            watch.tracker.warm_up()
            watch.stream.warm_up()
            _status(watch)

    def behavior_set(self, profile_name: str) -> BehaviorSet:
        if profile_name not in self._behavior_sets:
            self._behavior_sets[profile_name] = BehaviorSet(self.settings, profile_name)
        return self._behavior_sets[profile_name]

    def stream(self, name: str) -> Stream:
        return self._watches[name].stream

    def beliefs(self, stream: str) -> list[dict[str, Any]]:
        """Each robot's state probabilities in each behavior, in the order of `diagrams`."""
        return self.stream(stream).beliefs()

    def diagrams(self, stream: str) -> dict[str, Any]:
        return self.stream(stream).behavior_set.diagrams()

    def status(self) -> dict[str, dict[str, Any]]:
        return {name: _status(watch) for name, watch in self._watches.items()}

    def dropped(self, name: str) -> tuple[int, int, int]:
        """A stream's frames that were late, those dated in the future, and those that are still held as doubtful."""
        clock = self._watches[name].tracker.clock
        return clock.late, clock.future, clock.doubtful()

    def trouble(self, name: str) -> list[str]:
        """Why a stream's result so far may be empty or partial. `status` has only what is wrong now."""
        watch = self._watches[name]
        return list(dict.fromkeys([*watch.misfits.values(), *_trouble(watch, so_far=True)]))

    def _follow(self, watch: _Watch, frame: Frame | None) -> list[Event]:
        events: list[Event] = []
        tracker = watch.tracker
        for _ in tracker.follow(frame):
            if tracker.anew:
                events += self._begin_anew(watch)
            if tracker.misfit and tracker.misfit not in watch.misfits:
                watch.misfits[tracker.misfit] = misfit_trouble(tracker)
            events += watch.announcer.announce(watch.stream, watch.stream.step())
        return events

    def _begin_stream(self, frame: Frame) -> _Watch:
        if len(self._watches) >= self.settings.max_streams:
            raise FrameError(f"over the limit of {self.settings.max_streams} streams (max_streams)", "too_many_streams")
        watch = self._watches[frame.stream] = self._new_watch(frame.stream, frame.profile)
        return watch

    def _new_watch(self, stream: str, profile: str | None) -> _Watch:
        tracker = Tracker(lambda name: self._behavior_set_for(name).profile, profile)
        return _Watch(tracker, self._behavior_set_for(profile), Announcer(stream, tracker, self._numbering))

    def _behavior_set_for(self, profile: str | None) -> BehaviorSet:
        try:
            return self.behavior_set(self.settings.profile_name(profile))
        except InputError as error:
            raise FrameError(str(error), "unknown_profile") from None

    def _begin_anew(self, watch: _Watch) -> list[Event]:
        """Nothing carries on across a gap, a clock restart, robots that are put back or a change of behaviors."""
        if watch.stream.world is not watch.tracker.world:
            watch.earlier_rejections += watch.stream.instances("rejected")
            watch.stream = Stream(self._behavior_set_for(watch.tracker.context.profile), watch.tracker)
        watch.stream.forget()
        return watch.announcer.close()


def _trouble(watch: _Watch, so_far: bool = False) -> list[str]:
    behavior_set = watch.stream.behavior_set
    needs_play = not behavior_set.chains["in_stoppages"].all()
    return [
        *find_trouble(watch.tracker, bool(behavior_set.needs_ball.any()), needs_play, so_far),
        *watch.stream.trouble(),
    ]


def _status(watch: _Watch) -> dict[str, Any]:
    stream, tracker, clock = watch.stream, watch.tracker, watch.tracker.clock
    return {
        "profile": stream.behavior_set.profile_name,
        "t": clock.last and clock.last.t,
        "frames": tracker.frames + tracker.parts.waiting,
        "late": clock.late,
        "future": clock.future,
        "restarts": clock.restarts,
        "robots": int(stream.world.robots["present"].sum()),
        "playing": tracker.playing,
        "left_team": stream.roster.left_team(),
        "field": tracker.field(),
        "zones": tracker.zones(),
        "live_instances": stream.instances("live"),
        "rejected_instances": watch.earlier_rejections + stream.instances("rejected"),
        "trouble": _trouble(watch),
    }
