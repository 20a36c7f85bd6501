"""Learns whom a behavior is aimed at: a network that scores each candidate."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import NamedTuple, get_args

import numpy as np

from roboscout.behaviors.fitting.inputs import offered, scale_inputs, with_history
from roboscout.behaviors.fitting.learner import Learner, Samples
from roboscout.behaviors.fitting.phases import Timeline
from roboscout.behaviors.fitting.replay import Augmentation, replay, replay_whole
from roboscout.behaviors.fitting.tracked_matches import ABSENT, TrackedMatches
from roboscout.behaviors.models.model_file import Side
from roboscout.behaviors.models.network import Network, forward

_LEAST_LABELS = 10
_SIGNAL_TICKS = 3
_WIDTHS = (48, 24, 2)
_MOST_INPUTS = 80
_LASSO = 0.8


class Aim(NamedTuple):
    """`right` is the share of right choices on held-out play."""

    side: Side
    network: Network
    right: float


def fit_target(
    tracked: TrackedMatches, timeline: Timeline, augmentations: list[Augmentation], rng: np.random.Generator
) -> Aim | None:
    """A label names its target by id alone, so both sides are tried, and the one that is easier to learn wins."""
    tried = [one for side in get_args(Side) if (one := _try_side(tracked, timeline, side, augmentations, rng))]
    if not tried:
        return None
    right, side, learn_from_all = max(tried, key=itemgetter(0))
    return Aim(side, learn_from_all().network(), right)


def _choices(tracked: TrackedMatches, timeline: Timeline, side: Side) -> np.ndarray:
    """Rows of tick, candidate's slot, actor's slot and 0 for the right one or 1, in the ticks when signals come."""
    rows = []
    for label, actor, running in zip(timeline.truth.labels, timeline.slot, timeline.guess[:, 1], strict=True):
        for tick in range(running, min(running + _SIGNAL_TICKS, timeline.ticks)) if label.target_id is not None else ():
            keys = {slot: tracked.keys[who] for slot, who in enumerate(tracked.who[tick].tolist()) if who != ABSENT}
            candidates = [
                (tick, slot, actor, number != label.target_id)
                for slot, (team, number) in keys.items()
                if slot != actor and (team == label.team) == (side == "teammate")
            ]
            if actor in keys and not all(wrong for *_, wrong in candidates):
                rows += candidates
    return np.array(sorted(rows), np.int64).reshape(-1, 4)


def _try_side(
    tracked: TrackedMatches, timeline: Timeline, side: Side, augmentations: list[Augmentation], rng: np.random.Generator
) -> tuple[float, Side, Callable[[], Learner]] | None:
    """The share of right choices on held-out play, the side, and the training that is left to do."""
    ticks, slots, actors, wrong = _choices(tracked, timeline, side).T
    labels = (wrong == 0).sum() // _SIGNAL_TICKS
    if labels < _LEAST_LABELS:
        return None
    cells, present = ticks * timeline.slots + slots, offered(tracked.catalog, tracked.profile)
    found, values = replay_whole(tracked, Augmentation(), rng, cells, present, actors)
    inputs = with_history([*scale_inputs(present, tracked.catalog, values[wrong[found] == 0], values).values()])
    del values  # before the samples are drawn
    samples = Samples(inputs, (replay(tracked, one, rng, cells, inputs, {}, actors) for one in augmentations))
    place = samples.places
    classes, weights = wrong[place].astype(np.int8), np.ones(len(place), np.float32)
    held = timeline.fold[ticks[place]] == 0

    def learn(rows: np.ndarray, steps: int) -> Learner:
        return Learner(samples, _WIDTHS, steps, _LASSO, rng).train_pruned(rows, classes, weights, _MOST_INPUTS)

    steps = int(np.clip(5 * labels, 600, 6000))
    # The first augmentation is the play as it is.
    tested = np.flatnonzero(held & (samples.origins == 0))
    right = 0.0
    if len(tested) and not held.all():
        scores = learn(np.flatnonzero(~held), steps // 3).predict_samples(tested)[:, 0]
        right = _share_right(scores, (ticks * timeline.slots + actors)[place[tested]], classes[tested])
    return right, side, partial(learn, np.arange(len(place)), steps)


def _share_right(scores: np.ndarray, choices: np.ndarray, wrong: np.ndarray) -> float:
    order = np.lexsort((-scores, choices))
    return float(np.mean(wrong[order[np.diff(choices[order], prepend=-1) > 0]] == 0))


def rate_target(tracked: TrackedMatches, timeline: Timeline, side: Side, network: Network) -> Aim:
    """How often a network that exists already names the labels' targets."""
    ticks, slots, actors, wrong = _choices(tracked, timeline, side).T
    cells, rng = ticks * timeline.slots + slots, np.random.default_rng(0)
    found, values = replay_whole(tracked, Augmentation(), rng, cells, network.inputs, actors)
    logits, choices = forward(network.layers, values)[-1], (ticks * timeline.slots + actors)[found]
    return Aim(side, network, _share_right(logits[:, 0] - logits[:, 1], choices, wrong[found]) if len(found) else 0.0)
