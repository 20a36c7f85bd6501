"""Every feature by name, and the order in which the families are measured."""

import re
from collections import namedtuple
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from roboscout.behaviors.features.encounters import ENCOUNTER
from roboscout.behaviors.features.family import Family, read_table
from roboscout.behaviors.features.groups import GROUP
from roboscout.behaviors.features.motion import GAIT, MOTION, measure_gait, measure_motion
from roboscout.behaviors.features.pairs import BEARING, PAIR
from roboscout.behaviors.features.paths import PATH, measure_path
from roboscout.behaviors.features.relative import NEIGHBOURS, measure_neighbours
from roboscout.behaviors.features.signals import PREFIX, SIGNALS, measure_signals
from roboscout.behaviors.features.soccer.aim import AIM, measure_aim
from roboscout.behaviors.features.soccer.ball import BALL, GOALS, PLAY, measure_ball, measure_goals, measure_play
from roboscout.behaviors.features.soccer.context import CONTEXT, measure_context
from roboscout.behaviors.features.soccer.control import CONTROL, measure_control
from roboscout.behaviors.features.soccer.field import FIELD, FORMATION, measure_field, measure_formation
from roboscout.behaviors.features.soccer.races import CUT, RACE, measure_cut, measure_race
from roboscout.behaviors.features.trails import TRAIL
from roboscout.behaviors.features.zones import PLACES, ZONES, measure_places, measure_zones
from roboscout.behaviors.tracking.world import NOBODY, SAMPLE_S, Record, Records
from roboscout.config.behavior import UnknownFeature
from roboscout.errors import suggest
from roboscout.frames import MAX_SIGNALS
from roboscout.kernel import inline_kernel

MAX_LAG_S = 10.0

_SOCCER = (FIELD, FORMATION, BALL, GOALS, PLAY, AIM, RACE, CUT, CONTROL, CONTEXT)
_OF_ROBOTS = (MOTION, GAIT, NEIGHBOURS, *_SOCCER, PLACES, ZONES, SIGNALS, PATH)
_OF_PAIRS = (PAIR, BEARING, ENCOUNTER, TRAIL, GROUP)
FAMILIES = (*_OF_ROBOTS, *_OF_PAIRS)
_Bits: Any = namedtuple("_Bits", [family.name for family in FAMILIES])  # type: ignore[misc]
BIT: Any = _Bits._make(1 << index for index in range(len(FAMILIES)))

# `age` counts a row's samples since it came into use, and `run` those since then or since the robots were put back.
_COUNTS = [("age", "f8"), ("run", "f8"), ("in_use", "f8")]
RUN = 1
ROBOT_ROW = np.dtype(_COUNTS + [field for family in _OF_ROBOTS for field in family.fields()])
PAIR_ROW = np.dtype(_COUNTS + [field for family in _OF_PAIRS for field in family.fields()])


@inline_kernel
def measure_robots(wanted: int, world: Record, robots: Records, rows: Records) -> None:
    """Each family comes after those that it needs."""
    ball = world.ball
    for slot in range(world.slots):
        robot, row = robots[slot], rows[slot]
        if robot.tracked:
            measure_motion(world, robot, row)
            if wanted & BIT.gait:
                measure_gait(world, robot, row)
            if wanted & BIT.path:
                measure_path(world, robot, row)
            if wanted & BIT.places:
                measure_places(world, robot, row)
            if wanted & BIT.zones:
                measure_zones(world, robot, row)
            if wanted & BIT.signals:
                measure_signals(robot, row)
            if wanted & BIT.ball:
                measure_ball(world, ball, robot, ball.holder == slot, row)
    if wanted & BIT.neighbours:
        measure_neighbours(world, robots, rows)
    if wanted & BIT.field:
        measure_field(world, robots, rows)
    if wanted & BIT.formation:
        measure_formation(world, robots, rows)
    if wanted & BIT.race:
        measure_race(world, ball, robots, rows)
    for slot in range(world.slots):
        robot, row = robots[slot], rows[slot]
        if robot.present:
            if wanted & BIT.goals:
                measure_goals(world, ball, robots, robot, row)
            if wanted & BIT.play:
                measure_play(world, ball, robots, slot, row)
            if wanted & BIT.aim:
                measure_aim(world, robots, slot, row)
            if wanted & BIT.control:
                measure_control(world, ball, robot, slot, row)
    if wanted & BIT.cut:
        measure_cut(world, ball, robots, rows)
    for slot in range(world.slots if wanted & BIT.context else 0):
        measure_on_demand(wanted, world, robots, rows, slot, NOBODY)


