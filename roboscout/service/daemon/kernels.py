"""Loads every kernel before the daemon opens a socket. On a first run, two processes share the compiling."""

import gc
import os
import subprocess
import sys
from collections.abc import Sequence

from roboscout import kernel_cache
from roboscout.behaviors.recognizer import Recognizer
from roboscout.behaviors.stream import Stream
from roboscout.behaviors.tracking.tracker import Tracker
from roboscout.config.recognition import RecognitionSettings
from roboscout.processes import cores, stop_when_stdin_closes

_AGAIN = "ROBOSCOUT_STARTED_AGAIN"


def load_kernels(recognizer: Recognizer, league: bool, demo: bool) -> None:
    """If they had to be compiled, the program starts again in this same process.

    The compiler keeps about 200 MB, which a start from the cache that it has just filled does not need.
    The demo is short and has one profile, so it compiles no other and does not start again.
    """
    settings = recognizer.settings
    profiles = [settings.profile] if demo else settings.profile_names()
    if cores() > 1 and kernel_cache.is_empty("behaviors"):
        _compile_side_by_side(recognizer, profiles)
    recognizer.warm_up(profiles)
    if league:
        from roboscout.service.ssl_source import warm_up

        warm_up()
    # On Windows, exec makes another process, which a supervisor would lose sight of.
    if kernel_cache.has_grown() and not demo and _AGAIN not in os.environ and sys.platform != "win32":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_AGAIN: "1"})
    # Otherwise each full collection walks numba's objects while frames wait.
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)


def _compile_side_by_side(recognizer: Recognizer, profiles: Sequence[str]) -> None:
    """A helper puts the tracker's kernels in the cache. Should it fail, they are only compiled later."""
    command = [sys.executable, "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as helper:
        for name in profiles:
            Stream(recognizer.behavior_set(name), _tracker()).warm_up()
        helper.wait()


def _tracker() -> Tracker:
    """Its kernels are the same under every profile."""
    return Tracker(lambda _: RecognitionSettings().find_profile("ssl"))


if __name__ == "__main__":
    stop_when_stdin_closes()
    gc.disable()
    _tracker().warm_up()
    gc.freeze()
