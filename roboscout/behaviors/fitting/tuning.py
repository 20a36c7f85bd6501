"""Sets a fitted behavior's chain and thresholds by running the real loop on held-out play."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roboscout.behaviors.chains import build_chains
from roboscout.behaviors.executions import RECOGNIZED, new_progress, new_signals, run_behaviors
from roboscout.behaviors.fitted.glance import TICK_S
from roboscout.behaviors.fitted.inputs import Numbers
from roboscout.behaviors.fitted.model_file import log_odds
from roboscout.behaviors.fitting.footage import Footage
from roboscout.behaviors.fitting.phases import BEGUN, NONE, OVER, PHASES, RUNNING, SETTING_OFF, SLIGHT, Timeline
from roboscout.behaviors.loop import Instances, Tags
from roboscout.behaviors.scoring import Verdict, judge
from roboscout.behaviors.world import MAX_SLOTS, NOBODY, Floats, Ints, Records, World
from roboscout.config.behavior import MAX_STATES, OTHERWISE, Behavior, State
from roboscout.config.profile import Profile
from roboscout.events import Event
from roboscout.frames import RobotKey
from roboscout.kernel import kernel

WANTED_DELAY_S = 0.3

_GENERATIONS, _POPULATION, _ELITE = 6, 40, 8
_IDLE = 0.99
# After this many idle ticks, every instance and execution has ended.
_FLUSH_TICKS = 8


class Decision(NamedTuple):
    """The fields of a model's header that turn phase probabilities into signals."""

    behavior: Behavior
    mix: Floats
    sharpness: float


class HeldOut:
    """The phase probabilities of some cells, each from a network that never saw its stretch of play."""

    def __init__(self, footage: Footage, timeline: Timeline, cells: Ints, probabilities: Numbers) -> None:
        stirring = probabilities[:, NONE] < _IDLE
        ticks, slots = np.divmod(cells[stirring], timeline.slots)
        # Robots do not affect each other in the loop, so they take turns in one slot.
        order = np.lexsort((ticks, slots))
        ticks, slots, self._probabilities = ticks[order], slots[order], probabilities[stirring][order].astype(float)
        self._idle_before = np.minimum(np.diff(slots * 2 * timeline.ticks + ticks, prepend=-2) - 1, _FLUSH_TICKS)
        self._times, self._who = footage.glances["t"][ticks], footage.who[ticks, slots]
        self._keys, self._truth = footage.keys, timeline.truth

    def judge(self, decision: Decision) -> Verdict:
        world, instances = World(Profile()), Instances(1)
        world.state["slots"], world.state["t"], world.state["dt"], world.robots["present"][0] = 1, 0.0, TICK_S, True
        signalled = np.zeros(len(self._times))
        _run_loop(
            (self._probabilities @ decision.mix.T) ** decision.sharpness,
            *(self._idle_before, signalled, world.state, world.robots, build_chains([decision.behavior])),
            *(np.zeros((1, MAX_STATES, MAX_SLOTS)), np.full((1, MAX_SLOTS), NOBODY)),
            *(instances.pools, instances.table, instances.tags, new_progress(1), new_signals(1)),
        )
        rows, name = np.flatnonzero(signalled), self._truth.labels[0].behavior
        signals = zip(self._who[rows].tolist(), self._times[rows].tolist(), signalled[rows].tolist(), strict=True)
        events = [signal(name, self._keys[who], t, probability) for who, t, probability in signals]
        return judge(self._truth, events)


def signal(behavior: str, robot: RobotKey, t: float, probability: float) -> Event:
    """A `recognized` event with no more than scoring reads."""
    return Event(
        seq=0,
        stream="",
        kind="recognized",
        execution=0,
        behavior=behavior,
        team=robot[0],
        id=robot[1],
        t=t,
        start=t,
        probability=probability,
    )


@kernel
def _run_loop(
    evidence: Floats,
    idle_before: Ints,
    signalled: Floats,
    state: Records,
    robots: Records,
    chains: Records,
    likelihood: Floats,
    target: Ints,
    pools: Records,
    table: Floats,
    tags: Tags,
    progress: Records,
    signals: Records,
) -> None:
    """`signalled[row]` gets the probability of the `recognized` that `evidence[row, state]` brings."""
    states = evidence.shape[1]
    for row in range(len(evidence)):
        for idle in range(idle_before[row], -1, -1):
            state[0].t += TICK_S
            for one in range(states):
                likelihood[0, one, 0] = one == states - 1 if idle else evidence[row, one]
            count, _ = run_behaviors(state, robots, chains, likelihood, target, pools, table, tags, progress, signals)
            if count and signals[0].kind == RECOGNIZED:
                signalled[row] = signals[0].probability


