"""One step of Small Size robots and a ball. Matches and training both run `step` and nothing else moves anything."""

import math

from roboscout.kernel import inline_kernel, kernel
from roboscout.simulator.world import NOBODY, RATE_HZ, STEP_S, Robot, World, capped, clamp, dot, length, uniform, unit

ROBOT_RADIUS = 0.09
BALL_RADIUS = 0.0215
CONTACT = ROBOT_RADIUS + BALL_RADIUS
GOAL_DEPTH = 0.18
MARGIN = 0.3  # from the lines to the walls

MAX_SPEED = 3.0
MAX_ACCELERATION = 4.0
MAX_SPIN = 6.0
MAX_SPIN_ACCELERATION = 50.0
TURN_GAIN = 8.0

MAX_BALL_SPEED = 6.5
SLIDING_DECELERATION = 3.4
ROLLING_DECELERATION = 0.4
ROLLS_AT = 0.7  # of the speed of the kick
RESTITUTION = 0.45
KICK_ERROR = 0.015  # radians either way

HOLD_DISTANCE = 0.1
MOUTH_COSINE = math.cos(math.radians(38))
MAX_CATCH_SPEED = 4.2
MAX_SIDEWAYS_CARRY = 1.7
MAX_BACKWARD_CARRY = 1.4
REGRIP_TICKS = 18


@kernel
def step(world: World) -> None:
    world.tick += 1
    for i in range(world.count):
        _drive(world, world.robots[i])
    _separate_robots(world)
    if world.holder == NOBODY:
        _roll_ball(world)
    else:
        _carry_ball(world, world.robots[world.holder])


@inline_kernel
def _drive(world: World, robot: Robot) -> None:
    robot.acceleration = capped((capped(robot.wanted_velocity, MAX_SPEED) - robot.velocity) * RATE_HZ, MAX_ACCELERATION)
    robot.velocity += robot.acceleration * STEP_S
    x = robot.position.real + robot.velocity.real * STEP_S
    y = robot.position.imag + robot.velocity.imag * STEP_S
    room = MARGIN - ROBOT_RADIUS
    robot.position = complex(clamp(x, world.half_length + room), clamp(y, world.half_width + room))
    if robot.position.real != x or robot.position.imag != y:
        robot.velocity *= 0.5

    error = robot.wanted_heading * robot.heading.conjugate()
    wanted_spin = TURN_GAIN * (error.imag if error.real > 0 else math.copysign(1.0, error.imag))
    robot.spin += clamp(clamp(wanted_spin, MAX_SPIN) - robot.spin, MAX_SPIN_ACCELERATION * STEP_S)
    # A step turns 0.1 rad at most, so a short series and one Newton step stand in for sine, cosine and a root.
    angle = robot.spin * STEP_S
    heading = robot.heading * complex(1 - angle * angle / 2, angle - angle * angle * angle / 6)
    robot.heading = heading * (1.5 - 0.5 * dot(heading, heading))


@inline_kernel
def _separate_robots(world: World) -> None:
    """Robots have equal mass and do not bounce."""
    for i in range(1, world.count):
        one = world.robots[i]
        for j in range(i):
            other = world.robots[j]
            gap = other.position - one.position
            if dot(gap, gap) < 4 * ROBOT_RADIUS * ROBOT_RADIUS:
                normal = unit(gap)
                push = normal * (ROBOT_RADIUS - length(gap) / 2)
                one.position -= push
                other.position += push
                impulse = normal * (max(dot(one.velocity - other.velocity, normal), 0.0) / 2)
                one.velocity -= impulse
                other.velocity += impulse


@inline_kernel
def _carry_ball(world: World, robot: Robot) -> None:
    world.ball = robot.position + robot.heading * HOLD_DISTANCE
    world.ball_velocity = robot.velocity + robot.heading * complex(0.0, robot.spin * HOLD_DISTANCE)
    carry = world.ball_velocity * robot.heading.conjugate()
    if robot.kick_speed > 0:
        direction = unit(robot.heading * complex(1.0, uniform(world, -KICK_ERROR, KICK_ERROR)))
        world.kicker, world.kicked_at, world.kicked_from = world.holder, world.tick, world.ball
        world.receiver = robot.target
        _release(world, robot, direction * min(robot.kick_speed, MAX_BALL_SPEED))
    elif not robot.dribbling or abs(carry.imag) > MAX_SIDEWAYS_CARRY or carry.real < -MAX_BACKWARD_CARRY:
        _release(world, robot, world.ball_velocity * 0.7)
    else:
        for i in range(world.count):
            rival = world.robots[i]
            gap = world.ball - rival.position
            if rival.team != robot.team and dot(gap, gap) < CONTACT * CONTACT:
                # Squeezed between two robots, the ball squirts out sideways.
                speed = math.copysign(uniform(world, 0.6, 1.3), (gap * robot.heading.conjugate()).imag)
                _release(world, robot, robot.heading * complex(0.0, speed))
                rival.grips_from = robot.grips_from
                world.toucher = i
                break


