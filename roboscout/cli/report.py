from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from roboscout.cli.batches import make_job
from roboscout.cli.options import Behaviors, Config, Fitted, Profile
from roboscout.cli.service_options import Positions


def report(
    recording: Annotated[Path, Argument(help="A recording, or a match folder, whose labels are then scored.")],
    out: Annotated[Path, Option(metavar="FILE.html", help="Where to write the page.")],
    stream: Annotated[str | None, Option(metavar="NAME", help="Only this stream.", show_default="all")] = None,
    config: Config = None,
    profile: Profile = None,
    behaviors: Behaviors = None,
    fitted: Fitted = None,
    positions: Positions = None,
) -> None:
    """Write a match report: one HTML file with playback, passes, shots and marking, which opens offline."""
    import structlog

    from roboscout.service.viewer.report import write_report

    write_report(recording, out, make_job(config, profile, behaviors, fitted, positions), stream)
    structlog.get_logger().info("report written", file=str(out), megabytes=round(out.stat().st_size / 1e6, 2))
