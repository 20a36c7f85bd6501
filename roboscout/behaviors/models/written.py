"""The written observation model: each state's likelihood from soft conditions."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from roboscout.behaviors.features.table import FeatureTable, Plan
from roboscout.behaviors.models.conditions import Conditions, Reason, TargetChooser, degree
from roboscout.behaviors.tracking.world import NOBODY, ROUNDING_S, Floats, Records, World, paged_zeros, record
from roboscout.config.behavior import Behavior
from roboscout.config.profile import Profile
from roboscout.kernel import bind, kernel

# Conditions `first` to `last` of one state. Those from `shared` to `shared_last` hold for the whole behavior.
# A state with a `timer` also needs them to have held for `least_s` to `most_s`.
_STATE = record(floats="least_s most_s", ints="behavior state first last shared shared_last timer")


class WrittenModel:
    """Some behaviors that share a kind of row, keyed by each one's index in the loop."""

    def __init__(self, behaviors: Mapping[int, Behavior], profile: Profile, plan: Plan, paired: bool) -> None:
        self._conditions, self._paired = Conditions(plan, "frame", paired, profile), paired
        states, self._timers = [], 0
        for index, behavior in behaviors.items():
            shared = self._conditions.add(behavior.shared_conditions())
            for number, (name, state) in enumerate(behavior.all_states().items()):
                # A reject state with no conditions is the yardstick, and keeps its likelihood of 1.
                if state.kind != "reject" or state.when:
                    own = self._conditions.add(state.when.items())
                    held_s = (state.at_least_s, math.inf) if name in behavior.states else (0.0, state.at_least_s)
                    self._timers += state.at_least_s > 0
                    common, timer = (0, 0) if state.kind == "reject" else shared, self._timers * (state.at_least_s > 0)
                    states.append((*held_s, index, number, *own, *common, timer))
        roles = {index: plan.catalog.targets.get(one.target or "") for index, one in behaviors.items()}
        self._aims = {index: plan.column(role, "frame") for index, role in roles.items() if role}
        waits = {index: plan.catalog.find(x, paired) for index, one in behaviors.items() if (x := one.expected_after)}
        self._waits = {
            index: (plan.column(one.feature, "frame"), one.feature.family.of_pairs) for index, one in waits.items()
        }
        self._states, self._array = np.array(states, _STATE), self._conditions.array()

    def observer(self, world: World, table: FeatureTable, likelihood: Floats) -> Callable[[int], None]:
        held_s = paged_zeros((likelihood.shape[1], self._timers + 1))
        features = world.state, table.values, table.layouts, table.links[self._paired], self._paired
        return bind(_compute_likelihoods, *features, self._array, self._states, held_s, likelihood)

    def aims(self, world: World, table: FeatureTable) -> dict[int, TargetChooser]:
        def aim(column: int, row: int) -> tuple[int, float]:
            slot = table.present(column, row)
            return int(slot) if 0 <= slot < NOBODY and table.watched.item(int(slot)) else NOBODY, 1.0

        return {index: partial(aim, column) for index, column in self._aims.items()}

    def wait_s(self, behavior: int, table: FeatureTable, actor: int, row: int) -> float:
        """The value of a warning's `expected_after`."""
        if behavior not in self._waits:
            return 0.0
        column, of_pair = self._waits[behavior]
        return table.present(column, row if of_pair else actor, of_pair)

    def reasons(self, behavior: int, state: int, world: World, table: FeatureTable, row: int) -> list[Reason]:
        states = self._states[(self._states["behavior"] == behavior) & (self._states["state"] == state)].tolist()
        spans = [
            span
            for *_, first, last, shared, shared_last, _ in states
            for span in ((shared, shared_last), (first, last))
        ]
        reasons = [reason for first, last in spans for reason in self._conditions.reasons(first, last, table, row)]
        return sorted(reasons, key=lambda reason: -reason.cost)


@kernel
def _compute_likelihoods(
    state: Records,
    values: Floats,
    layouts: Records,
    links: Records,
    paired: bool,
    conditions: Records,
    states: Records,
    held_s: Floats,
    likelihood: Floats,
    used: int,
) -> None:
    """A state whose conditions hold by half is as likely as the catch-all reject state."""
    world, layout = state[0], layouts[0]
    dt_s = world.since_sample_s if paired else world.dt
    for row in range(used):
        link = links[row]
        if world.anew or not link.watched:
            for timer in range(held_s.shape[1]):
                held_s[row, timer] = 0.0
        if not link.watched:
            continue
        shared, shared_degree = (0, 0), 1.0
        for index in range(len(states)):
            one, holds = states[index], 0.0
            if (one.shared, one.shared_last) != shared:
                shared = one.shared, one.shared_last
                shared_degree = degree(conditions, one.shared, one.shared_last, values, layout, link, row)
            if shared_degree > 0:
                holds = shared_degree * degree(conditions, one.first, one.last, values, layout, link, row)
            if one.timer:
                # The time begins where the conditions hold by half, and only a clear failure ends it.
                so_far_s = held_s[row, one.timer]
                so_far_s = so_far_s + dt_s if so_far_s > 0 and holds > 0 else ROUNDING_S * (holds >= 0.5)
                held_s[row, one.timer], holds = so_far_s, holds * (one.least_s <= so_far_s < one.most_s)
            likelihood[one.behavior, row, one.state] = 2.0 * holds
