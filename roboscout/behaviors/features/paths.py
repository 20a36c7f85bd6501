"""A robot's last seconds: its way without noise and jumps of localization, and whether that leads anywhere."""

import math

from roboscout.behaviors.features.family import LONG_AGO_S, Family
from roboscout.behaviors.tracking.world import Record, cosine, norm
from roboscout.kernel import inline_kernel, kernel

# Marks are laid by time, and the trail's points by distance.
_MARKS, _MARK_S = 64, 0.39
TRAIL_POINTS = 32

PATH = Family(
    "path",
    "motion",
    "sample",
    """
    steady_speed  m/s    its speed over the last half second, without noise and jumps of localization
    recent_speed  m/s    its greatest steady speed in the last 8 s
    speed_share   share  its steady speed against its recent speed; 1 for a robot that has not moved
    progress      m      how far it is from where it was 4 s ago
    still_time    s      how long it has stood still
    swerve        rad    the angle between its course and that of 2 s ago
    detour        share  the way that it has driven and turned without a rest and within 1.2 m, against how far it got
    """,
    working="measured_t calm_x calm_y calm_heading steady_vx steady_vy tail_x tail_y way_x way_y moved_t"
    " effort stirred_t rested_t marks points kept_dx kept_dy kept_vx kept_vy leader leader_m",
    rings={"mark_t mark_x mark_y mark_vx mark_vy mark_effort": _MARKS, "trail_t trail_x trail_y": TRAIL_POINTS},
    recent="steady_speed",
)

_STEADY_S, _RECENT_S, _PROGRESS_S, KEPT_S = 0.4, 8.0, 4.0, 2.0
_STILL_M_S = 0.08
# The calm place is dragged behind the robot on a leash this many times the noise, so that noise does not move it.
_LEASH_NOISES, _LEASH_RAD = 4.0, 0.1
# A longer leash points the way that the robot has been going, even when it sways or stops.
_TAIL_M = 0.3
_CONFINED_M, _REST_S, _LEAST_GAIN_M = 1.2, 1.5, 0.08
# Turning counts as the way of a point this far from the axis. Faster turns than this are misread headings.
_ARM_M, _FASTEST_RAD_S = 0.03, 4.0


@kernel
def measure_path(world: Record, robot: Record, row: Record) -> None:
    """While a robot is unseen, all stays as it was."""
    t, x, y = robot.seen_t, robot.seen_x - robot.shift_x, robot.seen_y - robot.shift_y
    if row.run == 0:
        row.calm_x, row.calm_y, row.tail_x, row.tail_y, row.calm_heading = x, y, x, y, robot.heading
        row.steady_vx = row.steady_vy = row.way_x = row.way_y = row.effort = row.marks = row.points = 0.0
        row.measured_t = row.moved_t = row.stirred_t = row.rested_t = t
    elif t > row.measured_t:
        _advance(world, robot, row, x, y, t - row.measured_t)
        row.measured_t = t
    else:
        return
    row.steady_speed = norm(row.steady_vx, row.steady_vy)
    if row.steady_speed > _STILL_M_S * world.speed_scale:
        row.moved_t = t
    row.still_time = min(t - row.moved_t, LONG_AGO_S)
    _leave_marks(world, robot, row, t)
    _look_back(world, row, t)


@inline_kernel
def _drag(dx: float, dy: float, leash_m: float) -> tuple[float, float]:
    """How a point moves whose leash is held this far from it."""
    share = max(1.0 - leash_m / (norm(dx, dy) + 1e-12), 0.0)
    return share * dx, share * dy


@inline_kernel
def _advance(world: Record, robot: Record, row: Record, x: float, y: float, step_s: float) -> None:
    dx, dy = _drag(x - row.calm_x, y - row.calm_y, _LEASH_NOISES * max(world.noise_m, robot.own_noise_m))
    row.calm_x, row.calm_y, pull = row.calm_x + dx, row.calm_y + dy, 1.0 - math.exp(-step_s / _STEADY_S)
    row.steady_vx += pull * (dx / step_s - row.steady_vx)
    row.steady_vy += pull * (dy / step_s - row.steady_vy)

    tail_m = _TAIL_M * world.length_scale
    tail_dx, tail_dy = _drag(row.calm_x - row.tail_x, row.calm_y - row.tail_y, tail_m)
    row.tail_x, row.tail_y = row.tail_x + tail_dx, row.tail_y + tail_dy
    length_m = norm(row.calm_x - row.tail_x, row.calm_y - row.tail_y)
    if length_m > 0.3 * tail_m:
        row.way_x, row.way_y = (row.calm_x - row.tail_x) / length_m, (row.calm_y - row.tail_y) / length_m

    off = (robot.heading - row.calm_heading + math.pi) % math.tau - math.pi
    turn = abs(off) - _LEASH_RAD if _LEASH_RAD < abs(off) < _LEASH_RAD + _FASTEST_RAD_S * step_s else 0.0
    if not abs(off) <= _LEASH_RAD:
        row.calm_heading = robot.heading - (math.copysign(_LEASH_RAD, off) if turn else 0.0)
    effort = norm(dx, dy) + _ARM_M * world.length_scale * turn
    row.effort += effort
    if effort > 0.01 * world.speed_scale * step_s:
        row.stirred_t = robot.seen_t
    elif robot.seen_t - row.stirred_t > _REST_S:
        row.rested_t = robot.seen_t


