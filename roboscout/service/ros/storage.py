"""A bag's topics and raw messages, in any of the forms that ROS stores them in."""

import sqlite3
from collections import Counter, deque
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from mcap.records import Channel, Schema
from rosbags import rosbag2

from roboscout.errors import InputError
from roboscout.frames import id_order
from roboscout.service.recordings.forms import bag_parts
from roboscout.service.recordings.mcap_records import read_index, read_indexed, read_records
from roboscout.service.recordings.skips import Skips
from roboscout.service.ros.ros1 import Ros1Bag


class Topic(NamedTuple):
    """`type` is spelt as in ROS 2."""

    name: str
    type: str
    is_ros1: bool


RawMessage = tuple[Topic, int, bytes]


class Bag:
    def __init__(self, path: Path, skips: Skips) -> None:
        self.path, self._skips = path, skips
        self._counts: Counter[Topic] = Counter()

    def topics(self) -> Counter[Topic]:
        """The number of messages of each."""
        self._counts = Counter()
        deque(self.messages(()), 0)
        return self._counts

    def messages(self, types: Collection[str]) -> Iterator[RawMessage]:
        """Each with its log time in nanoseconds."""
        parts = sorted(bag_parts(self.path), key=lambda x: id_order(x.name)) if self.path.is_dir() else [self.path]
        # Only the bag's metadata says how its files were compressed.
        for part in [self.path] if any(part.suffix == ".zstd" for part in parts) else parts:
            suffix = part.suffix.lower() if part.is_file() else ""
            if suffix == ".mcap":
                yield from self._mcap(part, types)
                continue
            try:
                yield from {".bag": self._ros1, ".db3": self._db3}.get(suffix, self._compressed)(part, types)
            except PermissionError:
                raise
            # On a damaged file, parsers and decompressors raise errors of many kinds.
            except Exception as error:
                cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
                fix = "rosbag reindex" if suffix == ".bag" else "ros2 bag reindex"
                raise InputError(
                    f"{part}: this bag cannot be read: {cause[:300] or type(error).__name__}\n"
                    f"  If its recording was cut short, `{fix}` may mend it."
                ) from None

    def _ros1(self, path: Path, types: Collection[str]) -> Iterator[RawMessage]:
        with path.open("rb") as file:
            bag = Ros1Bag(file)
            topics = {n: Topic(x.topic, _as_ros2(x.type), True) for n, x in bag.connections.items()}
            self._counts.update(dict.fromkeys(topics.values(), 0))
            for counts in bag.counts.values():
                for number, count in counts.items():
                    self._counts[topics[number]] += count
            for number, log_ns, data in bag.messages({n for n, topic in topics.items() if topic.type in types}):
                yield topics[number], log_ns, data

    def _db3(self, path: Path, types: Collection[str]) -> Iterator[RawMessage]:
        """The library's reader counts and sorts the messages of all topics."""
        path.open("rb").close()  # SQLite would not say that it lacks permission.
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
            topics = {
                number: Topic(name, kind, False)
                for number, name, kind in database.execute("SELECT id, '' || name, '' || type FROM topics")
                if name and kind
            }
            wanted = ",".join(str(int(number)) for number, topic in topics.items() if topic.type in types)
            columns = "topic_id, CAST(timestamp AS INTEGER), CAST(data AS BLOB)"
            for number, log_ns, data in database.execute(
                f"SELECT {columns} FROM messages WHERE topic_id IN ({wanted})"
            ):
                yield topics[number], log_ns or 0, data or b""
            counts = dict(() if types else database.execute("SELECT topic_id, count(*) FROM messages GROUP BY 1"))
            for number, topic in topics.items():
                self._counts[topic] += counts.get(number, 0)

    def _compressed(self, path: Path, types: Collection[str]) -> Iterator[RawMessage]:
        with rosbag2.Reader(path) as reader:
            topics = {one.id: Topic(one.topic, one.msgtype, False) for one in reader.connections}
            for one in reader.connections:
                self._counts[topics[one.id]] += one.msgcount
            wanted = [one for one in reader.connections if one.msgtype in types]
            for connection, log_ns, data in reader.messages(wanted) if wanted else ():
                yield topics[connection.id], log_ns, data

    def _mcap(self, path: Path, types: Collection[str]) -> Iterator[RawMessage]:
        """The library's reader goes through every picture, and refuses a file that is cut off."""
        topics: dict[int, Topic] = {}
        if index := read_index(path):
            counts = index.statistics.channel_message_counts if index.statistics else {}
            for number, channel in index.channels.items():
                topics[number] = _topic(channel, index.schemas.get(channel.schema_id))
                self._counts[topics[number]] += counts.get(number, 0)
            wanted = {number for number, topic in topics.items() if topic.type in types}
            for number, log_ns, data in read_indexed(path, index, wanted, self._skips):
                if number in wanted:
                    yield topics[number], log_ns, data
            return
        schemas: dict[int, Schema] = {}
        for record in read_records(path, self._skips):
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                topics[record.id] = _topic(record, schemas.get(record.schema_id))
            elif topic := topics.get(record.channel_id):
                self._counts[topic] += 1
                if topic.type in types:
                    yield topic, record.log_time_ns, record.data


def _topic(channel: Channel, schema: Schema | None) -> Topic:
    encoding = channel.message_encoding
    if not schema or encoding not in ("cdr", "ros1"):
        return Topic(channel.topic, encoding, False)
    return Topic(channel.topic, _as_ros2(schema.name), encoding == "ros1")


def _as_ros2(kind: str) -> str:
    return kind.replace("/msg/", "/").replace("/", "/msg/")