@inline_kernel
def measure_on_demand(wanted: int, world: Record, robots: Records, rows: Records, slot: int, actor: int) -> None:
    """`actor` is the robot whose target this one might be, or NOBODY."""
    if wanted & BIT.context:
        measure_context(world, world.ball, robots, rows, slot, actor)


class Feature(NamedTuple):
    """`column` is its place among the numbers of a row."""

    unit: str
    meaning: str
    family: Family
    column: int


class Reference(NamedTuple):
    """`speed`, `opponent.speed` or `speed@0.3s`: a feature, whose it is if not the row's, and how many samples ago."""

    feature: Feature
    whose: str
    lag: int


def _features(family: Family, listed: Sequence[str]) -> Iterator[tuple[str, Feature]]:
    fields: Any = (PAIR_ROW if family.of_pairs else ROBOT_ROW).fields
    for name, (unit, meaning) in read_table(family.table).items():
        yield name, Feature(unit, meaning, family, fields[name][1] // 8)
    measures = read_table(family.measures)
    anchors = [(name, meaning, fields[name][1] // 8) for name, meaning in family.anchors.items()]
    if family.listed:
        anchors += [(name, name, fields[family.name][1] // 8 + n * len(measures)) for n, name in enumerate(listed)]
    for anchor, what, first in anchors:
        for column, (name, (unit, meaning)) in enumerate(measures.items(), first):
            yield f"{anchor}_{name}", Feature(unit, meaning.format(what), family, column)


_REFERENCE = re.compile(r"(?:(\w+)\.)?(.+?)(?:@(\d{1,9}\.?\d*|\.\d+)s?)?")


class Catalog:
    """The features of a profile with these places and zones. `targets` are those whose value is a robot.

    Only the frames know which signals there are, so each is added to `signals` when it is first asked for.
    """

    def __init__(self, places: Sequence[str] = (), zones: Sequence[str] = ()) -> None:
        # Users' names come last, so that they keep their meaning when a later release uses one.
        listed, families = {PLACES: places, ZONES: zones}, sorted(FAMILIES, key=lambda family: family.listed)
        found = dict(one for family in families for one in _features(family, listed.get(family, ())))
        self.features = {name: one for name, one in found.items() if one.unit not in ("robot", "-")}
        self.targets = {name.removeprefix("nearest_"): one for name, one in found.items() if one.unit == "robot"}
        self.signals: list[str] = []

    def find(self, text: str, paired: bool = False) -> Reference:
        """`paired` says that the rows are pairs, so that there is a target to speak of."""
        if (
            text in self.features
            or (text.startswith(PREFIX) and "@" not in text)
            or not (match := _REFERENCE.fullmatch(text))
        ):
            whose, name, ago_s = "", text, 0.0
        else:
            whose, name, ago_s = match[1] or "", match[2], float(match[3] or 0)
        if name not in self.features and name.startswith(PREFIX):
            if len(self.signals) == MAX_SIGNALS:
                raise UnknownFeature(f"over the limit of {MAX_SIGNALS} signals", "")
            self.signals.append(name.removeprefix(PREFIX))
            *_, (_, self.features[name]) = _features(SIGNALS, self.signals)
        if name not in self.features:
            raise UnknownFeature(f'unknown feature "{name:.64}"', suggest(name, self.features))
        if whose not in ("", "target", *self.targets):
            raise UnknownFeature(f'unknown robot "{whose:.64}"', suggest(whose, ["target", *self.targets]))
        feature, lag = self.features[name], round(ago_s / SAMPLE_S)
        if (whose == "target" or feature.family.of_pairs) and not paired:
            raise UnknownFeature(f'"{text:.64}" is about a pair', 'Give the behavior "target: any_robot".')
        if whose and feature.family.of_pairs:
            raise UnknownFeature(f'"{name}" belongs to the pair, and not to one robot', f'Write just "{name}".')
        if ago_s > MAX_LAG_S or abs(lag * SAMPLE_S - ago_s) > 1e-6:
            raise UnknownFeature(
                f'"{text:.64}" is not kept', f"History goes back {MAX_LAG_S:g} s, in tenths of a second."
            )
        return Reference(feature, whose, lag)
