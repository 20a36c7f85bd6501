"""What `fit` makes of 24 labels, what the questions of `teach` are worth, and how long a refit takes.

Labels come from one match of sim2d/check and scores from the others, so the shipped models have seen none of it.
The learner's settings were chosen on sim2d/train and the walkers. `python -m benchmarks.bench_teach` draws the curves.
"""

import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.bench_fit import first_labels
from benchmarks.harness import MATCH_DATA, Row, best_seconds, run_command
from benchmarks.labelled import CHECK, TRAIN, verdicts
from benchmarks.teaching import Play, fitter_for, only, play_2d, score, teach
from roboscout import Recognizer, read_frames
from roboscout.behaviors.analysis.annotations import Annotations
from roboscout.behaviors.analysis.score import Truth, figures
from roboscout.behaviors.fitting.fit import fit_behavior
from roboscout.behaviors.fitting.questions import proposals, questions
from roboscout.behaviors.fitting.tracked_matches import Match, track_matches
from roboscout.behaviors.models.model_file import load_model
from roboscout.config.recognition import RecognitionSettings
from roboscout.config.settings import load_settings
from roboscout.service.recordings.match_folder import read_truth
from roboscout.simulator.lab import Lab
from tests.viewer.teaching import Teach

_SHIPPED = ("block", "dribble", "go_to_ball", "pass")
_FEW, _ANSWERS, _SEEDS = 24, (0, 10, 25, 50, 75, 100), (0, 1)
_PICTURE = Path(__file__).parent.parent / "docs" / "images" / "teaching-curves.png"


class Curve(NamedTuple):
    """F1 at each of _ANSWERS, as the mean over _SEEDS, and that of a full fit on all of the match's labels."""

    title: str
    asked: list[float]
    at_random: list[float]
    whole: float


def _fit_few(source: Path, behavior: str, name: str, out: Path) -> Path:
    with tempfile.TemporaryDirectory() as folder:
        truth = only(play_2d(source).truth, behavior, name)
        run_command("fit", first_labels(source, truth, _FEW, Path(folder)), "--out", out, "--overwrite")
    return out / f"{name}.npz"


def few_labels(folder: Path) -> Iterator[Row]:
    *others, source = CHECK
    plays, settings, renamed = [*map(play_2d, others)], RecognitionSettings(), {}
    for name in _SHIPPED:
        model = load_model(_fit_few(source, name, "new", folder / name))
        renamed[name] = score({"new": model}, name, plays, settings, False)["new"]
        _fit_few(source, name, name, folder / "own")
    each = ", ".join(f"{name} {f1:.3f}" for name, f1 in renamed.items())
    f1 = mean(renamed.values())
    yield Row(f"{_FEW} labels under new names, mean F1", f"{f1:.3f} ({each})", "0.85", f1 >= 0.85)

    before, after = figures(verdicts(others)), figures(verdicts(others, folder / "own"))
    loss, written = max(before[name].f1 - after[name].f1 for name in _SHIPPED), len([*(folder / "own").iterdir()])
    measured = f"{loss:.3f}; {written} of {len(_SHIPPED)} replaced"
    yield Row(f"{_FEW} labels under their own names, largest loss", measured, "0.015", loss <= 0.015)

    # Only one other match of sim2d/check has Cyrus in it. No shipped model knows `unmark`, so sim2d/train can help.
    cyrus, checked = ([one for one in part if "cyrus" in one.name] for part in (TRAIN, CHECK))
    for title, sources, tests in (
        (f"from {source.name}, on the other matches of Cyrus", [source], cyrus + checked[:-1]),
        ("from each match of sim2d/train, on sim2d/check", cyrus, checked),
    ):
        models = {f"m{n}": load_model(_fit_few(x, "unmark", "unmark", folder / x.name)) for n, x in enumerate(sources)}
        f1s = score(models, "unmark", [*map(play_2d, tests)], settings, False).values()
        measured = f"F1 {mean(f1s):.3f}" + f" ({', '.join(f'{x:.3f}' for x in f1s)})" * (len(f1s) > 1)
        yield Row(f"unmark, {_FEW} labels {title}", measured, "0.40", mean(f1s) >= 0.40)
    yield _running_cost(plays[0], folder / cyrus[0].name)


def _running_cost(play: Play, folder: Path) -> Row:
    def runner(behaviors: Path | None) -> object:
        recognizer = Recognizer(behaviors=behaviors)
        return lambda: ([recognizer.update(frame) for frame in play.frames], recognizer.finish())

    added, plain = best_seconds(runner(folder), runner(None), rounds=2, clock=time.process_time)
    return Row("a frame with a model from few labels added", f"{added / plain:.2f} times")


