"""ROS bags, as real robots fill them."""

import math
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roboscout import Frame, InputError, Recognizer, read_frames
from roboscout.config.bodies import Bodies
from roboscout.service.recordings.about import About
from roboscout.service.recordings.forms import find_recordings
from roboscout.service.recordings.match_folder import read_truth
from roboscout.service.ros.links import Link
from roboscout.service.ros.tree import Tree
from tests.inputs.bags import COVARIANCE, FORMS, LOG_EPOCH_S, ODOMETRY, POSE, TEXT, bag_of, link, static, write_bag
from tests.inputs.test_properties import assert_sound

QUARTER = math.pi / 2


def east(t):
    return t, 0, 0


def north(t):
    return 5, t, QUARTER


def tracks(path, **bodies):
    """Rows of t, x, y and heading for each robot and object."""
    found = defaultdict(list)
    for frame in read_frames(path, bodies=Bodies(**bodies)):
        assert_sound(frame)
        for (_, name), pose in zip(frame.robots, frame.poses.tolist(), strict=True):
            found[name].append([frame.t, *pose])
        for name, pose in zip(frame.objects, frame.object_poses.tolist(), strict=True):
            found[f"object {name}"].append([frame.t, *pose])
    return {name: np.array(rows) for name, rows in found.items()}


def course(pose, start=0.0, end=2.0, rate_hz=10, ahead_s=100):
    times = np.arange(start, end - 1e-9, 1 / rate_hz)
    return pytest.approx(np.array([[t + ahead_s, *pose(t)] for t in times]), abs=1e-6)


FLEET = [
    *link("map", "scout/odom", (5, 0, QUARTER), ahead_s=101, rate_hz=2),
    *link("/scout/odom", "/scout/base_footprint", east),
    static("scout/base_footprint", "scout/base_link", (0, 0, 0), log_s=1.5),
    *link("scout/base_link", "scout/wheel", lambda t: (0, 0.1, t)),
    *link("scout/base_link", "arm_base_link", (0.1, 0, 0)),
    static("map", "hauler/odom", (0, 0, 0)),
    *link("hauler/odom", "hauler/base_link", east, start=0.03, delay_s=0.4, rate_hz=20),
    *link("scout/odom", "scout/base_link", east, "/scout/odom", ODOMETRY),
    *link("map", "", (9, 9, 0), "/goal_pose", POSE),
    (1, "/chatter", TEXT, "hello"),
]


@pytest.mark.parametrize("form", FORMS)
def test_each_base_link_is_a_robot_in_the_root_frame(tmp_path, notices, form):
    found = tracks(write_bag(tmp_path / "run", FLEET, form))
    assert found == {"scout": course(north), "hauler": course(east, 0.03, rate_hz=20)}
    assert not notices


@pytest.mark.parametrize("form", ["db3", "db3 message", "mcap"])
def test_a_bags_file_reads_alone_and_its_folder_without_metadata(tmp_path, form):
    folder = write_bag(tmp_path / "run", FLEET, form)
    assert find_recordings([tmp_path]) == [folder]
    (folder / "metadata.yaml").unlink()
    (file,) = folder.iterdir()
    file = file.rename(folder / f"run_0{file.suffix}")
    assert tracks(file)["scout"] == course(north) and tracks(folder)["scout"] == course(north)


def test_a_split_bag_is_one_recording(tmp_path):
    for number, part in ((2, [x for x in FLEET if x[0] < 1]), (10, [x for x in FLEET if x[0] >= 1])):
        (tmp_path / "run").mkdir(exist_ok=True)
        next(write_bag(tmp_path / f"{number}", part).glob("*.mcap")).rename(tmp_path / "run" / f"run_{number}.mcap")
    assert tracks(tmp_path / "run")["scout"] == course(north)


def test_an_mcap_bag_that_is_cut_off_gives_what_it_has(tmp_path, notices):
    file = next(write_bag(tmp_path / "run", FLEET).glob("*.mcap"))
    file.write_bytes(file.read_bytes()[:-100])
    assert tracks(file)["scout"] == course(north)
    assert "cut off" in notices[0][0]


