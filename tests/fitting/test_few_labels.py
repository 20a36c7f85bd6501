"""Starting from known behaviors, and keeping them where a fit is no better."""

import json
from dataclasses import replace

import numpy as np
import pytest

from roboscout import Recognizer
from roboscout.behaviors.analysis.annotations import Annotations, Answer
from roboscout.behaviors.analysis.score import Truth, figures, judge
from roboscout.behaviors.behavior_set import LIBRARY
from roboscout.behaviors.fitting.examples import Tally
from roboscout.behaviors.fitting.few_label_model import build_model
from roboscout.behaviors.fitting.few_labels import FewLabelFitter
from roboscout.behaviors.fitting.predecessors import Predecessors
from roboscout.behaviors.fitting.questions import proposals, questions
from roboscout.behaviors.fitting.tracked_matches import Match, track_matches
from roboscout.behaviors.fitting.trial import run_model
from roboscout.behaviors.models.model_file import load_model, write_model
from roboscout.config.recognition import RecognitionSettings
from roboscout.service.recordings.match_folder import read_truth, write_truth
from tests.fitting.plaza import Plaza
from tests.fitting.test_pairs import SETTINGS
from tests.fitting.yard import Yard
from tests.scenes import run

LOOP = """
states:
  turning: {kind: initial, lasts_s: 0.1, next: looping, when: {turn_rate: {above: 2}, speed: {below: 1}}}
  looping: {kind: accept, at_least_s: 0.4, when: {turn_rate: {above: %s}, speed: {below: 1}}}
"""


@pytest.fixture(scope="module")
def other():
    """Play that the models of `fitted` have not seen."""
    return Yard(60, seed=5)


def named(yard, behavior, name):
    return [label._replace(behavior=name) for label in yard.labels if label.behavior == behavior]


def fitter_on(yard, out):
    settings, frames = RecognitionSettings(), list(yard.frames(hz=10))
    tracked = track_matches([Match("yard", frames, Truth([]))], settings)
    return FewLabelFitter(
        tracked, Predecessors(tracked, settings, out, lambda x: [run(Recognizer(settings=x), frames)])
    )


def fit_rows(cli, *arguments):
    result = cli("fit", *arguments, "--effort", 0.1, "--json")
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def test_three_labels_under_a_new_name_find_the_network_that_knows_them(fitted, other):
    fitter, labels = fitter_on(other, fitted[0]), named(other, "loop_left", "swirl")
    fit = fitter.fit("swirl", fitter.examples("swirl", [Annotations(labels[:3], [], [])]))
    assert fit.origin == f"the model loop_left in {fitted[0]}"
    (proposed,) = proposals(fit)
    assert len(proposed) >= len(labels) - 5
    assert all(any(x[1:3] == y[1:3] and x.start < y.end and y.start < x.end for y in labels[3:]) for x in proposed[:8])


def test_answers_narrow_a_known_network_and_the_file_says_what_the_committee_said(fitted, tmp_path):
    """Only the loops in the upper half of the yard are wanted."""
    other = Yard(180, seed=5)
    fitter, loops = fitter_on(other, fitted[0]), named(other, "loop_left", "loop_left")
    is_upper = {x: other.poses[round(x.start * 120), x.id - 1 + 3 * (x.team == "yellow"), 1] > 0 for x in loops}
    labels = [x for x in loops if is_upper[x]]
    answers = [Answer(*x[:6], "no") for x in loops if not is_upper[x]]
    fit = fitter.fit("loop_left", fitter.examples("loop_left", [Annotations(labels, [], answers)]), fresh=False)
    assert fit.best.start and fit.best.committee
    assert fitter.compare(fit).replaces
    with (tmp_path / "loop_left.npz").open("wb") as file:
        write_model(build_model(fit).model, file)
    again = run_model(load_model(tmp_path / "loop_left.npz"), fit.examples.rows)
    stirring = fit.outputs.odds() > 0
    assert again.odds()[stirring] == pytest.approx(fit.outputs.odds()[stirring], abs=0.01)
    events = run(Recognizer(behaviors=tmp_path), other.frames(hz=10))
    assert figures([judge(Truth(labels), events)])["loop_left"].f1 > 0.8


def test_questions_avoid_what_is_known_and_are_on_the_recording_s_own_clock(other, tmp_path):
    settings = RecognitionSettings()
    plays = [[replace(frame, t=frame.t + shift) for frame in other.frames(hz=10)] for shift in (1.7e9, 500)]
    tracked = track_matches([Match(name, x, Truth([])) for name, x in zip("ba", plays, strict=True)], settings)
    fitter = FewLabelFitter(tracked, Predecessors(tracked, settings, tmp_path, lambda _: []))
    loops = [x._replace(start=x.start + 500, end=x.end + 500) for x in named(other, "loop_left", "swirl")]
    fit = fitter.fit("swirl", fitter.examples("swirl", [Annotations([], [], []), Annotations(loops[:5], [], [])]))
    first, second = questions(fit)
    assert all(1.7e9 <= x.start <= x.end <= 1.7e9 + 60 for x in first)
    touched = [y for y in loops for x in second if x[1:3] == y[1:3] and x.start < y.end and y.start < x.end]
    assert len(set(touched)) > len(loops) / 2
    assert not set(touched) & set(loops[:5])


