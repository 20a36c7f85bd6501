import json as jsonlib
import signal
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from roboscout.cli.options import Behaviors, Config, Fitted, Profile
from roboscout.cli.service_options import Connect, Events, Frames, History, Insecure, Keys


def serve(
    frames: Frames = None,
    events: Events = None,
    history: History = None,
    state_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Holds the journal.", show_default="~/.local/state/roboscout")
    ] = None,
    connect: Connect = None,
    keys: Keys = None,
    insecure: Insecure = None,
    metrics: Annotated[str | None, Option(metavar="[HOST:]PORT", help="Serve Prometheus metrics here.")] = None,
    config: Config = None,
    profile: Profile = None,
    behaviors: Behaviors = None,
    fitted: Fitted = None,
    json: Annotated[bool, Option("--json", help="Log in JSON Lines, and print the endpoints once ready.")] = False,
    child: Annotated[bool, Option("--child", hidden=True, help="Print the endpoints; stop when stdin closes.")] = False,
) -> None:
    """Run the daemon: frames in, events out. SIGHUP reloads the behaviors."""
    # A reload that is asked for while the daemon starts must not end it.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    from roboscout.config.settings import load_settings
    from roboscout.service.daemon.daemon import Daemon
    from roboscout.service.logs import logging_in_background

    read_settings = partial(
        load_settings,
        config,
        frames=frames,
        events=events,
        history=history,
        state_dir=state_dir,
        connect=connect or None,
        keys=keys,
        insecure=insecure,
        metrics=metrics,
        profile=profile,
        behaviors=behaviors,
        fitted=fitted,
    )
    with logging_in_background(json), ExitStack() as cleanup:
        daemon = Daemon(read_settings, cleanup)
        if child:
            daemon.reactor.stop_at_end_of(sys.stdin.fileno())
        if json or child:
            print(jsonlib.dumps(daemon.addresses), flush=True)
        daemon.run()
