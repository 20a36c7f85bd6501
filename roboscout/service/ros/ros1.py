"""Reads some connections of a ROS 1 bag, by its index.

The library's reader unpacks the index entry of every message, and loads every picture that shares a chunk with a pose.
"""

import bz2
import io
import struct
from collections.abc import Collection, Iterator
from typing import IO, Any, NamedTuple

import lz4.frame

from roboscout.service.recordings.files import MAX_RECORD_BYTES, Section, read_exactly

_MAGIC = b"#ROSBAG V2.0\n"
_NUMBER, _COUNT, _ENTRY = struct.Struct("<I"), struct.Struct("<II"), struct.Struct("<III")
_IS_MESSAGE, _CONNECTION = b"\4\0\0\0op=\2", b"\7"
_MOST_BYTES = 1 << 26
_UNPACKERS: dict[bytes, Any] = {b"bz2": bz2.BZ2File, b"lz4": lz4.frame.LZ4FrameFile}

_Fields = dict[bytes, bytes]


class Connection(NamedTuple):
    topic: str
    type: str


class Ros1Bag:
    """`counts` has, for the place of each chunk, its number of messages by connection. Damage raises any error."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        if file.read(len(_MAGIC)) != _MAGIC:
            raise ValueError("it does not begin as a bag of version 2.0 does")
        header = _fields(_block(file))
        if header.get(b"encryptor"):
            raise ValueError("it is encrypted")
        if not (index_at := _number(header, b"index_pos")):
            raise ValueError("it has no index")
        file.seek(index_at)
        self.connections: dict[int, Connection] = {}
        for _ in range(_number(header, b"conn_count")):
            fields, more = _fields(_block(file)), _fields(_block(file))
            self.connections[_number(fields, b"conn")] = Connection(fields[b"topic"].decode(), more[b"type"].decode())
        self.counts: dict[int, dict[int, int]] = {}
        for _ in range(_number(header, b"chunk_count")):
            chunk_at = _number(_fields(_block(file)), b"chunk_pos")
            self.counts[chunk_at] = dict(_COUNT.iter_unpack(_block(file)))

    def messages(self, wanted: Collection[int]) -> Iterator[tuple[int, int, bytes]]:
        """Each one's connection, log time in nanoseconds and data, in the order of the file."""
        for chunk_at, counts in self.counts.items():
            if counts.keys() & wanted:
                yield from self._chunk(chunk_at, len(counts), wanted)

    def _chunk(self, at: int, connections: int, wanted: Collection[int]) -> Iterator[tuple[int, int, bytes]]:
        file = self._file
        file.seek(at)
        compression, size = _fields(_block(file))[b"compression"], _length(file)
        start, entries = file.tell(), []
        file.seek(start + size)
        for _ in range(connections):
            number, index = _number(_fields(_block(file)), b"conn"), _block(file)
            if number in wanted:
                entries += [(offset, number, s * 10**9 + ns) for s, ns, offset in _ENTRY.iter_unpack(index)]
        if compression != b"none":
            file.seek(start)
            file, start = _UNPACKERS[compression](Section(file, size)), 0
        for offset, number, log_ns in sorted(entries):
            file.seek(start + offset)
            # A connection's first message may be indexed by the record that announces it.
            while _IS_MESSAGE not in (header := _block(file)):
                if _fields(header).get(b"op") != _CONNECTION:
                    raise ValueError("its index points at no message")
                _block(file)
            yield number, log_ns, read_exactly(file, min(_length(file), MAX_RECORD_BYTES))


def _length(file: IO[bytes]) -> int:
    return _NUMBER.unpack(read_exactly(file, _NUMBER.size))[0]


def _block(file: IO[bytes]) -> bytes:
    """A record is two of these: its header and its data."""
    if (length := _length(file)) > _MOST_BYTES:
        raise ValueError(f"a record is over the limit of {_MOST_BYTES} bytes")
    return read_exactly(file, length)


def _fields(header: bytes) -> _Fields:
    stream, fields = io.BytesIO(header), {}
    while stream.tell() < len(header):
        name, _, value = _block(stream).partition(b"=")
        fields[name] = value
    return fields


def _number(fields: _Fields, name: bytes) -> int:
    return int.from_bytes(fields[name][:8], "little")
