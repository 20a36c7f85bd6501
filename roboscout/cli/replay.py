from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from roboscout.cli.options import Config, Profile
from roboscout.cli.service_options import Frames, Insecure, Keys, Positions
from roboscout.service.logs import log


def replay(
    recording: Annotated[Path, Argument(help="A recording or a match folder.")],
    frames: Frames = None,
    speed: Annotated[str, Option(metavar="X", help="Times real time, or max. No speed loses a frame.")] = "1",
    stream: Annotated[str | None, Option(metavar="NAME", help="Send under this stream name.")] = None,
    profile: Profile = None,
    positions: Positions = None,
    bind: Annotated[bool, Option("--bind", help="Bind the endpoint, for `serve --connect`.")] = False,
    wait: Annotated[float, Option(metavar="SECONDS", min=0, help="How long to wait for a daemon.")] = 30,
    keys: Keys = None,
    insecure: Insecure = None,
    config: Config = None,
) -> None:
    """Send a recording to a daemon."""
    from roboscout.config.settings import load_settings
    from roboscout.service.client import FrameSender
    from roboscout.service.playback import parse_speed, play
    from roboscout.service.recordings import read_frames

    pace = parse_speed(speed)
    settings = load_settings(config, frames=frames, positions=positions, keys=keys, insecure=insecure)
    source = read_frames(
        recording, stream=stream, profile=profile, positions=settings.positions, bodies=settings.bodies
    )
    # A bad file is reported before any wait for a daemon.
    first = list(filter(None, [next(source, None)]))
    with FrameSender(
        settings.frames, lossless=True, bind=bind, keys=settings.keys, insecure=settings.insecure, patience_s=wait
    ) as sender:
        if not sender.connected:
            log.info("waiting for a daemon", frames=settings.frames)
            sender.wait_until_connected()
        log.info("replayed", frames=play(chain(first, source), sender, pace))
