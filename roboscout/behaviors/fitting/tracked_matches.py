"""Labelled matches as the tracker saw them, laid end to end on one clock."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roboscout.behaviors.analysis.score import Label, Recorded, Span, Truth, labelled_behaviors
from roboscout.behaviors.features.catalog import Catalog
from roboscout.behaviors.features.signals import PREFIX
from roboscout.behaviors.fitting.steps import SIGHTING, STEP, note_step
from roboscout.behaviors.models.model_file import Scales
from roboscout.behaviors.tracking.tracker import Tracker
from roboscout.behaviors.tracking.world import MAX_SLOTS, OBJECTS, SAMPLE_S, Floats, Ints, Records
from roboscout.config.profile import Profile
from roboscout.config.recognition import RecognitionSettings
from roboscout.errors import InputError
from roboscout.frames import MAX_SIGNALS, Frame, RobotKey

ABSENT = -1

_BETWEEN_MATCHES_S = 10.0
# Labels are long if a typical labelled moment lies in one of this length. Play with a ball is told by its start.
_LASTING_S, _LASTING_WITH_BALL_S = 2.5, 10.0


class Match(NamedTuple):
    """`name` is how messages refer to it."""

    name: str
    frames: Iterable[Frame]
    truth: Truth


@dataclass
class Pairs:
    """The pair `n` is the robot `keys[n]` and `targets[n]`, in `slots[n]`. `aims` has each label's target."""

    target: str
    within_m: float
    targets: list[RobotKey] = field(default_factory=list)
    slots: list[tuple[int, int]] = field(default_factory=list)
    aims: dict[Label, RobotKey] = field(default_factory=dict)


@dataclass
class TrackedMatches:
    """A tick is a step that is a sample. In it, a slot holds the robot `keys[who[tick, slot]]`.

    `unmatched` are labels that no frame shows. `clocks` has each match's first and last time, and what was added.
    `objects` is like `who`, if there are any. `signals[tick, slot]` holds those named in `signal_names`.
    With `pairs`, the columns of `who` are rows of pairs instead of slots.
    """

    profile_name: str
    profile: Profile
    steps: Records
    sightings: Records
    who: NDArray[np.int32]
    keys: list[RobotKey]
    labels: list[Label]
    scored: list[Span]
    unmatched: list[tuple[str, Label]]
    clocks: list[tuple[float, float, float]] = field(default_factory=list)
    objects: NDArray[np.int32] | None = None
    signal_names: list[str] = field(default_factory=list)
    signals: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 0, 0), np.float32))
    pairs: Pairs | None = None

    @cached_property
    def samples(self) -> Ints:
        return np.flatnonzero(self.steps["sampling"])

    @cached_property
    def times(self) -> Floats:
        return self.steps["t"][self.samples]

    @cached_property
    def catalog(self) -> Catalog:
        catalog = Catalog([*self.profile.places], [*self.profile.zones])
        for name in self.signal_names:
            catalog.find(PREFIX + name)
        return catalog

    @cached_property
    def has_ball(self) -> bool:
        return bool(self.steps["ball"]["sighted"].any())

    @cached_property
    def _numbers(self) -> dict[RobotKey, int]:
        return {key: number for number, key in enumerate(self.keys)}

    def is_lasting(self, behavior: str) -> bool:
        lengths = np.array([x.end - x.start for x in self.labels if x.behavior == behavior and not x.optional])
        return bool(lengths @ lengths > (_LASTING_WITH_BALL_S if self.has_ball else _LASTING_S) * lengths.sum())

    def shown(self, ticks: int | slice) -> NDArray[np.int32]:
        """As `who`, with the objects."""
        return self.who[ticks] if self.objects is None else np.maximum(self.who[ticks], self.objects[ticks])

    @property
    def scales(self) -> Scales:
        return Scales.of(self.profile)

    def tick(self, t: float) -> int:
        """The first tick that is not over half a tick before `t`."""
        return min(int(self.times.searchsorted(t - 0.5 * SAMPLE_S)), len(self.samples) - 1)

    def slot(self, key: RobotKey, first: int, last: int) -> int | None:
        """Where a robot is tracked at some time from one tick to another."""
        if key not in self._numbers:
            return None
        _, slots = np.nonzero(self.who[first : last + 1] == self._numbers[key])
        return int(slots[0]) if len(slots) else None

    def truth(self, behavior: str) -> Truth:
        labels = [label for label in self.labels if label.behavior == behavior]
        return Truth(
            labels, [span for span in self.scored if span.behavior == behavior], [Recorded(self.times.tolist())]
        )


