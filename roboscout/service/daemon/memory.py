"""The process's memory over a long run."""

import ctypes
import sys

# Only glibc has it, and only glibc needs it.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back() -> None:
    """Returns freed memory to the system."""
    if _malloc_trim:
        _malloc_trim(0)
