import json

from tests.conftest import ROOT
from tests.scenes import Scene, changed


def test_only_the_robot_that_drives_in_and_stays_docks(cli, tmp_path):
    robots = {
        ("fleet", 1): [(0, 0, 1.5, 0), (4, 3.5, 1.5, 0), (7, 4, 1.5, 0), (30, 4, 1.5, 0), (33, 1, 1.5, 0)],
        ("fleet", 2): [(0, 4, -2, 1.57), (7, 4, 5, 1.57)],
        ("fleet", 3): [(0, 4, 3, 0), (3, 4, 2, 0)],
    }
    frames = changed(Scene(35, robots, [(0, 0, 0)]).frames(hz=15, noise_m=0.005), 0, 99, ball=None, left_team=None)
    (tmp_path / "floor.jsonl").write_text("\n".join(json.dumps(frame.to_dict()) for frame in frames))

    output = cli("analyze", tmp_path / "floor.jsonl", "--json", "--config", ROOT / "examples/docking/settings.yaml")

    events = [event for event in map(json.loads, output.stdout.splitlines()) if event["kind"] != "rejected"]
    assert [(e["kind"], e["behavior"], e["id"]) for e in events] == [("recognized", "dock", 1), ("ended", "dock", 1)]
    assert 6.5 < events[0]["t"] < 9
    assert 30 < events[1]["t"] < 32
