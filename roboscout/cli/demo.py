from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated

from typer import Option

from roboscout.cli.options import Behaviors, Config, Fitted, Json, Profile
from roboscout.service.logs import log


def demo(
    seconds: Annotated[float, Option(metavar="N", min=0, help="Length of the match, or inf.")] = 120,
    seed: Annotated[int, Option(metavar="N", min=0, help="One seed gives one match.")] = 0,
    players: Annotated[int, Option(metavar="N", min=1, max=11, help="Robots a side.")] = 6,
    policies: Annotated[Path | None, Option(metavar="DIR", help="Policies from `roboscout train`.")] = None,
    speed: Annotated[str, Option(metavar="X", help="Times real time, or max.")] = "1",
    config: Config = None,
    profile: Profile = None,
    behaviors: Behaviors = None,
    fitted: Fitted = None,
    json: Json = False,
) -> None:
    """Watch a simulated match, or with --profile mobile a lab, through a real daemon.

    Prints what is recognized, or with --json every event.
    """
    from roboscout.cli.event_lines import print_event
    from roboscout.cli.lab import lab_for, with_lab_zones
    from roboscout.config.settings import load_settings
    from roboscout.frames import DEFAULT_STREAM
    from roboscout.service.client import EventSubscriber, FrameSender, read_status
    from roboscout.service.launcher import temporary_daemon
    from roboscout.service.playback import paced, parse_speed
    from roboscout.service.viewer.process import Ending, viewer_process
    from roboscout.simulator.match import Match

    pace = parse_speed(speed)
    settings = load_settings(config, profile=profile, behaviors=behaviors, fitted=fitted)
    keys = settings.keys
    match_options = {"players": players != 6, "policies": policies is not None}
    scene = lab_for(settings, seed, match_options, True, DEFAULT_STREAM) or Match(seed, players, policies)
    given = {"config": config, "profile": profile, "behaviors": behaviors}
    arguments = [f"--{name}={value}" for name, value in given.items() if value]
    arguments += [] if fitted is None else ["--fitted" if fitted else "--written"]

    def ending() -> Ending:
        if isinstance(scene, Match):
            return Ending(last_seq, "Full time", ", ".join(f"{team} {goals}" for team, goals in scene.score.items()))
        return Ending(last_seq, "Demo over", "")

    with ThreadPoolExecutor() as pool, ExitStack() as cleanup:
        if isinstance(scene, Match):
            # On a first run, the daemon and the simulator compile side by side.
            warmed_up = pool.submit(scene.warm_up)
            daemon = cleanup.enter_context(temporary_daemon(*arguments))
            warmed_up.result()
        else:
            with NamedTemporaryFile(suffix=".yaml", buffering=0) as file:
                file.write(with_lab_zones(settings))
                daemon = cleanup.enter_context(temporary_daemon(f"--config={file.name}"))
        viewer = viewer_process(daemon.events, *([f"--config={config}"] if config else []), ending=ending)
        log.info(f"watch the {'match' if isinstance(scene, Match) else 'lab'} at {cleanup.enter_context(viewer)}")
        kind = None if json else "recognized"
        subscriber = cleanup.enter_context(EventSubscriber(daemon.events, from_start=True, kind=kind, keys=keys))
        sender = cleanup.enter_context(FrameSender(daemon.frames, lossless=True, keys=keys))

        for frame in paced(scene.frames(seconds), pace):
            sender.send(frame)
            while event := subscriber.receive(0):
                print_event(event, json)
        sender.end_stream(DEFAULT_STREAM)
        sender.flush()
        last_seq = read_status(daemon.history, keys=keys).seq
        for event in subscriber.until(last_seq):
            print_event(event, json)
    if isinstance(scene, Match):
        log.info("full time", **scene.score)
