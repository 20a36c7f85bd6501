"""Pairs: which there are, and a robot against its target. Each ordered pair within range has a row."""

import math

import numpy as np

from roboscout.behaviors.features.family import LONG_AGO_S, Family
from roboscout.behaviors.features.motion import MOTION
from roboscout.behaviors.features.relative import TOWARDS, towards
from roboscout.behaviors.features.zones import to_edge
from roboscout.behaviors.tracking.world import NOBODY, Record, Records, cosine, norm, record
from roboscout.config.behavior import PAIR_TARGETS
from roboscout.config.zones import MAX_ZONES
from roboscout.kernel import inline_kernel, kernel

MAX_PAIRS = 4096
NO_ROW = -1
# A target is a slot, or this plus a zone's index.
FIRST_ZONE = NOBODY + 1
ALL_TARGETS = FIRST_ZONE + MAX_ZONES
_ROBOT, _OBJECT, _ZONE = range(len(PAIR_TARGETS))

PAIR = Family(
    "pair",
    "relative",
    "frame",
    """
    target_kind            count   0 for a robot, 1 for an object and 2 for a zone
    in_target              flag    it is in the zone that is the target
    target_relative_speed  m/s     the target's speed as seen from the robot
    target_alignment       cosine  whether both move the same way
    pair_closing           m/s     how fast the distance between them shrinks
    collision_time         s       time until they are within reach of each other, if both keep their velocity
    miss_distance          m       how near they will come, if both keep their velocity
    pair_time              s       how long they have been within range
    """,
    needs=(MOTION,),
    measures=TOWARDS,
    anchors={"target": "the target, or its nearest edge"},
    working="paired_t",
    recent="target_distance target_closing target_ahead target_relative_speed target_alignment pair_closing",
    of_pairs=True,
)


@inline_kernel
def measure_pair(world: Record, robots: Records, robot_rows: Records, link: Record, row: Record) -> None:
    robot, other = robots[link.actor], robots[min(link.target, NOBODY)]
    x, y, its_vx, its_vy = other.x, other.y, other.vx, other.vy
    row.target_kind, row.in_target = _OBJECT if other.is_object else _ROBOT, False
    if link.target >= FIRST_ZONE:
        edge_m, x, y = to_edge(world, link.target - FIRST_ZONE, robot.x, robot.y)
        row.target_kind, row.in_target, its_vx, its_vy = _ZONE, edge_m < 0, 0.0, 0.0
        if edge_m < 0:
            x, y = robot.x, robot.y
    dx, dy, vx, vy = x - robot.x, y - robot.y, its_vx - robot.vx, its_vy - robot.vy
    towards(robot, robot_rows[link.actor].speed, x, y, row.target)
    row.pair_time = world.t - row.paired_t
    row.target_relative_speed, row.target_alignment = norm(vx, vy), cosine(robot.vx, robot.vy, its_vx, its_vy)
    row.pair_closing = -(dx * vx + dy * vy) / (row.target.distance + 1e-9)
    per_speed = 1.0 / (row.target_relative_speed + 1e-9)
    nearest_s = max(-(dx * vx + dy * vy), 0.0) * per_speed * per_speed
    row.miss_distance, row.collision_time = norm(dx + vx * nearest_s, dy + vy * nearest_s), LONG_AGO_S
    if row.miss_distance < world.reach_m:
        early_s = math.sqrt(world.reach_m**2 - row.miss_distance**2) * per_speed
        row.collision_time = min(max(nearest_s - early_s, 0.0), LONG_AGO_S)


BEARING = Family(
    "bearing",
    "relative",
    "frame",
    "target_bearing  rad  the angle from its front to the target; positive to the left",
    needs=(PAIR,),
    of_pairs=True,
)


@inline_kernel
def measure_bearing(row: Record) -> None:
    row.target_bearing = math.atan2(row.target.left, row.target.ahead)


# `share` of the range for each kind of target is served: less than 1 while there are more pairs than rows.
# `wanted` are the families to measure.
_BY_KIND = ("f8", (len(PAIR_TARGETS),))
PAIRING = record(floats="share", ints="used wanted", range_m=_BY_KIND, range_s=_BY_KIND)
# A row closes this much further out than it opens.
_SLACK = 1.15


@inline_kernel
def pace(world: Record, row: Record) -> float:
    """The speed at which a robot's distances count as times. It is never under a walk."""
    return row.recent_speed if row.recent_speed > world.speed_scale else world.speed_scale


@inline_kernel
def _in_range(
    world: Record, pairing: Record, share: float, speed: float, robot: Record, other: Record, target: int
) -> bool:
    kind = _ZONE if target >= FIRST_ZONE else _OBJECT if other.is_object else _ROBOT
    range_m = share * max(pairing.range_m[kind], pairing.range_s[kind] * speed)
    if kind == _ZONE:
        return range_m > 0 and to_edge(world, target - FIRST_ZONE, robot.x, robot.y)[0] < range_m
    return (other.x - robot.x) ** 2 + (other.y - robot.y) ** 2 < range_m * range_m and other.tracked


@kernel
def update_pairs(
    world: Record,
    robots: Records,
    robot_rows: Records,
    pairing: Record,
    row_of: np.ndarray,
    links: Records,
    rows: Records,
) -> None:
    """`links[row_of[actor, target]]` is that pair. Rows open before others close, so none changes hands at once."""
    free = watched = 0
    furthest_m = 0.0
    for slot in range(world.slots):
        for kind in (_ROBOT, _OBJECT):
            furthest_m = max(furthest_m, pairing.range_m[kind], pairing.range_s[kind] * pace(world, robot_rows[slot]))
    for actor in range(world.slots):
        robot = robots[actor]
        for index in range(world.slots + world.zones if robot.present else 0):
            target = index if index < world.slots else index - world.slots + FIRST_ZONE
            other = robots[min(target, NOBODY)]
            if (other.x - robot.x) ** 2 + (other.y - robot.y) ** 2 > furthest_m**2 or row_of[actor, target] != NO_ROW:
                continue
            speed = max(pace(world, robot_rows[actor]), pace(world, robot_rows[min(target, NOBODY)]))
            if target != actor and _in_range(world, pairing, pairing.share, speed, robot, other, target):
                while free < MAX_PAIRS and links[free].watched:
                    free += 1
                if free < MAX_PAIRS:
                    links[free].actor, links[free].target, links[free].watched = actor, target, True
                    row_of[actor, target], pairing.used = free, max(pairing.used, free + 1)
                    rows[free].paired_t, rows[free].age, rows[free].run, rows[free].in_use = world.t, 0.0, 0.0, True
    for row in range(pairing.used):
        link = links[row]
        robot, other = robots[link.actor], robots[min(link.target, NOBODY)]
        speed = max(pace(world, robot_rows[link.actor]), pace(world, robot_rows[min(link.target, NOBODY)]))
        stays = robot.present and _in_range(world, pairing, _SLACK * pairing.share, speed, robot, other, link.target)
        if link.watched and not stays:
            link.watched, row_of[link.actor, link.target], rows[row].in_use = False, NO_ROW, False
        watched += link.watched
    pairing.share = min(pairing.share * (0.8 if free == MAX_PAIRS else 1.02 if watched < MAX_PAIRS // 2 else 1.0), 1.0)