@inline_kernel
def _leave_marks(world: Record, robot: Record, row: Record, t: float) -> None:
    if row.marks == 0 or t - row.mark_t[int(row.marks - 1) % _MARKS] >= _MARK_S:
        mark, row.marks = int(row.marks) % _MARKS, row.marks + 1
        row.mark_t[mark], row.mark_x[mark], row.mark_y[mark] = t, row.calm_x, row.calm_y
        row.mark_vx[mark], row.mark_vy[mark], row.mark_effort[mark] = row.steady_vx, row.steady_vy, row.effort
    last, x, y = int(row.points - 1) % TRAIL_POINTS, row.calm_x + robot.shift_x, row.calm_y + robot.shift_y
    spacing_m = 0.15 * world.length_scale + 0.1 * row.steady_speed
    if row.points == 0 or norm(x - row.trail_x[last], y - row.trail_y[last]) > spacing_m:
        point, row.points = int(row.points) % TRAIL_POINTS, row.points + 1
        row.trail_t[point], row.trail_x[point], row.trail_y[point] = t, x, y


@inline_kernel
def _look_back(world: Record, row: Record, t: float) -> None:
    """`kept_*` say where it would be from here, and how it would move, had it kept the velocity of KEPT_S ago."""
    most_m2_s2, spread_m, row.detour, kept = row.steady_speed**2, 0.0, 0.0, 0
    # The box around where it has been, as seen from here, but for the last moment.
    left = below = math.inf
    right = above = -math.inf
    for back in range(min(int(row.marks), _MARKS)):
        mark = (int(row.marks) - 1 - back) % _MARKS
        ago_s, dx, dy = t - row.mark_t[mark], row.mark_x[mark] - row.calm_x, row.mark_y[mark] - row.calm_y
        apart_m = norm(dx, dy)
        if ago_s > _REST_S:
            left, right, below, above = min(left, dx), max(right, dx), min(below, dy), max(above, dy)
        spread_m = max(spread_m, apart_m, right - left, above - below)
        if spread_m < _CONFINED_M * world.length_scale and row.mark_t[mark] >= row.rested_t:
            least_m = _LEAST_GAIN_M * world.length_scale
            # One that breaks new ground is getting somewhere.
            if max(left, -right, below, -above) < least_m + 0.1 * spread_m:
                row.detour = max(row.detour, (row.effort - row.mark_effort[mark]) / (spread_m + least_m))
        elif ago_s > _RECENT_S:
            break
        if ago_s <= _RECENT_S:
            most_m2_s2 = max(most_m2_s2, row.mark_vx[mark] ** 2 + row.mark_vy[mark] ** 2)
        if ago_s <= _PROGRESS_S:
            row.progress = apart_m
        if ago_s <= KEPT_S + 0.5 * _MARK_S:
            kept = mark
    still_m_s, ago_s = _STILL_M_S * world.speed_scale, t - row.mark_t[kept]
    row.recent_speed = math.sqrt(most_m2_s2)
    row.speed_share = row.steady_speed / row.recent_speed if row.recent_speed > still_m_s else 1.0
    row.kept_vx, row.kept_vy = row.mark_vx[kept], row.mark_vy[kept]
    row.kept_dx = row.mark_x[kept] + row.kept_vx * ago_s - row.calm_x
    row.kept_dy = row.mark_y[kept] + row.kept_vy * ago_s - row.calm_y
    row.swerve = 0.0
    if min(row.steady_speed, norm(row.kept_vx, row.kept_vy)) > still_m_s:
        row.swerve = math.acos(min(max(cosine(row.steady_vx, row.steady_vy, row.kept_vx, row.kept_vy), -1.0), 1.0))
