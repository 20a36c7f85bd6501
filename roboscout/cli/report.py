"""`roboscout report`"""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from roboscout.cli import batches
from roboscout.cli.options import Behaviors, Config, Fitted, Profile
from roboscout.cli.service_options import Positions
from roboscout.errors import InputError


def report(
    recordings: Annotated[
        list[Path],
        Argument(
            metavar="RECORDING...",
            help="A recording, or a match folder, whose labels are then scored. With --team, any number, or folders.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE.html", help="Where to write the page.")],
    team: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Write one brief on this team. Repeat it for a team that has several names."),
    ] = None,
    stream: Annotated[str | None, Option(metavar="NAME", help="Only this stream.", show_default="all")] = None,
    config: Config = None,
    profile: Profile = None,
    behaviors: Behaviors = None,
    fitted: Fitted = None,
    positions: Positions = None,
    jobs: batches.Jobs = None,
    scheduler: batches.Scheduler = None,
) -> None:
    """Write a match report with playback, or a brief on one team: an HTML file that opens offline."""
    from roboscout.service.logs import log
    from roboscout.service.recordings.forms import find_recordings

    job = batches.make_job(config, profile, behaviors, fitted, positions)
    paths = find_recordings(recordings)
    if team:
        from roboscout.service.batch_pool import run_all
        from roboscout.service.viewer.brief import scout_recording, write_brief
        from roboscout.service.viewer.packing import html_file

        with html_file(out) as file:
            outcomes = run_all(
                partial(scout_recording, names=team, stream=stream), paths, job, jobs=jobs, scheduler=scheduler
            )
            write_brief(file, list(batches.with_progress(paths, outcomes)), team, stream)
    elif len(paths) > 1:
        raise InputError(
            f"a report shows one recording, and these are {len(paths)}\n"
            "  For a brief on a team over all of them, add --team NAME."
        )
    else:
        from roboscout.service.viewer.report import write_report

        write_report(paths[0], out, job, stream)
    log.info("report written", file=str(out), megabytes=round(out.stat().st_size / 1e6, 2))
