"""Follows the robots: velocities from positions, and ghosts kept out."""

import math

from roboscout.behaviors.tracking.kalman import correct, restart
from roboscout.behaviors.tracking.world import NEVER, ROUNDING_S, Record, Records, norm
from roboscout.kernel import inline_kernel, kernel

# An unseen robot is carried along its course for this long, and then stands until the profile's gap_s has passed.
_COAST_S = 0.2
# Off a pitch, robots keep their course for longer, and their positions may come only every 0.4 s.
_FLOOR_COAST_S = 0.5
# There, a sighting that is this far off course, beyond noise and any real acceleration, is a jump of localization.
_LEAP_M, _LEAP_NOISES, _LEAP_ACCELERATIONS = 0.08, 8.0, 4.0
# Under noise alone, this share of the changes between two steps is smaller than this many times the noise.
_STEADY_SHARE, _STEADY_JOLT = 0.15, 1.4
# A robot is parked once it has stayed within this many times its own noise of its mean place, for this long.
_PARKED_NOISES, _PARKED_S = 5.0, 0.3
_MEAN_PLACE_S = 0.5


@kernel
def track_robots(world: Record, robots: Records) -> None:
    """Take each robot's `sighted` place, at its own time."""
    votes = voters = 0.0
    world.noise_steps *= not world.fresh
    for slot in range(world.slots):
        robot = robots[slot]
        robot.longest_coast_s = _COAST_S if world.pitch else _FLOOR_COAST_S
        if world.fresh:
            robot.seen_t = NEVER
        if world.anew:
            robot.touched_t = robot.kicked_t = NEVER
        unseen_s = robot.sighted_t - robot.seen_t
        robot.seen = False
        if robot.sighted and unseen_s > 0:
            jolt_m = _sight(world, robot, unseen_s)
            if jolt_m >= 0:
                votes, voters = votes + _vote(jolt_m, world.measured_noise_m), voters + 1
        coast(robot, world.t)
        robot.unseen_s = unseen_s
    if voters:
        world.noise_steps += 1.0
        world.measured_noise_m = _learn_noise(world, world.measured_noise_m, world.noise_steps, votes, voters)
        world.noise_m = max(world.measured_noise_m, world.least_noise_m)
    for slot in range(world.slots):
        robot = robots[slot]
        if not robot.is_object:
            _weigh_trust(world, robots, robot)
        robot.tracked = world.t - robot.seen_t <= world.gap_s + ROUNDING_S if robot.is_object else robot.present


@inline_kernel
def coast(robot: Record, t: float) -> None:
    """Set the estimate to where the robot is at `t`."""
    coast_s = min(t - robot.seen_t, robot.longest_coast_s)
    robot.vx, robot.vy = robot.seen_vx, robot.seen_vy
    if robot.parked_s >= _PARKED_S:
        # The filter's velocity would be mostly noise. The mean place lags behind a creeping robot by its speed.
        robot.vx, robot.vy = (
            (robot.seen_x - robot.mean_x) / _MEAN_PLACE_S,
            (robot.seen_y - robot.mean_y) / _MEAN_PLACE_S,
        )
    robot.x, robot.y = robot.seen_x + robot.vx * coast_s, robot.seen_y + robot.vy * coast_s


@inline_kernel
def _sight(world: Record, robot: Record, unseen_s: float) -> float:
    """Returns by how much this step differs from the last, or -1 if they cannot be compared."""
    t, x, y, jolt_m = robot.sighted_t, robot.sighted_x, robot.sighted_y, -1.0
    coast_s = min(unseen_s, max(_COAST_S, 1.5 * robot.usual_step_s) if world.pitch else world.gap_s)
    robot.vx, robot.vy = robot.seen_vx, robot.seen_vy
    robot.x, robot.y = robot.seen_x + robot.vx * coast_s, robot.seen_y + robot.vy * coast_s
    off_m = norm(x - robot.x, y - robot.y)
    reachable = off_m < world.reach_m + 3.0 * world.robot_speed_m_s * (coast_s + robot.thawed_s)
    if unseen_s > world.gap_s + ROUNDING_S:
        robot.present, robot.trust_s = False, 0.0
        _begin(world, robot, t, x, y)
    elif robot.jumped or (not reachable and unseen_s > _COAST_S):
        # It stayed where it cannot have driven to: it was carried there.
        robot.shift_x, robot.shift_y = robot.shift_x + x - robot.x, robot.shift_y + y - robot.y
        _begin(world, robot, t, x, y)
    elif not reachable:
        return jolt_m
    elif robot.thawed_s > 0 and off_m > 4.0 * world.noise_m + world.robot_speed_m_s * unseen_s:
        # It has not stood still, as its reading had it, but has driven on.
        per_s = 1.0 / (robot.thawed_s + unseen_s)
        restart(robot, t, x, y, (x - robot.raw_x) * per_s, (y - robot.raw_y) * per_s, world.noise_m, world.speed_scale)
        robot.parked_s = 0.0
    elif not world.pitch and _has_leapt(world, robot, x - robot.x, y - robot.y, unseen_s):
        _shift(robot, t, x, y)
    else:
        correct(robot, t, x, y, world.noise_m, world.robot_acceleration_m_s2)
        # Steady motion leaves this at nothing.
        jolt_m = norm(x - robot.raw_x - robot.raw_dx, y - robot.raw_y - robot.raw_dy)
        robot.raw_dx, robot.raw_dy = x - robot.raw_x, y - robot.raw_y
        _notice_parking(world, robot, jolt_m, unseen_s)
        robot.usual_step_s += (unseen_s - robot.usual_step_s) / (robot.steps - 2.0)
    robot.seen, robot.raw_x, robot.raw_y = True, x, y
    heading, speed = robot.sighted_heading, norm(robot.vx, robot.vy)
    robot.heading, robot.face_x, robot.face_y = heading, math.cos(heading), math.sin(heading)
    if not math.isnan(heading):
        robot.front_x, robot.front_y = robot.face_x, robot.face_y
    elif robot.parked_s < _PARKED_S and speed > (0.05 if world.pitch else 0.02) * world.robot_speed_m_s:
        robot.front_x, robot.front_y = robot.vx / speed, robot.vy / speed
    return jolt_m


