"""The team to beat, with nothing learned: the nearest player chases and shoots, and a keeper guards the goal."""

from roboscout.kernel import kernel
from roboscout.simulator.steering import braking_speed, drive_to, steer
from roboscout.simulator.tactics import best_shot, home, keeping_spot
from roboscout.simulator.world import GET_OPEN, GO_TO_BALL, KEEP_GOAL, NOBODY, SHOOT, World, dot, length, unit


@kernel
def follow_script(world: World, i: int) -> None:
    robot = world.robots[i]
    robot.dribbling, robot.target = True, NOBODY
    if i == world.holder:
        if robot.skill != SHOOT:
            robot.skill, robot.aim = SHOOT, best_shot(world, robot.team)[0]
        robot.wanted_velocity, robot.wanted_heading = 0j, unit(robot.aim - robot.position)
        robot.kick_speed = 6.3 if dot(robot.heading, robot.wanted_heading) > 0.9995 else 0.0
    elif i == world.chaser[robot.team]:
        gap = world.ball - robot.position
        robot.skill, robot.wanted_heading = GO_TO_BALL, unit(gap)
        way = gap + world.ball_velocity * min(0.3 * length(gap), 0.6)
        steer(world, i, unit(way) * min(0.3 + braking_speed(length(way)), 2.6))
    elif robot.keeper:
        robot.skill = KEEP_GOAL
        gap = keeping_spot(world, robot.team) - robot.position
        robot.wanted_heading = unit(world.ball - robot.position)
        steer(world, i, gap * 8.0 - robot.velocity * 0.8)
    else:
        robot.skill = GET_OPEN
        drive_to(world, i, home(world, i, world.ball), 2.0)
