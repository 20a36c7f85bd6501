"""Stores events before they are published, and goes on when the disk does not."""

import re
import sqlite3
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from roboscout.errors import InputError
from roboscout.events import Event
from roboscout.frames import Context
from roboscout.service.daemon.checkpoint import Bookmark, Checkpoint
from roboscout.service.daemon.journal_file import JournalFile, Row, is_damage, last_readable_seq
from roboscout.service.logs import log
from roboscout.service.transport.messages import DECODE_ERRORS, encode

MAX_UNSAVED_EVENTS = 100_000

# Pruning after the retention was lowered must not hold up recognition.
_MAX_PRUNED_AT_ONCE = 50_000


class Journal:
    """Keeps the newest `keep` events in journal-N.sqlite.

    While writes fail, events wait in memory, where catch-up finds them too. A damaged file is left alone:
    the journal goes on under the next N, and reports the old file for as long as that exists.
    """

    def __init__(self, folder: Path, keep: int) -> None:
        self.keep = keep
        self.checkpoint = Checkpoint()
        self._folder = folder
        self._file: JournalFile | None = None
        self._unsaved: deque[Row] = deque(maxlen=MAX_UNSAVED_EVENTS)
        self._failure: str | None = None
        self._saved_checkpoint = b""
        numbers = [
            int(found[1]) for path in folder.iterdir() if (found := re.match(r"journal-(\d+)\.sqlite", path.name))
        ]
        self._number = max(numbers, default=1)
        self._damaged = [self._path(number) for number in sorted(set(numbers)) if number < self._number]
        if self._path(self._number).exists():
            self._recover()
        self.first_seq = (self._file and self._file.first_seq()) or self.checkpoint.seq + 1
        self.tend()

    def append(self, rows: list[Row], streams: Collection[str] = ()) -> None:
        """Stores the events together with the checkpoint's bookmarks of `streams`.

        The caller also tells the checkpoint of the events, which can wait until they are published.
        """
        if self._file and not self._failure:
            try:
                return self._file.append(rows, [(name, encode(self.checkpoint.bookmarks[name])) for name in streams])
            except sqlite3.Error as error:
                self._fail(error)
        self._unsaved.extend(rows)

    def page(self, after: int, limit: int) -> list[bytes]:
        rows: list[Row] = []
        if self._file:
            try:
                rows = list(self._file.rows_after(after, limit))
            except sqlite3.Error as error:
                self._fail(error)
        if self._unsaved:
            skip = max(0, after + 1 - self._unsaved[0][0])
            rows += islice(
                self._unsaved, min(skip, len(self._unsaved)), min(skip + limit - len(rows), MAX_UNSAVED_EVENTS)
            )
        return [body for _, body in rows]

    def tend(self) -> None:
        """Call once a second: stores the checkpoint, prunes, and retries after a failure."""
        try:
            if self._file:
                self._file.verify()
        except sqlite3.Error as error:
            self._fail(error)
        packed = encode(self.checkpoint)
        prune_to = min(self.checkpoint.seq - self.keep, self.first_seq + _MAX_PRUNED_AT_ONCE)
        if packed == self._saved_checkpoint and prune_to < self.first_seq and not self._failure:
            return
        try:
            self._file = self._file or JournalFile(self._path(self._number))
            if self._unsaved:
                self._file.append(self._unsaved)
                self._unsaved.clear()
            self._file.save_checkpoint(packed, prune_to)
            self.first_seq = self._file.first_seq() or self.checkpoint.seq + 1
        except sqlite3.Error as error:
            return self._fail(error)
        if self._failure:
            log.info("journal is written again", file=str(self._file.path))
        self._failure, self._saved_checkpoint = None, packed

    def trouble(self) -> list[str]:
        self._damaged = [path for path in self._damaged if path.exists()]
        damage = [f"the journal {path} is damaged and left as it is: move it away" for path in self._damaged]
        return damage + ([self._failure] if self._failure else [])

    def close(self) -> None:
        self.tend()
        if self._file:
            self._file.close()

    def _path(self, number: int) -> Path:
        return self._folder / f"journal-{number}.sqlite"

    def _recover(self) -> None:
        path = self._path(self._number)
        try:
            written_at = max(file.stat().st_mtime for file in self._folder.glob(f"{path.name}*"))
            self._file = JournalFile(path)
            if packed := self._file.checkpoint():
                self.checkpoint = msgspec.msgpack.decode(packed, type=Checkpoint)
            for _, body in self._file.rows_after(self.checkpoint.seq):
                self.checkpoint.note(event := Event.unpack(body))
                self.checkpoint.bookmarks.setdefault(event.stream, Bookmark(event.t, Context())).t = event.t
            for name, body in self._file.bookmarks():
                self.checkpoint.bookmarks[name] = msgspec.msgpack.decode(body, type=Bookmark)
            for bookmark in self.checkpoint.bookmarks.values():
                bookmark.at = bookmark.at or written_at
        except InputError:
            raise
        except (sqlite3.Error, TypeError, *DECODE_ERRORS) as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                raise InputError(f"{path}: another program has the journal open") from None
            # Whatever the cause, a file whose checkpoint is unknown must not get a blank one.
            self._fail(sqlite3.DatabaseError(str(error)))
            self.checkpoint = Checkpoint(seq=last_readable_seq(path))

    def _fail(self, error: sqlite3.Error) -> None:
        path = self._path(self._number)
        if is_damage(error):
            log.error("journal is damaged; a new one begins beside it", file=str(path), cause=str(error))
            self._damaged.append(path)
            self._number += 1
            if self._file:
                with suppress(sqlite3.Error):
                    self._file.close()
            self._file = None
        elif not self._failure:
            log.error("journal cannot be written; events wait in memory", file=str(path), cause=str(error))
        self._failure = f"the journal {path} cannot be written ({error}): the newest events are only in memory"
