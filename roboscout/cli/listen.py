import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from roboscout.cli.options import Config, Json
from roboscout.cli.service_options import Insecure, Keys
from roboscout.config import endpoints
from roboscout.service.logs import log

if TYPE_CHECKING:
    from roboscout.service.client import EventSubscriber

Names = list[str] | None

_SILENT_S = 3.0
_WAKE_S = 0.2


def listen(
    events: Annotated[
        Names, Option(metavar="EP", help="A daemon's events. Repeat for several.", show_default=endpoints.EVENTS)
    ] = None,
    history: Annotated[
        Names, Option(metavar="EP", help="Each daemon's catch-up socket.", show_default="as its heartbeat says")
    ] = None,
    from_start: Annotated[bool, Option("--from-start", help="Begin with the oldest event in the journal.")] = False,
    after: Annotated[int | None, Option(metavar="SEQ", min=0, help="Begin after this event.")] = None,
    resume: Annotated[Path | None, Option(metavar="FILE", help="Keep the position here, and go on from it.")] = None,
    behavior: Annotated[Names, Option(metavar="NAME", help="Only this behavior. Filters may be repeated.")] = None,
    team: Annotated[Names, Option(metavar="NAME", help="Only this team.")] = None,
    robot: Annotated[Names, Option("--id", metavar="ID", help="Only robots with this number or name.")] = None,
    stream: Annotated[Names, Option(metavar="NAME", help="Only this stream.")] = None,
    kind: Annotated[
        Names, Option("--kind", metavar="KIND", help="Only foreseen, recognized, ended, rejected or outcome.")
    ] = None,
    count: Annotated[int | None, Option(metavar="N", min=1, help="Stop after this many events.")] = None,
    keys: Keys = None,
    insecure: Insecure = None,
    config: Config = None,
    json: Json = False,
) -> None:
    """Print events as they come: each once, in order, also across a daemon's restart."""
    from roboscout.cli.event_lines import print_event
    from roboscout.config.settings import load_settings
    from roboscout.service.client import EventSubscriber

    settings = load_settings(config, keys=keys, insecure=insecure)
    # Stopping between events keeps the output and the saved position in step.
    stop: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: stop.append(number))
    with EventSubscriber(
        events or settings.events,
        history or (None if events else settings.given("history")),
        behavior=behavior,
        team=team,
        id=robot,
        stream=stream,
        kind=kind,
        from_start=from_start,
        after=after,
        resume=resume,
        on_gap=lambda daemon, gap: log.warning(str(gap), daemon=daemon),
        keys=settings.keys,
        insecure=settings.insecure,
    ) as subscriber:
        printed, states, said = 0, dict[str, str](), set[object]()
        while not stop and printed != count:
            if event := subscriber.receive(_WAKE_S):
                print_event(event, json)
                printed += 1
            else:
                _report_changes(subscriber, states)
                _report_causes(subscriber, stream, said)


def _report_changes(subscriber: "EventSubscriber", states: dict[str, str]) -> None:
    """A quiet game and a dead daemon look the same on stdout."""
    for daemon, heartbeat in subscriber.heartbeats.items():
        if subscriber.silence_s[daemon] > _SILENT_S:
            state, report = "no heartbeat: check that the daemon runs, the endpoint and the keys", log.warning
        elif heartbeat is None:
            state, report = "waiting for a daemon", log.info
        elif heartbeat.trouble:
            state, report = f"the daemon has trouble: {'; '.join(heartbeat.trouble)!r}", log.warning
        else:
            state, report = "listening", log.info
        if states.get(daemon) != state:
            states[daemon] = state
            report(state, daemon=daemon)


def _report_causes(subscriber: "EventSubscriber", streams: Names, said: set[object]) -> None:
    """Each likely cause of an empty output, once: a name that matches nothing, or a stream's trouble."""
    for wish, hint in subscriber.hints.items():
        if wish not in said:
            said.add(wish)
            log.warning(hint)
    for heartbeat in filter(None, subscriber.heartbeats.values()):
        for name, entry in heartbeat.streams.items():
            for trouble in entry["trouble"] if name in (streams or [name]) else ():
                if (name, trouble) not in said:
                    said.add((name, trouble))
                    log.warning("a stream has trouble", stream=name, state=entry["state"], trouble=trouble)
