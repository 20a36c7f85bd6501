"""Trains a fitted model on, so that it learns other play and still says of the matches what a plain fit says.

A fit on both at once lets the other play move its thresholds, and scores lower on matches.
"""

import numpy as np

from roboscout.behaviors.fitting.learner import softmax
from roboscout.behaviors.fitting.phases import NONE, OVER, PHASES, UNKNOWN, Timeline
from roboscout.behaviors.fitting.replay import Augmentation, replay
from roboscout.behaviors.fitting.tracked_matches import TrackedMatches
from roboscout.behaviors.models.model_file import FittedBehavior
from roboscout.behaviors.models.network import Input, Network, backward, forward
from roboscout.config.behavior import Condition

# Inputs, and each class's probability.
Examples = tuple[np.ndarray, np.ndarray]

_AUGMENTATIONS = Augmentation(), Augmentation(mirrored=True, turned=True, noise=0.05, dropped=0.05)
_CAMERAS = *_AUGMENTATIONS, Augmentation(turned=True, noise=0.01), Augmentation(mirrored=True, headless=True)
_STEPS, _RATE, _BATCH, _MOST_ROWS = 6000, 1e-3, 256, 600_000
_BOUNDED = {"ball_distance": "below", "meeting_lead": "above", "ball_along": "above"}


def _says(network: Network, values: np.ndarray) -> np.ndarray:
    return softmax(forward(network.layers, values)[-1])


def _known_cells(tracked: TrackedMatches, name: str) -> tuple[np.ndarray, np.ndarray]:
    """And every cell's phase. In play with no label of the behavior, nothing is going on."""
    if not any(label.behavior == name for label in tracked.labels):
        return np.arange(tracked.who.size), np.full(tracked.who.size, NONE)
    timeline = Timeline(tracked, name)
    phases = timeline.paint(timeline.guess)
    # The time before a label counts as known even outside scored play, where it may hold a set piece.
    scored = np.zeros(tracked.who.shape, np.bool_)
    for span in tracked.truth(name).scored or ():
        scored[tracked.tick(span.start) : tracked.tick(span.end) + 1] = True
    return np.flatnonzero((phases != UNKNOWN) & (scored.ravel() | (phases != NONE))), phases


def _measure(
    tracked: TrackedMatches,
    name: str,
    gate: dict,
    *networks: Network,
    cameras: tuple[Augmentation, ...] = _AUGMENTATIONS,
) -> list[np.ndarray]:
    """Some known cells' phases, and each network's inputs there."""
    rng, inputs = np.random.default_rng(0), [one for network in networks for one in network.inputs]
    cells, phases = _known_cells(tracked, name)
    batches = [(x, y.copy()) for one in cameras for x, y in replay(tracked, one, rng, cells, inputs, gate)]
    found, values = map(np.concatenate, zip(*batches, strict=True))
    some, edges = rng.permutation(len(found))[:_MOST_ROWS], np.cumsum([len(one.inputs) for one in networks])
    return [phases[cells[found[some]]], *np.hsplit(values[some], edges[:-1])]


def _train(network: Network, matches: Examples, other: Examples, other_share: float) -> Network:
    """By Adam. Rows in which something is, or was thought to be, going on are drawn more often."""
    rng, layers, batches = np.random.default_rng(0), [layer.copy() for layer in network.layers], []
    values, wanted = (np.concatenate(parts).astype(np.float32) for parts in zip(matches, other, strict=True))
    stir = 2.02 - wanted[:, -1].astype(float) - _says(network, values)[:, -1]
    for rows, share in zip(
        np.split(np.arange(len(stir)), [len(matches[0])]), (1 - other_share, other_share), strict=True
    ):
        batches.append(rng.choice(rows, (_STEPS, round(share * _BATCH)), p=stir[rows] / stir[rows].sum()))
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, batch in enumerate(np.hstack(batches), 1):
        fed, rate = forward(layers, values[batch]), _RATE * (1 - step / _STEPS) * min(step / 200, 1)
        for index, slope in list(backward(layers, fed, softmax(fed[-1]) - wanted[batch])):
            gradient = np.vstack([fed[index].T @ slope, slope.sum(axis=0)])
            means[index] += 0.1 * (gradient - means[index])
            squares[index] += 0.01 * (gradient**2 - squares[index])
            layers[index] -= rate * means[index] / (np.sqrt(squares[index] / (1 - 0.99**step)) + 1e-6)
    return network._replace(layers=layers)