@inline_kernel
def _has_leapt(world: Record, robot: Record, off_x: float, off_y: float, step_s: float) -> bool:
    """A second leap the same way is a sudden start or stop instead."""
    usual_m = _LEAP_NOISES * max(world.noise_m, robot.own_noise_m) + 3.0 * math.sqrt(robot.var_v) * step_s
    limit_m = _LEAP_M + usual_m + 0.5 * _LEAP_ACCELERATIONS * world.robot_acceleration_m_s2 * step_s * step_s
    far = off_x * off_x + off_y * off_y > limit_m * limit_m
    leapt = far and robot.steps > 4.0 and off_x * robot.leap_x + off_y * robot.leap_y <= 0.0
    robot.leap_x, robot.leap_y = off_x * far, off_y * far
    return leapt


@inline_kernel
def _shift(robot: Record, t: float, x: float, y: float) -> None:
    """Move the track and keep its velocity. `shift` adds up what it has not driven."""
    robot.shift_x, robot.shift_y = robot.shift_x + robot.leap_x, robot.shift_y + robot.leap_y
    robot.mean_x, robot.mean_y = robot.mean_x + robot.leap_x, robot.mean_y + robot.leap_y
    robot.seen_t, robot.seen_x, robot.seen_y, robot.x, robot.y = t, x, y, x, y


@inline_kernel
def _begin(world: Record, robot: Record, t: float, x: float, y: float) -> None:
    restart(robot, t, x, y, 0.0, 0.0, world.noise_m, world.robot_speed_m_s)
    robot.mean_x, robot.mean_y, robot.parked_s, robot.raw_dx, robot.raw_dy = x, y, _PARKED_S, 0.0, 0.0
    robot.own_noise_m, robot.steps = world.noise_m, 2.0


@inline_kernel
def _notice_parking(world: Record, robot: Record, jolt_m: float, step_s: float) -> None:
    robot.steps = min(robot.steps + 1.0, 100.0)
    robot.own_noise_m = _learn_noise(world, robot.own_noise_m, robot.steps, _vote(jolt_m, robot.own_noise_m), 1.0)
    near_m = _PARKED_NOISES * min(robot.own_noise_m, 1.5 * world.noise_m)
    off_x, off_y = robot.x - robot.mean_x, robot.y - robot.mean_y
    off_m = norm(off_x, off_y)
    robot.parked_s = robot.parked_s + step_s if off_m < near_m else 0.0
    # The mean is dragged along by a moving robot, so that it is near when the robot stops.
    pull = max(step_s / (_MEAN_PLACE_S + step_s), 1.0 - 1.5 * near_m / (off_m + 1e-12))
    robot.mean_x, robot.mean_y = robot.mean_x + pull * off_x, robot.mean_y + pull * off_y


@inline_kernel
def _vote(jolt_m: float, noise_m: float) -> float:
    return _STEADY_SHARE - (jolt_m < _STEADY_JOLT * noise_m)


@inline_kernel
def _learn_noise(world: Record, noise_m: float, steps: float, votes: float, voters: float) -> float:
    """Motion is often steady, so the least jolts are noise. That is learned of all robots together, and of each."""
    grown = noise_m * math.exp(votes / voters * max(0.05 * math.sqrt(voters), 8.0 / (4.0 + steps)))
    return max(min(grown, 0.4 * world.reach_m), 0.05 * world.least_noise_m)


@inline_kernel
def _weigh_trust(world: Record, robots: Records, robot: Record) -> None:
    """A new id counts once it has been seen for a while; a ghost's few sightings fade before they add up."""
    if world.t - robot.seen_t > world.gap_s + ROUNDING_S:
        robot.present = False
    elif not robot.present:
        proven = robot.seen and robot.trust_s >= world.robot_confirm_s - ROUNDING_S
        robot.present = world.fresh or (proven and not _place_is_taken(world, robots, robot))
        if not world.in_parts:
            robot.trust_s = max(robot.trust_s + (world.dt if robot.seen else -0.25 * world.dt), 0.0)
        elif robot.seen:
            # Each object comes at its own rate, so a frame without it says nothing.
            robot.trust_s += min(robot.unseen_s, max(0.25 * world.robot_confirm_s, world.dt))


@inline_kernel
def _place_is_taken(world: Record, robots: Records, robot: Record) -> bool:
    """A second id on one robot is a misread pattern."""
    for slot in range(world.slots):
        other = robots[slot]
        if other.present and norm(other.x - robot.x, other.y - robot.y) < 0.5 * world.reach_m:
            return True
    return False
