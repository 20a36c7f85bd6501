"""What the robots' places say of the pitch: who defends which end, and whether it is where and as large as we think."""

import math

from roboscout.behaviors.tracking.world import Record, Records, norm
from roboscout.kernel import inline_kernel, kernel

# What can be wrong with the field. From TINY on, no length in the frames can be trusted.
FITS, SHIFTED, TURNED, LARGER, SMALLER, TINY, HUGE = range(7)
_UNCLEAR = -1

_ENDS_MEMORY_S = 3.0
_LOOK_S = 0.25
_LOOKS_REMEMBERED = 32
# Robots may run this far beyond the lines, as a share of half the field's length.
_RUN_OFF = 0.12
# Keepers can stand anywhere for a moment, so it takes more looks to doubt a size, and most where frames state it.
_LOOKS_FOR_SMALLER, _LOOKS_AGAINST_FRAMES = 4, 120


@inline_kernel
def choose_ends(world: Record, robots: Records) -> None:
    """Where no ball has been seen there may be no goals either, so unless told otherwise, all face +x."""
    if not world.ends_given:
        _infer_ends(world, robots)
    for slot in range(world.slots):
        has_ends = world.ends_given or world.has_ball
        robots[slot].attack = -1.0 if has_ends and robots[slot].team != world.left_team else 1.0


@inline_kernel
def _infer_ends(world: Record, robots: Records) -> None:
    """A robot in a goal's mouth says that its team defends it; failing that, a team stands nearer its own end."""
    half = 0.5 * world.field_length_m
    blend = 1.0 if world.fresh else min(world.dt / _ENDS_MEMORY_S, 1.0)
    left = other = left_count = other_count = 0.0
    rival = world.left_team
    for slot in range(world.slots):
        robot = robots[slot]
        if robot.present:
            in_goal = max(1.0 - norm(half - abs(robot.x), robot.y) / (0.2 * half), 0.0)
            vote = -robot.x / half * (1.0 + 10.0 * in_goal)
            robot.left_vote += blend * (vote - robot.left_vote)
            if robot.team == world.left_team:
                left, left_count = left + robot.left_vote, left_count + 1.0
            else:
                other, other_count, rival = other + robot.left_vote, other_count + 1.0, robot.team
    if left_count > 0 and other_count > 0 and other / other_count > left / left_count + (0.0 if world.fresh else 0.1):
        world.left_team = rival


@inline_kernel
def check_field(world: Record, ball: Record, robots: Records) -> None:
    """Keeps `world.misfit` at what most recent looks at the readings found."""
    if not (world.pitch and world.has_ball) or 0.0 <= world.frame_t - world.looked_t < _LOOK_S:
        return
    world.looked_t = world.frame_t
    found = _look(world, ball, robots)
    if found == _UNCLEAR or not world.playing:
        return
    world.looks += 1
    likeliest = SHIFTED
    for misfit in range(len(world.misfit_share)):
        share = world.misfit_share[misfit]
        world.misfit_share[misfit] += ((misfit == found) - share) / min(world.looks, _LOOKS_REMEMBERED)
        if misfit != FITS and world.misfit_share[misfit] > world.misfit_share[likeliest]:
            likeliest = misfit
    needed = 1 if likeliest != SMALLER else _LOOKS_AGAINST_FRAMES if world.field_given else _LOOKS_FOR_SMALLER
    if world.misfit_share[FITS] > 0.75 or (likeliest == SMALLER and world.ends_reached):
        world.misfit = FITS
    elif world.misfit != FITS or (world.misfit_share[FITS] < 0.5 and world.looks >= needed):
        world.misfit = likeliest


@kernel
def _look(world: Record, ball: Record, robots: Records) -> int:
    half_x, half_y = 0.5 * world.field_length_m, 0.5 * world.field_width_m
    run_off = _RUN_OFF * half_x
    west = east = count = outside = 0
    low_y, high_y = math.inf, -math.inf
    for slot in range(world.slots):
        robot = robots[slot]
        if robot.offered and robot.present:
            west = slot if count == 0 or robot.new_x < robots[west].new_x else west
            east = slot if count == 0 or robot.new_x > robots[east].new_x else east
            low_y, high_y, count = min(low_y, robot.new_y), max(high_y, robot.new_y), count + 1
            outside += abs(robot.new_x) > half_x + run_off or abs(robot.new_y) > half_y + run_off
    if count == 0:
        return _UNCLEAR
    low_x, high_x = robots[west].new_x, robots[east].new_x
    far_x, far_y = max(high_x, -low_x), max(high_y, -low_y)
    if outside == 0:
        world.ends_reached |= far_x > half_x - world.keeper_range_m and robots[east if high_x > -low_x else west].seen
        world.reach_x, world.reach_y = far_x, far_y
        small = _keepers_face_each_other(robots[west], robots[east]) and count >= 4 and not world.ends_reached
        if count >= 4 and max(far_x, far_y) < 0.15 * half_x and (small or count >= 8) and not world.ends_reached:
            return TINY
        return SMALLER if small else FITS

    outside += ball.offered and (abs(ball.new_x) > half_x + run_off or abs(ball.new_y) > half_y + run_off)
    both_ends = min(high_x, -low_x) > half_x + run_off or min(high_y, -low_y) > half_y + run_off
    one_sided = (low_x > -run_off or high_x < run_off) and (low_y > -run_off or high_y < run_off)
    if not (both_ends or (outside >= 2 and 10 * outside >= 3 * count) or (one_sided and far_x > 1.5 * half_x)):
        return _UNCLEAR if one_sided else FITS
    world.reach_x, world.reach_y = far_x, far_y
    if max(far_x, far_y) > 4.0 * half_x:
        return HUGE
    if one_sided:
        return FITS if _find_corner(world, robots[west], robots[east], far_y, low_y + high_y) else SHIFTED
    return TURNED if far_x < half_y + run_off and far_y < half_x + run_off else LARGER


@inline_kernel
def _keepers_face_each_other(west: Record, east: Record) -> bool:
    """The outermost robots are opponents, in line with the centre and about equally far from it."""
    half_m = 0.5 * (east.new_x - west.new_x)
    in_line = max(abs(west.new_y), abs(east.new_y)) < 0.22 * half_m
    return west.team != east.team and in_line and abs(west.new_x + east.new_x) < 0.15 * half_m


@inline_kernel
def _find_corner(world: Record, west: Record, east: Record, far_y: float, side_y: float) -> bool:
    """If a robot stands in each goal of a field that has its corner at the origin, move the origin to its centre."""
    half_x, half_y = 0.5 * world.field_length_m, 0.5 * world.field_width_m
    centre_x, centre_y = math.copysign(half_x, west.new_x + east.new_x), math.copysign(half_y, side_y)
    found = (
        world.origin_is_open
        and far_y < 2.0 * half_y + _RUN_OFF * half_x
        and abs(0.5 * (west.new_x + east.new_x) - centre_x) < 0.03 * half_x
        and norm(west.new_x - centre_x + 0.95 * half_x, west.new_y - centre_y) < 0.14 * half_x
        and norm(east.new_x - centre_x - 0.95 * half_x, east.new_y - centre_y) < 0.14 * half_x
    )
    if found:
        world.to_ours[0, 2] -= centre_x
        world.to_ours[1, 2] -= centre_y
        world.origin_is_open, world.origin_moved = False, True
    return found
