"""One stream's features, with their history, and the one way to read them.

`values` has a row for each robot and then for each pair. A row holds the present features, and then a ring with the
last samples of those that are read with a lag.
"""

import math
from collections.abc import Iterable

import numpy as np

from roboscout.behaviors.features.catalog import (
    BIT,
    FAMILIES,
    MAX_LAG_S,
    PAIR_ROW,
    ROBOT_ROW,
    RUN,
    Catalog,
    Feature,
    measure_robots,
)
from roboscout.behaviors.features.encounters import measure_encounter
from roboscout.behaviors.features.family import Family, Pace
from roboscout.behaviors.features.groups import measure_groups
from roboscout.behaviors.features.pairs import (
    ALL_TARGETS,
    MAX_PAIRS,
    NO_ROW,
    PAIRING,
    measure_bearing,
    measure_pair,
    update_pairs,
)
from roboscout.behaviors.features.relative import named
from roboscout.behaviors.features.trails import measure_trails
from roboscout.behaviors.hmm.loop import ROW
from roboscout.behaviors.tracking.world import (
    MAX_SLOTS,
    NOBODY,
    SAMPLE_S,
    Floats,
    Ints,
    Record,
    Records,
    World,
    paged_zeros,
    record,
)
from roboscout.config.behavior import PAIR_TARGETS
from roboscout.kernel import bind, inline_kernel, kernel

# Where a feature is read. `role` is the column that names another robot to ask, and `kept` is its place in a sample.
READING = np.dtype([(name, "u2") for name in ("whose", "role", "column", "lag", "kept")])
_OF_ACTOR, _OF_TARGET, _OF_PAIR = range(3)

_DEEPEST = 1 << round(MAX_LAG_S / SAMPLE_S).bit_length()
_KINDS = ("i8", (2,))
# `back[lag]` is how many samples ago that lag was. For robots and for pairs: where their rows `start`, a row's `width`,
# where its `ring` begins, and how many features are `kept` of each sample.
_LAYOUT = record(
    ints="head mask longest_lag",
    times=("f8", (_DEEPEST,)),
    back=("i8", (_DEEPEST,)),
    start=_KINDS,
    width=_KINDS,
    ring=_KINDS,
    kept=_KINDS,
)


