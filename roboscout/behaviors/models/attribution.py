"""Which features hold a fitted behavior back, for `explain`."""

from collections import Counter

import numpy as np

from roboscout.behaviors.features.table import FeatureTable, Plan, read
from roboscout.behaviors.models.conditions import Reason, with_unit
from roboscout.behaviors.models.model_file import FittedBehavior
from roboscout.behaviors.models.network import backward, forward, gather, locate_inputs

_STEPS = 32
_MOST_REASONS = 10
_LEAST_COST = 0.1


def weigh_inputs(model: FittedBehavior, state: int, plan: Plan, table: FeatureTable, row: int) -> list[Reason]:
    """Integrated gradients of the state's log-odds against "none", from the row's inputs to the state's usual ones."""
    (inputs, layers), paired = model.network, model.header.behavior.paired
    located, scaled = locate_inputs(inputs, plan, "demand", paired), np.empty(len(inputs), np.float32)
    source = table.values, table.layouts[0], table.links[paired][row], row
    gather(located, *source, scaled)
    usual = np.array(model.header.usual[state], np.float32)
    fed = forward(layers, np.linspace(scaled, usual, 2 * _STEPS + 1)[1::2])
    slope = np.zeros_like(fed[-1])
    slope[:, np.argmax(model.header.mix[state])], slope[:, -1] = 1, -1
    *_, (_, slope) = backward(layers, fed, slope)
    costs: Counter[str] = Counter()
    for one, cost in zip(inputs, (slope.mean(axis=0) @ layers[0][:-1].T * (usual - scaled)).tolist(), strict=True):
        costs[one.feature] += cost
    reasons = []
    for name, cost in costs.most_common(_MOST_REASONS):
        index = [one.feature for one in inputs].index(name)
        value = read(located[0][index], *source)
        wanted = with_unit(
            f"nearer {inputs[index].value_at(usual[index]):.2g}", plan.catalog.find(name, paired).feature.unit
        )
        reasons += [Reason(name, value, wanted, cost)] * (cost > _LEAST_COST)
    return reasons
