"""Plays tracked matches through the live tracker and features, as recorded or augmented."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roboscout.behaviors.features.catalog import measure_on_demand
from roboscout.behaviors.features.pairs import NO_ROW
from roboscout.behaviors.features.table import FeatureTable, Plan, update_pair_rows, update_robots
from roboscout.behaviors.fitting.steps import copy_step
from roboscout.behaviors.fitting.tracked_matches import Pairs, TrackedMatches
from roboscout.behaviors.models.conditions import Conditions, degree
from roboscout.behaviors.models.network import Input, Located, Numbers, gather, locate_inputs
from roboscout.behaviors.tracking.steps import follow_sightings
from roboscout.behaviors.tracking.world import NOBODY, Floats, Ints, Record, Records, World
from roboscout.config.behavior import PAIR_TARGETS, Condition
from roboscout.kernel import bind, inline_kernel, kernel

_CELLS_AT_ONCE = 4096
# Faults are drawn from a table of this many, a prime.
_FAULTS = 65_521


class Augmentation(NamedTuple):
    """`noise` is in strides. `mirrored` swaps left and right, and `turned` swaps the ends of the field."""

    mirrored: bool = False
    turned: bool = False
    noise: float = 0.0
    dropped: float = 0.0
    headless: bool = False


def replay(
    tracked: TrackedMatches,
    augmentation: Augmentation,
    rng: np.random.Generator,
    cells: Ints,
    inputs: Sequence[Input],
    gate: Mapping[str, Condition],
    actors: Ints | None = None,
) -> Iterator[tuple[Ints, Numbers]]:
    """Batches of the inputs' values for those cells that pass the gate, each with its places in `cells`.

    A cell is a flat index into `who`, and ticks must not fall. `actors` are slots whose targets the cells might be.
    The next batch overwrites the last one.
    """
    plan, paired = _plan(tracked, tracked.pairs), tracked.pairs is not None
    bounds = Conditions(plan, "sample", paired)
    bounds.add(gate.items())
    wanted = bounds.array(), locate_inputs(inputs, plan, "demand", paired)
    others = np.full(len(cells), NOBODY) if actors is None else actors
    members = np.array([*tracked.pairs.slots, (NOBODY, NOBODY)]) if tracked.pairs else None

    play = _playback(tracked, FeatureTable(plan, world := World(tracked.profile)), world, augmentation, rng)
    values, done = np.empty((_CELLS_AT_ONCE, len(inputs)), np.float32), np.zeros(2, np.int64)
    for first in range(0, len(cells), _CELLS_AT_ONCE):
        batch = slice(first, first + _CELLS_AT_ONCE)
        ticks, slots = np.divmod(cells[batch], tracked.who.shape[1])
        robots = (slots, others[batch]) if members is None else members[tracked.who[ticks, slots]].T
        places, passed = np.column_stack([tracked.samples[ticks], *robots]), np.zeros(len(ticks), np.bool_)
        play(*wanted, plan.wanted["demand"], done, places, passed, values)
        yield first + np.flatnonzero(passed), values[: passed.sum()]


def watched_pairs(tracked: TrackedMatches, pairs: Pairs) -> Iterator[Records]:
    """The links of the rows of pairs at each tick, as recorded."""
    plan, world = _plan(tracked, pairs), World(tracked.profile)
    nothing = Conditions(plan, "sample", True).array(), locate_inputs([], plan, "demand", True), 0
    table, done = FeatureTable(plan, world), np.zeros(2, np.int64)
    play = _playback(tracked, table, world, Augmentation(), np.random.default_rng(0))
    passed, values = np.zeros(1, np.bool_), np.empty((1, 0), np.float32)
    for step in tracked.samples:
        play(*nothing, done, np.array([(step, NOBODY, NOBODY)]), passed, values)
        yield table.links[1][: table.pairing["used"][0]]


def _plan(tracked: TrackedMatches, pairs: Pairs | None) -> Plan:
    plan = Plan(tracked.catalog)
    if pairs:
        plan.range_m[PAIR_TARGETS.index(pairs.target)] = pairs.within_m * tracked.profile.length_scale
    return plan


def _playback(
    tracked: TrackedMatches, table: FeatureTable, world: World, augmentation: Augmentation, rng: np.random.Generator
) -> Callable[..., None]:
    for slot in range(tracked.sightings.shape[1]):
        world.clear_slot(slot, 0)
    mirrored, turned, noise, dropped, headless = augmentation
    flips = -1.0 if turned else 1.0, -1.0 if turned != mirrored else 1.0, np.nan if headless else 1.0 - 2 * mirrored
    faults = noise * tracked.scales.stride_m * rng.standard_normal((_FAULTS, 2))
    faults[rng.random(_FAULTS) < dropped] = np.nan
    return bind(
        _replay, tracked.steps, tracked.sightings, tracked.signals, flips, faults, table.for_robots, table.for_pairs
    )


def replay_whole(
    tracked: TrackedMatches,
    augmentation: Augmentation,
    rng: np.random.Generator,
    cells: Ints,
    inputs: Sequence[Input],
    actors: Ints | None = None,
) -> tuple[Ints, Numbers]:
    """In one batch, and with no gate."""
    kept, whole = np.zeros(len(cells), np.bool_), np.empty((len(cells), len(inputs)), np.float32)
    count = 0
    for found, values in replay(tracked, augmentation, rng, cells, inputs, {}, actors):
        kept[found], whole[count : count + len(found)] = True, values
        count += len(found)
    return np.flatnonzero(kept), whole[:count]


@inline_kernel
def _augment(track: Record, flips: tuple[float, float, float], faults: Floats, number: int) -> None:
    fault = number * 40_503 % _FAULTS
    track.sighted &= not np.isnan(faults[fault, 0])
    track.sighted_x = flips[0] * track.sighted_x + faults[fault, 0]
    track.sighted_y = flips[1] * track.sighted_y + faults[fault, 1]


@kernel
def _replay(
    steps: Records,
    sightings: Records,
    signals: Numbers,
    flips: tuple[float, float, float],
    faults: Floats,
    for_robots: tuple[Any, ...],
    for_pairs: tuple[Any, ...],
    gate: Records,
    inputs: Located,
    on_demand: int,
    done: Ints,
    places: Ints,
    passed: NDArray[np.bool_],
    out: Numbers,
) -> None:
    """`places` are rows of step, slot, and actor or target. `done` counts the steps and the ticks so far."""
    state, tracks, values, layouts, rows, links = for_robots[:6]
    world, ball, layout, count = state[0], state[0].ball, layouts[0], 0
    pair_links, row_of = for_pairs[6], for_pairs[9]
    paired = len(row_of) > 0
    for index in range(len(places)):
        while done[0] <= places[index, 0]:
            step = done[0]
            copy_step(steps[step], sightings[step], world, tracks)
            _augment(ball, flips, faults, step * (world.slots + 1) + world.slots)
            for slot in range(world.slots):
                track = tracks[slot]
                _augment(track, flips, faults, step * (world.slots + 1) + slot)
                track.sighted_heading = flips[2] * track.sighted_heading + (np.pi if flips[0] < 0 else 0.0)
                track.attack *= flips[0]
            follow_sightings(world, ball, tracks)
            if world.sampling:
                for slot in range(world.slots):
                    for signal in range(signals.shape[2]):
                        tracks[slot].signals[signal] = signals[done[1], slot, signal]
                update_robots(*for_robots)
                if paired:
                    update_pair_rows(*for_pairs)
                done[1] += 1
            done[0] += 1
        slot, other = places[index, 1], places[index, 2]
        row = slot if not paired else NO_ROW if slot == NOBODY else int(row_of[slot, other])
        if row == NO_ROW:
            continue
        link = pair_links[row] if paired else links[row]
        if link.watched and degree(gate, 0, len(gate), values, layout, link, row) > 0:
            measure_on_demand(on_demand, world, tracks, rows, slot, other)
            gather(inputs, values, layout, link, row, out[count])
            passed[index], count = True, count + 1