def _lasts_s(mean_ticks: float) -> float:
    """The loop's rate of leaving a state that gives this mean stay."""
    return -TICK_S / math.log(max(1 - 1 / mean_ticks, 0.05))


def _decide(knobs: Floats, timeline: Timeline, mean_ticks: Floats, skipping: float) -> Decision:
    """Each of the ten knobs is from 0 to 1."""
    doubt, sharpness, begun, slight, over, hold, late, again, threshold, release = knobs.tolist()
    mix = np.zeros((4, PHASES))
    mix[0, SETTING_OFF] = mix[1, BEGUN] = mix[2, RUNNING] = mix[3, NONE] = 1
    mix[2, [BEGUN, SLIGHT, OVER]] = begun * 0.99, slight * 0.99, over * 0.99
    mix[3, [SLIGHT, OVER]] = 1 - slight, 1 - over
    mix[3] *= 8 ** (2 * doubt - 1)
    anew = 1e-3 * 1e3**again
    states = {
        "setting_off": State(
            kind="initial",
            lasts_s=_lasts_s(mean_ticks[SETTING_OFF]),
            next={"begun": 1 - skipping, "running": skipping},
            start=1,
        ),
        "begun": State(lasts_s=_lasts_s(mean_ticks[BEGUN]), next={"running": 1}, start=100 ** (late - 1)),
        "running": State(
            kind="accept",
            lasts_s=_lasts_s(1 + mean_ticks[RUNNING] * 8 ** (2 * hold - 1)),
            next={OTHERWISE: 1, "setting_off": anew, "begun": anew},
            start=100 ** (late - 1),
        ),
    }
    behavior = Behavior(
        description="fitted to labelled play",
        states=states,
        in_stoppages=timeline.in_stoppages,
        instantiate_s=TICK_S,
        evidence_s=TICK_S,
        timeout_s=3.0,
        accept_threshold=0.4 + 0.55 * threshold,
        reject_threshold=0.95,
        release_s=(int(release * 4.99) + 0.5) * TICK_S,
    )
    return Decision(behavior, mix, 0.3 * 5**sharpness)


def _merit(verdicts: Sequence[Verdict]) -> float:
    """F1, less a little if the median delay is not safely within the wanted one."""
    delays = np.array([event.t - label.start for verdict in verdicts for label, event in verdict.hits])
    errors = sum(len(verdict.misses) + len(verdict.false_alarms) for verdict in verdicts)
    prompt = (delays < WANTED_DELAY_S + 0.01).sum() / max(len(delays), 1)
    return 2 * len(delays) / (2 * len(delays) + errors) - float(np.clip(0.3 * (0.62 - prompt), 0, 0.05))


def tune(held_out: Sequence[HeldOut], timeline: Timeline, turns: Ints, rng: np.random.Generator) -> Decision:
    """The cross-entropy method. It ends on the mean of the best settings, which luck sways less than the very best."""
    durations = timeline.mean_ticks(turns)
    mean, spread = np.full(10, 0.5), np.full(10, 0.3)
    for _ in range(_GENERATIONS):
        tried = np.clip(rng.normal(mean, spread, (_POPULATION, len(mean))), 0, 1)
        decisions = (_decide(knobs, timeline, *durations) for knobs in tried)
        merits = [_merit([one.judge(decision) for one in held_out]) for decision in decisions]
        elite = tried[np.argsort(merits)[-_ELITE:]]
        mean, spread = elite.mean(axis=0), 0.5 * (spread + elite.std(axis=0))
    return _decide(mean, timeline, *durations)


def calibrate(verdicts: Sequence[Verdict]) -> tuple[float, float]:
    """Platt scaling: the slope and offset that turn a signal's log-odds into those of its being right."""
    hits = [event for verdict in verdicts for _, event in verdict.hits]
    alarms = [event for verdict in verdicts for event in verdict.false_alarms]
    design = np.array([(log_odds(event.probability), 1.0) for event in hits + alarms]).reshape(-1, 2)
    # Each class is trusted only as far as its size allows, and variants of the same play add nothing to that.
    right = np.repeat([1 - 1 / (len(hits) / len(verdicts) + 2), 0.0], [len(hits), len(alarms)])
    prior = np.diag([len(verdicts), 0.01])
    line = np.zeros(2)
    for _ in range(50):
        share = 0.5 + 0.5 * np.tanh(0.5 * design @ line)
        curvature = design.T * (share * (1 - share)) @ design + prior
        line += 0.5 * np.linalg.solve(curvature, design.T @ (right - share) - prior @ line)
    return float(line[0]), float(line[1])
