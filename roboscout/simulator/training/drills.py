"""Each skill's task: where an episode starts, what earns reward, and what counts as success.

Robot 0 learns. Robot 1 is an opponent, which stands far away where the task has no use for it.
"""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from roboscout.kernel import inline_kernel, kernel
from roboscout.simulator.physics import HOLD_DISTANCE, ROLLS_AT, step
from roboscout.simulator.skills import DESIGNS, act, is_behind_ball, observe
from roboscout.simulator.steering import drive_to
from roboscout.simulator.tactics import KEEPER_LINE, best_shot, blocking_spot, keeping_spot, marking_spot, on_field
from roboscout.simulator.training.mdp import TRANSITION, Experience, Policy, success_rate
from roboscout.simulator.world import (
    BLOCK,
    DRIBBLE,
    GO_BEHIND_BALL,
    GO_TO_BALL,
    INTERCEPT,
    KEEP_GOAL,
    MARK,
    NOBODY,
    PASS,
    RATE_HZ,
    RECEIVE,
    SHOOT,
    SKILLS,
    STEPS_PER_DECISION,
    World,
    capped,
    dot,
    length,
    new_world,
    own_goal,
    uniform,
    unit,
)

GOING, SUCCESS, FAILURE = range(3)
TIME_LIMIT_TICKS = 5 * RATE_HZ
MAX_DECISIONS = TIME_LIMIT_TICKS // STEPS_PER_DECISION
SHOT_TICK = 3 * RATE_HZ // 2  # when the ball is shot at the keeper
POST_TOLERANCE = 0.25


@dataclass(frozen=True)
class Drill:
    """A skill's task as an `Mdp`."""

    name: str

    @property
    def discount(self) -> float:
        """Holding a post has no distant end to plan for, and a short horizon lets less noise into its values."""
        return 0.85 if self.name in ("block", "mark", "keep_goal") else 0.93

    @property
    def shape(self) -> tuple[int, ...]:
        return DESIGNS[self.name].shape

    @property
    def actions(self) -> int:
        return len(DESIGNS[self.name].actions)

    def world(self, rng: np.random.Generator) -> World:
        world = new_world(rng, players=1)
        world.robots["skill"][0] = SKILLS.index(self.name)
        return world

    def sample(self, policy: Policy, exploration: float, episodes: int, rng: np.random.Generator) -> Experience:
        experience = np.empty(episodes * MAX_DECISIONS, TRANSITION)
        return experience[: _sample(self.world(rng), policy, self.actions, float(exploration), episodes, experience)]

    def test(self, policy: Policy | None, trials: int, rng: np.random.Generator) -> float:
        """The share of starts from which the policy succeeds. None is the random policy."""
        if policy is None:
            return success_rate(self.sample(np.zeros(math.prod(self.shape), np.uint8), 1.0, trials, rng))
        return success_rate(self.sample(policy, 0.0, trials, rng))


@kernel
def _sample(world: World, policy: Policy, actions: int, exploration: float, episodes: int, out: Experience) -> int:
    count, seed = 0, world.random
    for episode in range(episodes):
        # A start does not depend on how earlier episodes went, so two policies can be compared on the same starts.
        world.random = seed + (np.uint64(episode) << np.uint64(20))
        state, last = reset(world), False
        while not last:
            row = out[count]
            count += 1
            wander = uniform(world, 0.0, 1.0) < exploration
            action = int(uniform(world, 0.0, float(actions))) if wander else int(policy[state])
            row.state, row.action = state, action
            state, row.reward, row.terminal, last, row.success = advance(world, action)
            row.next_state, row.last = state, last
    return count


@kernel
def _around(world: World, nearest: float, farthest: float) -> complex:
    return cmath.rect(uniform(world, nearest, farthest), uniform(world, -math.pi, math.pi))


@kernel
def _launch(world: World, velocity: complex) -> None:
    world.ball_velocity, world.rolls_below = velocity, ROLLS_AT * length(velocity)


