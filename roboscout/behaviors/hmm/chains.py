"""Turns behaviors into the Markov chains that the loop runs, at any rate of frames."""

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np

from roboscout.behaviors.tracking.world import Floats, Record, Records, record
from roboscout.config.behavior import MAX_STATES, OTHERWISE, Behavior, LoopSettings, State, StateKind
from roboscout.kernel import inline_kernel

INITIAL, INTERMEDIATE, ACCEPT, REJECT = range(4)

# `index` names the behavior in signals.
CHAIN = record(
    floats=" ".join(LoopSettings.model_fields),
    ints="index states",
    flags="in_stoppages warns",
    kind=("i8", (MAX_STATES,)),
    start=("f8", (MAX_STATES,)),
    leave_per_s=("f8", (MAX_STATES,)),
    successor=("f8", (MAX_STATES, MAX_STATES)),
)

# The share of departures from a state that go to the catch-all, unless the state names it.
_GIVE_UP = 0.1
# Bounds the number of instances, however little a feed's time advances.
_LEAST_INSTANTIATE_S = 0.004
# A warning's conditions end with the run-up, and it must stand until what follows has been recognized.
_LEAST_WARNING_S = 0.65


def successors(state: State) -> dict[str, float]:
    """Where the chain goes on leaving a state, as shares that add up to 1."""
    if not state.next:
        return {OTHERWISE: 1.0}
    give_up = 0.0 if OTHERWISE in state.next else _GIVE_UP
    total = sum(state.next.values())
    return {OTHERWISE: give_up} | {name: (1 - give_up) * weight / total for name, weight in state.next.items()}


def _start_weights(states: dict[str, State]) -> list[float]:
    """By default, a fresh instance is as likely to be in some initial state as to be a false start."""
    initial = sum(state.kind == "initial" for state in states.values())
    return [
        state.start if state.start is not None else (name == OTHERWISE) + (state.kind == "initial") / initial
        for name, state in states.items()
    ]


def build_chains(behaviors: Sequence[Behavior]) -> Records:
    chains = np.zeros(len(behaviors), CHAIN)
    chains["index"] = range(len(behaviors))
    for chain, behavior in zip(chains, behaviors, strict=True):
        for setting in (*LoopSettings.model_fields, "in_stoppages"):
            chain[setting] = getattr(behavior, setting)
        chain["instantiate_s"] = max(behavior.instantiate_s, _LEAST_INSTANTIATE_S)
        chain["warns"] = behavior.foresees is not None
        if behavior.foresees:
            chain["release_s"] = max(behavior.release_s, _LEAST_WARNING_S)
        chain["timeout_s"] += sum(state.at_least_s for state in behavior.states.values())
        states = behavior.all_states()
        names = list(states)
        chain["states"] = len(states)
        chain["start"][: len(states)] = _start_weights(states)
        chain["start"] /= chain["start"].sum() or 1.0
        for index, state in enumerate(states.values()):
            chain["kind"][index] = get_args(StateKind).index(state.kind)
            chain["leave_per_s"][index] = 0.0 if state.kind == "reject" and not state.next else 1 / state.lasts_s
            for name, share in successors(state).items():
                chain["successor"][index, names.index(name)] = share
    return chains


@inline_kernel
def fill_transition(chain: Record, dt_s: float, transition: Floats) -> None:
    """A state is left at its own rate, and at most once a frame, so that none is passed without evidence."""
    for state in range(chain.states):
        stay = math.exp(-dt_s * chain.leave_per_s[state])
        for following in range(chain.states):
            transition[state, following] = (1.0 - stay) * chain.successor[state, following]
        transition[state, state] += stay


@inline_kernel
def temper(chain: Record, dt_s: float, rows: Records, likelihood: Floats) -> None:
    """Evidence counts by the time that it covers, so a faster camera is no more convincing."""
    power = dt_s / chain.evidence_s
    # A whole power is many times faster than any other, and it is the usual one at ten samples a second.
    whole = round(power) if abs(power - round(power)) < 1e-3 else 0
    for row in range(len(rows) if dt_s > 0.0 and whole != 1 else 0):
        for state in range(chain.states):
            value = likelihood[row, state]
            if (value > 0.0) & (value != 1.0) and rows[row].watched:
                likelihood[row, state] = value**whole if whole else value**power
