"""Whatever is in a file, a reader gives sound frames or an InputError."""

import gzip
import math
import sqlite3
import tempfile
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roboscout import InputError, read_frames
from roboscout.behaviors.analysis.score import Truth
from roboscout.frames import Frame, pack_frame
from roboscout.service.recordings import files
from roboscout.service.recordings.match_folder import annotations_of, read_truth
from roboscout.service.recordings.notices import held_notices
from tests.inputs import bags, league
from tests.inputs.samples import as_dicts, csv_text, json_show, jsonl, motive_text, read, show, write_mcap
from tests.scenes import ATTACK


def bag_seeds(folder):
    """A robot in /tf, and one with odometry and a slow localizer."""
    messages = [
        bags.static("map", "a/odom", (1, 2, 3)),
        *bags.link("a/odom", "a/base_link", lambda t: (t, 0, t), end=1.8),
        *bags.link("odom", "b/base_link", lambda t: (0, t, 0), "/b/odom", bags.ODOMETRY, end=0.3, rate_hz=20),
        *bags.link("map", "", lambda t: (1, t, 0), "/b/pose", bags.POSE, rate_hz=2),
        (1, "/chatter", bags.TEXT, "hello"),
    ]
    forms = {"a.bag": "ros1", "lz4.bag": "ros1 lz4", "a.db3": "db3", "ros.mcap": "mcap", "zstd.mcap": "mcap storage"}
    for name, form in forms.items():
        path = bags.write_bag(folder / form, messages, form)
        file = next(path.glob(f"*{Path(name).suffix}")) if path.is_dir() else path
        if form == "db3":
            # With small pages and no definitions, most of its bytes matter.
            with closing(sqlite3.connect(file)) as database:
                database.executescript("DROP TABLE message_definitions; PRAGMA page_size = 512; VACUUM")
        yield name, file.read_bytes()


def seeds():
    """A small valid file of each form."""
    frames, pictures = ATTACK.frames(1)[:3], league.film(ATTACK)[:6]
    packets = league.in_play([*pictures, *league.film(ATTACK, 1)[:3], pictures[0].tracked()])
    with tempfile.TemporaryDirectory() as folder:
        mcap = write_mcap(Path(folder, "a.mcap"), frames).read_bytes()
        of_bags = dict(bag_seeds(Path(folder)))
    return of_bags | {
        "text.rcg": f"ULG6\n(playmode 1 play_on)\n{show(1)}{show(2)}".encode(),
        "json.rcg": f'[\n{{"playmode":{{"time":1,"mode":"play_on"}}}},\n{json_show(1)}{json_show(2)}]'.encode(),
        "a.jsonl": jsonl(frames).encode(),
        "a.jsonl.gz": gzip.compress(jsonl(frames).encode(), mtime=0),
        "a.csv": csv_text(frames).encode(),
        "wide.csv": b"Time (s),a_x,a_y,a_z,a_yaw_deg,ball x,ball y\n0,1,2,0,90,3,4\n0.1,,,,,3,4\n",
        "turns.csv": b"t_ms;a.x (mm);a.y (mm);a.z (mm);a.qx;a.qy;a.qz;a.qw\n0;1;2;3;0;0;0,6;0,8\n9;900;2;3;0;0;0;1\n",
        "motive.csv": motive_text({"a": lambda t: (t, 1, 2)}, [0, 1], rotation="XYZ").encode(),
        "a.mcap": mcap,
        "a.log": league.log_bytes(packets),
        "labels.csv": b"behavior;team;id;start;end;target_id;optional\npass;blue;3;0,5;1,5;5;0\n",
        "answers.csv": b"behavior,team,id,start,end,target_id,answer\npass,blue,3,0.5,1.5,,yes\n",
    }


SEEDS = seeds()


def assert_sound(frame):
    """The wire format's decoder is the judge of what a frame may hold."""
    assert Frame.unpack(pack_frame(frame)).robots == frame.robots
    assert frame.poses.shape == (len(frame.robots), 3) and frame.poses.flags.c_contiguous


def check_file(path, content):
    path.write_bytes(content)
    with held_notices(), warnings.catch_warnings(action="error", category=RuntimeWarning):
        try:
            if path.name == "labels.csv":
                assert all(label.start <= label.end for label in read_truth(path.parent).labels)
            elif path.name == "answers.csv":
                assert all(x.start <= x.end for x in annotations_of(path.parent, Truth([]), [], [], 0, 0).answers)
            else:
                for frame in read_frames(path):
                    assert_sound(frame)
        except InputError as error:
            assert str(path) in str(error)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


pieces = st.binary(max_size=4) | st.sampled_from(
    [b"nan", b"1e999", b"-1", b"\n", b'"', b"(", b";", b"9" * 30, b"\xff" * 8]
)


@pytest.mark.parametrize("name", SEEDS)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), pieces), min_size=1, max_size=4))
def test_a_damaged_file(folder, name, edits):
    content = bytearray(SEEDS[name])
    for where, length, piece in edits:
        start = int(where * len(content))
        content[start : start + length] = piece
    check_file(folder / name, content)


