"""Fits one behavior: its gate, its network, its chain and thresholds, and its target."""

import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from roboscout.behaviors.fitted.inputs import CATALOG, MOMENT_NAMES, Numbers
from roboscout.behaviors.fitted.model_file import FittedBehavior, Header
from roboscout.behaviors.fitting.footage import Footage
from roboscout.behaviors.fitting.gate import narrow_gate, passing_share
from roboscout.behaviors.fitting.learner import Learner, Samples
from roboscout.behaviors.fitting.phases import (
    BEGUN,
    FOLDS,
    NONE,
    PHASES,
    RUNNING,
    SETTING_OFF,
    UNKNOWN,
    Timeline,
)
from roboscout.behaviors.fitting.replay import Variant, replay
from roboscout.behaviors.fitting.targets import fit_target
from roboscout.behaviors.fitting.tuning import HeldOut, calibrate, tune
from roboscout.behaviors.scoring import Figures, figures
from roboscout.behaviors.world import Ints

LEAST_LABELS = 12
ENOUGH_LABELS = 24

# The present moment comes first.
_INPUTS = [name for name in CATALOG if not name.startswith("actor_")]
_VARIANTS = (
    Variant(),
    Variant(mirrored=True, turned=True),
    Variant(turned=True, noise=0.05, dropped=0.05),
    Variant(mirrored=True, noise=0.01),
    Variant(turned=True, noise=0.01),
    Variant(mirrored=True, noise=0.05, dropped=0.05),
    Variant(noise=0.025, dropped=0.02),
    Variant(mirrored=True, turned=True, noise=0.02, headless=True),
)
_SAMPLES_A_VARIANT = 60_000
_GATE_SAMPLES = 40_000
_PRUNED_AT = 0.35
_NOTICED = 0.75


class Recipe(NamedTuple):
    widths: tuple[int, ...]
    most_inputs: int
    steps: int
    lasso: float

    @staticmethod
    def of(labels: int, effort: float) -> "Recipe":
        """More labels bear a larger network, longer training and less restraint."""
        widths = (64, 32, 32) if labels < 500 else (96, 64, 32)
        steps = effort * np.clip(7 * labels, 1400, 14_000)
        return Recipe((*widths, PHASES), 160, int(steps), float(np.clip(15 / np.sqrt(labels), 0.3, 1.0)))


class Fit(NamedTuple):
    """`figures` are from held-out play. That play chose the thresholds, so they are a little kind."""

    model: FittedBehavior
    figures: Figures