class Plan:
    """What some behaviors need measured and kept. It grows with each `locate`, so tables are made last."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.longest_lag, self.range_m = catalog, 0, [0.0] * len(PAIR_TARGETS)
        self.range_s = [0.0] * len(PAIR_TARGETS)
        self.wanted: dict[Pace, int] = {"frame": 0, "sample": 0, "demand": 0}
        self.kept: tuple[dict[int, int], dict[int, int]] = {}, {}

    def locate(self, names: Iterable[str], pace: Pace, paired: bool = False) -> list[tuple[int, ...]]:
        """The fields of READING for each, which will be up to date at that pace."""
        readings: list[tuple[int, ...]] = []
        for feature, whose, lag in (self.catalog.find(name, paired) for name in names):
            role, of_pair = self.catalog.targets.get(whose), feature.family.of_pairs
            self.want(feature.family, "sample" if lag or (pace == "demand" and (whose or paired)) else pace)
            kept = self.kept[of_pair].setdefault(feature.column, len(self.kept[of_pair])) if lag else 0
            self.longest_lag = max(self.longest_lag, lag)
            owner = _OF_PAIR if of_pair else _OF_TARGET if whose == "target" else _OF_ACTOR
            readings.append((owner, self.column(role, pace) if role else 0, feature.column, lag, kept))
        return readings

    def column(self, feature: Feature, pace: Pace) -> int:
        self.want(feature.family, pace)
        return feature.column

    def want(self, family: Family, pace: Pace) -> None:
        bit: int = BIT[FAMILIES.index(family)]
        if pace == "demand" == family.pace:
            self.wanted["demand"] |= bit
        else:
            self.wanted["sample"] |= bit
            self.wanted["frame"] |= bit * (pace == "frame" == family.pace)
        for needed in family.needs:
            self.want(needed, "frame" if pace == "frame" == family.pace else "sample")


class FeatureTable:
    """`links[paired][row]` says whose a row is."""

    def __init__(self, plan: Plan, world: World) -> None:
        pairs, depth = MAX_PAIRS if any(plan.range_m) else 0, 1 << plan.longest_lag.bit_length()
        self.layouts = np.zeros(1, _LAYOUT)
        layout, kept = self.layouts[0], [np.array([*columns], np.int64) for columns in plan.kept]
        layout["mask"], layout["longest_lag"], layout["kept"] = depth - 1, plan.longest_lag, [*map(len, kept)]
        layout["ring"] = ROBOT_ROW.itemsize // 8, PAIR_ROW.itemsize // 8
        # With a number to spare and at least two rows, numba sees the same types of array under every plan.
        layout["width"], counts = layout["ring"] + depth * layout["kept"] + 1, (MAX_SLOTS + 1, pairs + 2)
        layout["start"][1] = counts[0] * layout["width"][0]
        self.values = paged_zeros((layout["width"] @ counts,))
        self.values[NOBODY * layout["width"][0] : layout["start"][1]] = np.nan
        self.rows, pair_rows = (
            np.ndarray(counts[kind], row, self.values, 8 * layout["start"][kind], (8 * layout["width"][kind],))
            for kind, row in enumerate((ROBOT_ROW, PAIR_ROW))
        )
        self._starts, self._widths = layout["start"].tolist(), layout["width"].tolist()
        self.links = np.zeros(MAX_SLOTS, ROW), np.zeros(pairs, ROW)
        self.watched = self.links[0]["watched"]
        self.links[0]["actor"], self.links[0]["target"] = np.arange(MAX_SLOTS), NOBODY
        self.pairing = np.array([(1.0, 0, plan.wanted["sample"], plan.range_m, plan.range_s)], PAIRING)
        self.row_of = np.full((MAX_SLOTS if pairs else 0, ALL_TARGETS), NO_ROW, np.int16)
        shared = world.state, world.robots, self.values, self.layouts, self.rows
        self.for_robots = *shared, self.links[0], kept[0], plan.wanted["frame"], plan.wanted["sample"]
        self.for_pairs = *shared, pair_rows, self.links[1], kept[1], self.pairing, self.row_of
        self.measure_robots = bind(update_robots, *self.for_robots)
        self.measure_pairs = bind(update_pair_rows, *self.for_pairs)

    def present(self, column: int, row: int, of_pair: bool = False) -> float:
        return self.values.item(self._starts[of_pair] + row * self._widths[of_pair] + column)


@kernel
def update_robots(
    state: Records,
    robots: Records,
    values: Floats,
    layouts: Records,
    rows: Records,
    links: Records,
    kept: Ints,
    each_frame: int,
    each_sample: int,
) -> None:
    world, layout = state[0], layouts[0]
    for slot in range(world.slots):
        if robots[slot].tracked and (world.fresh or not rows[slot].in_use):
            for column in range(layout.ring[0]):
                values[slot * layout.width[0] + column] = math.nan
            rows[slot].age = rows[slot].run = 0.0
        if world.anew or not robots[slot].tracked:
            rows[slot].run = 0.0
        rows[slot].in_use, links[slot].watched = robots[slot].tracked, robots[slot].present
    measure_robots(each_sample if world.sampling else each_frame, world, robots, rows)
    if world.sampling:
        layout.head += 1
        layout.times[layout.head & layout.mask] = world.t
        _keep_sample(layout, 0, kept, values, rows[: world.slots])
    back = 0
    for lag in range(1, layout.longest_lag + 1):
        then = world.t - lag * SAMPLE_S
        while back < layout.mask and _time(layout, back) - then >= then - _time(layout, back + 1):
            back += 1
        layout.back[lag] = back


@kernel
def update_pair_rows(
    state: Records,
    robots: Records,
    values: Floats,
    layouts: Records,
    robot_rows: Records,
    rows: Records,
    links: Records,
    kept: Ints,
    pairings: Records,
    row_of: np.ndarray,
) -> int:
    """In a sample, after `update_robots`. Returns how many rows have been used."""
    world, pairing = state[0], pairings[0]
    update_pairs(world, robots, robot_rows, pairing, row_of, links, rows)
    for row in range(pairing.used):
        link = links[row]
        if link.watched:
            if world.anew:
                rows[row].run, rows[row].paired_t = 0.0, world.t
            measure_pair(world, robots, robot_rows, link, rows[row])
            if pairing.wanted & BIT.bearing:
                measure_bearing(rows[row])
            if pairing.wanted & BIT.encounter:
                measure_encounter(world, robots, robot_rows, link, rows[row])
    if pairing.wanted & BIT.trail:
        measure_trails(world, robots, robot_rows, links[: pairing.used], rows)
    if pairing.wanted & BIT.group:
        measure_groups(world, robots, row_of, links[: pairing.used], rows)
    _keep_sample(layouts[0], 1, kept, values, rows[: pairing.used])
    return pairing.used


@inline_kernel
def _time(layout: Record, back: int) -> float:
    return layout.times[(layout.head - back) & layout.mask] if back < layout.head else -math.inf


@inline_kernel
def _keep_sample(layout: Record, kind: int, kept: Ints, values: Floats, rows: Records) -> None:
    sample = layout.ring[kind] + (layout.head & layout.mask) * len(kept)
    for row in range(len(rows)):
        if rows[row].in_use:
            rows[row].age, rows[row].run = rows[row].age + 1, rows[row].run + 1
            first = layout.start[kind] + row * layout.width[kind]
            for index in range(len(kept)):
                values[np.uint64(first + sample + index)] = values[np.uint64(first + kept[index])]


@inline_kernel
def read(reading: Record, values: Floats, layout: Record, link: Record, row: int) -> float:
    """One feature of the row with this link. A history that is too short gives its first sample."""
    if reading.whose == _OF_PAIR:
        return _recall(reading, values, layout, 1, layout.start[1] + row * layout.width[1])
    first = (min(link.target, NOBODY) if reading.whose == _OF_TARGET else link.actor) * layout.width[0]
    if reading.role:
        first = named(values[np.uint64(first + reading.role)]) * layout.width[0]
    return _recall(reading, values, layout, 0, first)


@inline_kernel
def _recall(reading: Record, values: Floats, layout: Record, kind: int, first: int) -> float:
    if reading.lag and values[np.uint64(first + RUN)] >= 1:
        sample = layout.head - min(layout.back[reading.lag], int(values[np.uint64(first + RUN)]) - 1)
        return values[np.uint64(first + layout.ring[kind] + (sample & layout.mask) * layout.kept[kind] + reading.kept)]
    return values[np.uint64(first + reading.column)]
