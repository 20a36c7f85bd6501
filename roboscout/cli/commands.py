"""Runs a command, and words its failure. Each command is the function of its own name in the module of that name."""

import gc
import io
import os
import sys
import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module

from roboscout.errors import InputError, describe
from roboscout.output import NamedFile
from roboscout.processes import stopping_on_signals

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
    "teach",
    "check",
    "simulate",
    "train",
    "keys",
    "health",
)


def run() -> None:
    # Imports make many objects and no garbage; collecting among them, here and at exit, costs a third of start-up.
    gc.set_threshold(500_000)
    _prepare_stdout()
    try:
        with stopping_on_signals():
            try:
                _run_command()
            finally:
                sys.stdout.flush()
    except (InputError, OSError) as error:
        # A reader that has seen enough, such as `head`, needs no message.
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        print(describe(error), file=sys.stderr)
        sys.exit(2)
    finally:
        # What could not be written must not fail again, with a traceback, as the interpreter exits.
        with suppress(OSError):
            sys.stdout.close()
        gc.freeze()


def _run_command() -> None:
    import typer

    from roboscout.service.logs import log

    # Python forgets which warnings it has shown whenever numba compiles.
    warn_once = cache(lambda text: log.warning(text))
    warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Watches robots and says what each is doing, as it happens.")(lambda: None)
    # Importing only the command that was asked for keeps start-up short.
    for name in [name for name in COMMANDS if [name] == sys.argv[1:2]] or COMMANDS:
        app.command(name)(getattr(import_module(f"roboscout.cli.{name}"), name))
    app(prog_name="roboscout")


def _prepare_stdout() -> None:
    """What its encoding lacks is escaped, and a write that fails says where it went."""
    stdout = sys.stdout
    if not isinstance(stdout, io.TextIOWrapper):
        sys.stdout = io.TextIOWrapper(io.FileIO(os.devnull, "w"), errors="backslashreplace")  # It was closed.
    elif stdout.isatty():
        stdout.reconfigure(errors="backslashreplace")
    else:
        file = NamedFile(stdout.fileno(), "w", closefd=False)
        file.name = "standard output"
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(file), stdout.encoding, "backslashreplace", line_buffering=stdout.write_through
        )
