"""Where compiled kernels are kept. numba reads and writes the files; this decides which of them it may see.

    roboscout/PART-KEY/KERNEL-SIGNATURE/CHECKSUM/

numba's own cache misses edits to other files, runs damaged code, and refuses a folder that it cannot write to.
So the key covers all source that a kernel could read, and a folder counts only while its name is the checksum of its
files. New files are written under a random name and then renamed, which needs no lock between processes.
"""

import gc
import hashlib
import os
import shutil
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numba
import numpy as np

from roboscout.kernel_epoch import IMPORTED_AT

_PACKAGE = Path(__file__).parent
# The layers that each part may import, besides the package's top-level files.
_LAYERS = {
    "behaviors": ("config", "behaviors"),
    "simulator": ("config", "simulator"),
    "service": ("config", "behaviors", "simulator", "service"),
}
# Several installations may share the cache, so some keys are kept besides the one in use.
KEYS_KEPT = 8
# Nothing is found here, and nothing can be saved.
_NOWHERE = _PACKAGE / "no-kernel-cache"

_lock = threading.Lock()
_saved: list[Path] = []


def cache_on_disk(dispatcher: Any) -> None:
    """Makes a numba function look in the cache for each signature that it needs, and save what it compiles."""
    function, compile_plainly = dispatcher.py_func, dispatcher.compile
    part = function.__module__.split(".")[1]
    key = _key_at_import(part)

    def compile_or_load(signature: Any) -> Any:
        if signature in dispatcher.signatures:
            return compile_plainly(signature)
        with _lock:
            name = f"{function.__name__}-{_digest([function.__module__.encode(), str(signature).encode()])}"
            folder = _find(part, key, name)
            if not _is_sound(folder):
                _say_why_it_is_slow(folder != _NOWHERE)
            _Locator.attach(dispatcher, folder)
            # numba keeps what it has compiled even if saving it fails, as on a full or read-only disk.
            with suppress(OSError), _no_collections():
                _with_room(compile_plainly, signature)
                if (checksum := _checksum(folder)) != folder.name:
                    _saved.append(folder.rename(folder.with_name(checksum)))
            return compile_plainly(signature)

    dispatcher.compile = compile_or_load


def has_grown() -> bool:
    """Whether this process has compiled a kernel that the next one will find."""
    return bool(_saved)


def is_empty(part: str) -> bool:
    """Whether none of a part's kernels has been saved yet, where they could be."""
    with suppress(OSError, RuntimeError):
        folder = _open(part, _key_at_import(part))
        return os.access(folder, os.W_OK) and not any(folder.glob("*/*"))
    return False


@contextmanager
def _no_collections() -> Iterator[None]:
    """The compiler makes so many objects that Python would spend a sixth of the time looking for garbage."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _with_room(function: Callable[[Any], Any], argument: Any) -> None:
    function(argument)


# Python maps memory for its call stack in small blocks, and unmaps each on return. The compiler's deep recursion would
# spend a sixth of its time on that. A frame that claims to be large gets one block with room for all calls below it.
_with_room.__code__ = _with_room.__code__.replace(co_stacksize=1 << 16)


def _digest(pieces: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(piece).digest() for piece in pieces)).hexdigest()[:16]


def _checksum(folder: Path) -> str:
    return _digest(path.read_bytes() for path in sorted(folder.iterdir()))


def _sources(part: str) -> list[Path]:
    """An editor's hidden lock files are no source."""
    layers = [(_PACKAGE / layer).rglob("[!.]*.py") for layer in _LAYERS.get(part, ("",))]
    return sorted(chain(_PACKAGE.glob("[!.]*.py"), *layers))


def _key(part: str) -> str:
    compiler = sys.version_info[:2], numba.__version__, np.__version__, os.environ.get("NUMBA_BOUNDSCHECK")
    return _digest([repr(compiler).encode(), *(path.read_bytes() for path in _sources(part))])


_key_at_import = cache(_key)


def _find(part: str, key: str, name: str) -> Path:
    """The sound folder of one kernel and signature, or else a place for it. Any other folder of theirs is removed."""
    with suppress(OSError, RuntimeError):
        entry = _open(part, key) / name
        folders = sorted(entry.glob("*"))
        sound = next(filter(_is_sound, folders), None)
        for folder in folders:
            if folder != sound:
                shutil.rmtree(folder, ignore_errors=True)
        if sound:
            return sound
        # Source that was edited while this process ran may be in the kernel, and is not what the key stands for.
        edited = any(IMPORTED_AT < path.stat().st_mtime <= time.time() for path in _sources(part))
        if not edited and _key(part) == key:
            entry.mkdir(exist_ok=True)
            if os.access(entry, os.W_OK):
                return entry / uuid.uuid4().hex
    return _NOWHERE


def _is_sound(folder: Path) -> bool:
    with suppress(OSError):
        return _checksum(folder) == folder.name
    return False


@cache
def _open(part: str, key: str) -> Path:
    """A key's folder, marked as used. The part's keys that have not been used for longest are removed."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = root.absolute() / "roboscout" / f"{part}-{key}"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.utime(folder)
        for old in sorted(folder.parent.glob(f"{part}-{'[0-9a-f]' * len(key)}"), key=os.path.getmtime)[:-KEYS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


@cache
def _say_why_it_is_slow(saving: bool) -> None:
    later = (
        "later runs start at once" if saving else "to keep them, set NUMBA_CACHE_DIR to a folder that can be written"
    )
    print(f"roboscout: compiling kernels for this machine; {later}", file=sys.stderr)


class _Locator:
    """A cache locator, as numba's setting CACHE_LOCATOR_CLASSES takes them."""

    _next_folder = _NOWHERE

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @classmethod
    def attach(cls, dispatcher: Any, folder: Path) -> None:
        """numba reads the setting only here, so the user's own functions are cached as before."""
        settings: Any = numba.config
        cls._next_folder = folder
        theirs, settings.CACHE_LOCATOR_CLASSES = settings.CACHE_LOCATOR_CLASSES, f"{__name__}.{cls.__name__}"
        try:
            dispatcher.enable_caching()
        finally:
            settings.CACHE_LOCATOR_CLASSES = theirs

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> Self:
        return cls(cls._next_folder)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def ensure_cache_path(self) -> None:
        if self._folder != _NOWHERE:
            self._folder.mkdir(exist_ok=True)

    def get_source_stamp(self) -> str:
        return ""

    def get_disambiguator(self) -> str:
        return ""
