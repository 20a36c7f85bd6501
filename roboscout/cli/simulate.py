import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from roboscout.cli.options import Json
from roboscout.errors import InputError

if TYPE_CHECKING:
    from roboscout.simulator.match import Match


def simulate(
    seconds: Annotated[float, Option(metavar="N", help="The length of the match.")] = 600,
    seed: Annotated[int, Option(metavar="N", min=0, help="One seed gives one match.")] = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a match folder with true labels.")] = None,
    players: Annotated[int, Option(metavar="N", min=1, max=11, help="Robots a side.")] = 6,
    policies: Annotated[Path | None, Option(metavar="DIR", help="Policies from `roboscout train`.")] = None,
    scripted: Annotated[bool, Option("--scripted", help="Yellow only chases and shoots.")] = False,
    perfect_camera: Annotated[bool, Option("--perfect-camera", help="No noise, loss, jitter or hidden ball.")] = False,
    as_json: Json = False,
) -> None:
    """Play a match between learned players."""
    if out is None:
        raise InputError("give --out DIR")
    from roboscout.simulator.camera import PERFECT, REALISTIC
    from roboscout.simulator.match import Match

    match = Match(seed, players, policies, PERFECT if perfect_camera else REALISTIC, scripted=scripted)
    _write_folder(match, seconds, out)
    print(json.dumps(match.score))


def _write_folder(match: "Match", seconds: float, out: Path) -> None:
    from roboscout.behaviors.scoring import Label, Span, Truth
    from roboscout.service.recordings import McapWriter
    from roboscout.service.recordings.match_folder import write_truth
    from roboscout.simulator.labels import BEHAVIORS

    out.mkdir(parents=True, exist_ok=True)
    with McapWriter(out / "match.mcap") as writer:
        for frame in match.frames(seconds):
            writer.write(frame)
    spans = [Span(behavior, team, 0.0, match.seconds) for behavior in BEHAVIORS for team in match.score]
    write_truth(out, Truth([Label(*label) for label in match.labels()], spans))
