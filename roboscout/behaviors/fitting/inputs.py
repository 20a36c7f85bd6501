"""What a network is offered of the catalog and at what scale, and the gate that spares it most rows."""

import math
from collections.abc import Sequence

import numpy as np

from roboscout.behaviors.features.catalog import FAMILIES, Catalog
from roboscout.behaviors.features.family import LONG_AGO_S
from roboscout.behaviors.features.paths import PATH
from roboscout.behaviors.features.relative import NEIGHBOURS
from roboscout.behaviors.fitting.tracked_matches import TrackedMatches
from roboscout.behaviors.models.network import Input, Numbers
from roboscout.config.behavior import Condition
from roboscout.config.profile import Profile

Gate = dict[str, Condition]

_RECENT = {name for family in FAMILIES for name in family.recent.split()}
LAGS_S, LONG_LAGS_S = (0.1, 0.2, 0.3, 0.5, 0.8), (0.4, 1.2, 3.0)
# These tell one recording from another, or depend on the ranges of other behaviors.
_OF_THE_FEED = {"noise", "has_heading", "unseen", "top_speed", "thrust", "slip", "turn_cosine"}
_NOT_OF_PAIRS = {"x", "y", "pair_time", "approach"}
_ALIKE = 0.997
_COARSER = 3.0
_ENOUGH_ROWS = 6000

_MOST_BOUNDS = 5
_LOST_SHARE = 0.002
# A bound must shut out this share of what is still let through.
_LEAST_GAIN = 0.1


def offered(catalog: Catalog, profile: Profile) -> list[Input]:
    """Each present feature, unscaled. Those that are also offered with a lag come first."""
    families = [one for one in FAMILIES if not one.of_pairs and (profile.pitch or one.group != "soccer")]
    families = [one for one in families if one is not PATH or not profile.pitch]
    own = [name for name, feature in catalog.features.items() if feature.family in families]
    names = [
        *sorted(own, key=lambda name: name not in _RECENT),
        *(x for one in families for x in one.of_others.split()),
    ]
    return [Input(name, unknown=math.nan) for name in names]


def offered_on(tracked: TrackedMatches, lasting: bool) -> list[Input]:
    """As `offered`, for these rows. A few dozen long labels are a few dozen cases, so they are offered less to pick up
    by chance: nothing of the feed, no soccer without a ball, and for a pair nothing of third robots."""
    if not (lasting or tracked.pairs):
        return offered(tracked.catalog, tracked.profile)
    names = []
    for name, (_, _, family, _) in tracked.catalog.features.items():
        if name in _OF_THE_FEED or (family.group == "soccer" and not (tracked.has_ball and tracked.profile.pitch)):
            continue
        if not tracked.pairs:
            names += [] if family.of_pairs else [name]
        elif name not in _NOT_OF_PAIRS and family is not NEIGHBOURS:
            names += [name] if family.of_pairs else [name, f"target.{name}"]
    return [Input(name, unknown=math.nan) for name in sorted(names, key=lambda name: not _is_recent(name))]


def _is_recent(name: str) -> bool:
    return name.removeprefix("target.") in _RECENT


def scale_inputs(inputs: Sequence[Input], catalog: Catalog, busy: Numbers, idle: Numbers) -> dict[int, Input]:
    """Those that vary in their own way, by their column. Each is finest where executions have it."""
    busy, idle = (x[:: len(x) // _ENOUGH_ROWS + 1] for x in (busy, idle))
    scaled = {
        column: _scale(one.feature, catalog.find(one.feature, True).feature.unit, busy[:, column], idle[:, column])
        for column, one in enumerate(inputs)
    }
    values = apply_scales(scaled, np.concatenate([x[:: len(x) // 3000 + 1] for x in (busy, idle)]))
    varying = np.flatnonzero(values.std(axis=0) > 1e-4)
    repeats = np.triu(np.abs(np.atleast_2d(np.corrcoef(values[:, varying].T))) > _ALIKE, 1).any(axis=0)
    return {column: scaled[column] for column in varying[~repeats].tolist()}


def _scale(name: str, unit: str, busy: Numbers, idle: Numbers) -> Input:
    # Very large values only say that there is no rival, or that something has not happened.
    busy, idle = (
        x[np.abs(x) < (LONG_AGO_S - 1 if unit == "s" else 500) + 1e9 * (name in "xy" or unit == "own")]
        for x in (busy, idle)
    )
    known = np.concatenate([busy, idle[: len(busy) // 8 + 20]]).astype(float)
    if unit == "flag" or len(known) < 10:
        return Input(name, squash=unit != "flag")
    centre = float(np.median(known))
    centre *= unit != "s" and abs(centre) > 1.5 * np.quantile(np.abs(known - centre), 0.75)
    spread = max(float(np.median(np.abs(known - centre))), 0.1 * known.std(), 1e-3)
    return Input(name, round(centre, 5), float(f"{np.clip(spread, 0.15, 1.0) if unit == 's' else spread:.3g}"), True)


def coarser(scaled: dict[int, Input]) -> dict[int, Input]:
    """For long labels, since a few of them show only some of the values that executions have."""
    return {column: x._replace(scale=x.scale * (_COARSER if x.squash else 1)) for column, x in scaled.items()}


def apply_scales(inputs: dict[int, Input], values: Numbers) -> Numbers:
    centre, scale, squash = np.array([one[1:4] for one in inputs.values()], np.float32).T
    z = np.nan_to_num(values[:, [*inputs]] - centre)
    return z / (scale + squash * np.abs(z))


def count_recent(inputs: Sequence[Input]) -> int:
    return sum(_is_recent(one.feature) for one in inputs)


def with_history(inputs: Sequence[Input], lags_s: Sequence[float] = LAGS_S) -> list[Input]:
    recent = inputs[: count_recent(inputs)]
    return [*inputs, *(one._replace(feature=f"{one.feature}@{lag_s}s") for lag_s in lags_s for one in recent)]


def find_gate(inputs: Sequence[Input], inside: Numbers, outside: Numbers, labels: int) -> tuple[Gate, float]:
    """Bounds that keep the rows `inside`, and the share of those `outside` that they keep. Few labels widen them."""
    low, high = np.quantile(inside, [_LOST_SHARE, 1 - _LOST_SHARE], axis=0)
    margin = (0.01 + 4 / labels) * np.maximum(high - low, outside.std(axis=0))
    limits = np.array([low - margin, high + margin])
    shut_out = np.hstack([outside < limits[0], outside > limits[1]])
    bounds: dict[int, list[float]] = {}
    for _ in range(_MOST_BOUNDS):
        if len(shut_out) == 0 or (gains := shut_out.mean(axis=0)).max() < _LEAST_GAIN:
            break
        side, column = divmod(int(gains.argmax()), len(inputs))
        bounds.setdefault(column, [-math.inf, math.inf])[side] = float(limits[side, column])
        shut_out = shut_out[~shut_out[:, gains.argmax()]]
    gate = {inputs[column].feature: bound for column, own in bounds.items() if (bound := inputs[column].between(*own))}
    return gate, (len(shut_out) + 1) / (len(outside) + 1)
