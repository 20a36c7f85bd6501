"""The one way to compile a function: numba, cached where a stale or unwritable cache cannot hurt."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inline_kernel(function: Function) -> Function:
    """A `kernel` that is folded into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def allocating_kernel(function: Function) -> Function:
    """Compile a function that makes arrays, returns them or draws from a numpy Generator."""
    return _compile(function, _nrt=True)


def _compile(function: Function, **options: Any) -> Function:
    part = function.__module__.split(".")[1]
    folder = _cache_folder(part)
    # numba reads the folder when it decorates; other users of numba in this process keep their own.
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
    try:
        # "contract" only fuses multiply and add; full fastmath would break the NaN that means "unknown".
        return numba.njit(
            cache=folder is not None, error_model="numpy", fastmath={"contract"}, no_cfunc_wrapper=True, **options
        )(function)
    finally:
        numba.config.CACHE_DIR = previous  # type: ignore[attr-defined]


@cache
def _cache_folder(part: str) -> Path | None:
    """numba misses edits to a callee in another file, so the folder is named after all of a part's kernel files.

    For the same reason, a constant that kernels read belongs in a file that has kernels.
    """
    sources = (path.read_bytes() for path in sorted((_PACKAGE / part).rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"roboscout.kernel" in source))
    digest.update(Path(__file__).read_bytes())
    try:
        root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(root, "roboscout", f"{part}-{digest.hexdigest()[:16]}")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


class _CompileNotice(event.Listener):
    """Says once why the first run is slow."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("roboscout."):
            self.said = True
            print("roboscout: compiling kernels for this machine; later runs start at once", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
