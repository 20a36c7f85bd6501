"""The fitted observation model: each state's likelihood from a network, ten times a second."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from roboscout.behaviors.features.catalog import measure_on_demand
from roboscout.behaviors.features.family import Pace
from roboscout.behaviors.features.table import FeatureTable, Plan
from roboscout.behaviors.models.attribution import weigh_inputs
from roboscout.behaviors.models.conditions import Conditions, Reason, TargetChooser, degree
from roboscout.behaviors.models.model_file import MAX_PHASES, FittedBehavior
from roboscout.behaviors.models.network import SCRATCH, Located, Network, Numbers, pack, run_row
from roboscout.behaviors.tracking.world import NOBODY, Floats, Record, Records, World, paged_zeros, record
from roboscout.config.behavior import MAX_STATES
from roboscout.kernel import bind, inline_kernel, kernel

# One fitted behavior. Its prefilter, its network and any target network are packed in that order.
_MODEL = record(
    floats="sharpness",
    ints="behavior states phases first_bound last_bound prefilter",
    flags="in_stoppages",
    mix=("f8", (MAX_STATES, MAX_PHASES)),
)
# The world, its features, and the networks: see `FittedModel._sources`.
_Sources = tuple[Records, Records, Records, Floats, Records, Records, int, Records, Located, Numbers, Records]


class FittedModel:
    """Some behaviors that share a kind of row, keyed by each one's index in the loop."""

    def __init__(self, behaviors: Mapping[int, FittedBehavior], plan: Plan, paired: bool) -> None:
        self._behaviors, self._plan, self._paired = behaviors, plan, paired
        self._models, self._gates = np.zeros(len(behaviors), _MODEL), Conditions(plan, "sample", paired)
        self._aims: dict[int, tuple[int, bool]] = {}
        networks: list[tuple[Network, Pace]] = []
        for model, (index, (header, prefilter, *others)) in zip(self._models, behaviors.items(), strict=True):
            states, phases = np.shape(header.mix)
            model["behavior"], model["states"], model["phases"] = index, states, phases
            model["mix"][:states, :phases], model["sharpness"] = header.mix, header.sharpness
            model["first_bound"], model["last_bound"] = self._gates.add(header.gate.items())
            model["prefilter"], model["in_stoppages"] = len(networks), header.behavior.in_stoppages
            if header.target_side:
                self._aims[index] = len(networks) + 2, header.target_side == "teammate"
            networks += [(prefilter, "sample"), *((network, "demand") for network in others if network)]
        self._networks = pack(networks, plan, paired)
        self._scratch = paged_zeros((1,), SCRATCH)

    def observer(self, world: World, table: FeatureTable, likelihood: Floats) -> Callable[[int], None]:
        # A sample's likelihoods hold until the next one. They begin with NaN for a row that was shut out.
        held = paged_zeros((len(table.links[self._paired]), len(self._models), MAX_STATES))
        return bind(
            _compute_likelihoods, self._sources(world, table), self._models, self._gates.array(), held, likelihood
        )

    def aims(self, world: World, table: FeatureTable) -> dict[int, TargetChooser]:
        """The candidate that a behavior's target network likes best, and its share of the odds."""
        return {index: bind(_choose_target, self._sources(world, table), *aim) for index, aim in self._aims.items()}

    def _sources(self, world: World, table: FeatureTable) -> _Sources:
        features = table.rows, table.values, table.layouts, table.links[self._paired]
        on_demand = self._plan.wanted["demand"] * (not self._paired)
        return world.state, world.robots, *features, on_demand, *self._networks, self._scratch

    def reasons(self, behavior: int, state: int, world: World, table: FeatureTable, row: int) -> list[Reason]:
        """A broken bound of the gate rules the behavior out. Otherwise, what weighs most against the state."""
        if behavior not in self._behaviors or state == len(self._behaviors[behavior].header.mix) - 1:
            return []
        (model,), link = self._models[self._models["behavior"] == behavior], table.links[self._paired][row]
        if broken := list(self._gates.reasons(model["first_bound"], model["last_bound"], table, row)):
            return broken
        measure_on_demand(self._plan.wanted["demand"], world.state[0], world.robots, table.rows, link["actor"], NOBODY)
        return weigh_inputs(self._behaviors[behavior], state, self._plan, table, row)


@inline_kernel
def _weigh_states(logits: Numbers, model: Record, likelihood: Floats) -> None:
    """Each state's likelihood, from the phases' `logits`, which it overwrites."""
    largest, total = logits[0], 0.0
    for phase in range(len(logits)):
        largest = max(largest, logits[phase])
    for phase in range(len(logits)):
        logits[phase] = math.exp(logits[phase] - largest)
        total += logits[phase]
    for state in range(model.states):
        weight = 0.0
        for phase in range(len(logits)):
            weight += model.mix[state, phase] * logits[phase]
        likelihood[state] = (weight / total) ** model.sharpness


@kernel
def _compute_likelihoods(
    sources: _Sources, models: Records, gates: Records, held: Floats, likelihood: Floats, used: int
) -> None:
    """A row that a behavior's gate or prefilter shuts out is certainly in its last state, the catch-all."""
    state, tracks, rows, values, layouts, links, on_demand, networks, inputs, weights, scratches = sources
    world, layout, scratch = state[0], layouts[0], scratches[0]
    for row in range(used if world.sampling else 0):
        link, measured = links[row], False
        for index in range(len(models)):
            model = models[index]
            admitted = link.watched and (world.playing or model.in_stoppages)
            if admitted and degree(gates, model.first_bound, model.last_bound, values, layout, link, row) > 0:
                admitted = run_row(networks[model.prefilter], inputs, weights, values, layout, link, row, scratch) > 0
            else:
                admitted = False
            if not admitted:
                held[row, index, 0] = math.nan
                continue
            if not measured:
                measure_on_demand(on_demand, world, tracks, rows, link.actor, NOBODY)
                measured = True
            run_row(networks[model.prefilter + 1], inputs, weights, values, layout, link, row, scratch)
            _weigh_states(scratch.values[: model.phases], model, held[row, index])
    for index in range(len(models)):
        behavior, states = models[index].behavior, models[index].states
        for row in range(used):
            shut_out = math.isnan(held[row, index, 0])
            for number in range(states):
                likelihood[behavior, row, number] = number == states - 1 if shut_out else held[row, index, number]


@kernel
def _choose_target(sources: _Sources, network: int, is_mate: bool, actor: int) -> tuple[int, float]:
    state, tracks, rows, values, layouts, links, on_demand, networks, inputs, weights, scratches = sources
    chosen, best, total = NOBODY, 0.0, 0.0
    for slot in range(state[0].slots):
        if slot != actor and links[slot].watched and (tracks[slot].team == tracks[actor].team) == is_mate:
            measure_on_demand(on_demand, state[0], tracks, rows, slot, actor)
            lead = run_row(networks[network], inputs, weights, values, layouts[0], links[slot], slot, scratches[0])
            odds = math.exp(min(max(lead, -300.0), 300.0))
            total += odds
            if odds > best:
                chosen, best = slot, odds
    return chosen, best / total if total else 1.0