def teach_drills(model: FittedBehavior, name: str, matches: TrackedMatches, drills: TrackedMatches) -> FittedBehavior:
    gate, prefilter, network = model.header.gate, model.prefilter, model.network
    _, few, many = _measure(matches, name, gate, prefilter, network)
    phases, drill_few, drill_many = _measure(drills, name, gate, prefilter, network)
    if (busy := phases < OVER).any():
        admitted = drill_few[busy], np.tile([1.0, 0.0], (busy.sum(), 1))
        prefilter = _train(prefilter, (few, _says(prefilter, few)), admitted, 0.1)
    network = _train(
        network, (many, _says(network, many)), (drill_many, np.eye(PHASES)[phases]), 0.2 if busy.any() else 0.04
    )
    return model._replace(prefilter=prefilter, network=network)


def blend(
    plain: FittedBehavior, wide: FittedBehavior, name: str, matches: TrackedMatches, other: TrackedMatches
) -> FittedBehavior:
    """`wide` was fitted on both. It learns to say of the matches what `plain` says, and takes over its chain."""
    _, own, theirs = _measure(matches, name, wide.header.gate, wide.network, plain.network, cameras=_CAMERAS)
    _, elsewhere = _measure(other, name, wide.header.gate, wide.network)
    network = _train(
        wide.network, (own, _says(plain.network, theirs)), (elsewhere, _says(wide.network, elsewhere)), 0.45
    )
    chain = {key: getattr(plain.header, key) for key in ("behavior", "mix", "sharpness", "calibration")}
    return wide._replace(header=wide.header.model_copy(update=chain), network=network)


def tighten(model: FittedBehavior, name: str, matches: TrackedMatches, lost: float) -> FittedBehavior:
    """For speed: the gate and the prefilter may lose this share of the rows in which the network stirs."""
    bounded = Network([Input(feature, unknown=np.nan) for feature in _BOUNDED], [])
    _, values, few, many = _measure(matches, name, model.header.gate, bounded, model.prefilter, model.network)
    logits = forward(model.prefilter.layers, few)[-1]
    margin = logits[:, 0] - logits[:, 1]
    stirring, gate = (_says(model.network, many)[:, -1] < 0.5) & (margin > 0), dict(model.header.gate)
    for (feature, side), own in zip(_BOUNDED.items(), values[stirring].T, strict=True):
        bound = np.nanquantile(own, 0.1 * lost if side == "above" else 1 - 0.1 * lost)
        earlier = gate.get(feature, Condition(**{side: 0.0}, soft=1e-6, or_unknown=True))
        gate[feature] = earlier.model_copy(update={side: float(bound)})
    *hidden, last = (layer.copy() for layer in model.prefilter.layers)
    last[-1, 0] -= np.quantile(margin[stirring], 0.7 * lost)
    return model._replace(
        header=model.header.model_copy(update={"gate": gate}),
        prefilter=model.prefilter._replace(layers=[*hidden, last]),
    )


def shrink(model: FittedBehavior, name: str, matches: TrackedMatches, widths: tuple[int, ...]) -> FittedBehavior:
    """For speed: keeps this many of the strongest inputs and units of each layer, and teaches them its answers."""
    _, few, many = _measure(matches, name, model.header.gate, model.prefilter, model.network, cameras=_CAMERAS)
    many = many[_says(model.prefilter, few)[:, 0] > 0.3]
    fed, layers = forward(model.network.layers, many), model.network.layers
    strengths = (
        values.std(axis=0) * np.linalg.norm(layer[:-1], axis=1) for values, layer in zip(fed, layers, strict=False)
    )
    kept = [np.sort(np.argsort(-own)[:width]) for own, width in zip(strengths, widths, strict=True)]
    smaller = []
    for values, layer, rows, columns in zip(fed, layers, kept, [*kept[1:], np.arange(PHASES)], strict=False):
        dropped = np.setdiff1d(np.arange(len(layer) - 1), rows)
        smaller.append(
            np.vstack([layer[rows], layer[-1] + values[:, dropped].mean(axis=0) @ layer[dropped]])[:, columns].copy()
        )
    network, examples = (
        Network([model.network.inputs[x] for x in kept[0]], smaller),
        (many[:, kept[0]], softmax(fed[-1])),
    )
    for _ in range(3):
        network = _train(network, examples, examples, 0.5)
    # A smaller network is less sure, and would signal later.
    network.layers[-1][-1, NONE] -= 0.25
    header = model.header.model_copy(
        update={"inputs": network.inputs, "usual": np.array(model.header.usual)[:, kept[0]].tolist()}
    )
    return model._replace(header=header, network=network)
