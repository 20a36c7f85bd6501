"""Saves a live feed as it arrives, late and repeated frames included."""

import math
from contextlib import ExitStack, closing
from pathlib import Path
from time import monotonic

from roboscout.config.settings import Settings
from roboscout.errors import FrameError
from roboscout.frames import Frame
from roboscout.service.inlet import Inlet
from roboscout.service.logs import log
from roboscout.service.reactor import Reactor
from roboscout.service.recordings.mcap_file import McapWriter
from roboscout.service.refusals import Refusals
from roboscout.service.senders import Message, Sender
from roboscout.service.transport.sockets import Sockets

_TICK_S = 0.1
_FLUSH_S = 1.0
_LAST_TURNS = 16


class Recorder:
    """Everything that it opens is closed by `cleanup`."""

    def __init__(self, settings: Settings, out: Path, cleanup: ExitStack) -> None:
        self.frames = 0
        self.refusals = Refusals()
        sockets = cleanup.enter_context(Sockets(settings.keys, settings.insecure))
        sockets.act_as_daemon(self.refusals.add_stranger)
        self._reactor = cleanup.enter_context(Reactor())
        self._inlet = cleanup.enter_context(closing(Inlet(settings, sockets, self._reactor, self)))
        self._writer = cleanup.enter_context(McapWriter(out))
        log.info("recording", **self._inlet.addresses, out=str(out))

    def run(self, seconds: float | None) -> None:
        """Until SIGINT or SIGTERM, or for `seconds`."""
        ticked_at = flushed_at = monotonic()
        end_at = math.inf if seconds is None else ticked_at + seconds
        while not self._reactor.stopping and (now := monotonic()) < end_at:
            if now >= ticked_at + _TICK_S:
                ticked_at = now
                self._inlet.tend()
            if now >= flushed_at + _FLUSH_S:
                flushed_at = now
                self._writer.flush()
            self._reactor.turn(min(_TICK_S, end_at - now))
        for _ in range(_LAST_TURNS):
            self._reactor.turn(0)

    def take_live(self, message: Message) -> None:
        try:
            t = Frame.unpack(message.body).t
        except FrameError as error:
            message.sender.lose(error.cause)
            return self.refusals.add(error)
        self._writer.write_packed(t, message.body)
        self.frames += 1

    def take_paced(self, message: Message) -> None:
        if not message.note:
            self.take_live(message)
        elif message.note.isdigit():
            # What is confirmed must survive a kill.
            self._writer.flush()
            self._inlet.confirm(message.sender, message.note)

    def take_frames(self, sender: Sender, frames: list[Frame]) -> None:
        for frame in frames:
            self._writer.write(frame)
        self.frames += len(frames)