def _curve(title: str, behavior: str, play: Play, tests: Sequence[Play], settings: RecognitionSettings) -> Curve:
    truth, fitter = only(play.truth, behavior, "new"), fitter_for(play, settings.model_copy(update={"fitted": False}))
    tracked = track_matches([Match("match", play.frames, truth)], settings)
    models = {"whole": fit_behavior(tracked, "new").model}
    for seed in _SEEDS:
        for at_random in (False, True):
            taught = teach(fitter, truth, _ANSWERS, seed, at_random)
            models |= {f"m{seed}_{at_random:d}_{answers}": model for answers, model in taught.items()}
    f1 = score(models, behavior, tests, settings, by_time=tracked.is_lasting("new"))
    asked, at_random = ([mean(f1[f"m{seed}_{way}_{n}"] for seed in _SEEDS) for n in _ANSWERS] for way in (0, 1))
    return Curve(title, asked, at_random, f1["whole"])


def _dribble() -> Curve:
    """No shipped network is offered as a start, or five examples would be all that it takes."""
    *others, source = map(play_2d, CHECK)
    return _curve("dribble, 2D league", "dribble", source, others, RecognitionSettings())


def _unmark() -> Curve:
    """On the other matches of Cyrus."""
    *others, source = (play_2d(one) for one in (*TRAIN, *CHECK) if "cyrus" in one.name)
    return _curve("unmark, 2D league", "unmark", source, others, RecognitionSettings())


def _lab(seed: int) -> Play:
    lab = Lab(seed)
    return Play([*lab.frames(600)][::3], Truth(lab.labels()))


def _give_way() -> Curve:
    return _curve("give_way, pairs in the lab", "give_way", _lab(11), [_lab(12)], RecognitionSettings())


def _together() -> Curve:
    groups = MATCH_DATA / "people" / "groups"
    eth, zara = (Play(list(read_frames(groups / name)), read_truth(groups / name)) for name in ("eth", "zara01"))
    return _curve("together, pairs of walkers", "together", eth, [zara], load_settings(groups / "settings.yaml"))


@cache
def curves() -> list[Curve]:
    return [_dribble(), _unmark(), _give_way(), _together()]


def _refit_time(title: str, play: Play, behaviors: Sequence[str]) -> Row:
    """All that the page's worker does, on one core. The first refit also runs the shipped networks."""
    fitter, seconds = fitter_for(play, RecognitionSettings()), []
    for behavior in behaviors:
        truth, began = only(play.truth, behavior, "new"), time.process_time()
        fit = fitter.fit("new", fitter.examples("new", [Annotations(truth.labels[:100], [], [])]))
        fitter.compare(fit), questions(fit), proposals(fit)
        seconds.append(time.process_time() - began)
    measured = ", ".join(f"{name} {s:.1f} s" for name, s in zip(behaviors, seconds, strict=True))
    return Row(f"a refit on ten minutes of {title}", measured, "3 s", max(seconds) <= 3)


def refit_times() -> Iterator[Row]:
    yield _refit_time("22 players", play_2d(CHECK[-1]), ("unmark", "unmark", "go_to_ball", "block"))
    lab = Lab()
    yield _refit_time("the lab", Play([*lab.frames(600)], Truth(lab.labels())), ("follow", "give_way", "stuck"))
    yield _answer_time()


def _answer_time() -> Row:
    """From sending a label to hearing that it is on the disk, while the last one's refit runs."""
    labels, seconds = only(play_2d(CHECK[-1]).truth, "unmark", "unmark").labels[:40], []
    with tempfile.TemporaryDirectory() as out, Teach(out, CHECK[-1]) as server:
        for label in labels:
            began = time.perf_counter()
            if server.add([label], behavior="unmark")["model"]["refitting"]:
                seconds.append(time.perf_counter() - began)
    measured = f"median {1e3 * median(seconds):.0f} ms, longest {1e3 * max(seconds):.0f} ms"
    return Row("saving a label during a refit", measured, "no wait: 0.25 s", max(seconds) <= 0.25)


def curve_rows() -> Iterator[Row]:
    for title, asked, at_random, whole in curves():
        measured = f"F1 {asked[-1]:.3f}; all labels {whole:.3f}; random moments {at_random[-1]:.3f}"
        met = asked[-1] >= whole - 0.03 and asked[-1] > at_random[-1]
        yield Row(f"{title}: 5 examples and 100 answers", measured, "within 0.03 of all, and above random", met)


def measure() -> Iterator[Row]:
    if not CHECK:
        yield Row("teach", "skipped: set MATCH_DATA")
        return
    with tempfile.TemporaryDirectory() as folder:
        yield from few_labels(Path(folder))
    yield from curve_rows()
    yield from refit_times()


def draw() -> None:
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, len(curves()), figsize=(12, 3.2), sharey=True, layout="constrained")
    for panel, curve in zip(panels, curves(), strict=True):
        panel.axhline(curve.whole, color="#586474", linestyle="--", label="full fit on all labels")
        panel.plot(_ANSWERS, curve.asked, "o-", color="#0a7557", label="the page's questions")
        panel.plot(_ANSWERS, curve.at_random, "s-", color="#c77700", label="random moments")
        panel.set(title=curve.title, xlabel="answers, after five examples", ylim=(0, 1.02))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("F1 on other recordings")
    panels[2].legend(frameon=False, loc="lower right")
    figure.savefig(_PICTURE, dpi=110)


if __name__ == "__main__":
    print(*curve_rows(), sep="\n")
    draw()
