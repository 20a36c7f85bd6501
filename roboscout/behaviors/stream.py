"""One stream's path from tracks to signals: features, likelihoods, the loop and executions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from roboscout.behaviors.behavior_set import BehaviorSet, Group
from roboscout.behaviors.features.pairs import FIRST_ZONE, MAX_PAIRS
from roboscout.behaviors.features.table import FeatureTable
from roboscout.behaviors.hmm.chains import REJECT
from roboscout.behaviors.hmm.executions import WARNING_S
from roboscout.behaviors.hmm.instances import LEADER
from roboscout.behaviors.hmm.loop import Loop, Signal
from roboscout.behaviors.models.conditions import Reason
from roboscout.behaviors.tracking.pitch import FITS, TINY
from roboscout.behaviors.tracking.tracker import Tracker
from roboscout.behaviors.tracking.world import NEVER, NOBODY, Floats, Records, World
from roboscout.errors import suggest
from roboscout.frames import Id


class Rows:
    """A group of behaviors on its rows. It is `resting` once a sample of a stoppage has ended all that it had."""

    def __init__(self, group: Group, world: World, table: FeatureTable, links: Records) -> None:
        self.group, self.loop, self.resting = group, Loop(group.chains, len(links), links), False
        self.observers = [model.observer(world, table, self.loop.likelihood) for model in group.models]


class Stream:
    """It serves for as long as the tracker keeps its world. `rows` are those of the robots, then any of pairs."""

    def __init__(self, behavior_set: BehaviorSet, tracker: Tracker) -> None:
        self.behavior_set, self.tracker = behavior_set, tracker
        self.world, self.roster = tracker.world, tracker.roster
        tracker.signals = {name: index for index, name in enumerate(behavior_set.plan.catalog.signals)}
        self._sampling, self._since_sample_s = self.world.state["sampling"], self.world.state["since_sample_s"]
        self.table = table = FeatureTable(behavior_set.plan, self.world)
        self.rows = [Rows(group, self.world, table, table.links[n]) for n, group in enumerate(behavior_set.groups)]
        self._homes = {index: (rows, own) for rows in self.rows for own, index in enumerate(rows.group.indices)}
        self.aims = {
            behavior_set.groups[0].indices[own]: aim
            for model in behavior_set.groups[0].models
            for own, aim in model.aims(self.world, table).items()
        }

    def step(self) -> list[Signal]:
        self.table.measure_robots()
        signals = self._run(self.rows[0], len(self.roster.keys), self.tracker.dt_s)
        # Pairs are many, so they are judged only in samples.
        if len(self.rows) > 1 and self._sampling[0]:
            signals += self._run(self.rows[1], self.table.measure_pairs(), float(self._since_sample_s[0]))
        return signals

    def _run(self, rows: Rows, used: int, dt_s: float) -> list[Signal]:
        tracker, loop = self.tracker, rows.loop
        if used > loop.used:
            loop.use(used)
        if tracker.playing:
            rows.resting = False
        elif rows.resting:
            return []
        else:
            rows.resting = rows.group.can_rest and self._sampling[0]
        for observe in rows.observers:
            observe(used)
        if tracker.misfit != FITS:
            withheld = self.withheld()[rows.group.indices, None] & (rows.group.chains["kind"] != REJECT)
            loop.likelihood[:, :used] *= ~withheld[:, None]
        return loop.step(tracker.t, dt_s, tracker.playing)

    def warm_up(self) -> None:
        """Load its kernels, by a made-up step."""
        self._sampling[0] = True
        self.step()
        for aim in self.aims.values():
            aim(0)
        self.beliefs()

    def forget(self) -> None:
        """Drop all instances and executions, without a signal."""
        for rows in self.rows:
            rows.loop.forget()

    def instances(self, which: str) -> int:
        """How many are "live", or have been "rejected"."""
        return sum(int(rows.loop.pools[which].sum()) for rows in self.rows)

    def trouble(self) -> Iterator[str]:
        if self.table.pairing["share"][0] < 1:
            yield f"over {MAX_PAIRS} pairs are within range, so the furthest are not watched: lower `within_m`"
        tracker = self.tracker
        for name in tracker.signals.keys() - tracker.signals_seen if self.world.state["watched_s"][0] > 2 else ():
            yield f'no robot has sent the signal "{name}", which is needed. {suggest(name, tracker.signals_seen)}'

    def choose_target(self, behavior: int, row: int, target: int) -> tuple[int, float]:
        """The row's own `target`, or else the model's choice; and how likely that is."""
        return self.aims[behavior](row) if behavior in self.aims else (target, 1.0)

    def postpone(self, behavior: int, row: int) -> None:
        """The warning that was just signalled is signalled again in the next frame in which it holds."""
        rows, own = self.rows_of(behavior)
        rows.loop.progress["told_t"][own, row] = NEVER

    def name_target(self, target: int) -> tuple[str | None, Id | None, str | None]:
        """A signal's target, as an event names it: its team and id, or its place."""
        if target >= FIRST_ZONE:
            return None, None, [*self.behavior_set.profile.zones][target - FIRST_ZONE]
        team, own = (None, None) if target == NOBODY else self.roster.keys[target]
        return team or None, own, None

    def expected_s(self, behavior: int, actor: int, row: int) -> float:
        """How soon a warning expects what it foresees. A wait that is unknown, or longer than a warning, is cut."""
        rows, own = self.rows_of(behavior)
        wait_s = rows.group.written.wait_s(own, self.table, actor, row)
        return self.behavior_set.behaviors[behavior].expected_s + (min(wait_s, WARNING_S) if wait_s > 0 else 0.0)

    def withheld(self) -> np.ndarray:
        """Which behaviors rest on a field that is known to be wrong."""
        misfit, behavior_set = self.tracker.misfit, self.behavior_set
        return (behavior_set.needs_field & (misfit != FITS)) | (behavior_set.needs_ball & (misfit >= TINY))

    def rows_of(self, behavior: int) -> tuple[Rows, int]:
        """And the behavior's index among theirs."""
        return self._homes[behavior]

    def reasons(self, behavior: int, state: int, row: int) -> list[Reason]:
        """What spoke against a state in the last frame, worst first."""
        rows, own = self.rows_of(behavior)
        return [one for model in rows.group.models for one in model.reasons(own, state, self.world, self.table, row)]

    def belief_table(self) -> Floats:
        """(slots, behaviors, MAX_STATES). Of a robot's pairs, the one that has come furthest counts."""
        slots = len(self.roster.keys)
        leaders = np.zeros((slots, len(self.behavior_set.behaviors)), LEADER)
        for rows in self.rows:
            leaders[:, rows.group.indices] = rows.loop.leaders(slots, by_actor=True)
        return leaders["belief"][:, : len(self.behavior_set.names)]

    def beliefs(self) -> list[dict[str, Any]]:
        slots = np.flatnonzero(self.world.robots["present"])
        sizes = list(zip(self.behavior_set.names, self.behavior_set.chains["states"].tolist(), strict=False))
        return [
            {
                "team": self.roster.keys[slot][0],
                "id": self.roster.keys[slot][1],
                "behaviors": {name: row[:states] for (name, states), row in zip(sizes, rows, strict=True)},
            }
            for slot, rows in zip(slots.tolist(), self.belief_table()[slots].round(4).tolist(), strict=True)
        ]
