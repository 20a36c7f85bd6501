"""One frame's way from readings to tracks. A slow camera's frame is taken in several steps."""

import math

from roboscout.behaviors.tracking.ball import track_ball
from roboscout.behaviors.tracking.headings import check_headings
from roboscout.behaviors.tracking.pitch import check_field, choose_ends
from roboscout.behaviors.tracking.readings import clean_readings, take_reading, take_readings
from roboscout.behaviors.tracking.respacing import advance_clock
from roboscout.behaviors.tracking.robots import coast, track_robots
from roboscout.behaviors.tracking.world import NEVER, SAMPLE_S, Floats, Ints, Record, Records, nearest_step, norm
from roboscout.kernel import inline_kernel, kernel

# From here on, a fast robot can meet the ball and play it between two frames.
_SLOW_PERIOD_S = 0.13

# The time after the step, the time since the one before, the steps left, whether play begins anew, and the misfit.
Step = tuple[float, float, int, bool, int]


@kernel
def take_step(
    state: Records,
    robots: Records,
    stamp: float,
    slots: Ints,
    poses: Floats,
    ages: Floats,
    ball_x: float,
    ball_y: float,
    ball_z: float,
) -> Step:
    """Take a frame's next step, and clean the frame before its first. What is unseen is NaN.

    One kernel serves every step, so that a daemon need not compile another when a slow camera first shows up.
    """
    world, ball = state[0], state[0].ball
    if world.steps_left:
        return _next_step(world, robots)
    take_readings(world, ball, robots, slots, poses, ages)
    take_reading(world, ball, ball_x, ball_y, ages[len(slots)] if len(ages) else 0.0)
    ball.new_z = ball_z * world.to_metres
    advance_clock(world, ball, robots, stamp)
    # The first part of a stream went through alone, and its round begins the stream again.
    world.fresh |= world.origin_moved or (world.in_parts and not world.was_in_parts and world.was_fresh)
    world.origin_moved, world.was_fresh, world.was_in_parts = False, world.fresh, world.in_parts
    clean_readings(world, ball, robots)
    world.has_ball |= ball.offered
    world.steps_left = 1
    if _is_slow(world) and not (world.fresh or world.put_back):
        world.steps_left = max(round((world.frame_t - world.t) / world.step_s), 1)
        _find_bend(world, ball, robots)
    return _next_step(world, robots)


@kernel
def _next_step(world: Record, robots: Records) -> Step:
    ball = world.ball
    t = world.frame_t if world.steps_left == 1 else world.t + (world.frame_t - world.t) / world.steps_left
    world.t, world.dt, world.steps_left = t, 0.0 if world.fresh else t - world.t, world.steps_left - 1
    for slot in range(world.slots):
        robot = robots[slot]
        share = _sight(world, robot, 3.0 * world.robot_speed_m_s)
        turn = (robot.new_heading - robot.heading + math.pi) % math.tau - math.pi if share < 1.0 else math.nan
        robot.sighted_heading = robot.new_heading if math.isnan(turn) else robot.heading + share * turn
    _sight_ball(world, ball)
    _note_sample(world)
    follow_sightings(world, ball, robots)
    choose_ends(world, robots)
    check_headings(world, ball, robots)
    check_field(world, ball, robots)
    _keep_account(world, ball, robots)
    return t, world.dt, world.steps_left, world.anew, world.misfit


@kernel
def follow_sightings(world: Record, ball: Record, robots: Records) -> None:
    """From what is `sighted` to tracks and touches. Fitting replays a match from here."""
    t = world.t
    track_robots(world, robots)
    # The ball has its own time too, and meets the robots where they were then.
    late = ball.sighted and ball.sighted_t < t
    if late:
        _wind(world, robots, ball.sighted_t)
    track_ball(world, ball, robots)
    if late:
        _wind(world, robots, t)
        ball.x, ball.y = ball.x + ball.vx * (t - ball.sighted_t), ball.y + ball.vy * (t - ball.sighted_t)