def fit_behavior(
    footage: Footage,
    name: str,
    *,
    effort: float = 1.0,
    seed: int = 0,
    on_step: Callable[[float], None] = lambda _: None,
) -> Fit:
    """It needs LEAST_LABELS that are not optional. `effort` scales the training; `on_step` gets the share done."""
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    timeline = Timeline(footage, name)
    lesson = _Lesson(footage, timeline, rng)
    recipe = Recipe.of(timeline.count, effort)
    learners = []
    for fold in range(FOLDS):
        on_step((fold + 1) / (FOLDS + 3))
        learners.append(lesson.learn(recipe, held_out_fold=fold)[0])
    on_step((FOLDS + 1) / (FOLDS + 3))
    learner, turns = lesson.learn(recipe)
    lesson.narrow_gate_to(learner)
    on_step((FOLDS + 2) / (FOLDS + 3))

    # Few labels are tried in more variants, so that thresholds follow the play rather than its accidents.
    trials = lesson.variants[: np.clip(2000 // timeline.count, 1, 4)]
    held_out = [lesson.hold_out(learners, variant) for variant in trials]
    decision = tune(held_out, timeline, turns, rng)
    verdicts = [one.judge(decision) for one in held_out]
    aim = fit_target(footage, timeline, lesson.variants[:4], rng)
    network = learner.network()
    header = Header(
        profile=footage.profile,
        scales=footage.scales,
        behavior=decision.behavior,
        gate=lesson.gate,
        inputs=network.inputs,
        usual=lesson.usual(turns)[:, learner.columns].round(3).tolist(),
        mix=decision.mix.tolist(),
        sharpness=decision.sharpness,
        calibration=calibrate(verdicts),
        target_side=aim and aim.side,
        target_inputs=aim.network.inputs if aim else [],
    )
    held = figures(verdicts[:1])[name]._replace(target_right=aim and aim.right)
    return Fit(FittedBehavior(header, network, aim and aim.network), held)


class _Lesson:
    """One behavior's samples, from all variants of the footage. The first variant is the footage as it is."""

    def __init__(self, footage: Footage, timeline: Timeline, rng: np.random.Generator) -> None:
        self._footage, self._timeline, self._rng = footage, timeline, rng
        self._guess = timeline.paint(timeline.guess)
        self._near = timeline.near_labels()
        idle = self._moments((NONE,), Variant())
        busy = [self._moments((BEGUN, RUNNING), _VARIANTS[number]) for number in (0, 5, 7)]
        self.gate = narrow_gate({}, np.concatenate(busy), idle, timeline.count)
        self._passing = passing_share(self.gate, idle)
        mirrors, turns = self._find_symmetries()
        self.variants = [x._replace(mirrored=x.mirrored and mirrors, turned=x.turned and turns) for x in _VARIANTS]
        self._draw(self.variants)

    def _some(self, cells: Ints, most: float) -> Ints:
        return cells[self._rng.random(len(cells)) * len(cells) < most]

    def _moments(self, phases: tuple[int, ...], variant: Variant) -> Numbers:
        cells = self._some(np.flatnonzero(np.isin(self._guess, phases)), _GATE_SAMPLES)
        batches = replay(self._footage, variant, self._rng, cells, MOMENT_NAMES, {})
        return np.concatenate([np.empty((0, len(MOMENT_NAMES)), np.float32), *(x.copy() for _, x in batches)])

    def narrow_gate_to(self, learner: Learner) -> None:
        """Labels include executions that no network could tell; the gate need keep only what this one notices."""
        rows = self._some(np.arange(len(self._cells)), 3 * _GATE_SAMPLES)
        noticed = np.concatenate(
            [learner.predict(self._samples.values(part))[:, NONE] < _NOTICED for part in np.array_split(rows, 16)]
        )
        moments = self._samples.values(rows, len(MOMENT_NAMES))
        if noticed.sum() >= self._timeline.count:
            outside = moments[~noticed & ~self._near[self._cells[rows]]]
            self.gate = narrow_gate(self.gate, moments[noticed], outside, self._timeline.count)

    def _draw(self, variants: list[Variant]) -> None:
        """Play far from any label is plentiful and mostly plain, so each variant takes its own weighted share."""
        known = self._guess != UNKNOWN
        near, far = np.flatnonzero(known & self._near), np.flatnonzero(known & ~self._near)
        most_near = _SAMPLES_A_VARIANT * 2 / 3
        most_far = np.clip(2 * len(near), 5000, _SAMPLES_A_VARIANT / 3) / self._passing
        far_weight = max(len(far) / most_far, 1) / max(len(near) / most_near, 1)
        cells, origins = [], []

        def batches() -> Iterator[Numbers]:
            for number, variant in enumerate(variants):
                wanted = np.union1d(self._some(near, most_near), self._some(far, most_far))
                for found, values in replay(self._footage, variant, self._rng, wanted, _INPUTS, self.gate):
                    cells.append(wanted[found])
                    origins.append(np.full(len(found), number))
                    yield values

        self._samples = Samples(_INPUTS, batches())
        self._cells, self._variant = np.concatenate(cells), np.concatenate(origins)
        self._weights = np.where(self._near[self._cells], 1, far_weight).astype(np.float32)
        self._fold = self._timeline.fold[self._cells // self._timeline.slots]

    def _find_symmetries(self) -> tuple[bool, bool]:
        """Is a mirrored execution still one, and one at the other end? A brief lesson on the real play tells."""
        self._draw([Variant(), Variant(mirrored=True), Variant(turned=True)])
        classes = self._guess[self._cells]
        probe = Learner(self._samples, (32, PHASES), 500, 1.2, self._rng)
        probe.train(np.flatnonzero((self._variant == 0) & (self._fold > 0)), classes, self._weights, until=1.0)
        tested = [np.flatnonzero((self._variant == x) & (self._fold == 0) & (classes == RUNNING)) for x in range(3)]
        plain, *varied = ((1 - probe.predict(self._samples.values(rows))[:, NONE]).sum() for rows in tested)
        return varied[0] > 0.7 * plain, varied[1] > 0.7 * plain

    def learn(self, recipe: Recipe, held_out_fold: int | None = None) -> tuple[Learner, Ints]:
        """Begins with all inputs and guessed phases, then goes on with the best inputs and aligned phases."""
        timeline, rows = self._timeline, np.flatnonzero(self._fold != held_out_fold)
        learner = Learner(self._samples, recipe.widths, recipe.steps, recipe.lasso, self._rng)
        learner.train(rows, self._guess[self._cells], self._weights, until=_PRUNED_AT)
        learner.prune(recipe.most_inputs)

        plain, opening = self._cells[self._variant == 0], timeline.opening_cells()
        found = np.minimum(plain.searchsorted(opening.ravel()), len(plain) - 1)
        probabilities = learner.predict(self._samples.values(found))
        probabilities[plain[found] != opening.ravel()] = np.nan
        turns = timeline.align(probabilities.reshape(*opening.shape, PHASES))
        # Alignment can uncover a cell that is outside the scored spans.
        classes = timeline.paint(turns)[self._cells]
        learner.train(rows[classes[rows] != UNKNOWN], classes, self._weights, until=1.0)
        return learner, turns

    def hold_out(self, learners: list[Learner], variant: Variant) -> HeldOut:
        timeline, watched = self._timeline, np.flatnonzero(self._timeline.watched)
        cells, probabilities = [], []
        for found, values in replay(self._footage, variant, self._rng, watched, _INPUTS, self.gate):
            cells.append(watched[found])
            probabilities.append(np.empty((len(found), PHASES), np.float32))
            folds = timeline.fold[cells[-1] // timeline.slots]
            for fold in np.unique(folds):
                probabilities[-1][folds == fold] = learners[fold].predict(values[folds == fold])
        return HeldOut(self._footage, timeline, np.concatenate(cells), np.concatenate(probabilities))

    def usual(self, turns: Ints) -> np.ndarray:
        """(states, inputs): the medians."""
        classes = self._timeline.paint(turns)[self._cells]
        rows = [np.flatnonzero(classes == phase)[:5000] for phase in (SETTING_OFF, BEGUN, RUNNING, NONE)]
        return np.array(
            [np.median(self._samples.values(x), axis=0) if len(x) else self._samples.mean for x in rows], float
        )