@given(text=st.text("ab\r\n", max_size=30), block=st.integers(1, 8))
def test_lines_do_not_depend_on_where_blocks_end(folder, text, block):
    (folder / "lines").write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_BLOCK_BYTES", block)
        assert list(files.read_lines(folder / "lines")) == list(enumerate(text.encode().splitlines(), 1))


coordinates = st.floats(-1e6, 1e6)
poses = st.tuples(coordinates, coordinates, coordinates | st.just(math.nan))
robots = st.dictionaries(st.tuples(st.sampled_from(["blue", "Grün"]), st.integers(0, 2**31 - 1)), poses, min_size=1)


@given(moments=st.dictionaries(st.floats(-1e12, 1e12), robots, min_size=1, max_size=3))
def test_each_form_keeps_every_digit(folder, moments):
    frames = [Frame(t, tuple(seen), np.array([*seen.values()]), (1.0, t % 7)) for t, seen in sorted(moments.items())]
    assert read(write_mcap(folder / "b.mcap", frames)) == as_dicts(frames)
    assert read(folder / "b.jsonl", jsonl(frames)) == as_dicts(frames)
    assert read(folder / "b.csv", csv_text(frames)) == as_dicts(frames)


odd = st.floats(-2, 2) | st.sampled_from([0.0, math.nan, math.inf, 1e6, -1e6, 1e300, 5e-324])
ros_frames = st.sampled_from(
    [
        "",
        "/",
        "map",
        "odom",
        "base_link",
        "a/odom",
        "a/base_link",
        "a_base_link",
        "ball",
        "\N{SUPERSCRIPT TWO}",
        "x" * 99,
    ]
)
ros_topics = st.sampled_from(
    [(x, bags.TF) for x in ("/tf", "/tf_static", "/a/tf")]
    + [(x, bags.POSE) for x in ("/a/pose", "/pose", "/")]
    + [(x, bags.ODOMETRY) for x in ("/a/odom", "/odom")]
)
stamps = st.sampled_from([0, 0.5, 100, 2e9, -5])
# A run of messages: its topic, frames, first stamp, first log time, length, period, place and rotation.
ros_runs = st.tuples(
    *(ros_topics, ros_frames, ros_frames, stamps, st.sampled_from([0, 1, 30]), st.sampled_from([1, 2, 12])),
    *(st.sampled_from([0, 0.1, 2]), st.tuples(odd, odd, odd), st.tuples(odd, odd, odd, odd)),
)


@given(st.lists(ros_runs, min_size=1, max_size=6))
def test_any_poses_in_a_bag_give_sound_frames_or_a_refusal(folder, runs):
    messages = [
        (log_s + n * period_s, *topic, [(stamp + n * period_s, parent, child, (x + n / 10, y, z), None, turn)])
        for topic, parent, child, stamp, log_s, count, period_s, (x, y, z), turn in runs
        for n in range(count)
    ]
    (path := folder / "poses.bag").unlink(missing_ok=True)
    check_file(path, bags.write_bag(path, messages, "ros1").read_bytes())


places = st.floats(-2, 2) | st.sampled_from([math.nan, math.inf, 1e30, 900.0])
steps = st.floats(-0.02, 0.05) | st.sampled_from([0.0, 1e-300, 5.0, -5.0, 1e9])
sightings = st.lists(
    st.tuples(st.just("blue"), st.sampled_from([0, 1, 63, 64, None]), places, places, places), max_size=4
)
balls = st.lists(st.tuples(places, places, places), max_size=3)


@given(st.lists(st.tuples(st.integers(0, 2), steps, sightings, balls), max_size=40))
def test_any_sequence_of_pictures_gives_sound_frames(packets):
    """Sound pictures come before and after, since no frame is made until the cameras and robots are known."""
    steady = [(0, 1 / 60, [("blue", 5, 3.0, 3.0, 0.0)], [])] * 40
    packets = [*steady, *packets, *steady, *steady]
    times = np.cumsum([step for _, step, _, _ in packets]).tolist()
    pictures = [league.Picture(camera, n, times[n], *seen) for n, (camera, _, *seen) in enumerate(packets)]
    frames = league.decode(picture.packet() for picture in pictures)
    for frame in frames:
        assert_sound(frame)
        assert all(number < 64 for _, number in frame.robots)
        assert np.abs([*frame.poses[:, :2].flat, *(frame.ball or ())]).max(initial=0) < 1000
    # A camera whose clock leapt while another was heard keeps the stream's time, not its own.
    assert frames[-1].t - frames[-31].t == pytest.approx(30 / 60, abs=0.02)
    assert frames[-1].robots == (("blue", 5),) and frames[-1].poses[0].tolist() == pytest.approx([3, 3, 0])
    if all(0 <= step < 0.1 for _, step, _, _ in packets):
        assert frames[-1].t > times[-10]
    if times == sorted(times):
        assert [frame.t for frame in frames] == sorted({frame.t for frame in frames})