@kernel
def reset(world: World) -> int:
    """Draw a start for the skill that robot 0 runs, and return its state."""
    robot, rival = world.robots[0], world.robots[1]
    skill = robot.skill
    world.tick = world.kicked_at = world.progress_at = robot.grips_from = rival.grips_from = 0
    world.holder = world.toucher = world.kicker = NOBODY
    world.ball, world.ball_velocity, world.rolls_below = _around(world, 0.0, 0.7), 0j, 9.0
    robot.velocity, robot.heading, robot.spin = _around(world, 0.0, 1.5), _around(world, 1.0, 1.0), 0.0
    rival.position = complex(world.half_length, world.half_width)
    rival.velocity = rival.wanted_velocity = rival.acceleration = 0j

    if skill == GO_TO_BALL:
        robot.position = world.ball + _around(world, 0.3, 2.4)
        robot.velocity = capped(robot.velocity, length(robot.position - world.ball))
        world.ball_velocity = _around(world, 0.0, 1.0)
    elif skill == GO_BEHIND_BALL:
        robot.position = world.ball + _around(world, 0.4, 2.3)
        robot.velocity = capped(robot.velocity, length(robot.position - world.ball))
        world.ball_velocity = _around(world, 0.0, 0.6)
    elif skill in (INTERCEPT, RECEIVE):
        _start_ball_path(world)
    elif skill in (DRIBBLE, PASS, SHOOT):
        _start_holding(world)
    elif skill == KEEP_GOAL:
        goal = own_goal(world, 0)
        robot.position, robot.velocity = goal + 0.35 + _around(world, 0.0, 0.55), robot.velocity * 0.5
        world.ball = goal + cmath.rect(uniform(world, 2.5, 4.0), uniform(world, -0.8, 0.8))
        world.ball_velocity = complex(0.0, uniform(world, -2.0, 0.0) * math.copysign(1.0, world.ball.imag))
    else:
        rival.position = rival.aim = world.ball
        robot.position, robot.target = world.ball + _around(world, 0.5, 2.3), 1
        if skill == BLOCK:
            world.holder, rival.dribbling, rival.heading = 1, True, -1 + 0j
            world.ball = rival.position + rival.heading * HOLD_DISTANCE
        else:
            world.ball = complex(world.half_length, 0.0)
    return observe(world, 0)


@inline_kernel
def _start_ball_path(world: World) -> None:
    robot = world.robots[0]
    path = cmath.rect(1.0, uniform(world, -0.3, 0.3))
    distance, speed = uniform(world, 1.5, 4.5), uniform(world, 2.4, 4.0)
    seconds = distance / (0.75 * speed)
    reach = min(0.6 * seconds * seconds, 1.5) if robot.skill == INTERCEPT else min(0.4 * seconds, 0.6)
    world.ball = path * -3.0
    _launch(world, path * speed)
    robot.position = world.ball + path * complex(distance, uniform(world, -reach, reach))
    robot.velocity = capped(robot.velocity, seconds)
    robot.heading = -path * cmath.rect(1.0, uniform(world, -1.0, 1.0))


@inline_kernel
def _start_holding(world: World) -> None:
    robot, rival = world.robots[0], world.robots[1]
    goal = own_goal(world, 1)
    robot.position, robot.velocity = world.ball, robot.velocity * (0.5 if robot.skill == DRIBBLE else 0.8)
    robot.spin = uniform(world, -3.0, 3.0)
    if robot.skill == DRIBBLE:
        robot.aim = goal
        rival.position = robot.position + complex(uniform(world, 0.55, 1.4), uniform(world, -0.6, 0.6))
    elif robot.skill == PASS:
        robot.position -= 2.5
        robot.aim = robot.position + cmath.rect(uniform(world, 1.3, 5.5), uniform(world, -0.35, 0.35))
    else:
        robot.position = goal - cmath.rect(uniform(world, 1.5, 4.0), uniform(world, -0.7, 0.7))
        rival.position = goal + complex(-KEEPER_LINE, uniform(world, -0.3, 0.3))
    world.holder = 0
    world.ball = world.held_from = robot.position + robot.heading * HOLD_DISTANCE
    if robot.skill == SHOOT:
        robot.aim = best_shot(world, 0)[0]


@kernel
def advance(world: World, action: int) -> tuple[int, float, bool, bool, bool]:
    """One decision. Returns the next state, the reward, and whether it was terminal, the last, and a success."""
    robot = world.robots[0]
    before = _error(world)
    act(world, 0, action)
    jerk = length(robot.wanted_velocity - robot.velocity)
    _move_others(world)
    for _ in range(STEPS_PER_DECISION):
        step(world)
    if world.kicker == 0:
        began = world.tick
        outcome = _follow_kick(world)
        reward = -0.2 * (world.tick - began) / RATE_HZ
    else:
        outcome, after = _outcome(world), _error(world)
        reward = 0.3 * (before - after) - 0.01 - 0.004 * jerk
        if robot.skill in (BLOCK, MARK, KEEP_GOAL):
            reward += 0.15 / (1 + 8 * after) - 0.015 * jerk - 0.15 * (after > 0.2)
    if outcome != GOING:
        return observe(world, 0), reward + (1.0 if outcome == SUCCESS else -1.0), True, True, outcome == SUCCESS
    last = world.tick >= TIME_LIMIT_TICKS
    if robot.skill in (BLOCK, MARK) and _error(world) > POST_TOLERANCE:
        world.progress_at = world.tick
    held_post = robot.skill in (BLOCK, MARK) and world.tick - world.progress_at >= RATE_HZ
    return observe(world, 0), reward, False, last, last and held_post


