"""Streams, clocks, settings and users' behaviors, through the library."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roboscout import Frame, InputError, Recognizer
from roboscout.config.recognition import RecognitionSettings
from roboscout.errors import FrameError
from tests.scenes import ATTACK, Scene, changed, executions, run

SPRINT = """
states:
  standing: {kind: initial, lasts_s: 0.2, next: trotting, when: {speed: {below: 0.5}}}
  trotting: {lasts_s: 0.2, next: running, when: {speed: {above: 0.3, below: 2.2}}}
  running: {kind: accept, when: {speed: {above: 2}}}
"""


def runner(top_speed):
    """Speeds up from 1 s to 2 s, holds the speed for a second, and stops."""
    times = np.arange(0, 5, 0.01)
    xs = np.cumsum(np.interp(times, [1, 2, 3, 3.3], [0, top_speed, top_speed, 0])) * 0.01
    frames = Scene(5, {("red", 7): [(t, x - 4, 0, 0) for t, x in zip(times, xs, strict=True)]}, [(0, 0, 0)]).frames()
    return [replace(frame, ball=None) for frame in frames]


@pytest.fixture
def sprint(tmp_path):
    (tmp_path / "sprint.yaml").write_text(SPRINT)
    return tmp_path


@pytest.fixture(scope="module")
def clean():
    return run(Recognizer(), ATTACK.frames())


@pytest.fixture(scope="module")
def reused():
    return Recognizer()


def test_a_users_behavior_needs_no_python_and_no_ball(sprint):
    events = run(Recognizer(behaviors=sprint), runner(3))
    assert [(event.kind, event.behavior) for event in events] == [("recognized", "sprint"), ("ended", "sprint")]


def test_an_attempt_that_got_past_its_initial_state_is_rejected_once(sprint):
    recognizer = Recognizer(behaviors=sprint)
    events = [event for frame in runner(1.2) for event in recognizer.update(frame)]
    assert [(event.kind, event.behavior) for event in events] == [("rejected", "sprint")]
    assert recognizer.status()["default"]["rejected_instances"] > 500


def test_a_behavior_overrides_the_settings(sprint):
    settings = RecognitionSettings(behaviors=sprint, timeout_s=0.2)
    assert executions(run(Recognizer(settings=settings), runner(3))) == []
    (sprint / "sprint.yaml").write_text("timeout_s: 3" + SPRINT)
    assert executions(run(Recognizer(settings=settings), runner(3))) == [("sprint", "red", 7, None)]


def test_a_reject_state_ends_an_attempt(sprint):
    frames = changed(runner(1.2), 0, 9, left_team="red")
    (stopped,) = run(Recognizer(behaviors=sprint), frames)
    detour = SPRINT.replace("next: running", "next: [running, astray]")
    (sprint / "sprint.yaml").write_text(detour + "  astray: {kind: reject, when: {field_x: {above: -3.5}}}\n")
    (strayed,) = run(Recognizer(behaviors=sprint), frames)
    assert strayed.kind == "rejected"
    assert strayed.t < stopped.t - 0.3


def test_a_profile_scales_speeds(sprint):
    settings = RecognitionSettings.model_validate({"profile": "slow", "profiles": {"slow": {"speed_scale": 0.4}}})
    assert executions(run(Recognizer(behaviors=sprint, settings=settings), runner(1.2))) == [("sprint", "red", 7, None)]


def test_plain_dicts_are_frames(clean):
    assert run(Recognizer(), [frame.to_dict() for frame in ATTACK.frames()]) == clean


def test_streams_are_independent(clean):
    frames = ATTACK.frames()
    late = [replace(frame, stream="b", t=frame.t + 1e6) for frame in frames]
    events = run(Recognizer(), [frame for pair in zip(frames, late, strict=True) for frame in pair])
    for stream in ("default", "b"):
        assert executions(event for event in events if event.stream == stream) == executions(clean)


def test_late_repeated_and_far_future_frames_change_nothing(clean):
    frames, dirty = ATTACK.frames(), []
    for step, frame in enumerate(frames):
        dirty += [frame, frame] if step % 7 else [frame, frames[step // 3]]
        if step % 100 == 50:
            dirty.append(replace(frame, t=frame.t + 1e5, playing=False))
    recognizer = Recognizer()
    events = [event for frame in dirty for event in recognizer.update(frame)]
    status = recognizer.status()["default"]
    assert events + recognizer.finish() == clean
    assert (status["frames"], status["late"], status["restarts"]) == (len(frames), len(frames), 0)
    assert status["future"] == 4


def test_a_clock_that_restarts_is_followed(clean):
    first = [replace(frame, t=frame.t + 500) for frame in ATTACK.frames()]
    assert executions(run(Recognizer(), first + ATTACK.frames())) == sorted(2 * executions(clean), key=str)


def test_a_first_frame_from_the_future_does_not_wedge_the_stream(clean):
    frames = ATTACK.frames()
    assert run(Recognizer(), [replace(frames[0], t=1e12), *frames]) == clean


@pytest.mark.parametrize(
    ("change", "word"),
    [
        (lambda f: replace(f, t=f.t * 1000), "milliseconds"),
        (lambda f: replace(f, t=f.t * 60), "gap_s"),
        (lambda f: replace(f, poses=f.poses * (1000, 1000, 1)), "millimetres"),
        (lambda f: replace(f, poses=f.poses * (1, 1, 57.3)), "degrees"),
    ],
)
def test_wrong_units_are_named(change, word):
    recognizer = Recognizer()
    for frame in ATTACK.frames()[:60]:
        recognizer.update(change(frame))
    assert [word in trouble for trouble in recognizer.status()["default"]["trouble"]] == [True]


def test_time_that_hardly_advances_piles_up_no_instances():
    recognizer, frames = Recognizer(), ATTACK.frames()[:246]
    for frame in [*frames, *(replace(frames[-1], t=frames[-1].t + step * 1e-7) for step in range(2000))]:
        recognizer.update(frame)
    assert 0 < recognizer.status()["default"]["live_instances"] < 100


def test_a_refused_frame_changes_nothing(clean):
    recognizer, events = Recognizer(settings=RecognitionSettings(max_streams=1)), []
    for frame in ATTACK.frames():
        events += recognizer.update(frame)
        with pytest.raises(FrameError, match='Did you mean "sim2d"'):
            recognizer.update(replace(frame, t=frame.t + 0.001, profile="sim2"))
        with pytest.raises(FrameError, match="limit of 1 streams"):
            recognizer.update(replace(frame, stream="other"))
    assert events + recognizer.finish() == clean


def test_a_failed_reload_keeps_the_running_behaviors(sprint):
    recognizer, frames = Recognizer(behaviors=sprint), runner(3)
    recognizer.update(frames[0])
    (sprint / "sprint.yaml").write_text("states: 3")
    with pytest.raises(InputError):
        recognizer.reload(recognizer.settings)
    assert executions(run(recognizer, frames[1:])) == [("sprint", "red", 7, None)]


def test_a_reload_keeps_what_the_stream_was_told():
    recognizer = Recognizer()
    recognizer.update({"t": 0, "robots": [], "playing": False, "left_team": "x", "field": {"length": 9}})
    recognizer.update({"t": 0.1, "robots": [], "field": {"width": 6}})
    recognizer.reload(recognizer.settings)
    status = recognizer.status()["default"]
    assert (status["playing"], status["left_team"]) == (False, "x")
    assert status["field"] == {"length": 9, "width": 6, "goal_width": 1.8}


def test_beliefs_follow_the_diagrams():
    recognizer = Recognizer()
    for frame in ATTACK.frames()[:190]:
        recognizer.update(frame)
    states = [state["name"] for state in recognizer.diagrams("default")["dribble"]["states"]]
    best = {one["id"]: states[np.argmax(one["behaviors"]["dribble"])] for one in recognizer.beliefs("default")}
    assert best == {3: "travelling", 5: "otherwise", 0: "otherwise", 2: "otherwise"}


def test_an_event_starts_with_its_first_state(sprint):
    (event,) = [one for one in run(Recognizer(behaviors=sprint), runner(3)) if one.kind == "recognized"]
    # The robot is too fast for standing from 1.2 s on, and runs from 1.7 s on.
    assert event.start < 1.25 and 1.6 < event.t < 2


@pytest.mark.parametrize("profile", ["ssl", "sim2d"])
def test_resting_in_stoppages_changes_no_event(profile):
    frames = [replace(frame, playing=int(frame.t / 0.73) % 3 != 1) for frame in ATTACK.frames()]
    resting, restless = Recognizer(profile), Recognizer(profile)
    assert resting.behavior_set(profile).groups[0].can_rest
    restless.behavior_set(profile).groups[0].can_rest = False
    assert run(resting, frames) == run(restless, frames) != []


def test_ids_and_teams_that_never_return_use_no_more_room(clean):
    def crowded(step, frame):
        robots = (*frame.robots, *((f"team{step}-{number}", number) for number in range(10)))
        return replace(frame, robots=robots, poses=np.vstack([frame.poses, np.tile((-5.0, 4.0, 0.0), (10, 1))]))

    recognizer, events, used = Recognizer(), [], []
    tracemalloc.start()
    try:
        for step, frame in enumerate(ATTACK.frames()):
            events += recognizer.update(crowded(step, frame))
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert executions(events) == executions(clean)
    # Remembering 3,500 names would take over 200 kB.
    assert used[-1] - used[100] < 100_000


@given(st.integers(0, 2**32), st.sampled_from(["ssl", "sim2d"]), st.sampled_from([0.01, 0.3, 1e6]))
def test_any_valid_frames_give_well_formed_events(reused, seed, profile, step_m):
    rng = np.random.default_rng(seed)
    keys = [(team, number) for team in "ab" for number in range(4)]
    t, places, frames = 0.0, np.zeros((9, 3)), []
    for _ in range(150):
        t += rng.choice([1e-9, 0.016, 0.1, -0.05, 3.0, -3.0], p=[0.02, 0.6, 0.32, 0.02, 0.02, 0.02])
        places = np.clip(places + rng.normal(0, step_m, places.shape), -1e7, 1e7)
        seen = np.flatnonzero(rng.random(8) < 0.9)
        ball = tuple(places[8, :2].tolist()) if rng.random() < 0.9 else None
        frames.append(Frame(float(t), tuple(keys[i] for i in seen), places[seen], ball, profile=profile))
    events = run(reused, frames)
    opened = [event.execution for event in events if event.kind == "recognized"]
    assert sorted(event.execution for event in events if event.kind == "ended") == sorted(opened)
    assert all(0 <= event.probability <= 1 and event.start <= event.t for event in events)