@inline_kernel
def _note_sample(world: Record) -> None:
    """`resuming` holds from the end of a stoppage to the next sample."""
    world.sampling = world.anew or world.t + 0.5 * world.dt >= world.sample_due_t
    world.since_sample_s = 0.0 if world.fresh else world.t - world.sampled_t
    world.resuming = world.playing and world.was_stopped
    if world.sampling:
        on_time = not world.fresh and abs(world.t - world.sample_due_t) < 0.5 * SAMPLE_S
        world.sample_due_t = (world.sample_due_t if on_time else world.t) + SAMPLE_S
        world.sampled_t, world.was_stopped = world.t, not world.playing


@inline_kernel
def _is_slow(world: Record) -> bool:
    """A touch of the ball is told from the steps before and after it, and a slow camera shows too few."""
    return world.has_ball and world.period_s > _SLOW_PERIOD_S


@inline_kernel
def _wind(world: Record, robots: Records, t: float) -> None:
    world.t = t
    for slot in range(world.slots):
        coast(robots[slot], t)


@inline_kernel
def _sight(world: Record, track: Record, fastest: float) -> float:
    """Its reading or, before a frame's last step, the point on the way there. Returns the share of the way left."""
    new_t, share = world.frame_t - track.age_s, 1.0
    track.sighted = track.offered
    if not track.offered:
        return share
    if world.t < new_t:
        way_m, way_s = norm(track.new_x - track.sighted_x, track.new_y - track.sighted_y), new_t - track.sighted_t
        track.sighted = way_s <= world.gap_s + 1e-3 and way_m < world.reach_m + fastest * way_s
        share = (world.t - track.sighted_t) / way_s
    if track.sighted:
        track.sighted_t = min(world.t, new_t)
        track.sighted_x = track.new_x if share == 1.0 else track.sighted_x + share * (track.new_x - track.sighted_x)
        track.sighted_y = track.new_y if share == 1.0 else track.sighted_y + share * (track.new_y - track.sighted_y)
    return share


@inline_kernel
def _sight_ball(world: Record, ball: Record) -> None:
    if world.t < ball.bend_t and world.steps_left:
        ball.sighted, ball.sighted_t = True, world.t
        ball.sighted_x, ball.sighted_y = ball.x + ball.vx * world.dt, ball.y + ball.vy * world.dt
    else:
        _sight(world, ball, world.ball_speed_limit_m_s)
    ball.sighted &= world.fresh or ball.sighted_t > ball.seen_t
    ball.placed = world.fresh or ((world.put_back or world.t <= ball.place_until) and ball.sighted)
    if ball.placed and not world.steps_left:
        ball.place_until = NEVER


@kernel
def _find_bend(world: Record, ball: Record, robots: Records) -> None:
    """A rolling ball that has left its course kept it up to the first robot in its way."""
    ball.bend_t, span_s = NEVER, world.frame_t - world.t
    way_m = norm(ball.vx, ball.vy) * span_s
    off_m = norm(ball.new_x - ball.x - ball.vx * span_s, ball.new_y - ball.y - ball.vy * span_s)
    if not (ball.offered and ball.seen and way_m > world.touch_m and off_m > 0.3 * way_m):
        return
    first_s = span_s
    for slot in range(world.slots):
        robot = robots[slot]
        if robot.present and robot.offered:
            vx, vy = ball.vx - (robot.new_x - robot.x) / span_s, ball.vy - (robot.new_y - robot.y) / span_s
            dx, dy = robot.x - ball.x, robot.y - ball.y
            met_s = nearest_step(dx, dy, vx, vy, span_s)
            if met_s > 0 and norm(dx - vx * met_s, dy - vy * met_s) < world.touch_m:
                first_s = min(first_s, met_s - 0.7 * world.reach_m / (norm(vx, vy) + 1e-9))
    if first_s < span_s:
        ball.bend_t = world.t + first_s


@inline_kernel
def _keep_account(world: Record, ball: Record, robots: Records) -> None:
    """What it takes to say why a result is empty or partial."""
    world.watched_s += world.dt
    if not world.playing:
        world.stopped_t = world.t
        return
    world.played_s += world.dt
    world.no_ball_s = 0.0 if ball.offered else world.no_ball_s + world.dt
    world.longest_no_ball_s = max(world.longest_no_ball_s, world.no_ball_s)
    if world.has_ball and world.period_s > 1.7 * world.step_s and not world.steps_left:
        for slot in range(world.slots):
            robot = robots[slot]
            world.long_strides += robot.seen and norm(robot.vx, robot.vy) * world.period_s > 1.6 * world.touch_m
