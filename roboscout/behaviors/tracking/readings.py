"""Takes a frame's readings into our coordinates, and mends or withdraws those that are known to be bad.

A reading that is left `offered` goes on to its tracker, which may still doubt it.
"""

import math

from roboscout.behaviors.tracking.world import Floats, Ints, Record, Records, norm, roll_s
from roboscout.kernel import inline_kernel, kernel

# A mirrored scene that lasts longer is the feed's new way of looking at the field.
_MIRRORED_S = 2.0
# Above this share of small steps that turn back, the feed has noise, and so a moving object's reading never repeats.
_NOISY = 0.03
# Times the profile's speed scale.
_MOVING_M_S = 0.25


@inline_kernel
def take_readings(world: Record, ball: Record, robots: Records, slots: Ints, poses: Floats, ages: Floats) -> None:
    """`poses[i]` is x, y and heading of the robot in `slots[i]`, seen `ages[i]` before the frame, if there are ages."""
    for slot in range(world.slots):
        robots[slot].offered = False
    for index in range(len(slots)):
        robot = robots[slots[index]]
        take_reading(world, robot, poses[index, 0], poses[index, 1], ages[index] if len(ages) else 0.0)
        robot.new_heading = world.heading_offset + world.heading_scale * poses[index, 2]
    world.in_parts = len(ages) > 0


@inline_kernel
def take_reading(world: Record, track: Record, x: float, y: float, age_s: float) -> None:
    track.offered, track.at_zero, track.age_s = math.isfinite(x + y), x == 0.0 and y == 0.0, age_s
    track.new_x = world.to_ours[0, 0] * x + world.to_ours[0, 1] * y + world.to_ours[0, 2]
    track.new_y = world.to_ours[1, 0] * x + world.to_ours[1, 1] * y + world.to_ours[1, 2]


@inline_kernel
def clean_readings(world: Record, ball: Record, robots: Records) -> None:
    """`world.anew` says that the play so far has nothing to do with what follows."""
    zeros = 0
    for slot in range(world.slots):
        zeros += robots[slot].offered and robots[slot].at_zero
    jumps = 0
    for slot in range(world.slots):
        robot = robots[slot]
        if robot.offered:
            _drop_lost_robot(world, robot, zeros)
        jumps += _has_jumped(world, robot, _robot_leap(world), 1.0, 1.0)
    if (jumps or world.mirrored_s > 0) and not world.putting_back:
        _unmirror(world, ball, robots)
    if world.put_back:
        world.put_back = ball.jumped = False
        for slot in range(world.slots):
            robots[slot].jumped = False
    world.anew = False
    if jumps or world.putting_back:
        _put_back(world, ball, robots)
    world.anew |= world.fresh
    if ball.offered:
        _drop_lost_ball(world, ball)
    ball_is_stopped = ball.offered and ball.new_x == ball.read_x and _can_be_stopped(world, ball, robots)
    _drop_frozen(world, ball, not ball_is_stopped)
    for slot in range(world.slots):
        _drop_frozen(world, robots[slot], False)


@inline_kernel
def _robot_leap(world: Record) -> float:
    return 1.5 * world.robot_speed_m_s


@inline_kernel
def _elapsed_s(world: Record, track: Record) -> float:
    return world.frame_t - track.age_s - track.seen_t


@inline_kernel
def _is_tracked(world: Record, track: Record) -> bool:
    return track.present and not world.fresh and _elapsed_s(world, track) <= world.gap_s


@inline_kernel
def _off_course_m(world: Record, track: Record, x: float, y: float) -> float:
    elapsed_s = roll_s(world, _elapsed_s(world, track))
    return norm(x - track.seen_x - track.seen_vx * elapsed_s, y - track.seen_y - track.seen_vy * elapsed_s)


@inline_kernel
def _has_jumped(world: Record, track: Record, speed: float, flip_x: float, flip_y: float) -> bool:
    """Whether the reading, mirrored by these signs, is further from the track than it could go at `speed`."""
    if not (track.offered and _is_tracked(world, track)):
        return False
    elapsed_s = _elapsed_s(world, track)
    dx = flip_x * track.new_x - track.seen_x - track.seen_vx * elapsed_s
    dy = flip_y * track.new_y - track.seen_y - track.seen_vy * elapsed_s
    return dx * dx + dy * dy > (world.reach_m + speed * (elapsed_s + track.frozen_s)) ** 2


@inline_kernel
def _came_there(world: Record, track: Record) -> bool:
    slack_m = 4.0 * world.noise_m + 0.5 * world.robot_speed_m_s * _elapsed_s(world, track)
    return _off_course_m(world, track, track.new_x, track.new_y) < slack_m


@inline_kernel
def _drop_lost_robot(world: Record, robot: Record, zeros: int) -> None:
    """Many pipelines send a lost robot at (0, 0). That is a legal place too, for one robot that can have got there."""
    if not robot.at_zero:
        robot.lost = False
    elif _is_tracked(world, robot):
        robot.lost |= not _came_there(world, robot)
    else:
        robot.lost |= zeros > 1 or (robot.read_elsewhere and world.jitter > _NOISY)
    robot.read_elsewhere |= not robot.at_zero
    robot.offered = not robot.lost


