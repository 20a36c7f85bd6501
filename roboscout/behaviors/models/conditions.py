"""Soft conditions on features: a written behavior's states, and a fitted one's gate."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from roboscout.behaviors.features.family import Pace
from roboscout.behaviors.features.table import READING, FeatureTable, Plan, read
from roboscout.behaviors.tracking.world import Floats, Record, Records, record
from roboscout.config.behavior import Condition
from roboscout.config.profile import Profile
from roboscout.kernel import inline_kernel

# A condition holds to the degree (value - low) * low_slope, or (high - value) * high_slope, clipped to [0, 1].
_CONDITION = record(floats="low low_slope high high_slope if_unknown", reading=READING)

# For a row that has no target of its own: the slot that a behavior is aimed at now, and how surely.
TargetChooser = Callable[[int], tuple[int, float]]


class Reason(NamedTuple):
    """What speaks against a state. `cost` is how far it lowers the log-likelihood; infinite where it rules it out."""

    feature: str
    value: float
    wanted: str
    cost: float


def with_unit(text: str, unit: str) -> str:
    return text if unit in ("cosine", "share", "flag", "count") else f"{text} {unit}"


class Conditions:
    """Many groups of conditions in one array. With a profile, their lengths and speeds are stretched to its scales."""

    def __init__(self, plan: Plan, pace: Pace, paired: bool, profile: Profile | None = None) -> None:
        self._plan, self._pace, self._paired = plan, pace, paired
        length, speed = (profile.length_scale, profile.speed_scale) if profile else (1.0, 1.0)
        self._scales = {"m": length, "m/s": speed, "m/s²": speed * speed / length}
        self._rows: list[tuple[object, ...]] = []
        self._described: list[tuple[str, str]] = []

    def add(self, conditions: Iterable[tuple[str, Condition]]) -> tuple[int, int]:
        """Returns where they begin and end."""
        first = len(self._rows)
        for name, condition in conditions:
            (reading,) = self._plan.locate([name], self._pace, self._paired)
            unit = self._plan.catalog.find(name, self._paired).feature.unit
            factor, ramps, words = self._scales.get(unit, 1.0), [], []
            for word, bound, outward in (("above", condition.above, -1), ("below", condition.below, 1)):
                usual = {"cosine": 0.05, "flag": 0.25, "count": 0.25}.get(unit, max(0.15 * abs(bound or 0), 0.02))
                soft = (condition.soft or usual) * factor
                ramps += [outward * math.inf if bound is None else bound * factor + outward * soft, 0.5 / soft]
                words += [] if bound is None else [f"{word} {bound * factor:.3g}"]
            self._rows.append((*ramps, condition.or_unknown, reading))
            wanted = str(int(condition.above is not None)) if unit == "flag" else with_unit(" and ".join(words), unit)
            self._described.append((name, wanted))
        return first, len(self._rows)

    def array(self) -> Records:
        return np.array(self._rows, _CONDITION)

    def reasons(self, first: int, last: int, table: FeatureTable, row: int) -> Iterator[Reason]:
        values, (layout,) = table.values, table.layouts
        link, conditions = table.links[self._paired][row], np.array(self._rows[first:last], _CONDITION)
        for index, (name, wanted) in enumerate(self._described[first:last]):
            if (holds := degree(conditions, index, index + 1, values, layout, link, row)) < 1:
                value = read(conditions[index]["reading"], values, layout, link, row)
                yield Reason(name, value, wanted, -math.log(holds) if holds else math.inf)


@inline_kernel
def degree(conditions: Records, first: int, last: int, values: Floats, layout: Record, link: Record, row: int) -> float:
    """How well all of some conditions hold for a row, from 0 to 1."""
    product = 1.0
    for index in range(first, last):
        one = conditions[index]
        value = read(one.reading, values, layout, link, row)
        if math.isnan(value):
            product *= one.if_unknown
        else:
            product *= min((value - one.low) * one.low_slope, (one.high - value) * one.high_slope, 1.0)
        if product <= 0.0:
            return 0.0
    return product
