import json as jsonlib
import shutil
import signal
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from roboscout.cli import service_options as options
from roboscout.cli.options import Behaviors, Config, Fitted, Profile
from roboscout.processes import HANGUP, stop_when_stdin_closes


def serve(
    context: Context,
    frames: options.Frames = None,
    events: options.Events = None,
    history: options.History = None,
    state_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Holds the journal.", show_default="~/.local/state/roboscout")
    ] = None,
    connect: options.Connect = None,
    keys: options.Keys = None,
    insecure: options.Insecure = None,
    metrics: Annotated[str | None, Option(metavar="[HOST:]PORT", help="Serve Prometheus metrics here.")] = None,
    config: Config = None,
    profile: Profile = None,
    behaviors: Behaviors = None,
    fitted: Fitted = None,
    ssl: options.Ssl = None,
    ssl_interface: options.SslInterface = None,
    ssl_vision: options.SslVision = None,
    ssl_tracker: options.SslTracker = None,
    ssl_referee: options.SslReferee = None,
    ssl_stream: options.SslStream = None,
    positions: options.Positions = None,
    json: Annotated[bool, Option("--json", help="Log in JSON Lines, and print the endpoints once ready.")] = False,
    child: Annotated[bool, Option("--child", hidden=True, help="Print the endpoints; stop when stdin closes.")] = False,
    temporary: Annotated[bool, Option("--temporary", hidden=True, help="For the demo: removes --state-dir.")] = False,
) -> None:
    """Run the daemon: frames in, events out. SIGHUP reloads the behaviors."""
    # A reload that is asked for while the daemon starts must not end it.
    for number in HANGUP:
        signal.signal(number, signal.SIG_IGN)
    with ExitStack() as cleanup:
        if child and temporary and state_dir:
            cleanup.callback(shutil.rmtree, state_dir, ignore_errors=True)
        if child:
            stop_when_stdin_closes()
        from roboscout.config.settings import load_settings
        from roboscout.service.daemon.daemon import Daemon
        from roboscout.service.logs import logging_in_background

        cleanup.enter_context(logging_in_background(json))
        daemon = Daemon(partial(load_settings, config, **options.flags(context)), cleanup, demo=temporary)
        if json or child:
            print(jsonlib.dumps(daemon.addresses), flush=True)
        daemon.run()
