"""Options that the commands with sockets share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from roboscout.config import endpoints

Frames = Annotated[
    str | None, Option("--frames", metavar="EP", help="Where frames are taken.", show_default=endpoints.FRAMES)
]
Events = Annotated[
    str | None, Option("--events", metavar="EP", help="Where events are published.", show_default=endpoints.EVENTS)
]
History = Annotated[
    str | None, Option("--history", metavar="EP", help="The catch-up socket.", show_default=endpoints.HISTORY)
]
Connect = Annotated[
    list[str] | None,
    Option("--connect", metavar="EP", help="Connect to a feed that binds its own PUB. May be repeated."),
]
Keys = Annotated[Path | None, Option("--keys", metavar="DIR", help="This party's folder from `roboscout keys`.")]
Insecure = Annotated[bool | None, Option("--insecure", help="Allow endpoints beyond loopback without keys.")]
