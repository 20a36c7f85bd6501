"""Turns one behavior's labels into samples, and teaches networks with them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roboscout.behaviors.fitting.inputs import (
    LAGS_S,
    LONG_LAGS_S,
    Gate,
    apply_scales,
    coarser,
    count_recent,
    find_gate,
    offered_on,
    scale_inputs,
    with_history,
)
from roboscout.behaviors.fitting.learner import PRUNED_AT, WEIGHT_DECAY, Learner, Samples
from roboscout.behaviors.fitting.pair_rows import range_gate
from roboscout.behaviors.fitting.phases import BEGUN, FOLDS, NONE, PHASES, RUNNING, SETTING_OFF, UNKNOWN, Timeline
from roboscout.behaviors.fitting.replay import Augmentation, replay, replay_whole
from roboscout.behaviors.fitting.tracked_matches import TrackedMatches
from roboscout.behaviors.fitting.tuning import HeldOut
from roboscout.behaviors.models.network import Input, Numbers
from roboscout.behaviors.tracking.world import Ints

_AUGMENTATIONS = (
    Augmentation(),
    Augmentation(mirrored=True, turned=True),
    Augmentation(turned=True, noise=0.05, dropped=0.05),
    Augmentation(mirrored=True, noise=0.01),
    Augmentation(turned=True, noise=0.01),
    Augmentation(mirrored=True, noise=0.05, dropped=0.05),
    Augmentation(noise=0.025, dropped=0.02),
    Augmentation(mirrored=True, turned=True, noise=0.02, headless=True),
)
_SAMPLES_AN_AUGMENTATION = 60_000
# From here on, the network is large and the samples are coarse. Fine ones carry over a little better to other teams.
_MANY_LABELS = 1500
_GATE_SAMPLES = 20_000
_PREFILTER_SAMPLES = 150_000
_STIRRING = 0.8
_PREFILTER_LOSS = 0.005


class Recipe(NamedTuple):
    widths: tuple[int, ...]
    most_inputs: int
    steps: int
    lasso: float
    decay: float = WEIGHT_DECAY
    columns: tuple[int, ...] | None = None

    @staticmethod
    def of(timeline: Timeline, effort: float) -> "Recipe":
        """More labels bear longer training and less restraint. A large network learns a thousand of them by heart."""
        labels = timeline.count
        if timeline.lasting:
            return Recipe((24, PHASES), 48, int(effort * 1000), 12 / labels**0.5)
        if labels >= _MANY_LABELS:
            return Recipe((128, 64, 32, PHASES), 200, int(effort * 8000), 0.35)
        steps = effort * np.clip(7 * labels, 1400, 4000)
        return Recipe((64, 32, 32, PHASES), 160, int(steps), float(np.clip(16 / labels**0.5, 0.3, 1.0)))


class TrainingSet:
    """One behavior's samples, from all augmentations of the matches. The first augmentation is the play as it is."""

    def __init__(self, tracked: TrackedMatches, timeline: Timeline, rng: np.random.Generator) -> None:
        self._tracked, self._timeline, self._rng = tracked, timeline, rng
        self._guess = timeline.paint(timeline.guess)
        self._near = timeline.near_labels()
        self.inputs, self.gate, self._passing = self._choose_inputs()
        mirrors, turns = self._find_symmetries()
        self.augmentations = [
            x._replace(mirrored=x.mirrored and mirrors, turned=x.turned and turns) for x in _AUGMENTATIONS
        ]
        self._draw(self.augmentations)

    def _choose_inputs(self) -> tuple[list[Input], Gate, float]:
        """With the gate, and the share of idle play that it lets through."""
        tracked, lasting = self._tracked, self._timeline.lasting
        present = offered_on(tracked, lasting)
        idle = self._values(present, (NONE,), Augmentation())
        busy = np.concatenate([self._values(present, (BEGUN, RUNNING), _AUGMENTATIONS[n]) for n in (0, 5, 7)])
        scaled = scale_inputs(present, tracked.catalog, busy, idle)
        if lasting:
            scaled = coarser(scaled)
        inputs = with_history([*scaled.values()], LONG_LAGS_S if lasting else LAGS_S)
        if lasting or tracked.pairs:
            return inputs, range_gate(tracked), 1.0
        recent = dict([*scaled.items()][: count_recent(inputs)])
        inside, outside = apply_scales(recent, busy), apply_scales(recent, idle)
        return inputs, *find_gate([*recent.values()], inside, outside, self._timeline.count)

    def _some(self, cells: Ints, most: float) -> Ints:
        return cells[self._rng.random(len(cells)) * len(cells) < most]

    def _values(self, inputs: list[Input], phases: tuple[int, ...], augmentation: Augmentation) -> Numbers:
        cells = self._some(np.flatnonzero(np.isin(self._guess, phases)), _GATE_SAMPLES)
        return self._rng.permutation(replay_whole(self._tracked, augmentation, self._rng, cells, inputs)[1])

    def learn_prefilter(self, learner: Learner) -> Learner:
        """A tiny network on a few present features, whose first class is the likelier wherever `learner` would stir."""
        rows = self._some(np.arange(len(self.cells)), _PREFILTER_SAMPLES)
        idle = np.ones(len(self.cells), np.int8)
        idle[rows] = learner.predict_samples(rows)[:, NONE] > _STIRRING
        prefilter = Learner(self.samples, (16, 2), 1500, 0.3, self._rng, inputs=count_recent(self.inputs))
        prefilter.train_pruned(rows, idle, np.where(idle, self.weights, np.float32(8)), 24)
        kept, shut = prefilter.predict_samples(rows[idle[rows] == 0][:40_000]).T
        prefilter.favor(
            np.quantile(np.append(shut / kept, 1.0), 1 - _PREFILTER_LOSS) * (1 + 100 / self._timeline.count)
        )
        return prefilter

    def _draw(self, augmentations: list[Augmentation]) -> None:
        """Play far from any label is plentiful and mostly plain, so each augmentation takes its own weighted share."""
        known = self._guess != UNKNOWN
        near, far = np.flatnonzero(known & self._near), np.flatnonzero(known & ~self._near)
        most_near = _SAMPLES_AN_AUGMENTATION * 2 / 3
        most_far = np.clip(2 * len(near), 5000, _SAMPLES_AN_AUGMENTATION / 3) / self._passing
        far_weight = max(len(far) / most_far, 1) / max(len(near) / most_near, 1)

        def batches(augmentation: Augmentation) -> Iterator[tuple[Ints, Numbers]]:
            cells = np.sort(np.append(self._some(near, most_near), self._some(far, most_far)))
            for found, values in replay(self._tracked, augmentation, self._rng, cells, self.inputs, self.gate):
                yield cells[found], values

        self.samples = Samples(self.inputs, map(batches, augmentations), fine=self._timeline.count < _MANY_LABELS)
        self._augmentation, self.cells = self.samples.origins, self.samples.places
        self.weights = np.where(self._near[self.cells], 1, far_weight).astype(np.float32)
        self._fold = self._timeline.folds(self.cells)

    def _find_symmetries(self) -> tuple[bool, bool]:
        """Is a mirrored execution still one, and one at the other end? A brief training on the real play tells."""
        self._draw([Augmentation(), Augmentation(mirrored=True), Augmentation(turned=True)])
        classes = self._guess[self.cells]
        probe = Learner(self.samples, (32, PHASES), 500, 1.2, self._rng)
        probe.train(np.flatnonzero((self._augmentation == 0) & (self._fold > 0)), classes, self.weights, until=1.0)
        tested = [
            np.flatnonzero((self._augmentation == x) & (self._fold == 0) & (classes == RUNNING)) for x in range(3)
        ]
        plain, *varied = ((1 - probe.predict_samples(rows)[:, NONE]).sum() for rows in tested)
        del self.samples  # before the next are drawn
        return varied[0] > 0.7 * plain, varied[1] > 0.7 * plain

    def learn(self, recipe: Recipe, held_out_fold: int | None = None) -> tuple[Learner, Ints]:
        """Begins with all inputs and guessed phases, then goes on with the best inputs and aligned phases."""
        timeline, rows = self._timeline, np.flatnonzero(self._fold != held_out_fold)
        learner = Learner(
            self.samples, recipe.widths, recipe.steps, recipe.lasso, self._rng, recipe.columns, recipe.decay
        )
        learner.train(rows, self._guess[self.cells], self.weights, until=PRUNED_AT)
        learner.prune(recipe.most_inputs)

        plain, opening = self.cells[self._augmentation == 0], timeline.opening_cells()
        found = np.minimum(plain.searchsorted(opening.ravel()), len(plain) - 1)
        probabilities = learner.predict_samples(found)
        probabilities[plain[found] != opening.ravel()] = np.nan
        turns = timeline.align(probabilities.reshape(*opening.shape, PHASES))
        # Alignment can uncover a cell that is outside the scored spans.
        classes = timeline.paint(turns)[self.cells]
        learner.train(rows[classes[rows] != UNKNOWN], classes, self.weights, until=1.0)
        return learner, turns

    def best_f1(self, recipe: Recipe) -> float:
        """By time, on held-out play, sample by sample and at the best threshold."""
        rows = np.flatnonzero(self._augmentation == 0)
        idle = np.empty(len(rows))
        for fold in range(FOLDS):
            held = self._fold[rows] == fold
            idle[held] = self.learn(recipe, fold)[0].predict_samples(rows[held])[:, NONE]
        rows = rows[np.argsort(idle)]
        right = np.cumsum(self.weights[rows] * (self._guess[self.cells[rows]] != NONE))
        return float(np.max(2 * right / (np.cumsum(self.weights[rows]) + right[-1])))

    def hold_out(self, learners: list[Learner], prefilter: Learner, augmentation: Augmentation) -> HeldOut:
        timeline, watched = self._timeline, np.flatnonzero(self._timeline.watched)
        cells, probabilities = [], []
        for found, values in replay(self._tracked, augmentation, self._rng, watched, self.inputs, self.gate):
            admitted = prefilter.predict(values)[:, 0] > 0.5
            values = values[admitted]
            cells.append(watched[found[admitted]])
            probabilities.append(np.empty((len(values), PHASES), np.float32))
            folds = timeline.folds(cells[-1])
            for fold in np.unique(folds):
                probabilities[-1][folds == fold] = learners[fold].predict(values[folds == fold])
        return HeldOut(self._tracked, timeline, np.concatenate(cells), np.concatenate(probabilities))

    def usual(self, turns: Ints) -> np.ndarray:
        """(states, inputs): the medians."""
        classes = self._timeline.paint(turns)[self.cells]
        phases = (RUNNING, RUNNING, NONE) if self._timeline.lasting else (SETTING_OFF, BEGUN, RUNNING, NONE)
        rows = [np.flatnonzero(classes == phase)[:5000] for phase in phases]
        return np.array(
            [np.median(self.samples.values(x), axis=0) if len(x) else self.samples.mean for x in rows], float
        )