@pytest.mark.parametrize("form", ["ros1", "ros1 lz4", "db3", "mcap"])
def test_large_messages_between_the_poses_are_passed_over_in_a_folder_of_any_name(tmp_path, form):
    pictures = [(t / 4, "/camera", TEXT, "x" * 700_000) for t in range(8)]
    path = write_bag(tmp_path / "run", FLEET + pictures, form)
    (folder := tmp_path / "50% done? #2").mkdir()
    assert tracks(path.rename(folder / path.name))["scout"] == course(north)


@pytest.mark.parametrize(("form", "fix"), [("ros1", "rosbag reindex"), ("db3", "ros2 bag reindex")])
def test_a_bag_that_is_cut_off_is_refused_with_the_way_to_mend_it(tmp_path, form, fix):
    path = write_bag(tmp_path / "run", FLEET, form)
    file = path if path.is_file() else next(path.glob("*.db3"))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(InputError, match=fix):
        tracks(path)


def test_it_says_what_it_chose_and_knows_the_log_time(tmp_path):
    about = About()
    frames = list(read_frames(write_bag(tmp_path / "run", FLEET), about=about))
    assert [line.strip() for line in about.choices[1:]] == [
        "robot hauler: hauler/base_link in map",
        "robot scout: scout/base_link in map",
        "not used: /goal_pose, /scout/odom",
    ]
    assert about.log_time(frames[0].t) == pytest.approx(LOG_EPOCH_S + 0.4, abs=0.01)


@pytest.mark.parametrize(("chosen", "used"), [(None, "mobile"), ("ssl", "ssl")])
def test_without_a_ball_the_profile_is_mobile_unless_one_was_chosen(tmp_path, chosen, used):
    recognizer = Recognizer(profile=chosen)
    recognizer.update(next(read_frames(write_bag(tmp_path / "run", FLEET))))
    assert recognizer.status()["default"]["profile"] == used


def test_robots_with_their_own_stamps_are_tracked_as_from_whole_frames(tmp_path):
    def on_circle(t, behind_m):
        angle = (0.3 * t - behind_m) / 2
        return {"x": 2 * math.cos(angle), "y": 2 * math.sin(angle), "heading": angle + QUARTER}

    def last_picture(frames):
        recognizer = Recognizer(profile="mobile")
        for frame in frames:
            recognizer.update(frame)
        assert not recognizer.trouble("default") and not recognizer.status()["default"]["late"]
        return recognizer.stream("default").tracker.picture()

    robots = [[{"id": name, **on_circle(step / 20, n * 0.9)} for n, name in enumerate("abc")] for step in range(100)]
    frames = [Frame.from_dict({"t": step / 20, "robots": listed}) for step, listed in enumerate(robots)]
    whole, joined = last_picture(frames), last_picture(read_frames(write_bag(tmp_path / "run", bag_of(frames))))
    assert joined.robots == whole.robots and joined.poses == pytest.approx(whole.poses, abs=0.002)


def test_a_map_that_comes_late_and_jumps(tmp_path):
    messages = [*link("odom", "base_link", east, end=9), *link("map", "odom", (1, 1, 0), start=3, end=4)]
    messages += link("map", "odom", (1, 3, 0), start=6.05, end=7)
    found = tracks(write_bag(tmp_path / "run", messages))
    assert found == {"robot": course(lambda t: (1 + t, 1 if t < 6.05 else 3, 0), end=9)}


def test_robots_with_a_tf_topic_each_share_only_the_map(tmp_path):
    messages = [*link("map", "odom", (0, 0, 0), "/a/tf"), *link("odom", "base_link", east, "/a/tf")]
    messages += [*link("map", "odom", (5, 0, QUARTER), "/b/tf"), *link("odom", "base_link", east, "/b/tf")]
    assert tracks(write_bag(tmp_path / "run", messages)) == {"a": course(east), "b": course(north)}


def test_robots_in_unconnected_trees_are_never_compared(tmp_path, notices):
    bag = write_bag(tmp_path / "run", [*link("a/odom", "a/base_link", east), *link("b_odom", "b_base_link", east)])
    assert {(x.stream, x.robots[0][1]) for x in read_frames(bag)} == {("a/odom", "a"), ("b_odom", "b")}
    assert "shared_origin" in notices[0][0]
    assert {(x.stream, len(x.robots)) for x in read_frames(bag, bodies=Bodies(shared_origin=True))} == {("default", 2)}


