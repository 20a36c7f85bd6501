"""The one way to compile a function: numba, cached where a stale or unwritable cache cannot hurt."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import config, event
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return _compile(function)


def inline_kernel(function: Function) -> Function:
    """A `kernel` that is folded into its callers."""
    return _compile(function, forceinline=True)


def bind(function: Any, *fixed: Any, like: tuple[Any, ...] = ()) -> Callable[..., Any]:
    """A kernel with its first arguments fixed, which skips numba's look at their types on each call.

    Nothing checks the remaining arguments: an array among them must have the type of its example in `like`.
    """
    return partial(function.compile(tuple(map(numba.typeof, (*fixed, *like)))), *fixed)


def _compile(function: Function, **options: Any) -> Function:
    # "contract" only fuses multiply and add; full fastmath would break the NaN that means "unknown".
    options |= {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True, "_nrt": False}
    compiled: Any = numba.njit(**options)(function)
    if folder := _cache_folder(function.__module__.split(".")[1]):
        # numba reads the folder once, here; other users of numba in this process keep their own.
        previous, config.CACHE_DIR = config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
        try:
            compiled._cache = _DisposableCache(function)
        finally:
            config.CACHE_DIR = previous  # type: ignore[attr-defined]
    return compiled


class _DisposableCache(FunctionCache):
    """A damaged cache or a full disk costs a compilation, and no more."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first set up its compiler, which takes a quarter of a second and is not needed to run a kernel.
        try:
            return self._load_overload(sig, target_context)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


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
