"""Which unlabelled moments to propose, and which to ask about."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from roboscout.behaviors.fitting.examples import BUSY, DENIED, EDGE, UNLABELLED, match_at
from roboscout.behaviors.fitting.few_labels import FewLabelFit
from roboscout.behaviors.fitting.trial import Trial
from roboscout.behaviors.tracking.world import Floats, Ints
from roboscout.events import Label

MOST_PROPOSALS = 1000

# Moments are sought in this share of the cells, as far as the lowest log-odds then lie between these.
_LEAST_SHARE, _LEAST_ODDS = 0.03, (-6.0, -3.0)
_SMOOTHED_TICKS, _APART_TICKS, _LONGEST_TICKS, _SHORTEST_TICKS = 3, 8, 40, 3
# A moment reaches from its peak down to this share of its log-odds, and by one at least. A yes teaches all of it.
_SHOULDER = 0.75
# If every answer is yes, questions move this far under the threshold.
_LONG_SHOT, _MANY_YESES = 6.0, 0.25
_SHORTEST_PIECE_S, _PIECE_S, _JITTER = 0.3, 3.0, 1.5
# A moment loses log-odds if it repeats a pair, or shares its scene with one that left the user unsure.
_SCENE_S, _SAME_PAIR_S, _REPEAT_COST = 2.0, 20.0, 5.0


def proposals(fit: FewLabelFit) -> list[list[Label]]:
    """For each match, the executions that the model finds in unlabelled play."""
    rows = fit.examples.rows
    runs = rows.runs(Trial(rows, fit.outputs).run(fit.best.decision).running)
    found = _by_match(fit, (run for run in runs if (fit.examples.kinds[run] == UNLABELLED).all()))
    return [own[:MOST_PROPOSALS] for own in found]


def questions(fit: FewLabelFit, most: int = 200) -> list[list[Label]]:
    """For each match, the most useful first.

    Those nearest the threshold show where it belongs. Unless yeses prevail, the surest take turns with them:
    unlabelled play is trained on as idle, so each yes there mends a wrong lesson, and each no ends a confident mistake.
    """
    examples, rows = fit.examples, fit.examples.rows
    odds, free = np.full(len(examples.kinds), -np.inf), examples.kinds == UNLABELLED
    odds[fit.outputs.cells] = fit.outputs.odds()
    for one in examples.each:
        free[examples.around(one.cells, _APART_TICKS, _APART_TICKS)] = False
    moments = [*(_pieces if examples.lasting else _peaks)(fit, odds, free)]
    sureness = np.array([own for own, _ in moments])
    yes, no = (sum(one.answered and one.kind == kind for one in examples.each) for kind in (BUSY, DENIED))
    # Many a yes shows that the behavior reaches further than the model, perhaps in a form that no example had.
    surplus = max(yes - no, 0) / (yes + no + 5)
    # Long play has many pieces at the threshold, and those alone would teach only its noise.
    doubt = -np.abs(sureness + _LONG_SHOT * surplus) + _JITTER * examples.lasting * fit.rng.gumbel(size=len(moments))
    cells = np.array([run[len(run) // 2] for run in [*(run for _, run in moments), *(x.cells for x in examples.each)]])
    times, costs = rows.tracked.times[cells // rows.width], np.zeros(len(cells))
    # Two robots are one pair, whichever is the target.
    who = np.unique([str(sorted(map(str, key))) for key in rows.keys], return_inverse=True)[1][rows.who.flat[cells]]

    def shun(index: int, unsure: bool = False) -> None:
        apart_s = np.abs(times - times[index])
        same = (who == who[index]) & (apart_s < (_SAME_PAIR_S if examples.lasting else _SCENE_S))
        costs[same | (unsure & (apart_s < _SCENE_S))] += _REPEAT_COST
        costs[index] = np.inf

    for index, one in enumerate(examples.each, len(moments)):
        shun(index, one.kind == EDGE)
    order = []
    for turn in range(min(len(moments), most * len(rows.tracked.clocks))):
        for_surest = turn % 2 == 0 if examples.lasting else turn % 3 == 1
        merits = sureness if for_surest and surplus <= _MANY_YESES else doubt
        shun(index := int(np.argmax(merits - costs[: len(moments)])))
        order.append(moments[index][1])
    return [own[:most] for own in _by_match(fit, order)]


def _pieces(fit: FewLabelFit, odds: Floats, free: NDArray[np.bool_]) -> Iterator[tuple[float, Ints]]:
    """All play in even pieces, with their mean log-odds. Peaks would never show the doubtful part of an execution."""
    rows, cells = fit.examples.rows, fit.outputs.cells
    for whole in rows.runs(cells[free[cells]]):
        if (seconds := np.ptp(rows.tracked.times[whole // rows.width])) >= _SHORTEST_PIECE_S:
            pieces = np.array_split(whole, min(int(seconds / _PIECE_S) + 1, len(whole)))
            yield from ((float(odds[run].mean()), run) for run in pieces)


def _peaks(fit: FewLabelFit, odds: Floats, free: NDArray[np.bool_]) -> Iterator[tuple[float, Ints]]:
    """Each stretch that stands out, with its peak log-odds."""
    least = np.clip(np.quantile(odds[fit.outputs.cells], 1 - _LEAST_SHARE), *_LEAST_ODDS)
    for whole in fit.examples.rows.runs(np.flatnonzero(odds > least)):
        for run in np.array_split(whole, len(whole) // _LONGEST_TICKS + 1) if len(whole) >= _SHORTEST_TICKS else ():
            smooth = np.convolve(np.pad(odds[run], 1, "edge"), np.ones(_SMOOTHED_TICKS) / _SMOOTHED_TICKS, "valid")
            peak = int(smooth.argmax())
            low = np.flatnonzero(smooth < min(smooth[peak] - 1, _SHOULDER * smooth[peak]))
            first, last = low[low < peak].max(initial=-1) + 1, low[low > peak].min(initial=len(run))
            if free[run[first:last]].all():
                yield float(smooth[peak]), run[first:last]


def _by_match(fit: FewLabelFit, runs: Iterable[Ints]) -> list[list[Label]]:
    """On each match's own clock."""
    tracked = fit.examples.rows.tracked
    found: list[list[Label]] = [[] for _ in tracked.clocks]
    for label in (fit.examples.rows.label(fit.name, run) for run in runs):
        shift = tracked.clocks[number := match_at(label.start, tracked)][2]
        found[number].append(label._replace(start=round(label.start - shift, 3), end=round(label.end - shift, 3)))
    return found