def test_a_left_turn_is_not_learned_from_its_mirror_image_and_an_unsure_scene_is_put_off(other, tmp_path):
    fitter, loops = fitter_on(other, tmp_path), named(other, "loop_left", "swirl")
    fit = fitter.fit("swirl", fitter.examples("swirl", [Annotations(loops[:8], [], [])]))
    (proposed,), (asked,) = proposals(fit), questions(fit)
    turns = [x for x in proposed if x.end - x.start > 0.6]
    assert len(turns) >= len(loops[8:]) / 2
    assert all(any(x[1:3] == y[1:3] and x.start < y.end and y.start < x.end for y in loops) for x in turns)
    # Another robot, at the time of the first question.
    unsure = asked[0]._replace(id=asked[0].id % 3 + 1, optional=True)
    said = Annotations([*loops[:8], unsure], [], [Answer(*unsure[:6], "unsure")])
    (again,) = questions(replace(fit, examples=fitter.examples("swirl", [said])))
    assert all(abs(x.start + x.end - unsure.start - unsure.end) > 3 for x in again[:3])


def test_questions_about_what_lasts_cover_all_play_and_take_the_pairs_in_turn(tmp_path):
    plaza, settings = Plaza(40, seed=0), RecognitionSettings(**SETTINGS)
    tracked = track_matches([Match("plaza", plaza.frames(), Truth([]))], settings)
    fitter = FewLabelFitter(tracked, Predecessors(tracked, settings, tmp_path, lambda _: []))
    labels = named(plaza, "together", "together")
    (asked,) = questions(fitter.fit("together", fitter.examples("together", [Annotations(labels[:10:2], [], [])])))
    pairs = [frozenset((x.id, x.target_id)) for x in asked]
    assert len({*pairs[:8]}) >= 7
    assert {frozenset((x.id, x.target_id)) for x in labels} < {*pairs}
    assert max(x.end - x.start for x in asked) <= 3


def test_fit_keeps_a_written_behavior_unless_it_is_worse(other, cli, tmp_path):
    folder = other.save(tmp_path / "yard", named(other, "loop_left", "loop_left"))
    (mine := tmp_path / "mine").mkdir()
    (mine / "loop_left.yaml").write_text(LOOP % 2)
    (row,), said = fit_rows(cli, folder, "--out", tmp_path / "out", "--behaviors", mine)
    assert (row["file"], row["kept"]) == (None, f"the written loop_left in {mine}")
    assert "Kept the written loop_left" in said
    assert list((tmp_path / "out").iterdir()) == []
    (mine / "loop_left.yaml").write_text(LOOP % 9)
    (row,), _ = fit_rows(cli, folder, "--out", mine)
    assert (row["file"], row["kept"]) == (str(mine / "loop_left.npz"), None)


def test_fit_keeps_an_earlier_model_against_sloppy_labels_unless_told_otherwise(fitted, other, cli, tmp_path):
    rng, model = np.random.default_rng(0), (fitted[0] / "loop_left.npz").read_bytes()
    (tmp_path / "loop_left.npz").write_bytes(model)
    labels = [x._replace(start=x.start - rng.uniform(0, 0.6)) for x in named(other, "loop_left", "loop_left")]
    folder = other.save(tmp_path / "yard", [x for number, x in enumerate(labels) if number % 5])
    (row,), _ = fit_rows(cli, folder, "--out", tmp_path, "--overwrite")
    assert row["kept"] == f"the model loop_left in {tmp_path}"
    assert (tmp_path / "loop_left.npz").read_bytes() == model
    fit_rows(cli, folder, "--out", tmp_path, "--overwrite", "--anew")
    assert (tmp_path / "loop_left.npz").read_bytes() != model


def test_a_shipped_model_is_kept_under_its_name_and_lent_to_another(match_data, cli, tmp_path):
    match = sorted((match_data / "sim2d" / "check").iterdir())[0]
    truth = read_truth(match)
    labels = sorted((x for x in truth.labels if x.behavior == "dribble" and not x.optional), key=lambda x: x.end)[:24]
    scored = [x._replace(end=min(x.end, labels[-1].end)) for x in truth.scored if x.behavior == "dribble"]
    rows = labels, [x for x in scored if x.start < x.end]
    write_truth(tmp_path / "m", Truth(*([*own, *(x._replace(behavior="carry") for x in own)] for own in rows)))
    (tmp_path / "m" / "match.rcg.gz").symlink_to(match / "match.rcg.gz")
    (carry, dribble), _ = fit_rows(cli, tmp_path / "m", "--out", tmp_path / "out")
    assert (carry["started_from"], dribble["kept"]) == ("the shipped dribble",) * 2
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["carry.npz"]
    shipped = load_model(LIBRARY / "sim2d" / "dribble.npz")
    assert load_model(tmp_path / "out" / "carry.npz").header.gate == shipped.header.gate


def test_a_lead_that_chance_explains_beats_nothing():
    assert not Tally(24, 0, 0).beats(Tally(23, 1, 0))
    assert not Tally(22, 2, 1).beats(Tally(21, 3, 2))
    assert Tally(220, 20, 10).beats(Tally(210, 30, 20))
    assert not Tally(2, 2, 0).beats(Tally(50, 50, 0))
