from pathlib import Path
from typing import Annotated

from typer import Argument


def keys(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where the keys go. Use it again to add clients.")],
    clients: Annotated[list[str] | None, Argument(help="A name for each client.", show_default="client")] = None,
) -> None:
    """Make CURVE keys: one folder for the daemon and one for each client, to give to --keys."""
    from roboscout.service.transport.keys import make_keys

    for made in make_keys(folder, clients or ["client"]):
        print(made)
