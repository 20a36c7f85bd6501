"""Walks an MCAP file for its channels and messages.

The library's reader loads each record whole and trusts the sizes that it states. Here, an attachment or a picture of
any size is passed over in bounded memory.
"""

import io
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, ChunkIndex, Schema
from mcap.summary import Summary

from roboscout.errors import FrameError, InputError
from roboscout.service.recordings.files import MAX_RECORD_BYTES, Section, read_exactly, warn_cut_off
from roboscout.service.recordings.skips import Skips

MAX_CHUNK_BYTES = 1 << 32

_MAGIC = b"\x89MCAP0\r\n"
_BLOCK_BYTES = 1 << 22
_RECORD_HEADER = struct.Struct("<BQ")
_MESSAGE_HEADER = struct.Struct("<H4xQ8x")
_CHUNK_HEADER = struct.Struct("<16xQII")
_INDEX_HEADER_BYTES, _INDEX_ENTRY = 6, struct.Struct("<QQ")
_MAX_INDEX_BYTES = 1 << 26
_SPARSE_BYTES = 4096
_LENGTH = struct.Struct("<Q")
_WANTED = frozenset({Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE})
_DAMAGE = (McapError, ValueError, RuntimeError, struct.error, zstandard.ZstdError)


class Message(NamedTuple):
    """`data` stops at MAX_RECORD_BYTES, which is far more than a frame may have."""

    channel_id: int
    log_time_ns: int
    data: bytes


Record = Schema | Channel | Message


def read_records(path: Path, skips: Skips) -> Iterator[Record]:
    with path.open("rb") as file:
        if not _MAGIC.startswith(file.read(len(_MAGIC))):
            raise InputError(f"{path}: this is not an MCAP file, or its first bytes are damaged")
        size, at = path.stat().st_size, len(_MAGIC)
        try:
            while True:
                file.seek(at)
                opcode, length = _header(file, size - at)
                end = file.tell() + length
                if opcode == Opcode.FOOTER:
                    break
                if opcode == Opcode.CHUNK:
                    try:
                        yield from _chunk(file, end)
                    except (*_DAMAGE, EOFError) as error:
                        skips.add(f"byte {at}", _damaged_chunk(error))
                elif record := _record(file, opcode, length)[0]:
                    yield record
                at = end
            file.seek(end)
            if file.read(len(_MAGIC)) != _MAGIC:
                raise EOFError("the file does not end after its footer")
        except InputError:
            raise
        except EOFError as error:
            file.seek(max(size - len(_MAGIC), len(_MAGIC)))
            if file.read(len(_MAGIC)) == _MAGIC:
                raise InputError(f"{path}: damaged at byte {at}: {error}") from None
            warn_cut_off(path)
        except _DAMAGE as error:
            raise InputError(f"{path}: damaged at byte {at}: {error}") from None


def read_index(path: Path) -> Summary | None:
    """None unless the file ends in a summary that indexes its messages."""
    with path.open("rb") as file, suppress(*_DAMAGE, EOFError, OSError, OverflowError, MemoryError):
        summary = SeekingReader(file, record_size_limit=_MAX_INDEX_BYTES).get_summary()
        chunks = summary.chunk_indexes if summary and summary.schemas and summary.channels else []
        if any(chunk.message_index_offsets for chunk in chunks):
            return summary
    return None


def read_indexed(path: Path, summary: Summary, channels: Collection[int], skips: Skips) -> Iterator[Message]:
    """The messages of some channels. Those of others cost nothing, unless they are compressed together with these."""
    with path.open("rb") as file:
        for chunk in summary.chunk_indexes:
            try:
                yield from _indexed_chunk(file, chunk, channels)
            except (*_DAMAGE, EOFError, OSError, OverflowError) as error:
                skips.add(f"byte {chunk.chunk_start_offset}", _damaged_chunk(error))


