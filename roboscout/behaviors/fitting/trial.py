"""Runs the real loop on a model's probabilities for some cells."""

from typing import NamedTuple

import numpy as np

from roboscout.behaviors.fitting.examples import Detections
from roboscout.behaviors.fitting.learner import softmax
from roboscout.behaviors.fitting.rows import Rows
from roboscout.behaviors.fitting.tracked_matches import ABSENT
from roboscout.behaviors.fitting.tuning import Decision, Stirrings
from roboscout.behaviors.models.model_file import FittedBehavior
from roboscout.behaviors.models.network import Numbers, forward
from roboscout.behaviors.tracking.world import Ints

_STIRRING = 0.97


class Outputs(NamedTuple):
    """A network's logits, with "none" last. In any other cell, the behavior is ruled out."""

    cells: Ints
    logits: Numbers

    def odds(self) -> Numbers:
        """The log-odds against "none"."""
        return np.logaddexp.reduce(self.logits[:, :-1], axis=1) - self.logits[:, -1]

    def shifted(self, by: Numbers | float) -> "Outputs":
        logits = self.logits.copy()
        logits[:, -1] -= by
        return Outputs(self.cells, logits)

    def only(self, kept: np.ndarray) -> "Outputs":
        return Outputs(self.cells[kept], self.logits[kept])


def run_model(model: FittedBehavior, rows: Rows) -> Outputs:
    playing = rows.tracked.steps["playing"][rows.tracked.samples] | model.header.behavior.in_stoppages
    cells, first = np.flatnonzero((rows.who != ABSENT) & playing[:, None]), len(model.prefilter.inputs)
    parts = [(cells[:0], np.empty((0, len(model.header.mix[0])), np.float32))]
    for found, values in rows.replay(cells, model.prefilter.inputs + model.network.inputs, model.header.gate):
        admitted = forward(model.prefilter.layers, values[:, :first])[-1].argmax(axis=1) == 0
        parts.append((cells[found[admitted]], forward(model.network.layers, values[admitted, first:])[-1]))
    return Outputs(*map(np.concatenate, zip(*parts, strict=True)))


def decision_of(model: FittedBehavior) -> Decision:
    return Decision(model.header.behavior, np.array(model.header.mix), model.header.sharpness)


class Trial:
    """Prepared once for any number of decisions."""

    def __init__(self, rows: Rows, outputs: Outputs) -> None:
        cells, shares = outputs.cells, softmax(outputs.logits)
        self._stirrings = Stirrings(rows.tracked, cells, rows.clock(cells), shares, shares[:, -1] < _STIRRING)

    def run(self, decision: Decision) -> Detections:
        signalled, running = self._stirrings.run(decision)
        return Detections(self._stirrings.cells[signalled > 0], self._stirrings.cells[running])
