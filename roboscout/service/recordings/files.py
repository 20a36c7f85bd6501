"""Streams a file's bytes or lines, plain or gzipped, within stated limits."""

import gzip
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from roboscout.errors import InputError
from roboscout.service.recordings.notices import warn

MAX_RECORD_BYTES = 1 << 20
"""The longest line or record, after decompression."""

_BLOCK_BYTES = 1 << 16


def warn_cut_off(path: Path) -> None:
    warn("recording is cut off; read up to its last whole record", file=str(path))


def read_exactly(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(length)
    if len(data) < length:
        raise EOFError("it ends early")
    return data


class Section:
    """The next `length` bytes of a file."""

    def __init__(self, file: IO[bytes], length: int) -> None:
        self._file, self._left = file, length

    def read(self, length: int) -> bytes:
        data = self._file.read(min(length, self._left))
        self._left -= len(data)
        return data

    def seekable(self) -> bool:
        """A decompressor asks this even before it skips ahead, which it does by reading."""
        return True


def read_blocks(path: Path) -> Iterator[bytes]:
    """A gzip file that ends early gives what it has, then raises EOFError."""
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        try:
            if file.peek(2).startswith(b"\x1f\x8b"):
                raise InputError(f"{path}: this file holds gzipped data: unpack it, or add .gz to its name")
            while block := file.read1(_BLOCK_BYTES):
                yield block
        except (gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path}: cannot be unpacked as gzip: {error}") from None


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Numbered lines, without their ends or a byte-order mark."""
    for first, lines in read_line_blocks(path):
        yield from enumerate([line.rstrip(b"\r\n") for line in lines], first)


def read_line_blocks(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    """Some lines at a time, with their ends, and the number of the first."""
    number, rest = 1, b""
    try:
        for block in read_blocks(path):
            text = rest + block
            if number == 1 and text.startswith((b"\xff\xfe", b"\xfe\xff")):
                raise InputError(f"{path}: this is UTF-16 text. Save it as UTF-8.")
            lines = text.splitlines(keepends=True)
            # The last line may go on in the next block, if only with the second half of a Windows line end.
            rest = lines.pop()
            if len(rest) > MAX_RECORD_BYTES or (lines and len(lines[0]) > MAX_RECORD_BYTES):
                raise InputError(f"{path}:{number}: the line is over the limit of {MAX_RECORD_BYTES} bytes")
            if lines:
                yield number, lines if text.isascii() else [line.removeprefix(BOM_UTF8) for line in lines]
            number += len(lines)
    except EOFError:
        warn_cut_off(path)
        if not rest.endswith(b"\n"):
            return
    if rest:
        yield number, [rest.removeprefix(BOM_UTF8)]