def track_matches(matches: Iterable[Match], settings: RecognitionSettings) -> TrackedMatches:
    """Tracks each match as the recognizer would. They are laid out by their labels, so their order does not matter."""
    numbers: dict[RobotKey, int] = {}
    signals: dict[str, int] = {}
    parts: list[TrackedMatches] = []
    matches = list(matches)
    order = sorted(range(len(matches)), key=lambda index: _sort_key(matches[index]))
    behaviors = sorted(labelled_behaviors(match.truth for match in matches))
    for match in (matches[index] for index in order):
        begin_t = float(parts[-1].times[-1]) + _BETWEEN_MATCHES_S if parts else 0.0
        parts.append(_track_match(match, settings, numbers, signals))
        _add_truth(parts[-1], match, behaviors, begin_t)
        if parts[-1].profile_name != parts[0].profile_name:
            raise InputError(
                f"{match.name}: its profile is {parts[-1].profile_name}, and the earlier matches' is "
                f"{parts[0].profile_name}\n  A model serves one profile: fit each on its own."
            )
    slots = max(part.who.shape[1] for part in parts)
    has_objects = any(part.objects is not None for part in parts)
    return TrackedMatches(
        parts[0].profile_name,
        parts[0].profile,
        np.concatenate([part.steps for part in parts], dtype=STEP),
        _stack([part.sightings.view(_BYTES) for part in parts], slots, _NO_SIGHTING).view(SIGHTING),
        _stack([part.who for part in parts], slots, np.int32(ABSENT)),
        list(numbers),
        [label for part in parts for label in part.labels],
        [span for part in parts for span in part.scored],
        [label for part in parts for label in part.unmatched],
        [clock for index in np.argsort(order) for clock in parts[index].clocks],
        _stack([_objects(part) for part in parts], slots, np.int32(ABSENT)) if has_objects else None,
        [*signals],
        _stack_signals([part.signals for part in parts], slots, len(signals)),
    )


def _sort_key(match: Match) -> tuple[list[str], list[Span], str]:
    return sorted(map(repr, match.truth.labels)), sorted(match.truth.scored or ()), match.name


def _objects(part: TrackedMatches) -> NDArray[np.int32]:
    return np.full_like(part.who, ABSENT) if part.objects is None else part.objects


def _stack_signals(tables: list[NDArray[np.float32]], slots: int, names: int) -> NDArray[np.float32]:
    """Tables of ticks by slots by signals, one below the other."""
    stacked, row = np.full((sum(map(len, tables)), slots, names), np.nan, np.float32), 0
    for table in tables:
        stacked[row : row + len(table), : table.shape[1], : table.shape[2]] = table
        row += len(table)
    return stacked


# numpy copies plain bytes much faster than records.
_BYTES = np.dtype((np.void, SIGHTING.itemsize))
_NO_SIGHTING = np.zeros((), _BYTES)


def _stack(tables: list[np.ndarray], slots: int, filler: np.ndarray | np.generic) -> np.ndarray:
    """Tables of times by slots, one below the other."""
    stacked = np.full((sum(map(len, tables)), slots), filler)
    row = 0
    for table in tables:
        stacked[row : row + len(table), : table.shape[1]] = table
        row += len(table)
    return stacked


