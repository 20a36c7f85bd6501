"""A small dense network on scaled features, with one forward pass for a live row and one for a batch."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roboscout.behaviors.features.family import Pace
from roboscout.behaviors.features.table import READING, Plan, read
from roboscout.behaviors.tracking.world import Floats, Record, Records, paged_zeros, record
from roboscout.config.behavior import Condition
from roboscout.kernel import inline_kernel, kernel

MAX_LAYERS = 6
MAX_WIDTH = 1024
UNBOUNDED = 1e30

Numbers = NDArray[np.float32]


class Input(NamedTuple):
    """A feature as a network sees it: `offset + gain * z / (scale + squash * |z|)`, or `unknown`.

    z is the feature's value, kept from `low` to `high`, less `centre`. Squashed, it is half its limit at `scale`.
    """

    feature: str
    centre: float = 0.0
    scale: float = 1.0
    squash: bool = False
    low: float = -UNBOUNDED
    high: float = UNBOUNDED
    gain: float = 1.0
    offset: float = 0.0
    unknown: float = 0.0

    def value_at(self, scaled: float) -> float:
        """The feature's value that the network sees as `scaled`; infinite past the limits of squashing."""
        share = (scaled - self.offset) / (self.gain or 1.0)
        left = 1.0 - self.squash * abs(share)
        return self.centre + share * self.scale / left if left > 0 else math.copysign(math.inf, share)

    def between(self, low: float, high: float) -> Condition | None:
        """That the scaled value lies between these, as a hard condition on the feature; None if it always does."""
        least, most = sorted(self.value_at(x if abs(x) < 100 else math.copysign(UNBOUNDED, x)) for x in (low, high))
        above, below = (x if max(self.low, -1e7) < x < min(self.high, 1e7) else None for x in (least, most))
        if above is None and below is None:
            return None
        return Condition(above=above, below=below, soft=1e-6, or_unknown=low <= self.unknown <= high)


# Where some inputs are read, and a row for each of their numbers, so that many are scaled at once.
Located = tuple[Records, Numbers]
_CENTRE, _SCALE, _SQUASH, _LOW, _HIGH, _GAIN, _OFFSET, _UNKNOWN = range(8)
# What a layer is fed and then gives; the numbers that it was fed other than 0, and where the weights of each begin.
SCRATCH = record(values=("f4", (MAX_WIDTH,)), active=("f4", (MAX_WIDTH + 4,)), at=("u8", (MAX_WIDTH + 4,)))
# `widths` counts the inputs, then each layer's outputs.
_PACKED = record(ints="first_input first_weight layers", widths=("i8", (MAX_LAYERS + 1,)))


class Network(NamedTuple):
    """Each layer is (inputs + 1, outputs), with the biases last. All but the last layer are rectified."""

    inputs: list[Input]
    layers: Sequence[Numbers]


def forward(layers: Sequence[Numbers], values: Numbers) -> list[Numbers]:
    """What each layer is fed, for each row of values, and last the logits."""
    fed = [values]
    for layer in layers:
        sums = fed[-1] @ layer[:-1]
        sums += layer[-1]
        fed.append(np.maximum(sums, 0, out=sums) if len(fed) < len(layers) else sums)
    return fed


def backward(layers: Sequence[Numbers], fed: list[Numbers], slope: Numbers) -> Iterator[tuple[int, Numbers]]:
    """From a slope at the logits: each layer, last first, with the slope at its sums."""
    for index in reversed(range(len(layers))):
        yield index, slope
        if index:
            slope = slope @ layers[index][:-1].T
            slope *= fed[index] > 0


def locate_inputs(inputs: Sequence[Input], plan: Plan, pace: Pace, paired: bool) -> Located:
    readings = np.array(plan.locate([one.feature for one in inputs], pace, paired), READING)
    return readings, np.array([one[1:] for one in inputs], np.float32).reshape(-1, 8).T.copy()


