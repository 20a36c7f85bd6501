"""Fits one behavior: its gate, its network, its chain and thresholds, and its target."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from roboscout.behaviors.analysis.overlap import Overlap
from roboscout.behaviors.analysis.score import Figures, figures
from roboscout.behaviors.fitting.lasting import choose_recipe, tune_overlap
from roboscout.behaviors.fitting.pair_rows import rows_for
from roboscout.behaviors.fitting.phases import FOLDS, Timeline
from roboscout.behaviors.fitting.run_ups import AHEAD_S, RunUps, fit_expected
from roboscout.behaviors.fitting.targets import fit_target
from roboscout.behaviors.fitting.tracked_matches import TrackedMatches
from roboscout.behaviors.fitting.training_set import Recipe, TrainingSet
from roboscout.behaviors.fitting.tuning import calibrate, tune
from roboscout.behaviors.models.model_file import FittedBehavior, Header

LEAST_LABELS = 12
ENOUGH_LABELS = 24


class Fit(NamedTuple):
    """`figures` are from held-out play. That play chose the thresholds, so they are a little kind.

    A behavior with long labels was tuned for its `overlap`.
    """

    model: FittedBehavior
    figures: Figures
    overlap: Overlap | None = None


# The matrices are small: on a busy machine, BLAS threads would spend their time waiting for each other.
@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_behavior(
    tracked: TrackedMatches,
    name: str,
    *,
    foresee: bool = False,
    effort: float = 1.0,
    seed: int = 0,
    on_step: Callable[..., None] = lambda completed: None,
) -> Fit:
    """It needs LEAST_LABELS that are not optional. With `foresee`, the model is the behavior's warning.

    `effort` scales the training; `on_step` hears how far it is.
    """
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    tracked = rows_for(tracked, name)
    timeline = RunUps(tracked, name) if foresee else Timeline(tracked, name)
    training_set = TrainingSet(tracked, timeline, rng)
    recipe = Recipe.of(timeline, effort)
    if timeline.lasting:
        recipe = choose_recipe(training_set, recipe)
    learners = []
    for fold in range(FOLDS):
        on_step(completed=(fold + 1) / (FOLDS + 3))
        learners.append(training_set.learn(recipe, held_out_fold=fold)[0])
    on_step(completed=(FOLDS + 1) / (FOLDS + 3))
    # As many passes over its samples as the others made: a surer network would not suit their thresholds.
    learner, turns = training_set.learn(recipe._replace(steps=int(recipe.steps * (FOLDS / (FOLDS - 1)))))
    prefilter = training_set.learn_prefilter(learner)
    on_step(completed=(FOLDS + 2) / (FOLDS + 3))

    # Few labels are tried in more augmentations, so that thresholds follow the play rather than its accidents.
    trials = training_set.augmentations[: np.clip(1500 // timeline.count, 1, 3)]
    held_out = [training_set.hold_out(learners, prefilter, augmentation) for augmentation in trials]
    decision = tune_overlap(held_out, timeline) if timeline.lasting else tune(held_out, timeline, turns, effort, rng)
    verdicts = [one.judge(decision) for one in held_out]
    network, small, behavior = learner.network(), prefilter.network(), decision.behavior
    gate, augmentations = training_set.gate, training_set.augmentations
    usual = training_set.usual(turns)[:, learner.columns]
    del training_set, learners, learner, prefilter  # They hold the samples, whose room the target's need.
    aim = None if tracked.pairs else fit_target(tracked, timeline, augmentations[:4], rng)
    if pairs := tracked.pairs:
        behavior = behavior.model_copy(update={"target": pairs.target, "within_m": pairs.within_m})
    header = Header(
        profile=tracked.profile_name,
        scales=tracked.scales,
        behavior=behavior.model_copy(update=fit_expected(tracked, verdicts[0], rng) if foresee else {}),
        gate=gate,
        prefilter_inputs=small.inputs,
        inputs=network.inputs,
        usual=usual.round(3).tolist(),
        mix=decision.mix.tolist(),
        sharpness=decision.sharpness,
        calibration=calibrate(verdicts),
        target_side=aim and aim.side,
        target_inputs=aim.network.inputs if aim else [],
    )
    held = figures(verdicts[:1])[name]._replace(target_right=aim and aim.right)
    if foresee and held.median_delay_s is not None:
        held = held._replace(median_delay_s=held.median_delay_s - AHEAD_S)
    overlap = held_out[0].tally(decision)[0] if timeline.lasting else None
    return Fit(FittedBehavior(header, small, network, aim and aim.network), held, overlap)