@inline_kernel
def _move_others(world: World) -> None:
    skill, rival = world.robots[0].skill, world.robots[1]
    if skill in (BLOCK, MARK):
        if world.tick % (3 * RATE_HZ // 2) == 0:
            rival.aim = on_field(world, rival.position + _around(world, 0.5, 1.0 if skill == BLOCK else 1.8))
        drive_to(world, 1, rival.aim, 0.7 if skill == BLOCK else 1.6)
    elif skill == KEEP_GOAL and world.tick == SHOT_TICK:
        aim = own_goal(world, 0) + complex(0.0, uniform(world, -0.9, 0.9) * world.half_goal)
        _launch(world, unit(aim - world.ball) * uniform(world, 4.0, 6.5))


@kernel
def _error(world: World) -> float:
    """How far the skill is from its end, in metres or radians. Reducing it earns reward along the way."""
    robot = world.robots[0]
    gap = world.ball - robot.position
    if robot.skill == GO_TO_BALL:
        return length(gap)
    if robot.skill == GO_BEHIND_BALL:
        return length(gap) + 0.7 * abs(cmath.phase(gap * (own_goal(world, 1) - world.ball).conjugate()))
    if robot.skill in (INTERCEPT, RECEIVE):
        return abs((gap * unit(world.ball_velocity).conjugate()).imag) if world.holder == NOBODY else 0.0
    if robot.skill == DRIBBLE:
        return 3 * length(robot.aim - robot.position)
    if robot.skill in (PASS, SHOOT):
        return abs(cmath.phase(robot.heading * (robot.aim - robot.position).conjugate()))
    if robot.skill == KEEP_GOAL:
        return length(keeping_spot(world, 0) - robot.position)
    return length((blocking_spot(world, 0) if robot.skill == BLOCK else marking_spot(world, 0)) - robot.position)


@inline_kernel
def _outcome(world: World) -> int:
    robot = world.robots[0]
    skill, holds, touched = robot.skill, world.holder == 0, world.toucher == 0
    if skill in (BLOCK, MARK):
        return GOING
    if skill == KEEP_GOAL:
        if world.ball.real < -world.half_length and world.tick > SHOT_TICK:
            return FAILURE if abs(world.ball.imag) < world.half_goal else SUCCESS
        return SUCCESS if world.tick > SHOT_TICK and touched and (holds or world.ball_velocity.real >= 0) else GOING
    if abs(world.ball.real) > world.half_length or abs(world.ball.imag) > world.half_width:
        return FAILURE
    if skill == GO_TO_BALL:
        return GOING if not touched else SUCCESS if holds and world.impact < 1.0 else FAILURE
    if skill == GO_BEHIND_BALL:
        settled = is_behind_ball(world, 0) and length(robot.velocity - world.ball_velocity) < 0.9
        return FAILURE if touched else SUCCESS if settled else GOING
    if skill in (INTERCEPT, RECEIVE):
        gone = dot(world.ball - robot.position, unit(world.ball_velocity)) > 0.3
        return SUCCESS if holds else FAILURE if touched or gone else GOING
    if not holds or (skill == DRIBBLE and length(world.ball - world.held_from) > 1.0):
        return FAILURE
    return SUCCESS if skill == DRIBBLE and world.ball.real - world.held_from.real > 0.6 else GOING


@inline_kernel
def _follow_kick(world: World) -> int:
    """Let the kicked ball run its course, so that the kick itself is what gets rewarded."""
    robot = world.robots[0]
    way = unit(robot.aim - world.kicked_from)
    for _ in range(3 * RATE_HZ if robot.skill == PASS else RATE_HZ):
        step(world)
        if robot.skill == SHOOT and world.ball.real > world.half_length:
            return SUCCESS if abs(world.ball.imag) < world.half_goal else FAILURE
        past = (world.ball - robot.aim) * way.conjugate()
        if robot.skill == PASS and past.real > 0:
            return SUCCESS if abs(past.imag) < 0.2 and 1.2 < length(world.ball_velocity) < 2.7 else FAILURE
    return FAILURE