def _indexed_chunk(file: IO[bytes], chunk: ChunkIndex, channels: Collection[int]) -> Iterator[Message]:
    offsets: list[int] = []
    for channel in chunk.message_index_offsets.keys() & channels:
        file.seek(chunk.message_index_offsets[channel])
        index = read_exactly(file, _header(file, _MAX_INDEX_BYTES)[1])
        offsets += [offset for _, offset in _INDEX_ENTRY.iter_unpack(index[_INDEX_HEADER_BYTES:])]
    if not offsets:
        return
    file.seek(chunk.chunk_start_offset + _RECORD_HEADER.size)
    # Where much of a chunk is wanted anyway, its checksum is cheap.
    if chunk.compression or chunk.uncompressed_size < min(_SPARSE_BYTES * len(offsets), _BLOCK_BYTES):
        stream, start = _checked(file, chunk.chunk_start_offset + chunk.chunk_length)[0], 0
    else:
        stream, start = file, chunk.chunk_start_offset + _RECORD_HEADER.size + _CHUNK_HEADER.size + _LENGTH.size
    for offset in sorted(offsets):
        stream.seek(start + offset)
        record = _record(stream, *_header(stream, chunk.uncompressed_size - offset))[0]
        if not isinstance(record, Message):
            raise ValueError("its index points at no message")
        yield record


def _damaged_chunk(error: Exception) -> FrameError:
    return FrameError(f"the chunk is damaged: {error}", "undecodable")


def _header(stream: IO[bytes], left: int) -> tuple[int, int]:
    opcode, length = _RECORD_HEADER.unpack(read_exactly(stream, _RECORD_HEADER.size))
    # No opcode is 0, but a power cut can leave zeros at the end of a file.
    if not opcode or _RECORD_HEADER.size + length > left:
        raise EOFError("a record has no type, or runs past the end")
    return opcode, length


def _record(stream: IO[bytes], opcode: int, length: int) -> tuple[Record | None, int]:
    """Also gives the number of bytes that it read."""
    if opcode not in _WANTED:
        return None, 0
    body = read_exactly(stream, min(length, MAX_RECORD_BYTES))
    if opcode == Opcode.MESSAGE:
        channel, log_time_ns = _MESSAGE_HEADER.unpack_from(body)
        return Message(channel, log_time_ns, body[_MESSAGE_HEADER.size :]), len(body)
    if opcode == Opcode.SCHEMA:
        # Its definition, which may be of any size, is not needed.
        fields = ReadDataStream(io.BytesIO(body))
        return Schema(id=fields.read2(), name=fields.read_prefixed_string(), encoding="", data=b""), len(body)
    return Channel.read(ReadDataStream(io.BytesIO(body))), len(body)


def _checked(file: IO[bytes], end: int) -> tuple[IO[bytes], int]:
    """A chunk's records and their size, once its checksum is known to be right. So a large one is unpacked twice."""
    size, checksum, name_length = _CHUNK_HEADER.unpack(read_exactly(file, _CHUNK_HEADER.size))
    compression = read_exactly(file, min(name_length, 32))
    (packed_size,) = _LENGTH.unpack(read_exactly(file, _LENGTH.size))
    start = file.tell()
    if size > MAX_CHUNK_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_CHUNK_BYTES} bytes")
    if start + packed_size > end:
        raise ValueError("its data runs past its end")

    found, unpacked, block = 0, 0, b""
    stream = _unpacking(file, start, packed_size, compression)
    while unpacked < size:
        block = read_exactly(stream, min(size - unpacked, _BLOCK_BYTES))
        found, unpacked = zlib.crc32(block, found), unpacked + len(block)
    if stream.read(1):
        raise ValueError("it unpacks to more than it says")
    if checksum not in (0, found):
        raise ValueError("its checksum is wrong")

    return io.BytesIO(block) if len(block) == size else _unpacking(file, start, packed_size, compression), size


def _chunk(file: IO[bytes], end: int) -> Iterator[Record]:
    stream, size = _checked(file, end)
    while size:
        opcode, length = _header(stream, size)
        record, used = _record(stream, opcode, length)
        while used < length:
            used += len(read_exactly(stream, min(length - used, _BLOCK_BYTES)))
        if record:
            yield record
        size -= _RECORD_HEADER.size + length


def _unpacking(file: IO[bytes], start: int, length: int, compression: bytes) -> IO[bytes]:
    file.seek(start)
    packed: Any = Section(file, length)
    if compression == b"zstd":
        return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    if compression == b"lz4":
        return lz4.frame.LZ4FrameFile(packed)
    if compression:
        raise ValueError(f"its compression, {compression.decode(errors='replace')!r}, is unknown")
    return packed
