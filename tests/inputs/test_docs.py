"""The examples in feeds.md and recordings.md run."""

import shlex

from tests.inputs.league import film, in_play, write_log
from tests.inputs.samples import read
from tests.scenes import ATTACK
from tests.service.daemon_process import DaemonProcess, wait_for
from tests.test_docs import blocks, page


def test_the_recordings_examples(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual, match = page("recordings.md"), tmp_path / "matches" / "final"
    recording, labels, scored = blocks(manual, "csv")
    assert ["ball" in frame for frame in read(tmp_path / "a.csv", recording)] == [True, False]

    match.mkdir(parents=True)
    (match / "labels.csv").write_text(labels)
    (match / "scored.csv").write_text(scored)
    for folder in (tmp_path, match):
        write_log(folder / "match.log.gz", in_play(film(ATTACK)))
    summary, events, scores = (cli(*shlex.split(line)[1:]).stdout for line in blocks(manual, "sh")[0].splitlines())
    assert "Who passes to whom" in summary and scores.split()[-2:] == ["mean", "1.000"]

    names = {}
    exec(blocks(manual, "python")[0], names)
    assert [event.to_json() for event in names["events"]] == events.splitlines()


def test_the_feed_example(tmp_path):
    with DaemonProcess(tmp_path) as daemon:
        example = blocks(page("feeds.md"), "python")[0].replace("tcp://127.0.0.1:5555", daemon.frames)
        wait_for(lambda: exec(example, {}) or daemon.status().streams)
        assert daemon.status().streams["default"]["frames"] >= 1