def _tracked(match: Match, settings: RecognitionSettings, signals: dict[str, int]) -> Iterator[Tracker]:
    """The match's one stream, after each step. `signals` gets each one that is sent."""
    tracker, name = None, ""
    for frame in match.frames:
        if tracker is None:
            profile = settings.find_profile(settings.profile_name(frame.profile))
            tracker, name = Tracker(lambda _, profile=profile: profile), frame.stream  # type: ignore[misc]
            tracker.signals = signals
        for signal in sorted({x.lower() for own in frame.signals.values() for x in own}) if frame.signals else ():
            if len(signals) < MAX_SIGNALS and "@" not in signal:
                signals.setdefault(signal, len(signals))
        if frame.stream != name:
            raise InputError(f"{match.name}: it has streams {name!r} and {frame.stream!r}, and labels name no stream")
        for _ in tracker.follow(frame):
            if tracker.clock.restarts:
                raise InputError(f"{match.name}: its clock restarts at {tracker.stamp}, so labels' times are ambiguous")
            yield tracker


def _track_match(
    match: Match, settings: RecognitionSettings, numbers: dict[RobotKey, int], signals: dict[str, int]
) -> TrackedMatches:
    step, sightings = np.zeros(1, STEP), np.zeros(MAX_SLOTS, SIGHTING)
    steps, seen, shown, sent = bytearray(), [], [], []
    keys, row = None, np.empty((1, 0), np.int32)
    for tracker in _tracked(match, settings, signals):
        world = tracker.world
        if tracker.roster.keys != keys:
            keys = list(tracker.roster.keys)
            row = np.array([[numbers.setdefault(key, len(numbers)) for key in keys]], np.int32)
        if note_step(world.state, world.robots, step, sightings):
            shown.append(np.where(world.robots["tracked"][: row.size], row, ABSENT))
            sent.append(world.robots["signals"][None, : row.size, : len(signals)].astype(np.float32))
        steps += step.tobytes()
        seen.append(sightings.view(_BYTES)[None, : row.size].copy())
    if not keys:
        raise InputError(f"{match.name}: the recording shows no robot")
    who = _stack(shown, len(keys), np.int32(ABSENT))
    is_object = np.array([team == OBJECTS for team, _ in numbers])[who] & (who != ABSENT)
    return TrackedMatches(
        settings.profile_name(tracker.context.profile),
        tracker.profile,
        np.frombuffer(steps, STEP),
        _stack(seen, len(keys), _NO_SIGHTING).view(SIGHTING),
        np.where(is_object, ABSENT, who),
        list(numbers),
        labels=[],
        scored=[],
        unmatched=[],
        objects=np.where(is_object, who, ABSENT) if is_object.any() else None,
        signals=_stack_signals(sent, len(keys), len(signals)),
    )


def _add_truth(tracked: TrackedMatches, match: Match, behaviors: list[str], begin_t: float) -> None:
    """Moves the match to begin at `begin_t`."""
    steps = tracked.steps
    first_t, last_t = float(steps["t"][0]), float(steps["t"][-1])
    tracked.clocks.append((first_t, last_t, begin_t - first_t))
    for times in (steps["t"], steps["ball"]["sighted_t"], steps["ball"]["changed_t"], tracked.sightings["sighted_t"]):
        times += begin_t - first_t

    def moved(t: float) -> float:
        return min(max(t, first_t), last_t) + (begin_t - first_t)

    for label in match.truth.labels:
        own = label._replace(start=moved(label.start), end=moved(label.end))
        first, last = tracked.tick(own.start), tracked.tick(own.end)
        shown = label.start <= last_t and label.end >= first_t and tracked.times[first] <= own.end + SAMPLE_S
        if shown and tracked.slot((label.team, label.id), first, last) is not None:
            tracked.labels.append(own)
        else:
            tracked.unmatched.append((match.name, label))
    teams = sorted({team for team, _ in tracked.keys})
    spans = [span for behavior in behaviors for team in teams for span in match.truth.spans(behavior, team)]
    tracked.scored += [span._replace(start=moved(span.start), end=moved(span.end)) for span in spans]
