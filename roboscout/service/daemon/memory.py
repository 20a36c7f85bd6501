"""The process's memory over a long run."""

import ctypes
import gc

# Only glibc has it, and only glibc needs it.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def settle() -> None:
    """Call once all is loaded. Otherwise each full collection walks numba's objects while frames wait."""
    gc.collect()
    gc.freeze()


def give_back() -> None:
    """Returns freed memory to the system."""
    if _malloc_trim:
        _malloc_trim(0)
