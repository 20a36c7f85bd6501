"""From an unlabelled recording to a model that `analyze` runs, in a browser."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from roboscout.behaviors.analysis.score import Truth, figures, judge
from roboscout.events import Event
from roboscout.simulator.lab import Lab
from tests.fitting.yard import ROBOTS, Yard
from tests.viewer.pages import (
    TEAM,
    click_field,
    frames_with_markup,
    row,
    rows,
    seek,
    settle,
)
from tests.viewer.teaching import Teach, saved


def write_frames(path, frames):
    path.write_text("".join(json.dumps(frame.to_dict()) + "\n" for frame in frames))
    return path


@pytest.fixture(scope="module")
def yard():
    return Yard(60, seed=3)


def expect_said(page, words):
    expect(page.locator("#said")).to_contain_text(words)


def expect_counts(page, labels, answers):
    expect(page.locator("#counts")).to_contain_text(f"{labels} label{'s' * (labels != 1)} · {answers} answer")


def forget_failed_requests(page):
    page.errors[:] = [error for error in page.errors if not error.startswith("Failed to load resource")]


def answer_questions(page, labels, count, give):
    """As one would who knows the true labels."""
    for number in range(count):
        expect(page.locator("#question")).to_contain_text("Is this")
        robot, target = (page.locator(f"#{name} option:checked").inner_text() for name in ("actor", "target"))
        middle = sum(float(page.input_value(f"#{edge}")) for edge in ("start", "end")) / 2
        own = [x for x in labels if robot.endswith(f"{x.team} {x.id}".removeprefix("default "))]
        give(any(x.start <= middle <= x.end and target in ("none", x.target_id) for x in own))
        expect(page.locator("#counts")).to_contain_text(f" {number + 1} answer")
        settle(page)


def f1_of_the_command(page, cli, labels):
    command = shlex.split(page.locator("#command").inner_text())
    assert command[:2] == ["roboscout", "analyze"]
    lines = cli(*command[1:], "--json").stdout.splitlines()
    events = [
        Event(**{key: value for key, value in json.loads(line).items() if key in Event.__struct_fields__})
        for line in lines
    ]
    return figures([judge(Truth(labels), events)])[labels[0].behavior].f1


def test_by_mouse_with_a_kill_and_a_reload(page, yard, cli, tmp_path):
    recording = write_frames(tmp_path / "monday's yard.jsonl", yard.frames(hz=10))
    before, folder = recording.read_bytes(), tmp_path / "out" / "monday's yard"
    loops = [label for label in yard.labels if label.behavior == "loop_left"]
    with Teach(tmp_path / "out", recording) as teach:
        page.goto(teach.address)
        expect_counts(page, 0, 0)
        page.click("#save")
        expect_said(page, "Pick a robot first")
        page.fill("#name", "Loop_Left")
        for number, label in enumerate(loops[:5], 1):
            seek(page, label.start)
            click_field(page, *yard.poses[round(label.start * 120), ROBOTS.index(label[1:3]), :2])
            page.click("#mark-start")
            seek(page, label.end)
            page.click("#mark-end")
            page.click("#save")
            expect_counts(page, number, 0)
            if number == 2:
                teach.kill()
                expect(page.locator("#notice")).to_contain_text("teach is not running")
                assert len(saved(folder, "labels")) == 2
                teach.start()
                expect(page.locator("#notice")).to_be_hidden()
        assert [(x[0], x[1], int(x[2]), float(x[3])) for x in saved(folder, "labels")] == [
            (*x[:3], pytest.approx(x.start, abs=0.002)) for x in loops[:5]
        ]

        page.reload()
        expect_counts(page, 5, 0)
        page.click("#undo")
        expect_counts(page, 4, 0)
        page.click("#redo")
        expect(page.locator("#shares")).to_contain_text("Recall")
        expect(row(page, "proposed").first).to_be_visible()
        page.click("#ask")
        answer_questions(page, loops, 8, lambda right: page.click("#yes" if right else "#no"))
        page.click("#write")
        expect_said(page, "Wrote")
        assert f1_of_the_command(page, cli, loops) > 0.85
        page.goto("about:blank")
    assert recording.read_bytes() == before
    assert len(saved(folder, "answers")) == 8
    forget_failed_requests(page)


def test_a_pair_behavior_by_keyboard_with_a_kill_and_a_reload(page, cli, tmp_path):
    lab = Lab(1)
    frames = [*lab.frames(150)][::3]
    recording, folder = write_frames(tmp_path / "lab.jsonl", frames), tmp_path / "out" / "lab"
    yields = [label._replace(behavior="yield") for label in lab.labels() if label.behavior == "give_way"]
    keys = page.keyboard

    def press_until(key, selector, words):
        for _ in range(12):
            settle(page)
            if page.locator(f"{selector} option:checked").inner_text() == words:
                return
            keys.press(key)
        raise AssertionError(words)

    with Teach(tmp_path / "out", recording) as teach:
        page.goto(teach.address)
        expect_counts(page, 0, 0)
        keys.press("b")
        keys.type("yield\n")
        now = 0
        for number, label in enumerate(yields[:3], 1):
            press_until("j", "#actor", label.id)
            press_until("t", "#target", label.target_id)
            for t, key in ((round(label.start), "i"), (round(label.end), "o")):
                for step in ["Shift+ArrowRight"] * ((t - now) // 10) + ["ArrowRight"] * ((t - now) % 10):
                    keys.press(step)
                keys.press(key)
                now = t
            keys.press("a")
            expect_counts(page, number, 0)
        teach.kill()
        keys.press("z")
        expect_said(page, "teach is not running")
        teach.start()
        page.reload()
        expect_counts(page, 3, 0)
        assert [(x[2], x[5]) for x in saved(folder, "labels")] == [(x.id, x.target_id) for x in yields[:3]]

        keys.press("q")
        answer_questions(page, yields, 3, lambda right: keys.press("y" if right else "n"))
        keys.press("w")
        expect_said(page, "Wrote")
        assert f1_of_the_command(page, cli, yields) > 0.8
        page.goto("about:blank")
    forget_failed_requests(page)


def test_events_are_judged_and_labels_edited_in_two_tabs_with_names_as_text(page, browser, tmp_path):
    recording, folder = (
        write_frames(tmp_path / "<b id=bold>.jsonl", frames_with_markup()),
        tmp_path / "o" / "<b id=bold>",
    )
    with Teach(tmp_path / "o", recording) as teach, browser.new_page() as other:
        page.goto(teach.address)
        row(page, f"{TEAM} 3: pass").click()
        expect(page.locator("#question")).to_contain_text("pass")
        page.select_option("#target", "__proto__ 2")
        page.keyboard.press("y")
        expect_counts(page, 1, 2)
        (label,) = saved(folder, "labels")
        assert (*label[:3], label[5]) == ("pass", TEAM, "3", "2")
        assert [x[6] for x in saved(folder, "answers")] == ["yes", "no"]
        page.keyboard.press("z")
        expect_counts(page, 0, 0)
        row(page, f"{TEAM} 3: pass").click()
        page.keyboard.press("u")
        expect(row(page, "unsure")).to_have_count(1)
        assert saved(folder, "labels")[0][6] == "1"

        # The other tab has the label in hand while this one changes it.
        other.goto(teach.address)
        row(other, "unsure").click()
        row(page, "unsure").click()
        settle(page)  # The next frame puts the label's times into the fields.
        page.fill("#start", "0.25")
        page.click("#save")
        expect(row(other, f"0:00.3 {TEAM} 3: pass")).to_contain_text("label")
        other.click("#remove")
        expect_said(other, "another tab")
        assert [(x[3], x[6]) for x in saved(folder, "labels")] == [("0.25", "0")]
        assert saved(folder, "answers") == []

        row(page, ": shoot").click()
        page.click("#no")
        expect(row(page, "wrong")).to_have_count(1)
        page.fill("#name", "pass")
        page.fill("#start", "0")
        page.fill("#end", "2")
        page.click("#complete")
        expect(page.locator("#stretches")).to_contain_text("2 fully labelled stretches")
        assert sorted(saved(folder, "scored")) == [["pass", team, "0.0", "2.0"] for team in (TEAM, "__proto__")]
        page.select_option("#outcomes", "taught")
        expect(rows(page)).to_have_count(1)
        rows(page).click()
        page.keyboard.press("x")
        expect(rows(page)).to_have_count(0)
        assert saved(folder, "labels") == []
        assert page.locator("#bold, img").count() == 0
        assert page.evaluate("window.ran") is None
        page.set_viewport_size({"width": 390, "height": 844})
        page.evaluate("scrollTo(0, 0)")
        page.locator("#teach-body").evaluate("body => body.scrollTo(0, 0)")
        expect(page.locator("#yes")).to_be_in_viewport(ratio=1)
        page.goto("about:blank")