@inline_kernel
def _release(world: World, robot: Robot, velocity: complex) -> None:
    world.holder = NOBODY
    world.ball_velocity = velocity
    world.rolls_below = ROLLS_AT * length(velocity)
    robot.grips_from = world.tick + REGRIP_TICKS
    robot.kick_speed = 0.0


@inline_kernel
def _roll_ball(world: World) -> None:
    speed = length(world.ball_velocity)
    loss = STEP_S * (SLIDING_DECELERATION if speed > world.rolls_below else ROLLING_DECELERATION)
    world.ball_velocity *= 1 - loss / speed if speed > loss else 0.0
    before = world.ball
    world.ball += world.ball_velocity * STEP_S
    for i in range(world.count):
        gap = world.ball - world.robots[i].position
        if dot(gap, gap) < 0.3 * 0.3 and world.holder == NOBODY:
            _meet_robot(world, i)
    if abs(world.ball.real) > world.half_length or abs(world.ball.imag) > world.half_width:
        _meet_goal_and_walls(world, before)


@inline_kernel
def _meet_robot(world: World, i: int) -> None:
    """A shot covers a robot's radius in one step, so the whole path of the step is tested."""
    robot = world.robots[i]
    relative = world.ball_velocity - robot.velocity
    path = relative * STEP_S
    offset = world.ball - robot.position - path
    outside = dot(offset, offset) - CONTACT * CONTACT
    if outside > 0:
        closing = -dot(offset, path)
        discriminant = closing * closing - dot(path, path) * outside
        if closing <= 0 or discriminant < 0:
            return
        fraction = (closing - math.sqrt(discriminant)) / dot(path, path)
        if fraction > 1:
            return
        offset += path * fraction
    normal = unit(offset)
    grips = robot.dribbling and world.tick >= robot.grips_from and dot(normal, robot.heading) > MOUTH_COSINE
    if grips and length(relative) < MAX_CATCH_SPEED:
        world.ball = world.held_from = robot.position + robot.heading * HOLD_DISTANCE
        world.ball_velocity = robot.velocity
        world.holder = world.toucher = i
        world.held_at = world.tick
        world.possession = robot.team
        world.impact = length(relative)
    elif dot(relative, normal) < 0:
        world.ball = robot.position + normal * CONTACT
        bounced = world.ball_velocity - normal * ((1 + RESTITUTION) * dot(relative, normal))
        world.ball_velocity = capped(bounced, MAX_BALL_SPEED)
        world.rolls_below = ROLLS_AT * length(world.ball_velocity)
        world.toucher = i


@inline_kernel
def _meet_goal_and_walls(world: World, before: complex) -> None:
    x, y = world.ball.real, world.ball.imag
    x_limit, y_limit = world.half_length + MARGIN - BALL_RADIUS, world.half_width + MARGIN - BALL_RADIUS
    bounce = RESTITUTION
    was_behind = abs(before.real) > world.half_length
    if was_behind and abs(before.imag) < world.half_goal:
        x_limit, y_limit = world.half_length + GOAL_DEPTH - BALL_RADIUS, world.half_goal - BALL_RADIUS
        bounce = 0.02
    elif was_behind and abs(y) < world.half_goal + BALL_RADIUS:
        y = before.imag
        world.ball_velocity = world.ball_velocity.conjugate() * bounce
    elif not was_behind and abs(abs(y) - world.half_goal) < BALL_RADIUS:
        x_limit = world.half_length - BALL_RADIUS  # a post
    if abs(x) > x_limit:
        world.ball_velocity = -world.ball_velocity.conjugate() * bounce
    if abs(y) > y_limit:
        world.ball_velocity = world.ball_velocity.conjugate() * bounce
    world.ball = complex(clamp(x, x_limit), clamp(y, y_limit))
