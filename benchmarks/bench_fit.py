"""How long `fit` takes, how few labels it needs, and how well one team's models describe another's players."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, run_command
from benchmarks.labelled import CHECK, TRAIN, listed, verdicts
from benchmarks.teaching import only
from roboscout.behaviors.analysis.score import Truth, figures
from roboscout.service.recordings.match_folder import read_truth, write_truth

_FEW = 36
_MOST_CPU_S, _MOST_MB = 150, 650


def run_fit(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    return run_command("fit", "--anew", "--overwrite", *arguments)[1:]


def timed_fit(*arguments: object) -> str:
    return "{:.0f} s, {:.0f} MB".format(*run_fit(*arguments))


def cyrus_only(folder: Path) -> Truth:
    """A folder is named after its left and right teams. HELIOS has no `block` to learn from."""
    sides = [side for side, team in zip(("left", "right"), folder.name.split("_")[1:], strict=True) if team == "cyrus"]
    return Truth(*([x for x in rows if x.team in sides and x.behavior != "block"] for rows in read_truth(folder)))


def first_labels(folder: Path, truth: Truth, count: int, out: Path) -> Path:
    """The match as a user would leave it who stopped labelling one behavior after so many executions."""
    end = sorted(x.end for x in truth.labels if not x.optional)[count - 1]
    labels = [x for x in truth.labels if x.end <= end]
    write_truth(out, Truth(labels, [x._replace(end=min(x.end, end)) for x in truth.scored or () if x.start < end]))
    (out / "match.rcg.gz").symlink_to((folder / "match.rcg.gz").resolve())
    return out


def measure() -> Iterator[Row]:
    if not CHECK:
        yield Row("fit", "skipped: set MATCH_DATA")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for behavior in ("pass", "dribble", "go_to_ball", "block"):
            few = first_labels(TRAIN[1], only(read_truth(TRAIN[1]), behavior, behavior), _FEW, folder / behavior)
            took = timed_fit(few, "--out", folder / "few")
            f1 = figures(verdicts(CHECK, folder / "few"))[behavior].f1
            yield Row(f"{behavior} from {_FEW} labels", f"{took}; F1 {f1:.3f} on other matches")

        # The fits above have compiled the kernels.
        cpu_s, megabytes = run_fit(*TRAIN, "--out", folder / "all")
        title = f"five behaviors from {len(TRAIN)} matches"
        yield Row(title, f"{cpu_s:.0f} s of CPU", f"at most {_MOST_CPU_S}", cpu_s <= _MOST_CPU_S)
        yield Row("  at its peak", f"{megabytes:.0f} MB", f"at most {_MOST_MB}", megabytes <= _MOST_MB)
        yield Row("  F1 on other matches", listed(figures(verdicts(CHECK, folder / "all"))))

        helios = [one for one in TRAIN if "cyrus" not in one.name]
        yield Row(f"four behaviors from {len(helios)} matches", timed_fit(*helios, "--out", folder / "helios"))
        cyrus = [one for one in TRAIN + CHECK if "cyrus" in one.name]
        table = figures(verdicts(cyrus, folder / "helios", truth_of=cyrus_only))
        yield Row(f"fitted on HELIOS alone, scored on Cyrus in {len(cyrus)} matches", listed(table))