@inline_kernel
def _drop_lost_ball(world: Record, ball: Record) -> None:
    """A simulator, which has no noise, puts a ball that has come to rest on the very centre for a kick-off."""
    rolling = norm(ball.seen_vx, ball.seen_vy) > _MOVING_M_S * world.speed_scale
    simulated = world.jitter <= _NOISY and not (rolling and _is_tracked(world, ball))
    if not ball.at_zero or simulated or world.put_back or not world.playing:
        ball.lost = False
    else:
        ball.lost |= not (_is_tracked(world, ball) and _came_there(world, ball))
    ball.offered = not ball.lost


@kernel
def _unmirror(world: Record, ball: Record, robots: Records) -> None:
    """If the whole scene is mirrored in one axis or both, turn it back."""
    best, most, listed = 0, 0, 0
    for flip in range(4):
        fitting = listed = 0
        for slot in range(world.slots):
            robot = robots[slot]
            listed += robot.offered
            jumped = _has_jumped(world, robot, _robot_leap(world), 1.0 - 2 * (flip & 1), 1.0 - (flip & 2))
            fitting += robot.offered and _is_tracked(world, robot) and not jumped
        if fitting > most:
            best, most = flip, fitting
    if best == 0 or 3 * most < 2 * listed or world.mirrored_s > _MIRRORED_S:
        world.mirrored_s = 0.0
        return
    world.mirrored_s += world.period_s + 1e-9
    flip_x, flip_y = 1.0 - 2 * (best & 1), 1.0 - (best & 2)
    ball.new_x, ball.new_y = flip_x * ball.new_x, flip_y * ball.new_y
    for slot in range(world.slots):
        robot = robots[slot]
        robot.new_x, robot.new_y = flip_x * robot.new_x, flip_y * robot.new_y
        robot.new_heading = math.atan2(flip_y * math.sin(robot.new_heading), flip_x * math.cos(robot.new_heading))


@kernel
def _put_back(world: Record, ball: Record, robots: Records) -> None:
    """Robots that jump together, or with the ball, were put back. One such frame may be garbage, so it takes two."""
    confirming = world.putting_back
    ball_jumped = _note_jump(world, ball, world.ball_speed_limit_m_s, confirming)
    jumped = present = 0
    for slot in range(world.slots):
        jumped += _note_jump(world, robots[slot], _robot_leap(world), confirming)
        present += robots[slot].present
    many = jumped >= 2 and 3 * jumped >= present
    together = many or (ball_jumped and jumped > 0)
    world.putting_back, world.put_back = together and not confirming, together and confirming
    # Players who are moved in a stoppage are still in their match, and what is known of them holds. If a referee
    # moves them with no stoppage, as after a catch, even the play that led to it is still being told.
    in_play = world.playing and not 0.0 <= world.t - world.stopped_t < world.gap_s
    world.anew = world.put_back and not (in_play and ball.restart_stands)
    world.fresh |= world.anew and many and in_play
    # The ball may have been moved too, if by less than a kick could.
    ball.offered &= not world.putting_back
    ball.jumped = together
    for slot in range(world.slots):
        robot = robots[slot]
        robot.jumped &= together
        robot.offered &= not (world.putting_back and robot.jumped)


@inline_kernel
def _note_jump(world: Record, track: Record, speed: float, confirming: bool) -> bool:
    if confirming:
        stayed = norm(track.new_x - track.jump_x, track.new_y - track.jump_y)
        track.jumped &= track.offered and stayed < _off_course_m(world, track, track.new_x, track.new_y)
    else:
        track.jumped = track.seen and _has_jumped(world, track, speed, 1.0, 1.0)
        track.jump_x, track.jump_y = track.new_x, track.new_y
    return track.jumped


@kernel
def _can_be_stopped(world: Record, ball: Record, robots: Records) -> bool:
    """Whether a robot is there to stop the ball dead: not one that the ball is leaving."""
    for slot in range(world.slots):
        robot = robots[slot]
        dx, dy = ball.new_x - robot.x, ball.new_y - robot.y
        apart_m = norm(dx, dy)
        if robot.present and apart_m < world.touch_m:
            leaving = (ball.seen_vx - robot.vx) * dx + (ball.seen_vy - robot.vy) * dy
            if leaving < world.speed_scale * apart_m:
                return True
    return False


@inline_kernel
def _drop_frozen(world: Record, track: Record, cannot_stop: bool) -> None:
    """A reading that repeats exactly while its object was moving is unseen, for a while.

    In a feed without noise an object can truly stop like that, so there it takes one that `cannot_stop`.
    """
    if not track.offered:
        return
    t, dx, dy = world.frame_t - track.age_s, track.new_x - track.read_x, track.new_y - track.read_y
    if dx != 0.0 or dy != 0.0 or world.fresh:
        turned_back = 1e-4 < -(dx * track.step_x + dy * track.step_y) / world.noise_m**2 < 16.0
        world.jitter += 0.01 * (turned_back - world.jitter)
        track.read_x, track.read_y, track.step_x, track.step_y = track.new_x, track.new_y, dx, dy
        track.changed_t, track.thawed_s, track.frozen_s = t, track.frozen_s, 0.0
        return
    track.thawed_s, track.frozen_s = 0.0, min(t - track.changed_t, 0.5 * world.gap_s)
    moving = norm(track.seen_vx, track.seen_vy) > _MOVING_M_S * world.speed_scale
    if moving and t - track.changed_t < 0.8 * world.gap_s and (cannot_stop or world.jitter > _NOISY):
        track.offered, track.frozen_s = False, 0.0
    elif t - track.changed_t > world.gap_s:
        world.jitter *= 0.99
