"""Goals, ball out, fouls and restarts."""

import math

from roboscout.kernel import inline_kernel, kernel
from roboscout.simulator.physics import BALL_RADIUS
from roboscout.simulator.world import NOBODY, PLAY, RATE_HZ, RESTART, STOP, World, clamp, length

LONGEST_DRIBBLE = 1.0
# The ball runs on, is carried to its spot unseen, and lies there while the teams take their places.
LIFTED_TICKS = 50
PLACED_TICKS = 90
FREE_KICK_TICKS = 3 * RATE_HZ
KICK_OFF_TICKS = 5 * RATE_HZ
NO_PROGRESS_TICKS = 8 * RATE_HZ
LONGEST_PLAY_TICKS = 120 * RATE_HZ  # bounds what is kept in memory for labelling


@kernel
def officiate(world: World) -> None:
    """Called after every step."""
    elapsed = world.tick - world.phase_began
    if world.phase == STOP:
        if elapsed >= LIFTED_TICKS:
            world.ball, world.ball_velocity = world.spot, 0j
        if elapsed >= (KICK_OFF_TICKS if world.spot == 0 else FREE_KICK_TICKS):
            world.phase, world.phase_began, world.progress_at = RESTART, world.tick, world.tick
            world.toucher = world.kicker = world.receiver = NOBODY
        return

    if length(world.ball - world.spot) > 0.4:
        world.phase, world.spot, world.progress_at = PLAY, world.ball, world.tick
    elif world.kicked_at == world.tick:
        world.phase = PLAY
    x, y = world.ball.real, world.ball.imag
    wronged = 1 - (world.possession if world.toucher == NOBODY else world.robots[world.toucher].team)
    if abs(x) > world.half_length + BALL_RADIUS:
        defenders = int(x > 0)
        if abs(y) < world.half_goal:
            world.score[1 - defenders] += 1
            _stop(world, defenders, 0j)
        else:
            from_line = 1.0 if wronged == defenders else 0.3  # a goal kick or a corner
            corner = complex(math.copysign(world.half_length - from_line, x), math.copysign(world.half_width - 0.3, y))
            _stop(world, wronged, corner)
    elif (
        abs(y) > world.half_width + BALL_RADIUS
        or (world.holder != NOBODY and length(world.ball - world.held_from) > LONGEST_DRIBBLE)
        or world.tick - world.progress_at > NO_PROGRESS_TICKS
        or elapsed > LONGEST_PLAY_TICKS
    ):
        reach = world.half_length - (world.area_depth + 1.0 if abs(y) < world.area_depth + 1.0 else 0.3)
        _stop(world, wronged, complex(clamp(x, reach), clamp(y, world.half_width - 0.3)))


@inline_kernel
def _stop(world: World, awarded_to: int, spot: complex) -> None:
    world.phase, world.phase_began, world.spot, world.possession = STOP, world.tick, spot, awarded_to
    world.holder = world.receiver = NOBODY
    for i in range(world.count):
        world.robots[i].dribbling, world.robots[i].kick_speed = False, 0.0
