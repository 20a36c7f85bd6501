"""What a daemon must come through. The tests run each in a short form, and the benchmarks in a long one."""

import json
import math
import random
import re
import resource
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle

import psutil
import zmq

from roboscout.events import PLAYS
from roboscout.frames import pack_frame
from tests.service.crowd import crowd, crowd_config
from tests.service.daemon_process import DaemonProcess, wait_for
from tests.service.malformed import MALFORMED


@contextmanager
def running(command, **options):
    """A command that is stopped with SIGTERM at the end."""
    with subprocess.Popen([sys.executable, *map(str, command)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def in_background(step):
    """Calls `step` over and over in a thread."""
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            step()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def unpaired(events):
    """Executions whose events are not: perhaps `foreseen`, then `rejected`, or `recognized` and what must follow it.

    What follows must have the same start.
    """
    executions = {}
    for event in events:
        executions.setdefault(event["execution"], []).append(event)
    return [execution for execution, own in executions.items() if not _is_whole(own)]


def _is_whole(events):
    told = [event for event in events if event["kind"] in ("recognized", "ended", "outcome")]
    # The first release told no outcomes, and gave no place.
    is_play = told and told[0]["behavior"] in PLAYS and "x" in told[0]
    course = "recognized (ended outcome|outcome ended)" if is_play else "recognized ended|rejected"
    kinds = " ".join(event["kind"] for event in events)
    return re.fullmatch(f"(foreseen )*({course})", kinds) and len({event["start"] for event in told}) <= 1


def kills(folder, count, seed=0, match=None):
    """Kills a loaded daemon, every fifth time also while it starts. Returns what `listen` printed, and the journal.

    A `match` is played over and over, under the default settings.
    """
    rng, heard = random.Random(seed), folder / "heard.jsonl"
    frames = _looped(match, math.inf) if match else crowd(robots=20)
    with (
        DaemonProcess(folder, *(() if match else ("--config", crowd_config(folder)))) as daemon,
        heard.open("w") as out,
        running(["-m", "roboscout", "listen", "--events", daemon.events, "--from-start", "--json"], stdout=out),
    ):
        with daemon.sender() as sender, in_background(lambda: (sender.send(next(frames)), time.sleep(0.0005))):
            start_s = 0.0
            for number in range(1, count + 1):
                wait_for(lambda: (status := daemon.status()).seq > status.run_first_seq + 40)
                time.sleep(rng.uniform(0, 0.4))
                daemon.kill()
                if number % 5 == 0:
                    with subprocess.Popen(
                        daemon.process.args, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                    ) as starting:
                        time.sleep(rng.uniform(0.6, 1.1) * start_s)
                        starting.kill()
                began = time.monotonic()
                daemon.start_again()
                start_s = time.monotonic() - began
        with daemon.sender(lossless=True) as sender:
            sender.end_stream("default")
        wait_for(lambda: all(entry["state"] == "silent" for entry in daemon.status().streams.values()))
        journal = [event.to_dict() for event in daemon.journal()]
        wait_for(lambda: heard.read_bytes().count(b"\n") >= len(journal))
    return [json.loads(line) for line in heard.read_text().splitlines()], journal


def malformed_mix(daemon, frames, count, extra_bytes=200 << 20):
    """Sends the frames from a plain socket, among `count` malformed messages, while the daemon's memory is capped.

    Returns the events, and the number of malformed messages by cause.
    """
    process = psutil.Process(daemon.process.pid)
    limits = process.rlimit(resource.RLIMIT_AS)
    process.rlimit(resource.RLIMIT_AS, (process.memory_info().vms + extra_bytes, limits[1]))
    bad, causes = cycle(MALFORMED), Counter()
    refused_before = sum(daemon.status().refused.values())
    with daemon.subscriber() as subscriber, zmq.Context() as context, context.socket(zmq.XPUB) as feed:
        feed.linger, feed.sndhwm = 0, 0
        feed.connect(daemon.frames)
        feed.recv()
        for number, frame in enumerate(frames, 1):
            while causes.total() < count * number // len(frames):
                cause, body = next(bad)
                causes[cause] += 1
                feed.send(body)
            feed.send(pack_frame(frame))
            if number % 100 == 0 or number == len(frames):
                wait_for(lambda done=number: daemon.status().streams.get(frames[0].stream, {}).get("frames") == done)
        wait_for(lambda: sum(daemon.status().refused.values()) - refused_before == count)
        with daemon.sender(lossless=True) as sender:
            sender.end_stream(frames[0].stream)
        events = daemon.drain(subscriber)
    process.rlimit(resource.RLIMIT_AS, limits)
    return events, causes


def tournament(daemon, match, hours, games_an_hour=12):
    """Plays game after game on new streams, two at a time, with new robots every few seconds.

    Yields the daemon's peak resident bytes for each hour of match time. Streams are left to fall silent.
    """
    process, game_s = psutil.Process(daemon.process.pid), 3600 / games_an_hour
    peak_bytes = 0
    with daemon.sender(lossless=True) as sender:
        for game in range(0, round(hours * games_an_hour), 2):
            for frame in _looped(match, game_s):
                substitutions = int(frame.t // 15)
                (team, _), *others = frame.robots
                robots = ((team, 100 + game * 100 + substitutions), *others)
                for field in (0, 1):
                    sender.send(replace(frame, stream=f"game-{game + field}", robots=robots))
            sender.flush()
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            if (game + 2) % games_an_hour == 0:
                yield peak_bytes
                peak_bytes = 0


def _looped(match, seconds):
    lap_s = match[-1].t - match[0].t + (match[1].t - match[0].t)
    for number, frame in enumerate(cycle(match)):
        if (t := frame.t - match[0].t + number // len(match) * lap_s) >= seconds:
            return
        yield replace(frame, t=t)


def plays(events):
    """(behavior, team, id, t) of each kick and pass."""
    found = [event for event in events if event.kind == "recognized" and event.behavior in ("kick", "pass")]
    return [(event.behavior, event.team, event.id, event.t) for event in found]
