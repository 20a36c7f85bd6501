"""Small networks that tell a behavior from other play, each trained without one fold.

Noise on the inputs keeps a network from leaning on whichever feature happens to part a few labels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roboscout.behaviors.fitting.examples import BUSY, DENIED, IDLE, SLIGHT, UNLABELLED, Examples
from roboscout.behaviors.fitting.inputs import (
    LAGS_S,
    LONG_LAGS_S,
    apply_scales,
    coarser,
    offered_on,
    scale_inputs,
    with_history,
)
from roboscout.behaviors.fitting.learner import Learner, Samples
from roboscout.behaviors.fitting.phases import FOLDS
from roboscout.behaviors.fitting.trial import Outputs
from roboscout.behaviors.models.network import Numbers, forward
from roboscout.behaviors.tracking.world import Floats, Ints

# An example weighs as much as its cells, up to this many: a long one is still one case.
_MOST_WEIGHT, _MOST_CELLS = 10, 30
_IDLE_CELLS, _UNLABELLED_CELLS, _SUGGESTED_CELLS = 9000, 6000, 1500
# Beside a label's. What lasts can fill much of the play, so its weights lean less to idle.
_SHARES = {BUSY: 1.0, SLIGHT: 0.8, DENIED: 2.0, IDLE: 30.0, UNLABELLED: 6.0}
_LASTING_SHARES = _SHARES | {DENIED: 1.0, UNLABELLED: 2.0}
_SUGGESTED_WEIGHT = 200.0
# A behavior has a side if a mirror moves some input, in the mean over its examples, by this many standard deviations.
_SIDED = 0.8
_ALIKE_ODDS = 3.0
_DRAWS = 60_000
# Where the first network gives lower log-odds than this, the others are not asked.
_HOPELESS = -7.0


class Plan(NamedTuple):
    """`rounds` networks are trained for each fold. With `features`, they are offered only these."""

    widths: tuple[int, ...] = (32, 12)
    rounds: int = 3
    steps: int = 300
    lasso: float = 0.5
    noise: float = 0.7
    most_inputs: int = 160
    features: frozenset[str] = frozenset()


class Committee:
    """With a `start`, it learns a correction to that one's log-odds, in the cells that it admits.

    `odds` are the members' mean log-odds in `cells`, and `held_out` those of the members that left each cell out.
    """

    def __init__(
        self, examples: Examples, plan: Plan, start: Outputs | None, suggested: Ints, rng: np.random.Generator
    ) -> None:
        self._rows, self._rng = examples.rows, rng
        allowed, known = examples.watched, np.zeros(len(examples.watched), np.float32)
        if start:
            allowed = allowed & np.isin(np.arange(len(allowed)), start.cells)
            known[start.cells] = start.odds()
        cells, classes, weights = _draw_cells(examples, allowed, suggested, rng)
        samples = self._sample(examples, cells, classes, may_mirror=not start)
        cells, classes, weights = cells[samples.places], classes[samples.places], weights[samples.places]
        columns = [n for n, one in enumerate(samples.inputs) if one.feature in plan.features] or None
        offsets, ones = known[cells] if start else None, np.ones(len(cells), np.float32)

        def learn(weights: Floats) -> Learner:
            learner = Learner(samples, (*plan.widths, 2), plan.steps, plan.lasso, rng, columns, noise=plan.noise)
            drawn = rng.choice(len(cells), _DRAWS, p=weights / weights.sum())
            return learner.train_pruned(drawn, classes, ones, plan.most_inputs, offsets)

        # Unlabelled play holds executions too. What a first network finds like the labels is not taught as idle.
        if (guessed := (examples.kinds[cells] == UNLABELLED) & (classes == 1)).any():
            shares = learn(weights).predict_samples(np.arange(len(cells))) + 1e-12
            odds = np.log(shares[:, 0] / shares[:, 1]) + known[cells]
            weights[guessed & (odds > np.median(odds[classes == 0]) - _ALIKE_ODDS)] = 0
        folds = [*range(FOLDS)] * plan.rounds
        self.members = [learn(np.where(examples.folds[cells] == fold, 1e-9, weights)).network() for fold in folds]
        self.inputs = [one for one in samples.inputs if any(one in member.inputs for member in self.members)]
        self._columns = [[*map(self.inputs.index, member.inputs)] for member in self.members]
        self.cells = np.flatnonzero(allowed)
        votes = np.zeros((len(self.cells), len(self.members)), np.float32)
        for found, values in self._rows.replay(self.cells, self.inputs, {}):
            own = self.cells[found]
            # Where the start says yes, a strong correction may only just outweigh it.
            votes[found] = self._vote(values, (examples.kinds[own] >= DENIED) | (known[own] > 0))
        by_fold = votes.reshape(len(votes), -1, FOLDS).mean(axis=1) + known[self.cells, None]
        self.odds, self.held_out = by_fold.mean(axis=1), by_fold[np.arange(len(votes)), examples.folds[self.cells]]

    def _sample(self, examples: Examples, cells: Ints, classes: NDArray[np.int8], may_mirror: bool) -> Samples:
        tracked, lags_s = self._rows.tracked, LONG_LAGS_S if examples.lasting else LAGS_S
        offered = offered_on(tracked, examples.lasting)
        # Labels of one team would teach which end it had. `field_x` says the same for either end.
        offered = [
            one for one in offered if not (tracked.profile.pitch and tracked.has_ball and one.feature in ("x", "y"))
        ]
        values = self._rows.values(cells, unscaled := with_history(offered, lags_s))
        idle = values[self._rng.permutation(np.flatnonzero(classes))[:3000], : len(offered)]
        scaled = scale_inputs(offered, tracked.catalog, values[classes == 0, : len(offered)], idle)
        if examples.lasting:
            scaled = coarser(scaled)
        inputs, columns = with_history([*scaled.values()], lags_s), {x.feature: n for n, x in enumerate(unscaled)}
        plays = [apply_scales({columns[one.feature]: one for one in inputs}, values)]
        if may_mirror:
            mirrored = self._rows.values(cells, inputs, mirrored=True)
            owns = [np.isin(cells, one.cells).nonzero()[0] for one in examples.positive]
            moves = np.array([(plays[0][own] - mirrored[own]).mean(axis=0) for own in owns if len(own)])
            plays += [mirrored] * bool((np.abs(moves.mean(axis=0)) < _SIDED * moves.std(axis=0) + 0.02).all())
        return Samples(inputs, [[(np.arange(len(cells)), play)] for play in plays])

    def _vote(self, values: Numbers, wanted: NDArray[np.bool_]) -> Numbers:
        votes = np.empty((len(values), len(self.members)), np.float32)
        rows = np.arange(len(values))
        for number, (member, columns) in enumerate(zip(self.members, self._columns, strict=True)):
            logits = forward(member.layers, values.take(columns, axis=1))[-1]
            votes[rows, number:] = logits[:, :1] - logits[:, 1:]
            if number == 0:
                rows = np.flatnonzero((votes[:, 0] > _HOPELESS) | wanted)
                values = values[rows]
        return votes


def _draw_cells(
    examples: Examples, allowed: NDArray[np.bool_], suggested: Ints, rng: np.random.Generator
) -> tuple[Ints, NDArray[np.int8], Floats]:
    """Cells to train on, their classes (0 is the behavior) and their weights.

    Unlabelled play is weakly taken for idle, since a behavior is rare, or for busy in the `suggested` cells.
    """
    kinds, weights = np.where(allowed, examples.kinds, -1), np.zeros(len(allowed))
    shares = _LASTING_SHARES if examples.lasting else _SHARES

    def draw(cells: Ints, most: float, total: float) -> None:
        chosen = rng.choice(cells, min(int(most), len(cells)), replace=False)
        weights[chosen] = total / max(len(chosen), 1)

    near = np.zeros(len(allowed), np.bool_)
    for one in examples.each:
        own = one.cells[kinds[one.cells] == one.kind]
        draw(own, _MOST_CELLS, shares.get(one.kind, 0) * min(len(own), _MOST_WEIGHT))
        near[examples.around(one.cells, 10, 10)] = True
    busy = float(weights[kinds == BUSY].sum())
    idle, idle_near = (np.flatnonzero((kinds == IDLE) & (near == x)) for x in (False, True))
    draw(idle_near, _IDLE_CELLS / 3, min(0.5 * len(idle_near), busy))
    draw(idle, _IDLE_CELLS, min(len(idle), shares[IDLE] * busy))

    unlabelled, classes = kinds == UNLABELLED, (kinds < SLIGHT).astype(np.int8)
    # A team without a label may be one that the user is not looking at.
    teams = {one.label.team for one in examples.each}
    unlabelled &= np.array([team in teams for team, *_ in examples.rows.keys] + [False])[examples.rows.who.ravel()]
    suggested = np.unique(suggested[unlabelled[suggested]])
    unlabelled[suggested], classes[suggested] = False, 0
    need = unlabelled.sum() / (unlabelled.sum() + 10 * len(idle) + 1)
    guessed = min(0.2 * len(suggested), _SUGGESTED_WEIGHT) * need
    draw(suggested, _SUGGESTED_CELLS, guessed)
    draw(np.flatnonzero(unlabelled), _UNLABELLED_CELLS * need, shares[UNLABELLED] * (busy + guessed) * need)
    cells = np.flatnonzero(weights)
    return cells, classes[cells], weights[cells]
