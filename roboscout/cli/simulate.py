import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from roboscout.cli.options import Config, Json
from roboscout.cli.service_options import Insecure, Keys
from roboscout.errors import InputError
from roboscout.service.logs import log

if TYPE_CHECKING:
    from roboscout.config.settings import Settings
    from roboscout.simulator.lab import Lab
    from roboscout.simulator.match import Match
    from roboscout.simulator.teams import Team


MAX_GAMES = 1_000_000
_SPEC_HELP = "Who plays blue: shipped, scripted, a folder of policies, or module:function."


def simulate(
    seconds: Annotated[float, Option(metavar="N", help="The length of the match; inf, with --frames.")] = 600,
    seed: Annotated[int, Option(metavar="N", min=0, help="One seed gives one match.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a match folder with true labels.")] = None,
    frames: Annotated[str | None, Option(metavar="EP", help="Send the frames to a daemon instead.")] = None,
    profile: Annotated[str | None, Option(metavar="NAME", help="mobile gives a lab in place of a match.")] = None,
    blue: Annotated[str | None, Option(metavar="SPEC", help=_SPEC_HELP, show_default="shipped")] = None,
    yellow: Annotated[str | None, Option(metavar="SPEC", help="The same for yellow.", show_default="shipped")] = None,
    games: Annotated[
        int | None, Option(metavar="N", min=1, max=MAX_GAMES, help="Play a series, and print who is better.")
    ] = None,
    jobs: Annotated[int | None, Option(metavar="N", min=1, help="With --games.", show_default="one a core")] = None,
    swap_ends: Annotated[bool, Option("--swap-ends", help="Yellow defends the left goal.")] = False,
    players: Annotated[int, Option(metavar="N", min=1, max=11, help="Robots a side.")] = 6,
    policies: Annotated[Path | None, Option(metavar="DIR", help="Policies from `roboscout train`.")] = None,
    scripted: Annotated[bool, Option("--scripted", help="Yellow only chases and shoots.")] = False,
    perfect_camera: Annotated[bool, Option("--perfect-camera", help="No noise, loss, jitter or hidden ball.")] = False,
    stream: Annotated[str, Option(metavar="NAME", help="The stream's name.")] = "default",
    speed: Annotated[str, Option(metavar="X", help="With --frames: times real time, or max.")] = "1",
    wait: Annotated[float, Option(metavar="SECONDS", min=0, help="How long to wait for a daemon.")] = 30,
    keys: Keys = None,
    insecure: Insecure = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Play a match or a series between learned players or your own teams, or run a scripted lab."""
    if games and (out or frames or swap_ends):
        raise InputError("--games swaps the ends itself and keeps only scores: drop --out, --frames and --swap-ends")
    if jobs and not games:
        raise InputError("--jobs is for --games")
    if (out and frames) or not (out or frames or games or blue is not None or yellow is not None):
        raise InputError(
            "give either --out DIR, for a match folder, or --frames EP, to send to a daemon. "
            "For the score alone, give --blue, --yellow or --games."
        )
    if not seconds > 0 or (frames is None and math.isinf(seconds)):
        raise InputError(f"--seconds: expected a length above 0, and a finite one without --frames, not {seconds}")

    from roboscout.cli.lab import lab_for
    from roboscout.config.settings import load_settings
    from roboscout.service.games import Pairing
    from roboscout.simulator.camera import PERFECT, REALISTIC
    from roboscout.simulator.match import Match

    settings = load_settings(config, profile=profile, frames=frames, keys=keys, insecure=insecure)
    given = {"blue": blue, "yellow": yellow, "games": games, "policies": policies}
    match_options = {name: value is not None for name, value in given.items()}
    match_options |= {"players": players != 6, "scripted": scripted, "swap-ends": swap_ends}
    match: Lab | Match | None = lab_for(settings, seed, match_options, not perfect_camera, stream)
    if match is None:
        first, second = _teams(blue, yellow, policies, scripted)
        pairing = Pairing(first, second, players, PERFECT if perfect_camera else REALISTIC, settings, stream)
        if games:
            from roboscout.cli.series import play_series

            play_series(pairing, games, seconds, seed, jobs, as_json)
            return
        match = pairing.match(seed, swap_ends)
    if out:
        count = _write_folder(match, seconds, out, settings)
    elif frames is None and isinstance(match, Match):
        match.play(seconds)
        count = 0
    else:
        from roboscout.service.client import FrameSender
        from roboscout.service.playback import parse_speed, play

        pace = parse_speed(speed)
        with FrameSender(
            settings.frames, lossless=True, keys=settings.keys, insecure=settings.insecure, patience_s=wait
        ) as sender:
            if not sender.connected:
                log.info("waiting for a daemon", frames=settings.frames)
                sender.wait_until_connected()
            count = play(match.frames(seconds), sender, pace)
    score = match.score if isinstance(match, Match) else None
    if as_json:
        print(json.dumps({"seconds": match.seconds, "frames": count, "score": score}))
    else:
        result = f"blue {score['blue']}, yellow {score['yellow']} after" if score else "the lab for"
        print(f"{result} {match.seconds:g} s" + (f"; {count} frames to {out or frames}" if out or frames else ""))


def _teams(blue: str | None, yellow: str | None, policies: Path | None, scripted: bool) -> list["Team"]:
    from roboscout.simulator.teams import Team, find_team

    if scripted and yellow is not None:
        raise InputError("--scripted is short for --yellow scripted: give only one of them")
    specs = blue, "scripted" if scripted else yellow
    if policies and None not in specs:
        raise InputError("--policies is for a side that names no team, and both do")
    unnamed = Team(policies=policies, name=str(policies or "shipped"))
    return [unnamed if spec is None else find_team(spec) for spec in specs]


def _write_folder(match: "Match | Lab", seconds: float, out: Path, settings: "Settings") -> int:
    from roboscout.behaviors.analysis.score import Span, Truth
    from roboscout.cli.lab import with_lab_zones
    from roboscout.frames import DEFAULT_TEAM
    from roboscout.output import WholeFiles
    from roboscout.service.recordings import McapWriter
    from roboscout.service.recordings.forms import match_files
    from roboscout.service.recordings.match_folder import add_truth, has_labels
    from roboscout.simulator import lab

    is_lab, zones_file = isinstance(match, lab.Lab), out / "lab.yaml"
    if out.exists() and (match_files(out) or has_labels(out) or (is_lab and zones_file.exists())):
        raise InputError(f"{out}: this folder holds a match already. Choose another, or remove it first.")
    count = 0
    with WholeFiles() as files:
        with McapWriter(files.open(out / "match.mcap", parents=True)) as writer:
            for frame in match.frames(seconds):
                writer.write(frame)
                count += 1
        labelled = [(name, DEFAULT_TEAM) for name in lab.BEHAVIORS] if isinstance(match, lab.Lab) else match.labelled()
        if is_lab:
            files.open(zones_file, parents=True).write(with_lab_zones(settings))
        spans = [Span(behavior, team, 0.0, match.seconds) for behavior, team in labelled]
        add_truth(files, out, Truth(match.labels(), spans))
    return count
