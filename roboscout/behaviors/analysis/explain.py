"""Why one robot's behavior was, or was not, recognized at some time."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from roboscout.behaviors.behavior_set import BehaviorSet
from roboscout.behaviors.hmm.chains import fill_transition
from roboscout.behaviors.hmm.viterbi import viterbi
from roboscout.behaviors.models.conditions import Reason
from roboscout.behaviors.recognizer import Recognizer
from roboscout.behaviors.stream import Stream
from roboscout.behaviors.tracking.world import Floats, Record
from roboscout.config.behavior import MAX_STATES, OTHERWISE, PAIR_TARGETS, Behavior
from roboscout.errors import InputError, suggest
from roboscout.events import Event
from roboscout.frames import DEFAULT_TEAM, Frame, RobotKey, robot_name, robot_order


@dataclass
class Moment:
    """One frame. `unwatched` says why the loop did not run for this robot, if so.

    `target` is the other of the pair that is shown.
    """

    t: float
    probabilities: dict[str, float]
    reasons: dict[str, list[Reason]]
    unwatched: str
    path: str = OTHERWISE
    target: str = ""


@dataclass
class Explanation:
    """`held_back` has, for each state that never clearly held, its best moment and what was wrong even then."""

    behavior: Behavior
    moments: list[Moment]
    events: list[Event]
    held_back: dict[str, Moment]


@dataclass
class _Evidence:
    transition: Floats
    likelihood: Floats
    leader: Record


def explain(
    recognizer: Recognizer,
    frames: Iterable[Frame],
    robot: RobotKey,
    name: str,
    start: float,
    end: float,
    foreseen: bool = False,
    target: str | None = None,
) -> Explanation:
    """Recognizes `frames`, which are of one stream, and looks closely at a behavior or its warning, for some time."""
    moments: list[Moment] = []
    evidence = []
    events: list[Event] = []
    seen: set[RobotKey] = set()
    first_t = last_t = stream = None
    for frame in frames:
        signals = recognizer.update(frame)
        stream = recognizer.stream(frame.stream)
        index = _find(stream.behavior_set, name, foreseen)
        mine = [event for event in signals if (event.team, event.id) == robot and event.behavior == name]
        paired, last_t = stream.behavior_set.behaviors[index].paired, stream.tracker.stamp
        mine = [event for event in mine if not paired or _is_named(target, event.place or event.target_id)]
        first_t = last_t if first_t is None else first_t
        if last_t > end:
            break
        if last_t < start:
            # An execution that is already open is why no new one is announced.
            events = [event for event in mine if event.kind in ("recognized", "foreseen")] if mine else events
        elif not moments or moments[-1].t != stream.tracker.t:
            events += mine
            seen.update(stream.tracker.picture().robots or frame.robots)
            if robot in stream.roster.keys and (not paired or not moments or stream.world.state["sampling"][0]):
                moment, facts = _look(stream, index, stream.roster.keys.index(robot), target)
                moments.append(moment)
                evidence.append(facts)
    if stream is None or not seen:
        span = "has none" if stream is None else f"begins at {first_t:.2f}, and was read to {last_t:.2f}"
        raise InputError(f"no robots in any frame from {start:.2f} to {end:.2f}: the recording {span}")
    if robot not in seen:
        there = ", ".join(map(robot_name, sorted(seen, key=robot_order)))
        raise InputError(f"{robot_name(robot)} is not seen from {start:.2f} to {end:.2f}. Seen then: {there}")

    behavior = stream.behavior_set.behaviors[index]
    _mark_path(behavior, stream.behavior_set.chains[index]["start"], moments, evidence)
    held_back = _held_back(behavior, moments, evidence)
    return Explanation(behavior, moments, events, held_back)


def _is_named(wanted: str | None, name: object) -> bool:
    return wanted is None or wanted.casefold() == str(name).casefold()


def _find(behavior_set: BehaviorSet, name: str, foreseen: bool) -> int:
    names = behavior_set.names
    if name not in names:
        raise InputError(f"unknown behavior {name!r}. {suggest(name, names)}")
    warned = {names[own]: index for index, own in enumerate(behavior_set.told_as) if own != index}
    if foreseen and name not in warned:
        raise InputError(f"nothing foresees {name!r}. These are foreseen: {', '.join(warned) or 'none'}")
    return warned[name] if foreseen else names.index(name)


def _look(stream: Stream, index: int, slot: int, target: str | None) -> tuple[Moment, _Evidence]:
    behavior, chain = stream.behavior_set.behaviors[index], stream.behavior_set.chains[index]
    states = list(behavior.all_states())
    rows, own = stream.rows_of(index)
    links, leaders = rows.loop.rows[: rows.loop.used], rows.loop.leaders(rows.loop.used)[:, own]
    mine, names, apart = np.flatnonzero(links["watched"] & (links["actor"] == slot)).tolist(), {}, {}
    if behavior.paired:
        features = stream.behavior_set.plan.catalog.features
        for row in mine:
            kind, apart[row] = (
                stream.table.present(features[x].column, row, True) for x in ("target_kind", "target_distance")
            )
            team, own_id, place = stream.name_target(int(links["target"][row]))
            name = str(place or own_id)
            if PAIR_TARGETS[int(kind)] == behavior.target and _is_named(target, name):
                names[row] = robot_name((team or DEFAULT_TEAM, name))
        mine = [*names]
    # Of a robot's pairs, the one that has come furthest is explained, or else the nearest.
    row = min(mine, key=lambda row: (-leaders["headway"][row], apart.get(row)), default=0)
    leader = leaders[row] if len(mine) else rows.loop.leaders(len(stream.roster.keys), by_actor=True)[slot, own]
    belief = leader["belief"][: len(states)]
    unwatched = ""
    if not stream.world.robots["present"][slot]:
        unwatched = "the robot is not tracked"
    elif not len(mine):
        unwatched = f"{target or 'no target'} is{' not' * bool(target)} within range"
    elif stream.withheld()[index]:
        unwatched = "the field is wrong"
    elif not (stream.tracker.playing or behavior.in_stoppages):
        unwatched = "play is stopped"
    reasons = {state: stream.reasons(index, number, row) for number, state in enumerate(() if unwatched else states)}

    transition = np.zeros((MAX_STATES, MAX_STATES))
    fill_transition(chain, float(stream.world.state["since_sample_s" if behavior.paired else "dt"][0]), transition)
    likelihood = rows.loop.likelihood[own, row, : len(states)] * (not unwatched)
    return (
        Moment(
            stream.tracker.t,
            dict(zip(states, belief.tolist(), strict=True)),
            reasons,
            unwatched,
            target=names.get(row, ""),
        ),
        _Evidence(transition[: len(states), : len(states)], likelihood, leader),
    )


def _mark_path(behavior: Behavior, start: Floats, moments: list[Moment], evidence: list[_Evidence]) -> None:
    """The Viterbi path of the instance that came furthest, over the frames in which some instance then lived."""
    states = behavior.all_states()
    last = int(np.argmax([one.leader["headway"] for one in evidence]))
    born_t = evidence[last].leader["born_t"]
    if np.isnan(born_t):
        return
    first = next(number for number, moment in enumerate(moments) if moment.t >= born_t)
    while last + 1 < len(moments) and evidence[last + 1].leader["headway"] > 0:
        last += 1
    # An instance older than the window was already in some state when it began.
    prior = start[: len(states)] if moments[first].t == born_t else np.array([*moments[first].probabilities.values()])
    lived = evidence[first : last + 1]
    path = viterbi(prior, np.array([one.transition for one in lived]), np.array([one.likelihood for one in lived]))
    for moment, state in zip(moments[first:], path, strict=False):
        moment.path = list(states)[state]


def _held_back(behavior: Behavior, moments: list[Moment], evidence: list[_Evidence]) -> dict[str, Moment]:
    held_back = {}
    for number, (name, state) in enumerate(behavior.all_states().items()):
        watched = [(moment, one) for moment, one in zip(moments, evidence, strict=True) if not moment.unwatched]
        if (
            name in behavior.states
            and state.kind != "reject"
            and watched
            and all(moment.probabilities[name] < 0.5 for moment in moments)
        ):
            held_back[name] = max(
                watched, key=lambda pair: (pair[1].likelihood[number], -_fault(pair[0].reasons[name]))
            )[0]
    return held_back


def _fault(reasons: list[Reason]) -> float:
    return sum(min(reason.cost, 10.0) for reason in reasons)
