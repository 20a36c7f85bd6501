"""Recognition on live streams, with what the recognizer cannot tell: whose each is, and which are silent or shed."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from roboscout.behaviors.recognizer import Recognizer
from roboscout.config.recognition import RecognitionSettings
from roboscout.errors import FrameError
from roboscout.events import Event
from roboscout.frames import Context, Frame
from roboscout.service.daemon.feed import Feed, Verdict, goes_on
from roboscout.service.daemon.fights import Fights
from roboscout.service.daemon.frame_header import FrameHeader
from roboscout.service.daemon.journal import Journal
from roboscout.service.daemon.resumption import Resumption
from roboscout.service.daemon.stream_record import StreamRecord
from roboscout.service.logs import log
from roboscout.service.senders import Message, Sender
from roboscout.service.transport.messages import STREAM_TAKEN, WARM_UP

MAX_SILENT_STREAMS = 256
REPORT_SILENT_S = 600.0

# After a restart, a lossless feed has this long to come back before another may have its stream.
_RESERVED_S = 1.0
_BOOKMARK_EVERY_S = 1.0
_EVENTS_TO_COMPARE = 5000


@dataclass(slots=True)
class _Shed:
    frames: int = 0
    context: Context = field(default_factory=Context)


class Streams:
    """Goes on from the journal's checkpoint. What is to be journaled next gathers until `take_news`.

    Times named `now` are on one monotonic clock, and `unix_time` is the first of them in Unix time.
    """

    def __init__(self, recognizer: Recognizer, journal: Journal, now: float, unix_time: float) -> None:
        self.recognizer = recognizer
        self.live: dict[str, StreamRecord] = {}
        self.frames = self.shed = self.ended = 0
        self.ended_counts = dict.fromkeys(("late", "future", "restarts", "rejected_instances"), 0)
        self._began_at, self._unix_offset_s = now, unix_time - now
        self._silent: dict[str, StreamRecord] = {}
        self._owed: dict[tuple[str, Sender], _Shed] = {}
        self._fights = Fights()
        self._bookmarks = journal.checkpoint.bookmarks
        self._bookmarked: set[str] = set()
        self._events: list[Event] = []
        self._seq, recognizer.next_execution = journal.checkpoint.seq, journal.checkpoint.execution + 1
        self._tell(journal.checkpoint.endings())
        self._resumptions = self._expect_resumptions(journal)

    def take_news(self) -> tuple[list[Event], list[str]]:
        """New events, and the streams whose bookmarks must be stored together with them."""
        events, self._events = self._events, []
        names = [name for name in self._bookmarked if name in self._bookmarks]
        self._bookmarked.clear()
        return events, names

    def update(self, frame: Frame, message: Message, now: float) -> bool:
        """False if the frame must wait until it is clear whose the stream is. FrameError if it is refused."""
        name, sender, warm_up = frame.stream, message.sender, message.note == WARM_UP
        if name in sender.barred:
            raise _taken(name)
        resumption = self._resumptions.get(name)
        if resumption and resumption.bookmark.token != sender.token:
            if sender.token and not resumption.bookmark.ended and now - self._began_at < _RESERVED_S:
                return False
            resumption = None
        if warm_up and not resumption:
            return True
        record = self.live.get(name)
        if record and record.feed.sender is not sender:
            if not self._settle(record.feed, frame, message, now):
                return False
            record = self.live.get(name)

        owed = self._owed.pop((name, sender), None)
        if owed:
            owed.context.restore(frame)
        if record is None:
            resumption = self._inherit(frame, message, now, resumption)
        events = self.recognizer.update(frame)
        changed = record is None
        if record is None:
            first_seq = resumption.bookmark.first_seq if resumption else self._seq + 1
            record = self.live[name] = StreamRecord(name, Feed(frame, message, now, first_seq))
            self._silent.pop(name, None)
            log.info("stream began", stream=name, sender=str(sender.connection))
        feed = record.feed
        late, future = record.count(frame, *self.recognizer.dropped(name)[:2], warm_up, now)
        # Without numbers, a frame that is sent again cannot be told from one that is late.
        if (late or future) and not warm_up and (message.number or not (resumption and resumption.comparing)):
            sender.lose("late", late)
            sender.lose("future", future)
        self.frames += not warm_up
        changed |= feed.follow(frame, message, now, self._seq + 1)
        if owed:
            record.count_shed(owed.frames, now)

        record.repeating = resumption is not None and resumption.repeats(message)
        events = self._sift(name, events)
        if resumption and not record.repeating:
            events += resumption.advance(feed.t, message)
            if resumption.over:
                del self._resumptions[name]
        if events:
            self._tell(events)
        if changed or (events and sender.token) or abs(feed.t - record.bookmarked_t) > _BOOKMARK_EVERY_S:
            self._bookmark(name, record)
            self._bookmarked.add(name)
        return True

    def note_shed(self, header: FrameHeader, sender: Sender) -> None:
        """The sender's next frame on that stream will say what this one said."""
        self.shed += 1
        owed = self._owed.setdefault((str(header.stream), sender), _Shed())
        owed.frames += 1
        owed.context.remember(header)
        _keep_newest(self._owed, 4 * self.recognizer.settings.max_streams)

    def is_at_present(self, name: str) -> bool:
        """False while the stream goes through frames that an earlier run has seen."""
        return name in self.live and not self.live[name].repeating

    def overdue(self, since: float) -> list[str]:
        """Streams with no frame since then, also those whose plays have waited since the start for their feed."""
        awaited = [name for name, one in self._resumptions.items() if one.undecided and name not in self.live]
        silent = [name for name, record in self.live.items() if record.feed.seen_at < since]
        return silent + awaited if self._began_at < since else silent

    def end_for(self, message: Message) -> None:
        """A lossless sender ends the stream that the message names, unless it is another's."""
        name, sender = message.body.decode(errors="replace"), message.sender
        record, resumption = self.live.get(name), self._resumptions.get(name)
        owner = record.feed.sender if record else sender
        if name in sender.barred or (owner is not sender and owner.token and owner.connection.open):
            sender.barred.discard(name)
            return
        repeated = resumption is not None and resumption.bookmark.token == sender.token and resumption.repeats(message)
        if record:
            if owner is sender:
                record.feed.number, record.repeating = message.number, repeated
            self.end([name], "ended")
        elif name in self._bookmarks and not repeated:
            self._bookmarks[name] = replace(self._bookmarks[name], ended=True)
            self._bookmarked.add(name)
        if resumption and not repeated:
            self._tell(resumption.abandon())
            if message.number:
                self._expect_no_more(name)

    def end(
        self, names: list[str], reason: Literal["is silent", "ended", "paused", "failed", "has a new feed"]
    ) -> None:
        """Frees the streams' memory, but for a line in the heartbeat and a bookmark."""
        if not names:
            return
        statuses = self.recognizer.status()
        for name in names:
            if record := self.live.get(name):
                feed = record.feed
                final = {"robots": 0, "live_instances": 0, "trouble": self.recognizer.trouble(name)}
                status = self._status(name, statuses[name] | final, feed.seen_at)
                # Frames that are off the stream's clock wait for others to bear them out, and none will.
                cause, doubtful = "future" if feed.last_frame_t > feed.t else "late", self.recognizer.dropped(name)[2]
                status[cause] += doubtful
                feed.sender.lose(cause, doubtful)
                record.last_status, self._silent[name] = status, record
                self.ended += 1
                for key in self.ended_counts:
                    self.ended_counts[key] += status[key]
                write = log.warning if reason == "is silent" else log.info
                write(f"stream {reason}", stream=name, frames=status["frames"])
            events = self._sift(name, self.recognizer.end_stream(name))
            if reason == "paused" and record and record.feed.sender.token:
                # These would be guesses, and the next run will see what really came of the plays.
                events = [event for event in events if event.kind != "outcome"]
            self._tell(events)
            if reason == "is silent" and name in self._resumptions:
                self._tell(self._resumptions[name].abandon())
            if record:
                self._bookmark(name, self.live.pop(name), ended=reason in ("ended", "has a new feed"))
                self._bookmarked.add(name)
        _keep_newest(self._silent, MAX_SILENT_STREAMS)
        for name in [name for name in self._bookmarks if name not in self.live][:-MAX_SILENT_STREAMS]:
            del self._bookmarks[name]
            self._expect_no_more(name)

    def reload(self, settings: RecognitionSettings) -> None:
        for event in self.recognizer.reload(settings):
            self._tell(self._sift(event.stream, [event]))

    def bookmark_all(self) -> None:
        """Brings the checkpoint up to date. There must be no news to take."""
        for name, record in self.live.items():
            self._bookmark(name, record)

    def report(self, now: float) -> dict[str, dict[str, Any]]:
        """Each stream's entry in the heartbeat. Trouble that is new is also logged."""
        statuses = self.recognizer.status()
        report = {
            name: record.entry("silent", record.last_status, now)
            for name, record in self._silent.items()
            if now - record.feed.seen_at < REPORT_SILENT_S
        }
        for name, record in self.live.items():
            report[name] = record.entry("live", self._status(name, statuses[name], now), now)
        return report

    def _expect_resumptions(self, journal: Journal) -> dict[str, Resumption]:
        lossless = journal.checkpoint.lossless()
        latest = journal.page(max(0, self._seq - _EVENTS_TO_COMPARE), _EVENTS_TO_COMPARE) if lossless else []
        told = defaultdict(list)
        for event in [*map(Event.unpack, latest), *self._events]:
            if event.stream in lossless and event.seq >= lossless[event.stream].first_seq:
                told[event.stream].append(event)
        plays = journal.checkpoint.undecided.values()
        return {
            name: Resumption(bookmark, told[name], [play for play in plays if play.stream == name])
            for name, bookmark in lossless.items()
        }

    def _expect_no_more(self, name: str) -> None:
        if resumption := self._resumptions.pop(name, None):
            self._tell(resumption.abandon())

    def _settle(self, feed: Feed, frame: Frame, message: Message, now: float) -> bool:
        """For a frame from another sender than the last. Returns and raises as `update` does."""
        name, sender, last = frame.stream, message.sender, feed.sender
        verdict = feed.judge(frame, message, now)
        if verdict is Verdict.REFUSE:
            self._fights.note(name, last, sender, "{} has it, and {} is refused", now)
            if sender.token:
                sender.barred.add(name)
            raise _taken(name)
        if verdict is Verdict.SHARE:
            if feed.share_with(sender) and not set(frame.robots).isdisjoint(feed.robots):
                self._fights.note(name, sender, last, "{} and {} send the same robots", now)
        elif verdict is Verdict.TAKE_OVER:
            feed.hand_to(sender)
        elif verdict is Verdict.REPLACE:
            self.end([name], "has a new feed")
        return verdict is not Verdict.WAIT

    def _inherit(self, frame: Frame, message: Message, now: float, resumption: Resumption | None) -> Resumption | None:
        """Gives a stream's first frame the lasting keys of its own feed, if it had any. Returns what applies to it."""
        name = frame.stream
        if resumption and resumption.bookmark.ended and message.number > resumption.bookmark.number:
            resumption = None
        if resumption is None:
            self._expect_no_more(name)
        if (bookmark := self._bookmarks.get(name)) is None:
            return resumption
        if resumption and not resumption.begun:
            resumption.begun = True
        elif bookmark.ended or not goes_on(frame.t - bookmark.t, max(0, now + self._unix_offset_s - bookmark.at)):
            return resumption
        context = bookmark.context
        settings = self.recognizer.settings
        if settings.profile_name(context.profile) not in settings.profile_names():
            context = replace(context, profile=None)
        context.restore(frame)
        return resumption

    def _sift(self, name: str, events: list[Event]) -> list[Event]:
        if events and name in self._resumptions and name in self.live:
            return self._resumptions[name].sift(events, self.live[name].repeating)
        return events

    def _tell(self, events: list[Event]) -> None:
        """Events that were sifted out leave no hole in the numbers."""
        for event in events:
            self._seq += 1
            self._events.append(event if event.seq == self._seq else replace(event, seq=self._seq))
        self.recognizer.next_seq = self._seq + 1

    def _bookmark(self, name: str, record: StreamRecord, ended: bool = False) -> None:
        """Frames that are repeated leave the bookmark where it is, which is further on."""
        record.bookmarked_t = record.feed.t
        if not record.repeating:
            self._bookmarks.pop(name, None)
            self._bookmarks[name] = record.feed.bookmark(self._unix_offset_s, ended)

    def _status(self, name: str, status: dict[str, Any], now: float) -> dict[str, Any]:
        record = self.live[name]
        return record.complete(status, self._fights.trouble(name, record.feed, now))


def _taken(name: str) -> FrameError:
    return FrameError(f"another feed is sending the stream {name!r}", STREAM_TAKEN)


def _keep_newest(entries: dict[Any, Any], limit: int) -> None:
    while len(entries) > limit:
        del entries[next(iter(entries))]
