"""A match as the tracker's steps, after cleaning, so that it can be tracked again with another camera's faults."""

from roboscout.behaviors.tracking.world import Record, Records, record
from roboscout.kernel import inline_kernel, kernel

_SIGHTED = "sighted_t sighted_x sighted_y"
STEP = record(
    floats="t dt since_sample_s period_s field_length_m field_width_m goal_width_m",
    ints="slots teams steps_left",
    flags="fresh anew playing sampling resuming respacing in_parts",
    ball=record(floats=f"{_SIGHTED} changed_t new_z", flags="sighted placed"),
)
SIGHTING = record(
    floats=_SIGHTED,
    flags="sighted jumped named_keeper is_object",
    attack="i1",
    team="i4",
    sighted_heading="f4",
    thawed_s="f4",
)


@inline_kernel
def copy_step(step: Record, robots: Records, to: Record, to_robots: Records) -> None:
    """From the world to a STEP and its SIGHTINGs, or back: all that tracking and features read of the frames."""
    to.t, to.dt, to.since_sample_s, to.period_s = step.t, step.dt, step.since_sample_s, step.period_s
    to.field_length_m, to.field_width_m, to.goal_width_m = step.field_length_m, step.field_width_m, step.goal_width_m
    to.slots, to.teams, to.steps_left, to.fresh = step.slots, step.teams, step.steps_left, step.fresh
    to.anew, to.playing, to.sampling, to.resuming = step.anew, step.playing, step.sampling, step.resuming
    to.respacing, to.in_parts = step.respacing, step.in_parts
    to.ball.changed_t, to.ball.new_z, to.ball.placed = step.ball.changed_t, step.ball.new_z, step.ball.placed
    _copy_sighting(step.ball, to.ball)
    for slot in range(step.slots):
        robot, copy = robots[slot], to_robots[slot]
        _copy_sighting(robot, copy)
        copy.sighted_heading, copy.thawed_s, copy.jumped = robot.sighted_heading, robot.thawed_s, robot.jumped
        copy.team, copy.attack, copy.named_keeper = robot.team, robot.attack, robot.named_keeper
        copy.is_object = robot.is_object


@inline_kernel
def _copy_sighting(track: Record, to: Record) -> None:
    to.sighted, to.sighted_t = track.sighted, track.sighted_t
    to.sighted_x, to.sighted_y = track.sighted_x, track.sighted_y


@kernel
def note_step(state: Records, robots: Records, steps: Records, sightings: Records) -> bool:
    """Returns whether the step is a sample."""
    copy_step(state[0], robots, steps[0], sightings)
    return state[0].sampling
