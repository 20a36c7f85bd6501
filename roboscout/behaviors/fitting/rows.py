"""The rows that a behavior runs on, through all of some tracked matches: robots, or pairs of one kind."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from roboscout.behaviors.fitting.replay import Augmentation, replay
from roboscout.behaviors.fitting.tracked_matches import ABSENT, TrackedMatches
from roboscout.behaviors.models.network import Input, Numbers
from roboscout.behaviors.tracking.world import Ints
from roboscout.config.behavior import Condition
from roboscout.events import Label


class Rows:
    """A cell is `tick * width + row`. It holds the track `who[tick, row]`, whose robot and target are in `keys`.

    A pair that comes within range again is the same track.
    """

    def __init__(self, tracked: TrackedMatches) -> None:
        self.tracked, self.width, self.paired = tracked, tracked.who.shape[1], tracked.pairs is not None
        targets = tracked.pairs.targets if tracked.pairs else [(None, None)] * len(tracked.keys)
        stays = [*zip(tracked.keys, targets, strict=True)]
        numbers = {key: number for number, key in enumerate(dict.fromkeys(stays))}
        self.who = np.array([*map(numbers.get, stays), ABSENT], np.int32)[tracked.who]
        self.keys = [(team, own, target) for (team, own), (_, target) in numbers]
        self._tracks: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for track, (team, own, target) in enumerate(self.keys):
            for aim in {target, None}:
                self._tracks[team, str(own), str(aim)].append(track)

    def clock(self, cells: Ints) -> Ints:
        """Counts the ticks of one track after those of the other, with a long gap between."""
        return self.who.ravel()[cells].astype(np.int64) * 2 * (len(self.who) + 100) + cells // self.width

    def runs(self, cells: Ints) -> list[Ints]:
        """The cells, parted into unbroken stretches of one track."""
        order = np.argsort(clock := self.clock(cells))
        return np.split(cells[order], np.flatnonzero(np.diff(clock[order]) > 1) + 1) if len(cells) else []

    def label(self, behavior: str, run: Ints) -> Label:
        team, own, target = self.keys[self.who.flat[run[0]]]
        start, end = self.tracked.times[run[[0, -1]] // self.width].tolist()
        return Label(behavior, team, own, start, end, target)

    def cells_of_track(self, track: int, first: int, last: int) -> Ints:
        first = max(first, 0)
        return first * self.width + np.flatnonzero(self.who[first : last + 1] == track)

    def cells_of(self, label: Label, first: int, last: int) -> Ints:
        """Of the tracks that a label may mean, the one that is there the longest."""
        tracks = self._tracks.get((label.team, str(label.id), str(label.target_id if self.paired else None)), ())
        return max((self.cells_of_track(x, first, last) for x in tracks), key=len, default=np.empty(0, np.int64))

    def replay(
        self, cells: Ints, inputs: Sequence[Input], gate: Mapping[str, Condition], mirrored: bool = False
    ) -> Iterator[tuple[Ints, Numbers]]:
        return replay(self.tracked, Augmentation(mirrored), np.random.default_rng(0), cells, inputs, gate)

    def values(self, cells: Ints, inputs: Sequence[Input], mirrored: bool = False) -> Numbers:
        """A row for each of the cells, which are in order."""
        values = np.zeros((len(cells), len(inputs)), np.float32)
        for found, batch in self.replay(cells, inputs, {}, mirrored):
            values[found] = batch
        return values