def pack(networks: Sequence[tuple[Network, Pace]], plan: Plan, paired: bool) -> tuple[Records, Located, Numbers]:
    """Any number of networks in a few arrays, so that one kernel call can run them all."""
    packed = np.zeros(len(networks), _PACKED)
    flat = [np.concatenate([layer.ravel() for layer in network.layers]) for network, _ in networks]
    weights, first_input, first_weight = paged_zeros((sum(len(own) + 16 for own in flat),), np.float32), 0, 0
    for one, own, ((inputs, layers), _) in zip(packed, flat, networks, strict=True):
        one["first_input"], one["first_weight"], one["layers"] = first_input, first_weight, len(layers)
        one["widths"][: len(layers) + 1] = [len(inputs), *(layer.shape[1] for layer in layers)]
        weights[first_weight : first_weight + len(own)] = own
        # Each network begins on a cache line.
        first_input, first_weight = first_input + len(inputs), first_weight + len(own) + -len(own) % 16
    readings, numbers = zip(*(locate_inputs(one.inputs, plan, pace, paired) for one, pace in networks), strict=True)
    return packed, (np.concatenate(readings), np.concatenate(numbers, axis=1)), weights


@inline_kernel
def gather(
    inputs: Located, values: Floats, layout: Record, link: Record, row: int, out: Numbers, first: int = 0
) -> None:
    """Fills `out` with a row's inputs from the `first` on, scaled."""
    readings, numbers = inputs
    for index in range(len(out)):
        out[index] = read(readings[np.uint64(first + index)], values, layout, link, row)
    for index in range(len(out)):
        one, value = np.uint64(first + index), out[index]
        z = min(max(value, numbers[_LOW, one]), numbers[_HIGH, one]) - numbers[_CENTRE, one]
        divisor = numbers[_SCALE, one] + numbers[_SQUASH, one] * abs(z)
        scaled, unknown = numbers[_OFFSET, one] + numbers[_GAIN, one] * z / divisor, numbers[_UNKNOWN, one]
        out[index] = unknown if math.isnan(value) else scaled


@inline_kernel
def run_network(network: Record, weights: Numbers, scratch: Record) -> None:
    """Replaces the inputs in `scratch.values` with a packed network's logits."""
    values, active, at, first = scratch.values, scratch.active, scratch.at, network.first_weight
    for layer in range(network.layers):
        fed, outputs, count = network.widths[layer], network.widths[layer + 1], 0
        # Rectifying drops over half of a layer's inputs, and their weights need not be fetched.
        for index in range(fed):
            active[count], at[count] = values[index], first + index * outputs
            count += values[index] > 0 if layer else values[index] != 0
        for index in range(count, count + 3):
            active[index], at[index] = 0, first
        for column in range(np.uint64(outputs)):
            values[column] = weights[np.uint64(first + fed * outputs) + column]
        # Four inputs share each pass, so that the sums are seldom read and written.
        for index in range(0, count, 4):
            a, b, c, d = active[index], active[index + 1], active[index + 2], active[index + 3]
            of_a, of_b, of_c, of_d = at[index], at[index + 1], at[index + 2], at[index + 3]
            for column in range(np.uint64(outputs)):
                some = a * weights[of_a + column] + b * weights[of_b + column]
                values[column] += some + (c * weights[of_c + column] + d * weights[of_d + column])
        first += (fed + 1) * outputs


@kernel
def run_row(
    network: Record,
    inputs: Located,
    weights: Numbers,
    values: Floats,
    layout: Record,
    link: Record,
    row: int,
    scratch: Record,
) -> float:
    """Leaves the logits in `scratch.values`, and returns the first's lead over the second."""
    gather(inputs, values, layout, link, row, scratch.values[: network.widths[0]], network.first_input)
    run_network(network, weights, scratch)
    return scratch.values[0] - scratch.values[1]
