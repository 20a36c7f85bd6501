"""Fits a behavior from a few labels within seconds, starting from whichever known behavior suits them."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from roboscout.behaviors.analysis.annotations import Annotations
from roboscout.behaviors.fitting.committee import Committee, Plan
from roboscout.behaviors.fitting.examples import BUSY, DENIED, IDLE, UNLABELLED, Detections, Examples, Tally, joined
from roboscout.behaviors.fitting.lasting import TOGETHERNESS, lasting_behavior
from roboscout.behaviors.fitting.pair_rows import rows_for
from roboscout.behaviors.fitting.predecessors import Comparison, Predecessor, Predecessors
from roboscout.behaviors.fitting.rows import Rows
from roboscout.behaviors.fitting.tracked_matches import TrackedMatches
from roboscout.behaviors.fitting.trial import Outputs, Trial, decision_of
from roboscout.behaviors.fitting.tuning import Decision
from roboscout.behaviors.models.network import MAX_WIDTH, Numbers
from roboscout.behaviors.tracking.world import SAMPLE_S, Ints
from roboscout.config.behavior import OTHERWISE, Behavior, State
from roboscout.errors import InputError

LEAST_EXAMPLES = 3

_ANSWER_CASES = 0.1
_CORRECTION = Plan(widths=(32, 16), rounds=2, lasso=0.7, most_inputs=60)
_LINEAR = Plan(widths=(), rounds=1, steps=800, lasso=0.0, noise=0.2, features=frozenset(TOGETHERNESS))
# A known behavior is of use if it finds this share of the labels. A network need only admit them.
_LEAST_RECALL, _LEAST_ADMITTED = 0.5, 0.8
# Long labels of pairs get a linear model of togetherness, unless a network leaves under this share of its rivals.
_SHARPER = 0.7
# Log-odds that are tried as thresholds.
_THRESHOLDS = np.arange(-4.5, 4.1, 0.5)
# The usual threshold goes from 0 to this as more cases are known to be idle: they weigh more than unlabelled play.
# It is lower by up to `_WEAK` for a model that errs, whose best F1 lies at longer odds.
_USUAL, _WEAK, _MANY_CASES = -0.5, -3.5, 10
# Under 1, so that no single tick decides.
_SHARPNESS = 0.5
_STUBBORNNESS, _CELLS_A_CASE = 0.6, 300


class Candidate(NamedTuple):
    """A network that exists (`start`), a committee, or both. `found` is what it says on held-out play."""

    start: Predecessor | None
    committee: Committee | None
    threshold: float
    decision: Decision
    found: Detections
    tally: Tally


@dataclass
class FewLabelFit:
    """`outputs` are for all of the play, with the threshold at even odds. `guide` is a written behavior that helped."""

    name: str
    examples: Examples
    best: Candidate
    outputs: Outputs
    guide: Predecessor | None
    rng: np.random.Generator

    @property
    def origin(self) -> str | None:
        source = self.best.start or self.guide
        return source and source.title


class FewLabelFitter:
    """It keeps what the known behaviors make of the matches, so only its first fit pays for that."""

    def __init__(self, tracked: TrackedMatches, predecessors: Predecessors) -> None:
        self.tracked, self.predecessors = tracked, predecessors

    def examples(self, name: str, by_match: Sequence[Annotations]) -> Examples:
        said = joined([one.of(name) for one in by_match], self.tracked)
        tracked = replace(self.tracked, labels=said.labels, scored=said.scored)
        # A proposal's bounds are short, so only labels that were marked can show that a behavior lasts.
        answered = {answer[:5] for answer in said.answers}
        marked = replace(tracked, labels=[x for x in said.labels if x[:5] not in answered] or said.labels)
        examples = Examples(Rows(rows_for(tracked, name)), said, marked.is_lasting(name))
        if len(examples.positive) < LEAST_EXAMPLES:
            raise InputError(
                f"{name}: it takes {LEAST_EXAMPLES} labels whose robots are in the recording at that time."
            )
        if len({examples.folds[one.cells[0]] for one in examples.positive}) < 2:
            raise InputError(f"{name}: its labels all fall at one time, so none can be held out. Label more play.")
        return examples

    @threadpool_limits.wrap(limits=1, user_api="blas")
    def fit(self, name: str, examples: Examples, seed: int = 0, fresh: bool = True) -> FewLabelFit | None:
        """A candidate that keeps more of what is known wins, unless a later one clearly beats it.

        Without `fresh`, only networks that exist are tried, and there may be no result.
        """
        rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
        matters, starts = examples.matters(), list(self._starts(examples))
        best = max(starts, key=lambda one: (one.tally.f1, one.start is self.predecessors.named(name)), default=None)
        if best and not best.tally.is_flawless():
            committee = Committee(examples, _CORRECTION, self._outputs(best, examples), best.found.running, rng)
            held_out = self._outputs(corrected := best._replace(committee=committee), examples, held_out=True)
            found = Trial(examples.rows, held_out.only(matters[held_out.cells])).run(best.decision)
            best = _better(best, corrected._replace(found=found, tally=examples.tally(found)))
        guide = None
        if fresh and not (best and best.tally.is_flawless()):
            guide, suggested = self._guide(name, examples)
            new = _tuned(examples, Committee(examples, _plan_for(examples), None, suggested, rng), matters)
            if examples.lasting and examples.rows.paired:
                linear = _tuned(examples, Committee(examples, _LINEAR, None, suggested, rng), matters)
                is_sharper = _rivals(examples, new) < _SHARPER * _rivals(examples, linear)
                new = _better(new, linear) if is_sharper else _better(linear, new)
            best = _better(best, new) if best else new
        return best and FewLabelFit(name, examples, best, self._outputs(best, examples), guide, rng)

    def _outputs(self, candidate: Candidate, examples: Examples, held_out: bool = False) -> Outputs:
        start, committee = candidate[:2]
        known = start and start.model and self.predecessors.outputs(start.model, examples.rows)
        if not committee:
            assert known
            return known
        odds = committee.held_out if held_out else committee.odds
        if not known:
            return _as_outputs(committee.cells, odds - candidate.threshold)
        known = known.only(np.isin(known.cells, committee.cells))
        return known.shifted(odds - known.odds())

    def compare(self, fit: FewLabelFit, retargeted: bool = False) -> Comparison | None:
        """A model that starts from the old one and names targets better need only be no worse otherwise."""
        found = self.predecessors.compare(fit.name, fit.examples, partial(fit.examples.tally, fit.best.found))
        if found and retargeted and fit.best.start is self.predecessors.named(fit.name):
            return found._replace(replaces=found.new_f1 >= found.old_f1)
        return found

    def _starts(self, examples: Examples) -> Iterator[Candidate]:
        """The networks as they are. One that was fitted on these labels would be flattered."""
        checksums, pairs = {one.checksum for one in examples.each}, examples.rows.tracked.pairs
        for one in self.predecessors.each:
            if not one.model or checksums & {*one.model.header.fitted_on} or one.behavior.paired != bool(pairs):
                continue
            too_wide = max(len(layer) for layer in one.model.network.layers) > MAX_WIDTH / 2
            if too_wide or (pairs and pairs.target != one.behavior.target):
                continue
            outputs = self.predecessors.outputs(one.model, examples.rows)
            admitted = np.zeros(len(examples.kinds), np.bool_)
            admitted[outputs.cells] = True
            if np.mean([admitted[x.cells].any() for x in examples.positive]) >= _LEAST_ADMITTED:
                found = Trial(examples.rows, outputs).run(decision := decision_of(one.model))
                if (tally := examples.tally(found)).hits >= _LEAST_RECALL * tally.labels:
                    yield Candidate(one, None, 0.0, decision, found, tally)

    def _guide(self, name: str, examples: Examples) -> tuple[Predecessor | None, Ints]:
        """A written behavior has no network to start from, so it lends its executions in unlabelled play."""
        old = self.predecessors.named(name)
        if old and not old.model and (examples.kinds[examples.watched] == UNLABELLED).any():
            found = self.predecessors.detections(old, examples)
            if (tally := examples.tally(found)).hits >= _LEAST_RECALL * tally.labels:
                return old, found.running
        return None, np.empty(0, np.int64)


def _plan_for(examples: Examples) -> Plan:
    """The fewer the cases, the more restraint. An answer shows what a model had found already, so it counts less."""
    scarcity = min(5 / sum(_ANSWER_CASES if one.answered else 1 for one in examples.positive), 1.0)
    return Plan(lasso=max(2 * scarcity**1.2, 0.3), noise=max(1.3 * scarcity**0.45, 0.6))


def _rivals(examples: Examples, candidate: Candidate) -> float:
    """The share of all play that looks more like the behavior than its held-out labels do. It needs no "no"."""
    assert candidate.committee
    odds, labelled = candidate.committee.held_out, examples.kinds[candidate.committee.cells] == BUSY
    return 1 - float(np.sort(odds).searchsorted(odds[labelled]).mean()) / len(odds)


def _better(old: Candidate, new: Candidate) -> Candidate:
    return new if new.tally.beats(old.tally) else old


def _as_outputs(cells: Ints, odds: Numbers) -> Outputs:
    return Outputs(cells, np.column_stack([odds, np.zeros_like(odds)]))


def _brief_behavior(description: str, in_stoppages: bool) -> Behavior:
    return Behavior(
        description=description,
        states={
            "setting_off": State(kind="initial", lasts_s=0.1, next={"running": 1}),
            "running": State(kind="accept", lasts_s=1.0, next={OTHERWISE: 1}),
        },
        in_stoppages=in_stoppages,
        instantiate_s=SAMPLE_S,
        evidence_s=SAMPLE_S,
        timeout_s=1.5,
        accept_threshold=0.7,
        reject_threshold=0.96,
        release_s=0.35,
    )


def _decide(examples: Examples, threshold: float) -> Decision:
    make = lasting_behavior if examples.lasting else _brief_behavior
    behavior = make("fitted to a few labels", examples.in_stoppages)
    return Decision(behavior, np.array([[1, 0], [1, 0], [0, np.exp(threshold)]]), _SHARPNESS)


def _leaning_to_recall(tally: Tally) -> float:
    """F1, with a miss counted as two false alarms: on other matches, a model finds less than on its own."""
    return 3 * tally.hits / max(3 * tally.hits + 2 * tally.misses + tally.false_alarms, 1)


def _tuned(examples: Examples, committee: Committee, matters: np.ndarray) -> Candidate:
    """A threshold is judged with its neighbours, since a few labels make any one of them lucky."""
    outputs = _as_outputs(committee.cells, committee.held_out).only(matters[committee.cells])
    trial = Trial(examples.rows, outputs)
    tried = [trial.run(_decide(examples, threshold)) for threshold in _THRESHOLDS]
    by_time = 0.7 if examples.lasting else 0.2
    merits = [
        (1 - by_time) * _leaning_to_recall(examples.tally(found)) + by_time * examples.coverage(found)
        for found in tried
    ]
    nearness = np.exp(-2 * (_THRESHOLDS - _THRESHOLDS[:, None]) ** 2)
    smooth = merits @ (nearness / nearness.sum(axis=0))
    # Labels alone would ask for the lowest threshold. Only what is known to be idle can hold against them.
    counts = np.bincount(examples.kinds[examples.watched], minlength=BUSY + 1)
    idle_cases = counts[IDLE] / _CELLS_A_CASE + sum(one.kind == DENIED for one in examples.each)
    weakness = 0 if examples.lasting else 1 - smooth.max()
    usual = (_USUAL + _WEAK * weakness) * idle_cases / (idle_cases + _MANY_CASES)
    index = int(
        np.argmax(smooth - _STUBBORNNESS / min(len(examples.positive), idle_cases + 1) * (_THRESHOLDS - usual) ** 2)
    )
    found = tried[index]
    return Candidate(None, committee, float(_THRESHOLDS[index]), _decide(examples, 0.0), found, examples.tally(found))
