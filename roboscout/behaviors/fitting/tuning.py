"""Sets a fitted behavior's chain and thresholds by running the real loop on held-out play."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roboscout.behaviors.analysis.overlap import Overlap
from roboscout.behaviors.analysis.score import Judge, Verdict
from roboscout.behaviors.fitting.phases import (
    BEGUN,
    NONE,
    OVER,
    PHASES,
    RUNNING,
    SETTING_OFF,
    SLIGHT,
    UNKNOWN,
    Timeline,
)
from roboscout.behaviors.fitting.tracked_matches import TrackedMatches
from roboscout.behaviors.hmm.chains import build_chains
from roboscout.behaviors.hmm.executions import RECOGNIZED
from roboscout.behaviors.hmm.loop import Loop, run_behaviors
from roboscout.behaviors.models.model_file import log_odds
from roboscout.behaviors.models.network import Numbers
from roboscout.behaviors.tracking.world import SAMPLE_S, Floats, Ints
from roboscout.config.behavior import OTHERWISE, Behavior, State
from roboscout.events import Event
from roboscout.frames import Id, RobotKey
from roboscout.kernel import kernel

Flags = NDArray[np.bool_]

_GENERATIONS, _POPULATION, _ELITE = 10, 24, 6
# Moving one knob through its whole range must save about twice this many errors.
_STUBBORNNESS = 6.0
# Only the ticks around one in which "none" is less likely than this can bring or hold a signal.
_STIRRING, _TICKS_BEFORE, _TICKS_AFTER = 0.85, 3, 6


class _Knobs(NamedTuple):
    """Each is from 0 to 1. The defaults suit a lasting behavior. `a_b` is how far phase b counts for state a."""

    doubt: float = 0.28
    sharpness: float = 0.35
    hold: float = 0.68
    late_start: float = 0.15
    restart: float = 0.33
    threshold: float = 0.83
    release: float = 0.2
    setting_off_begun: float = 0.65
    begun_setting_off: float = 0.55
    begun_running: float = 0.2
    running_setting_off: float = 0.52
    running_begun: float = 0.25
    running_slight: float = 0.85
    running_over: float = 0.68
    # A fresh start speaks against the instances of the last execution, which parts two that follow closely.
    otherwise_opening: float = 0.7


_INSTANT_KNOBS = _Knobs(sharpness=0.65, late_start=0.6, threshold=0.6, release=0.45, running_over=0.85)
_WARNING_KNOBS = _Knobs(
    doubt=0.45, sharpness=0.65, hold=0.3, late_start=0.8, threshold=0.4, running_setting_off=0.1, running_begun=0.6,
    running_slight=0.6, running_over=0.05, otherwise_opening=0.8,
)  # fmt: skip


class Decision(NamedTuple):
    """The fields of a model's header that turn phase probabilities into signals."""

    behavior: Behavior
    mix: Floats
    sharpness: float