@pytest.mark.parametrize(
    ("topics", "kind", "names"),
    [
        (["/scout/odom", "/hauler/odometry/filtered"], ODOMETRY, ["scout", "hauler"]),
        (["/fleet/a/amcl_pose", "/fleet/b/amcl_pose"], COVARIANCE, ["fleet/a", "fleet/b"]),
        (["/vrpn_client_node/Scout/pose", "/vrpn_mocap/7/pose"], POSE, ["Scout", 7]),
        (["/scout_pose", "/pose"], POSE, ["scout", "robot"]),
    ],
)
def test_without_tf_topics_are_robots(tmp_path, topics, kind, names):
    messages = [*link("map", "", east, topics[0], kind), *link("/map", "", north, topics[1], kind)]
    messages += link("map", "", (1, 1, 0), "/scout/move_base/current_goal", POSE)
    assert tracks(write_bag(tmp_path / "run", messages)) == {names[0]: course(east), names[1]: course(north)}


def test_a_slow_localizer_is_filled_in_from_odometry(tmp_path):
    messages = [*link("odom", "base_link", east, "/odom", ODOMETRY)]
    messages += link("map", "", north, "/amcl_pose", COVARIANCE, rate_hz=1)
    assert tracks(write_bag(tmp_path / "run", messages)) == {"robot": course(north)}


def test_a_topic_adds_a_robot_to_those_in_tf_only_if_it_is_another(tmp_path):
    messages = [*link("map", "base_link", east), *link("map", "", east, "/rtabmap/localization_pose", POSE)]
    messages += [*link("map", "", north, "/cart/pose", POSE), *link("base_link", "", north, "/aruco/pose", POSE)]
    assert tracks(write_bag(tmp_path / "run", messages)) == {"robot": course(east), "cart": course(north)}


def test_motion_capture_in_tf_with_y_up(tmp_path):
    turn = (0, math.sin(QUARTER / 2), 0, math.cos(QUARTER / 2))
    messages = [*link("world", "scout", lambda t: ((5, 0.2, -t), 0, turn)), *link("scout", "wheel", east)]
    assert tracks(write_bag(tmp_path / "run", messages)) == {"scout": course(north)}


def test_settings_name_robots_objects_and_the_ball(tmp_path):
    bag = write_bag(tmp_path / "run", [*FLEET, static("map", "dock", (3, 4, 0))])
    found = tracks(bag, robots={"one": "/scout/odom"}, objects={"crate": "Hauler", "dock": "/dock"})
    assert found.keys() == {"one", "object crate", "object dock"} and found["one"] == course(north)
    assert found["object dock"] == course(lambda t: (3, 4, 0), 0.03, rate_hz=20)
    frames = list(read_frames(bag, bodies=Bodies(ball="hauler", teams={"blue": ["scout"]})))
    assert (frames[0].robots, frames[1].ball, frames[1].profile) == ((("blue", "scout"),), (0.03, 0), None)
    with pytest.raises(InputError, match='Did you mean "scout/base_link"'):
        tracks(bag, robots={"a": "scout/baselink"})


def test_a_load_is_followed_when_it_changes_parents(tmp_path):
    messages = [*link("map", "base_link", east), *link("map", "load", (0, 1, 0), end=1.2)]
    messages += link("base_link", "load", (0, 0, 0), start=1.2)
    found = tracks(write_bag(tmp_path / "run", messages), objects=["load"])
    assert found["object load"] == course(lambda t: (0, 1, 0) if t < 1.15 else east(t))


def test_untidy_stamps(tmp_path, notices):
    shuffled = [(log + 0.25 * (n % 2), *rest) for n, (log, *rest) in enumerate(link("map", "a/base_link", east))]
    messages = [*shuffled, *shuffled, *link("map", "b/base_link", east, rate_hz=50)]
    messages += link("map", "unstamped/base_link", north, ahead_s=None)
    messages += link("map", "unset_clock/base_link", north, ahead_s=7)
    found = tracks(write_bag(tmp_path / "run", messages))
    assert (found["a"], found["unstamped"], found["unset_clock"]) == (course(east), course(north), course(north))
    assert [details["by_s"] for _, details in notices] == [93]


@pytest.mark.parametrize(("ahead_s", "first_t"), [(0, 0), (None, LOG_EPOCH_S)])
def test_a_clock_from_zero_and_none_at_all(tmp_path, ahead_s, first_t):
    found = tracks(write_bag(tmp_path / "run", link("map", "base_link", east, ahead_s=ahead_s)))
    assert found == {"robot": course(east, ahead_s=first_t)}


