from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from roboscout.cli import service_options as options
from roboscout.cli.options import Config
from roboscout.errors import InputError
from roboscout.service.logs import log


def record(
    context: Context,
    out: Annotated[Path, Option(metavar="FILE", help="A new .mcap file.")],
    seconds: Annotated[float | None, Option(metavar="N", min=0, help="Stop after this long.")] = None,
    frames: options.Frames = None,
    connect: options.Connect = None,
    keys: options.Keys = None,
    insecure: options.Insecure = None,
    config: Config = None,
    ssl: options.Ssl = None,
    ssl_interface: options.SslInterface = None,
    ssl_vision: options.SslVision = None,
    ssl_tracker: options.SslTracker = None,
    ssl_referee: options.SslReferee = None,
    ssl_stream: options.SslStream = None,
    positions: options.Positions = None,
) -> None:
    """Save a live feed until Ctrl-C. It takes frames just as `serve` does."""
    from roboscout.config.settings import load_settings
    from roboscout.service.logs import logging_in_background
    from roboscout.service.recorder import Recorder

    if out.suffix.lower() != ".mcap":
        raise InputError(f"{out}: a recording's name must end in .mcap")
    with logging_in_background():
        with ExitStack() as cleanup:
            recorder = Recorder(load_settings(config, **options.flags(context)), out, cleanup)
            recorder.run(seconds)
        log.info("recorded", frames=recorder.frames, refused=recorder.refusals.by_cause.total())
