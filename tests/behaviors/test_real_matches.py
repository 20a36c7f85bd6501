"""Accuracy on matches that are not part of the project; skipped without them."""

import csv
from statistics import mean

import pytest

from roboscout import Recognizer, read_frames
from roboscout.behaviors.scoring import figures, judge
from roboscout.config.recognition import RecognitionSettings
from roboscout.service.recordings.match_folder import read_truth
from tests.scenes import executions, run


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_written_behaviors_beat_plain_rules_in_the_2d_league(match_data):
    written = RecognitionSettings(fitted=False)
    folders = sorted((match_data / "sim2d" / "check").iterdir())
    table = figures(judge(read_truth(one), run(Recognizer(settings=written), read_frames(one))) for one in folders)
    assert len(table) == 5
    assert mean(one.f1 for one in table.values()) >= 0.80


@pytest.mark.parametrize("positions", ["cameras", "tracker"])
def test_a_free_kick_and_a_goal_by_real_robots(match_data, positions):
    found = executions(run(Recognizer(), read_frames(match_data / "ssl" / "kiks_erforce", positions=positions)))
    assert [one[:3] for one in found if one[0] in ("kick", "shoot")] == [
        ("kick", "blue", 2),
        ("kick", "blue", 6),
        ("shoot", "blue", 6),
    ]


def test_real_kicks_are_recognized_and_stoppages_are_quiet(match_data):
    found = []
    for folder in (match_data / "ssl").glob("robocin_*"):
        events = [event for event in run(Recognizer(), read_frames(folder)) if event.kind == "recognized"]
        for kick in rows(folder / "kicks.csv"):
            wanted = ("kick", kick["team"], int(kick["id"]))
            found.append(
                any((e.behavior, e.team, e.id) == wanted and abs(e.t - float(kick["start"])) <= 0.5 for e in events)
            )
        for stop in rows(folder / "stopped.csv"):
            assert not [event for event in events if float(stop["start"]) <= event.t <= float(stop["end"])]
    assert mean(found) >= 0.95