def test_a_simulator_that_is_reset_gives_its_runs_in_turn(tmp_path):
    messages = []
    for delay_s, y in ((0, 1), (3, 2)):
        messages += link("odom", "base_link", east, end=3, delay_s=delay_s)
        messages += link("map", "odom", (0, y, 0), end=3, rate_hz=5, delay_s=delay_s + 0.3)
    rows = tracks(write_bag(tmp_path / "run", messages))["robot"]
    assert (rows[:30], rows[30:]) == (course(lambda t: (t, 1, 0), end=3), course(lambda t: (t, 2, 0), end=3))


def test_lost_poses_unset_headings_and_broken_messages(tmp_path, notices):
    messages = [*link("map", "", lambda t: (t if t < 0.95 else math.nan, 0, (0, 0, 0, 0)), "/a/pose", POSE)]
    rows = tracks(write_bag(tmp_path / "run", [*messages, (0.5, "/a/pose", POSE, b"\0\1\0\0")]))["a"]
    assert len(rows) == 10 and np.isnan(rows[:, 3]).all()
    assert "topic '/a/pose'" in notices[0][1]["cause"]


@pytest.mark.parametrize("form", ["ros1", "db3", "mcap"])
def test_a_bag_with_no_poses_lists_its_topics(tmp_path, form):
    messages = [(0, "/chatter", TEXT, "hello"), *link("base_link", "wheel", east)]
    with pytest.raises(InputError, match=r"(?s)poses of: wheel.*/chatter \(std_msgs/msg/String, 1 messages"):
        tracks(write_bag(tmp_path / "run", messages, form))


def test_a_missing_extra_is_named(tmp_path):
    program = "import sys; sys.modules['rosbags'] = None; from roboscout.cli.main import main; main()"
    command = [sys.executable, "-c", program, "replay", write_bag(tmp_path / "run", FLEET)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2 and "pip install 'roboscout[ros]'" in result.stderr


def test_a_bags_folder_can_hold_labels(tmp_path):
    folder = write_bag(tmp_path / "run", FLEET)
    (folder / "labels.csv").write_text("behavior,id,start,end,target_id\nfollow,Scout,100,101,HAULER\n")
    assert read_truth(folder).labels[0][:6] == ("follow", "default", "scout", 100, 101, "hauler")


def matrix(x, y, z, *turn):
    u, w = np.array(turn[:3]) / np.linalg.norm(turn), turn[3] / np.linalg.norm(turn)
    cross = np.cross(np.eye(3), u)
    rotation = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    return np.block([[rotation, np.array([[x], [y], [z]])], [np.array([[0, 0, 0, 1]])]])


@given(st.lists(st.tuples(*[st.floats(-3, 3)] * 6, st.floats(0.1, 3)), min_size=1, max_size=4))
def test_a_chain_composes_as_its_matrices_do(steps):
    links = [Link(str(n), str(n + 1), np.array([[0, 0, *step]]), static=n > 0) for n, step in enumerate(steps)]
    track = Tree(links).track(str(len(steps)))
    expected = np.linalg.multi_dot([np.eye(4), *[matrix(*step) for step in steps]])
    assert matrix(*track.places[0], *track.turns[0]) == pytest.approx(expected, abs=1e-9)


def test_a_loop_in_tf_ends(tmp_path):
    messages = [*link("odom", "base_link", east), *link("base_link", "odom", east, rate_hz=1)]
    assert tracks(write_bag(tmp_path / "run", messages)) == {"robot": course(east)}


def test_the_real_bag_and_motive_export(match_data):
    lab = match_data.parent / "cases" / "lab"
    if not lab.is_dir():
        pytest.skip("no lab recordings beside the match data")
    checks = {"nav2_turtlebot.mcap": [(944.802, 10.23, 7.61), (975.9, 18.95, 10.34)]}
    for name, places in (checks | {"optitrack.csv.gz": [(10, -1.5125, -1.2982)]}).items():
        (rows,) = tracks(lab / name).values()
        for t, *place in places:
            assert [np.interp(t, rows[:, 0], rows[:, axis]) for axis in (1, 2)] == pytest.approx(place, abs=0.006)
