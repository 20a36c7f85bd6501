"""Wires the daemon's parts together, and runs its loop."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from time import monotonic, time

from roboscout.behaviors.recognizer import Recognizer
from roboscout.config.settings import START_ONLY, Settings
from roboscout.errors import InputError
from roboscout.service.daemon import memory
from roboscout.service.daemon.beliefs import Beliefs
from roboscout.service.daemon.catch_up import Answers, CatchUp
from roboscout.service.daemon.journal import Journal
from roboscout.service.daemon.kernels import load_kernels
from roboscout.service.daemon.metrics import Metrics
from roboscout.service.daemon.pipeline import Pipeline
from roboscout.service.daemon.publisher import Publisher
from roboscout.service.daemon.streams import Streams
from roboscout.service.inlet import Inlet
from roboscout.service.logs import log
from roboscout.service.reactor import Reactor
from roboscout.service.refusals import Refusals
from roboscout.service.transport.messages import HEARTBEAT_TOPIC, VERSION, Heartbeat, encode
from roboscout.service.transport.sockets import Sockets, hold_exclusively

HEARTBEAT_S = 1.0

_TICK_S = 0.1
_GREETING_GAP_S = 0.02


class Daemon:
    """Everything that it opens is closed by `cleanup`. `read_settings` is called again at each SIGHUP."""

    def __init__(self, read_settings: Callable[[], Settings], cleanup: ExitStack, demo: bool = False) -> None:
        self._read_settings = read_settings
        self._settings = settings = read_settings()
        self._run = os.urandom(8).hex()
        self._reload_failure: str | None = None
        self._ended_before = 0

        sockets = cleanup.enter_context(Sockets(settings.keys, settings.insecure))
        sockets.act_as_daemon(Refusals().add_stranger)
        for address in (*settings.frame_endpoints, settings.events, settings.history):
            sockets.check(address)
        self._recognizer = Recognizer(settings=settings)
        _lock(settings.state_dir, cleanup)
        # Sockets open last: whoever can reach the daemon finds it ready.
        load_kernels(self._recognizer, settings.uses_ssl, demo)
        self._journal = cleanup.enter_context(closing(Journal(settings.state_dir, settings.journal_events)))

        self.reactor = cleanup.enter_context(Reactor())
        self._began_at, self._run_first_seq = monotonic(), self._journal.checkpoint.seq + 1
        self._metrics = cleanup.enter_context(closing(Metrics(settings.metrics))) if settings.metrics else None
        self._publisher = Publisher(settings.events, sockets, self.reactor)
        answers = Answers(self._journal, self._run, self._heartbeat)
        self._catch_up = CatchUp(settings.history, sockets, self.reactor, answers)
        self._streams = Streams(self._recognizer, self._journal, monotonic(), time())
        self._beliefs = Beliefs(self._recognizer, self._publisher)
        self._pipeline = Pipeline(self._streams, self._journal, self._publisher, self._beliefs, self._metrics)
        self._inlet = cleanup.enter_context(closing(Inlet(settings, sockets, self.reactor, self._pipeline)))

        self._pipeline.emit()
        self._ticked_at = self._sent_at = self._beat_at = monotonic() - HEARTBEAT_S

    @property
    def addresses(self) -> dict[str, str]:
        """As they were bound, so with the real number where port 0 was asked for."""
        outlets = {"events": self._publisher.address, "history": self._catch_up.address}
        return self._inlet.addresses | outlets | ({"metrics": self._metrics.address} if self._metrics else {})

    def run(self) -> None:
        """Until SIGINT or SIGTERM."""
        reactor, pipeline, beliefs = self.reactor, self._pipeline, self._beliefs
        log.info("serving", **self.addresses, state_dir=str(self._settings.state_dir), seq=self._journal.checkpoint.seq)
        if self._settings.insecure and not self._settings.keys:
            log.warning("insecure: whoever can reach an endpoint can read events and inject frames")
        for trouble in self._journal.trouble():
            log.error(trouble)
        while not reactor.stopping:
            now = monotonic()
            if now >= self._ticked_at + _TICK_S:
                self._tick(now)
            if self._publisher.heartbeat_wanted and now >= self._sent_at + _GREETING_GAP_S:
                self._send_heartbeat()
            if now >= beliefs.due_at:
                beliefs.publish(self._journal.checkpoint.seq)
            wake_at = self._sent_at + _GREETING_GAP_S if self._publisher.heartbeat_wanted else self._ticked_at + _TICK_S
            reactor.turn(0 if pipeline.backlog.lanes else min(wake_at, beliefs.due_at) - now)
            pipeline.work(self._inlet.confirm)
        self._finish()

    def _tick(self, now: float) -> None:
        # After a pause of its own, the daemon cannot tell silent streams from those that it has not read yet.
        if now - self._ticked_at < 5 * _TICK_S:
            self._pipeline.tend(now, self._settings.silent_after_s)
        self._ticked_at = now
        self._inlet.tend()
        if self.reactor.reload_wanted:
            self._reload()
        if now >= self._beat_at + HEARTBEAT_S:
            self._beat_at = max(self._beat_at + HEARTBEAT_S, now - _TICK_S)
            heartbeat = self._send_heartbeat()
            self._streams.bookmark_all()
            self._journal.tend()
            if self._streams.ended != self._ended_before:
                self._ended_before = self._streams.ended
                memory.give_back()
            if self._metrics:
                self._metrics.refresh(heartbeat, self._streams)

    def _reload(self) -> None:
        self.reactor.reload_wanted = False
        try:
            settings = self._read_settings()
            self._streams.reload(settings)
        except (InputError, OSError) as error:
            self._reload_failure = f"the last reload failed, and the behaviors from before it run on: {error}"
            log.error("reload failed; the running behaviors stay", cause=str(error))
            return
        self._pipeline.emit()
        self._recognizer.warm_up()
        log.info("reloaded")
        if ignored := [name for name in START_ONLY if getattr(settings, name) != getattr(self._settings, name)]:
            log.warning("these settings change only with a restart", settings=", ".join(ignored))
        self._settings = settings.model_copy(update={name: getattr(self._settings, name) for name in START_ONLY})
        self._journal.keep, self._reload_failure = settings.journal_events, None

    def _heartbeat(self) -> Heartbeat:
        now, journal, recognizer = monotonic(), self._journal, self._recognizer
        journal_trouble, refusals = journal.trouble(), self._pipeline.refusals
        return Heartbeat(
            v=VERSION,
            journal=journal.checkpoint.journal,
            run=self._run,
            uptime_s=round(now - self._began_at, 3),
            first_seq=journal.first_seq,
            run_first_seq=self._run_first_seq,
            seq=journal.checkpoint.seq,
            history=self._catch_up.address,
            healthy=not journal_trouble,
            trouble=[
                *journal_trouble,
                *self._inlet.trouble,
                *filter(None, [self._reload_failure]),
                *refusals.trouble(),
            ],
            refused=dict(refusals.by_cause),
            streams=self._streams.report(now),
            behaviors={name: list(recognizer.behavior_set(name).names) for name in recognizer.settings.profile_names()},
        )

    def _send_heartbeat(self) -> Heartbeat:
        heartbeat = self._heartbeat()
        self._publisher.send(HEARTBEAT_TOPIC, encode(heartbeat))
        self._publisher.heartbeat_wanted, self._sent_at = False, monotonic()
        return heartbeat

    def _finish(self) -> None:
        while self._pipeline.backlog.lanes:
            self._pipeline.work(self._inlet.confirm)
        self._streams.end(list(self._streams.live), "paused")
        self._pipeline.emit()
        self._send_heartbeat()
        log.info("stopped", seq=self._journal.checkpoint.seq)


def _lock(folder: Path, cleanup: ExitStack) -> None:
    """Locks the folder itself, which takes no room on a full disk."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: no permission to write here\n  Give another --state-dir.")
    if sys.platform == "win32":
        # A folder cannot be opened there. SQLite's own lock on the journal refuses a second daemon.
        return
    descriptor = os.open(folder, os.O_RDONLY)
    cleanup.callback(os.close, descriptor)
    hold_exclusively(descriptor, f"{folder}: another daemon uses this state folder\n  Give each its own --state-dir.")