class Stirrings:
    """The stretches around the cells that stir, prepared once for any number of decisions.

    Rows do not affect each other, so they take turns in the loop: `clock` counts one row's ticks after another's.
    """

    def __init__(self, tracked: TrackedMatches, cells: Ints, clock: Ints, probabilities: Numbers, stirs: Flags) -> None:
        order, stirring = np.argsort(clock), np.sort(clock[stirs])
        first, last = clock[order] - _TICKS_AFTER, clock[order] + _TICKS_BEFORE
        kept = order[stirring.searchsorted(first) < stirring.searchsorted(last, "right")]
        self.cells, self._probabilities = cells[kept], probabilities[kept].astype(float)
        self._gaps = np.diff(clock[kept], prepend=-2) - 1
        # A slow camera's ticks are longer than samples.
        steps_s = tracked.steps["since_sample_s"][tracked.samples[self.cells // tracked.who.shape[1]]]
        self.steps_s = np.where(steps_s > 1.7 * SAMPLE_S, steps_s, SAMPLE_S)

    def run(self, decision: Decision) -> tuple[Floats, Flags]:
        """For each cell, the probability of the `recognized` that it brings, and whether an execution is open."""
        loop = Loop(build_chains([decision.behavior]), rows=1)
        loop.rows["watched"] = True
        # One instance for each tick until the timeout, and one that is overdue.
        loop.make_room(math.ceil(decision.behavior.timeout_s / SAMPLE_S) + 2)
        # After this many idle ticks, every instance and execution has ended.
        idle_before = np.minimum(self._gaps, math.ceil(loop.chains["release_s"][0] / SAMPLE_S) + 1)
        evidence = (self._probabilities @ decision.mix.T) ** decision.sharpness
        arrays = loop.chains, loop.rows, loop.likelihood, loop.pools, loop.instances, loop.progress, loop.signals
        signalled, running = np.zeros(len(self.cells)), np.zeros(len(self.cells), np.bool_)
        _run_loop(evidence, idle_before, self.steps_s, arrays, signalled, running)
        return signalled, running


class HeldOut(Stirrings):
    """The phase probabilities of some cells, each from a network that never saw its stretch of play."""

    def __init__(self, tracked: TrackedMatches, timeline: Timeline, cells: Ints, probabilities: Numbers) -> None:
        ticks, slots = np.divmod(cells, timeline.slots)
        stirs = (probabilities[:, NONE] < _STIRRING) & timeline.matters()[cells]
        super().__init__(tracked, cells, slots * 2 * timeline.ticks + ticks, probabilities, stirs)
        self._times, self._who = tracked.times[self.cells // timeline.slots], tracked.who.ravel()[self.cells]
        self._keys, self._labels = tracked.keys, timeline.truth.labels
        if tracked.pairs:
            # Each pair is judged as a robot of its own.
            pairs = zip(tracked.keys, tracked.pairs.targets, strict=True)
            self._keys = [(team, str((own, aim))) for (team, own), (_, aim) in pairs]
            self._labels = [x._replace(id=str((x.id, x.target_id))) for x in self._labels]
        self._targets = [aim for _, aim in tracked.pairs.targets] if tracked.pairs else [None] * len(self._keys)
        self._judge = Judge(timeline.truth._replace(labels=self._labels))
        self._phases = timeline.paint(timeline.guess)[self.cells]

    def judge(self, decision: Decision) -> Verdict:
        signalled, _ = self.run(decision)
        rows, name = np.flatnonzero(signalled), self._labels[0].behavior
        signals = zip(self._who[rows].tolist(), self._times[rows].tolist(), signalled[rows].tolist(), strict=True)
        return self._judge(signal(name, self._keys[who], t, p, self._targets[who]) for who, t, p in signals)

    def tally(self, decision: Decision) -> tuple[Overlap, int]:
        """Of a lasting behavior: the overlap, and the number of signals."""
        signalled, running = self.run(decision)
        said_s = self.steps_s * running * (self._phases != UNKNOWN)
        seconds = sum(label.end - label.start for label in self._labels)
        right_s = min(said_s[self._phases != NONE].sum(), seconds)
        return Overlap(seconds, float(said_s.sum()), float(right_s)), int(np.count_nonzero(signalled * said_s))


def signal(behavior: str, robot: RobotKey, t: float, probability: float, target: Id | None = None) -> Event:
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
        target_id=target,
    )


@kernel
def _run_loop(
    evidence: Floats, idle_before: Ints, steps_s: Floats, loop: tuple[Any, ...], signalled: Floats, running: Flags
) -> None:
    """evidence: (cells, states). In an idle tick, only the last state is possible."""
    chains, rows, likelihood, pools, instances, progress, signals = loop
    t, states = 0.0, evidence.shape[1]
    for cell in range(len(evidence)):
        for idle in range(idle_before[cell], -1, -1):
            t += steps_s[cell]
            for state in range(states):
                likelihood[0, 0, state] = state == states - 1 if idle else evidence[cell, state]
            count, _ = run_behaviors(
                chains, rows, likelihood, pools, instances, progress, signals, t, steps_s[cell], 1, True
            )
            if count and signals[0].kind == RECOGNIZED:
                signalled[cell] = signals[0].probability
        running[cell] = progress[0, 0].open


def _lasts_s(mean_ticks: float) -> float:
    """The loop's rate of leaving a state that gives this mean stay."""
    return -SAMPLE_S / math.log(max(1 - 1 / mean_ticks, 0.05))


def _mix(knobs: _Knobs) -> Floats:
    """(states, phases). Each state's own phase keeps the largest weight."""
    mix = np.zeros((4, PHASES))
    mix[0, [SETTING_OFF, BEGUN]] = 1, knobs.setting_off_begun
    mix[1, [SETTING_OFF, BEGUN, RUNNING]] = knobs.begun_setting_off, 1, knobs.begun_running**2
    mix[2, :NONE] = knobs.running_setting_off**2, knobs.running_begun, 1, knobs.running_slight, knobs.running_over
    mix[3, [SETTING_OFF, BEGUN]] = knobs.otherwise_opening**2
    mix[3, [SLIGHT, OVER, NONE]] = 1 - knobs.running_slight, 1 - knobs.running_over, 1
    mix[3] *= 8 ** (2 * knobs.doubt - 1)
    return mix


def _decide(knobs: _Knobs, timeline: Timeline, mean_ticks: Floats, skipping: float) -> Decision:
    anew, late = 1e3 ** (knobs.restart - 1), 100 ** (knobs.late_start - 1)
    states = {
        "setting_off": State(
            kind="initial",
            lasts_s=_lasts_s(mean_ticks[SETTING_OFF]),
            next={"begun": 1 - skipping, "running": skipping},
            start=1,
        ),
        "begun": State(lasts_s=_lasts_s(mean_ticks[BEGUN]), next={"running": 1}, start=late),
        "running": State(
            kind="accept",
            lasts_s=_lasts_s(1 + mean_ticks[RUNNING] * 8 ** (2 * knobs.hold - 1)),
            next={OTHERWISE: 1, "setting_off": anew, "begun": anew},
            start=late,
        ),
    }
    behavior = Behavior(
        description="fitted to labelled play",
        states=states,
        foresees=timeline.foresees,
        in_stoppages=timeline.in_stoppages,
        instantiate_s=SAMPLE_S,
        evidence_s=SAMPLE_S,
        timeout_s=3.0,
        accept_threshold=0.4 + 0.57 * knobs.threshold,
        reject_threshold=0.96,
        release_s=(int(knobs.release * 6.99) + 0.5) * SAMPLE_S,
    )
    return Decision(behavior, _mix(knobs), 0.3 * 5**knobs.sharpness)


def merit(verdicts: Sequence[Verdict], wanted_delay_s: float = Timeline.wanted_delay_s) -> float:
    """F1, less a little if the median delay is not safely within the wanted one."""
    delays = np.array([event.t - label.start for verdict in verdicts for label, event in verdict.hits])
    errors = sum(len(verdict.misses) + len(verdict.false_alarms) for verdict in verdicts)
    prompt = (delays < wanted_delay_s + 0.01).sum() / max(len(delays), 1)
    return 2 * len(delays) / (2 * len(delays) + errors) - float(np.clip(0.3 * (0.62 - prompt), 0, 0.05))


def tune(
    held_out: Sequence[HeldOut], timeline: Timeline, turns: Ints, effort: float, rng: np.random.Generator
) -> Decision:
    """The cross-entropy method. It ends on the mean of the best settings, which luck sways less than the very best."""
    durations = timeline.mean_ticks(turns)

    def decide(knobs: Floats) -> Decision:
        return _decide(_Knobs(*knobs.tolist()), timeline, *durations)

    mean = usual = np.array(_WARNING_KNOBS if timeline.foresees else _INSTANT_KNOBS if timeline.instant else _Knobs())
    spread = np.full(len(usual), 0.2)
    # An instant stirs few ticks, so its trials are cheap.
    population = 2 * _POPULATION if timeline.instant else _POPULATION
    for _ in range(math.ceil(_GENERATIONS * min(effort, 1))):
        if merit([one.judge(decide(mean)) for one in held_out]) == 1:
            break
        tried = np.clip(rng.normal(mean, spread, (population, len(mean))), 0.01, 0.99)
        merits = np.array(
            [merit([one.judge(x) for one in held_out], timeline.wanted_delay_s) for x in map(decide, tried)]
        )
        merits -= _STUBBORNNESS / timeline.count * ((tried - usual) ** 2).sum(axis=1)
        elite = tried[np.argsort(merits)[-_ELITE:]]
        mean, spread = elite.mean(axis=0), 0.7 * spread + 0.3 * elite.std(axis=0)
    return decide(mean)


def calibrate(verdicts: Sequence[Verdict]) -> tuple[float, float]:
    """Platt scaling: the slope and offset that turn a signal's log-odds into those of its being right."""
    hits = [event for verdict in verdicts for _, event in verdict.hits]
    alarms = [event for verdict in verdicts for event in verdict.false_alarms]
    design = np.array([(log_odds(event.probability), 1.0) for event in hits + alarms]).reshape(-1, 2)
    # Each class is trusted only as far as its size allows, and augmentations of the same play add nothing to that.
    right = np.repeat([1 - 1 / (len(hits) / len(verdicts) + 2), 0.0], [len(hits), len(alarms)])
    prior = np.diag([len(verdicts), 0.01])
    line = np.zeros(2)
    for _ in range(50):
        share = 0.5 + 0.5 * np.tanh(0.5 * design @ line)
        curvature = design.T * (share * (1 - share)) @ design + prior
        line += 0.5 * np.linalg.solve(curvature, design.T @ (right - share) - prior @ line)
    return float(line[0]), float(line[1])
