"""The `roboscout` command. Each command is the function of its own name in the module of that name."""

import gc
import sys
from importlib import import_module

import typer

from roboscout.errors import InputError, describe
from roboscout.service.logs import configure_logging

COMMANDS = (
    "demo",
    "serve",
    "listen",
    "replay",
    "record",
    "view",
    "analyze",
    "report",
    "evaluate",
    "explain",
    "fit",
    "check",
    "simulate",
    "train",
    "keys",
    "health",
)


def main() -> None:
    # Imports make many objects and no garbage; collecting among them, here and at exit, costs a third of start-up.
    gc.set_threshold(200_000)
    configure_logging()
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Watches robots and says what each is doing, as it happens.")(lambda: None)
    # Importing only the command that was asked for keeps start-up short.
    for name in [name for name in COMMANDS if [name] == sys.argv[1:2]] or COMMANDS:
        app.command(name)(getattr(import_module(f"roboscout.cli.{name}"), name))
    try:
        app(prog_name="roboscout")
    except (InputError, OSError) as error:
        print(describe(error), file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()
