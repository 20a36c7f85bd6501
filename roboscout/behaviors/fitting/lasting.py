"""For a behavior whose labels are long: how plain a network will do, and the chain with the best overlap in time."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from roboscout.behaviors.fitting.phases import NONE, PHASES, RUNNING, SLIGHT, Timeline
from roboscout.behaviors.fitting.training_set import Recipe, TrainingSet
from roboscout.behaviors.fitting.tuning import Decision, HeldOut
from roboscout.behaviors.tracking.world import SAMPLE_S
from roboscout.config.behavior import OTHERWISE, Behavior, State

# How near a pair is, and how alike it moves. None of these tells one place or one person from another.
TOGETHERNESS = {
    *("target_distance", "mean_distance", "group_distance", "near_time", "close_time"),
    *("speed_mismatch", "target_relative_speed", "mean_relative_speed", "target_alignment"),
    *("slower_speed", "faster_speed", "slower_speed@1.2s", "faster_speed@1.2s"),
}
_PLAIN = Recipe((PHASES,), len(TOGETHERNESS), 800, 0.0, 0.2)
# Held-out stretches are from the same recordings, which flatters the richer network. It may leave this share of errors.
_WORTH_IT = 0.7
# The powers of 2 that are tried for the weight of "none" and for the sharpness, the usual one first.
_DOUBTS = (-0.5, 0.0, -1.0, 0.5, -1.5, 1.0, -2.0)
_SHARPNESSES = (-1.0, 0.0, -2.0)
# A setting must gain this much for each step from the usual one, and more with few labels.
_STUBBORNNESS, _FEW = 0.015, 400
# An execution that is told in pieces overlaps as well as a whole one, but is worse.
_PIECE_COST = 0.05


def choose_recipe(training_set: TrainingSet, rich: Recipe) -> Recipe:
    """Long labels are few cases, however many ticks they have. So a linear model is taken, unless it clearly fails."""
    columns = tuple(index for index, one in enumerate(training_set.inputs) if one.feature in TOGETHERNESS)
    if not columns:
        return rich
    plain = _PLAIN._replace(columns=columns)
    return rich if 1 - training_set.best_f1(rich) < _WORTH_IT * (1 - training_set.best_f1(plain)) else plain


def lasting_behavior(description: str, in_stoppages: bool) -> Behavior:
    """It is scored by time, so it begins at once."""
    return Behavior(
        description=description,
        states={
            "setting_off": State(kind="initial", lasts_s=0.01, next={"running": 1, OTHERWISE: 0.01}, start=0.1),
            "running": State(kind="accept", lasts_s=2.0, next={OTHERWISE: 1}, start=0.5),
        },
        in_stoppages=in_stoppages,
        instantiate_s=SAMPLE_S,
        evidence_s=SAMPLE_S,
        timeout_s=1.0,
        accept_threshold=0.6,
        reject_threshold=0.9,
        release_s=1.5 * SAMPLE_S,
    )


def _decide(timeline: Timeline, doubt: float, sharpness: float) -> Decision:
    behavior = lasting_behavior("fitted to labelled play", timeline.in_stoppages)
    mix = np.zeros((3, PHASES))
    mix[:2, [RUNNING, SLIGHT]], mix[2, NONE] = 1, 2**doubt
    return Decision(behavior, mix, 2**sharpness)


def tune_overlap(held_out: Sequence[HeldOut], timeline: Timeline) -> Decision:
    def merit(setting: tuple[float, float]) -> float:
        tallies = [one.tally(_decide(timeline, *setting)) for one in held_out]
        gain = np.mean([overlap.f1 - _PIECE_COST * max(pieces / timeline.count - 1, 0) for overlap, pieces in tallies])
        unusual = (setting[0] - _DOUBTS[0]) ** 2 + (setting[1] - _SHARPNESSES[0]) ** 2
        return float(gain) - _STUBBORNNESS * (1 + _FEW / timeline.count) * unusual

    return _decide(timeline, *max(product(_DOUBTS, _SHARPNESSES), key=merit))
