import json
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from roboscout.cli.options import Json
from roboscout.service.logs import log

if TYPE_CHECKING:
    from roboscout.output import WholeFiles
    from roboscout.simulator.training.trainer import Lesson, Result


_METHOD_HELP = (
    "q-learning, q-deterministic, q-constant, q-visits, value-iteration, q-iteration, policy-iteration, approximate, "
    "policy-search, or all. Several are compared, each in DIR/NAME."
)


def train(
    out: Annotated[Path, Option(metavar="DIR", help="Where policies and learning curves go.")],
    skills: Annotated[
        list[str] | None, Argument(help="Skills, or `choice` for the choice among them.", show_default="all")
    ] = None,
    method: Annotated[list[str] | None, Option(metavar="NAME", help=_METHOD_HELP, show_default="q-learning")] = None,
    episodes: Annotated[
        int | None, Option(metavar="N", min=1, help="For each policy.", show_default="as for the shipped ones")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="One seed gives one set of policies.")] = 0,
    jobs: Annotated[int | None, Option(metavar="N", min=1, help="Processes.", show_default="one a core")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace policies that are in DIR.")] = False,
    as_json: Json = False,
) -> None:
    """Train the simulated players."""
    from roboscout.output import WholeFiles, errors_naming
    from roboscout.simulator.training.course import plan_course

    lessons = plan_course(skills or [], method or ["q-learning"], episodes, seed, out, overwrite)
    with WholeFiles() as files:
        picture = find_spec("matplotlib") and files.open(out / "curves.png", parents=True)
        results = _run_with_progress(lessons, files, jobs)
        if picture:
            # On a full disk, matplotlib fails to save its list of fonts, and names no file.
            with errors_naming(out / "curves.png"):
                from roboscout.simulator.training.curves import plot_curves

                plot_curves(results, picture)

    if as_json:
        print(*(json.dumps(asdict(result)) for result in results), sep="\n")
    else:
        _print_rates(results)
    if picture:
        log.info("plotted the learning curves", file=str(out / "curves.png"))
    else:
        log.warning("no learning curves were plotted: pip install 'roboscout[plot]'")


def _run_with_progress(lessons: list["Lesson"], files: "WholeFiles", jobs: int | None) -> list["Result"]:
    from rich.console import Console
    from rich.progress import Progress

    from roboscout.simulator.training.course import run_course

    console, results = Console(stderr=True), []
    # No refresh thread, because worker processes are forked while the bars show.
    with Progress(console=console, auto_refresh=False, disable=not console.is_terminal, redirect_stdout=False) as bars:
        tasks = [bars.add_task(f"{lesson.name}, {lesson.method}", total=lesson.episodes) for lesson in lessons]

        def show(index: int, used: int) -> None:
            bars.update(tasks[index], completed=used, refresh=used != bars.tasks[index].completed)

        for result in run_course(lessons, files, jobs, show):
            results.append(result)
            if not console.is_terminal:
                log.info("trained", policy=result.name, method=result.method, done=f"{len(results)}/{len(lessons)}")
    return results


def _print_rates(results: list["Result"]) -> None:
    print(f"{'':50}{'success':^30} {'value of a start':^21}".rstrip())
    print(f"{'policy':15}{'method':17}{'episodes':>10}{'trials':>8}  trained  random  untrained   exact direct  TD(0)")
    for row in results:
        rates = f"{row.success:9.1%}{row.random_success:8.1%}{row.untrained_success:11.1%}"
        values = "".join(f"{value:7.2f}" for value in row.value.values())
        print(f"{row.name:15}{row.method:17}{row.episodes:10,}{row.trials:8,}{rates} {values}")
