"""Trains a small classifier by Adam. A group lasso on its inputs is what lets a few labels suffice."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from roboscout.behaviors.models.network import MAX_WIDTH, Input, Network, Numbers, backward, forward
from roboscout.behaviors.tracking.world import Ints
from roboscout.kernel import kernel

PRUNED_AT = 0.35
WEIGHT_DECAY = 0.1

_BATCH = 256
_ONES = np.ones(_BATCH, np.float32)
_RATE = 6e-3
_WARM_UP = 0.05
# An input whose weights are smaller than this has been given up.
_UNUSED = 0.01


class Samples:
    """Rows of scaled inputs from some replays. `origins` numbers each row's replay, and `places` its cell there.

    They take most of a fit's memory, so a value, which lies from -1 to 1, is kept as a byte, or if `fine` as two.
    """

    def __init__(
        self, inputs: Sequence[Input], replays: Iterable[Iterable[tuple[Ints, Numbers]]], fine: bool = False
    ) -> None:
        kind, self.grain = (np.int16, 1 / 16384) if fine else (np.int8, 1 / 127)
        # A bytearray grows in place, where joining arrays would hold all rows twice.
        self.inputs, rows, origins, places = inputs, bytearray(), [], []
        for number, batches in enumerate(replays):
            for found, values in batches:
                rows += np.rint(values / self.grain).astype(kind).tobytes()
                origins.append(np.full(len(found), number, np.int8))
                places.append(found)
        self.origins, self.places = np.concatenate(origins), np.concatenate(places)
        self.rows: np.ndarray = np.frombuffer(rows, kind).reshape(len(self.places), len(inputs))
        some = self.values(slice(None, None, len(self.rows) // 10_000 + 1))
        self.mean, self.spread = some.mean(axis=0), some.std(axis=0) + np.float32(0.02)

    def values(self, rows: Ints | slice) -> Numbers:
        return self.rows[rows] * np.float32(self.grain)


@cache
def _noise_table() -> Numbers:
    """Drawing fresh noise for each batch would take longer than the batch."""
    return np.random.default_rng(0).standard_normal(2 * _BATCH * MAX_WIDTH, np.float32)


def softmax(logits: Numbers) -> Numbers:
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    return odds / odds.sum(axis=1, keepdims=True)


class Learner:
    """One network in training, over a schedule of `steps`."""

    def __init__(
        self,
        samples: Samples,
        widths: Sequence[int],
        steps: int,
        lasso: float,
        rng: np.random.Generator,
        inputs: int | Sequence[int] | None = None,
        decay: float = WEIGHT_DECAY,
        noise: float = 0.0,
    ) -> None:
        """`inputs` limits it to that many of the samples' first columns, or to those columns.

        `noise` is added to each input, in standard deviations.
        """
        self._noise = _noise_table() * np.float32(noise) if noise else None
        self._samples, self._steps, self._lasso, self._rng = samples, steps, lasso, rng
        self._done, self._decay = 0, decay
        self.columns = np.array(inputs) if isinstance(inputs, Sequence) else np.arange(inputs or len(samples.inputs))
        # Each layer holds its weights, their gradients and Adam's two running means.
        self._layers = []
        for fed, outputs in pairwise([len(self.columns), *widths]):
            layer = np.zeros((4, fed + 1, outputs), np.float32)
            layer[0, :-1] = rng.normal(0, np.sqrt(0.5 / fed), (fed, outputs))
            self._layers.append(layer)

    def train(
        self, rows: Ints, classes: NDArray[np.int8], weights: Numbers, until: float, offsets: Numbers | None = None
    ) -> None:
        """Go on to a share of the schedule. `classes` and `weights` are those of all samples.

        `offsets` are added to each sample's first logit, so that the network learns only what they get wrong.
        """
        layers, columns = self._layers, self.columns
        if self._done == 0 and offsets is None:
            counts = np.bincount(classes[rows], weights[rows], layers[-1].shape[2]) + 1
            layers[-1][0, -1] = np.log(counts / counts.sum())
        gain = self._samples.grain / self._samples.spread[columns]
        offset = -self._samples.mean[columns] / self._samples.spread[columns]
        values, current = np.empty((_BATCH, len(columns)), np.float32), [layer[0] for layer in layers]
        while self._done < until * self._steps:
            batch = rows[self._rng.integers(len(rows), size=_BATCH)]
            _load(self._samples.rows.take(batch, axis=0), columns, gain, offset, values)
            if self._noise is not None:
                values.ravel()[:] += self._noise[self._rng.integers(len(self._noise) - values.size) :][: values.size]
            fed = forward(current, values)
            if offsets is not None:
                fed[-1][:, 0] += offsets[batch]
            _cross_entropy_slope(fed[-1], classes[batch], weights[batch])
            for index, slope in backward(current, fed, fed[-1]):
                np.matmul(fed[index].T, slope, out=layers[index][1, :-1])
                np.matmul(_ONES, slope, out=layers[index][1, -1])
            self._done += 1
            share = self._done / (self._steps + 1)
            rate = _RATE * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
            for layer in layers:
                _adam(layer.reshape(4, -1), rate, self._decay, 1 - 0.99**self._done)
            # The group lasso's step: each input's weights lose the same length.
            first = current[0][:-1]
            first *= np.maximum(1 - float(rate * self._lasso) / np.sqrt(np.vecdot(first, first) + 1e-18), 1e-3)[:, None]

    def train_pruned(
        self, rows: Ints, classes: NDArray[np.int8], weights: Numbers, most_inputs: int, offsets: Numbers | None = None
    ) -> Self:
        self.train(rows, classes, weights, PRUNED_AT, offsets)
        self.prune(most_inputs)
        self.train(rows, classes, weights, 1.0, offsets)
        return self

    def favor(self, odds: float) -> None:
        """Multiply the first class's odds."""
        self._layers[-1][0, -1, 0] += np.log(odds)

    def prune(self, most: int) -> None:
        """Keep only the inputs with the largest weights."""
        sizes = np.linalg.norm(self._layers[0][0, :-1], axis=1)
        kept = np.sort(np.argsort(-sizes)[: np.clip((sizes > _UNUSED).sum(), 1, most)])
        self.columns, self._layers[0] = self.columns[kept], self._layers[0][:, [*kept, -1]].copy()

    def network(self) -> Network:
        """With the inputs' standardization folded into its first layer."""
        first, *others = (layer[0].copy() for layer in self._layers)
        first[:-1] /= self._samples.spread[self.columns, None]
        first[-1] -= self._samples.mean[self.columns] @ first[:-1]
        return Network([self._samples.inputs[column] for column in self.columns.tolist()], [first, *others])

    def predict(self, values: Numbers) -> Numbers:
        """Each class's probability, for rows that have all of the samples' columns."""
        return softmax(forward(self.network().layers, values.take(self.columns, axis=1))[-1])

    def predict_samples(self, rows: Ints) -> Numbers:
        """In parts, since floats take four times the room of the samples."""
        parts = np.array_split(rows, len(rows) // 4096 + 1)
        return np.concatenate([self.predict(self._samples.values(part)) for part in parts])


@kernel
def _load(rows: NDArray[np.signedinteger], columns: Ints, gain: Numbers, offset: Numbers, out: Numbers) -> None:
    for index in range(len(rows)):
        row, values = rows[index], out[index]
        for column in range(len(columns)):
            values[column] = np.float32(row[np.uint64(columns[column])]) * gain[column] + offset[column]


@kernel
def _cross_entropy_slope(logits: Numbers, classes: NDArray[np.int8], weights: Numbers) -> None:
    """Replaces the logits by the mean weighted loss's gradient."""
    rows, columns = logits.shape
    for row in range(rows):
        largest, total, weight = logits[row, 0], np.float32(0), weights[row] / np.float32(rows)
        for column in range(columns):
            largest = max(largest, logits[row, column])
        for column in range(columns):
            logits[row, column] = np.exp(max(logits[row, column] - largest, np.float32(-20)))
            total += logits[row, column]
        for column in range(columns):
            logits[row, column] *= weight / total
        logits[row, classes[row]] -= weight


@kernel
def _adam(layer: Numbers, rate: float, decay: float, warmed: float) -> None:
    """The tiny terms keep idle values clear of the denormal numbers, which are slow."""
    weights, slopes, means, squares = layer[0], layer[1], layer[2], layer[3]
    step, kept, unbias = np.float32(rate), np.float32(1 - rate * decay), np.float32(1 / warmed)
    tiny, fast, slow = np.float32(1e-18), np.float32(0.1), np.float32(0.01)
    for index in range(len(weights)):
        means[index] += fast * (slopes[index] - means[index]) + tiny
        squares[index] += slow * (slopes[index] * slopes[index] - squares[index]) + tiny
        weights[index] = kept * weights[index] - step * means[index] / (
            np.sqrt(squares[index] * unbias) + np.float32(1e-7)
        )
