"""Read zips and tar files that anyone may have made."""

import gzip
import io
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from relu_riddles.common.text import one_line

_UTF8_FLAG = 0x800
_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
    OverflowError,
)


class Damaged(Exception):
    """A file cannot be read. The message completes a sentence that starts with its name."""


class Member(NamedTuple):
    """A file in an archive. `read` gives at most `size` bytes, so check that size first."""

    name: str
    size: int
    read: Callable[[], bytes]
    time: tuple[int, ...] = ()  # as a zip has it: year, month, day, hour, minute, second


def zip_members(file: IO[bytes]) -> list[Member]:
    """The files of a zip, with forward slashes in their names."""
    try:
        archive = zipfile.ZipFile(file)
    except _ERRORS as error:
        raise Damaged("is empty, cut off or not a zip file") from error
    named = ((one_line(_name(info)).replace("\\", "/"), info) for info in archive.infolist())
    return [
        Member(name, info.file_size, partial(_unzipped, archive, info), info.date_time)
        for name, info in named
        if not name.endswith("/")
    ]


def _name(info: zipfile.ZipInfo) -> str:
    """Many tools write a name in UTF-8, and do not set the flag that says so."""
    if not info.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def tar_members(data: bytes, room: int, most: int) -> list[Member]:
    """The plain files of a .tar or .tar.gz, which may unpack to `room` bytes in `most` entries."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(room + 1)
        if len(data) > room:
            raise Damaged("is too large when it is unpacked")
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            entries = list(islice(archive, most + 1))
    except (*_ERRORS, tarfile.TarError) as error:
        raise Damaged("is empty, cut off or not a tar file") from error
    if len(entries) > most:
        raise Damaged("holds too many files")
    view = memoryview(data)
    return [
        Member(one_line(e.name), e.size, view[e.offset_data : e.offset_data + e.size].tobytes)
        for e in entries
        if e.isfile()
    ]


def _unzipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Damaged("is a symbolic link, and links are not followed")
    if info.flag_bits & 1:
        raise Damaged("is locked with a password")
    # Python unpacks the other methods with no bound on memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Damaged("is compressed by a method other than the usual Deflate")
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except _ERRORS as error:
        raise Damaged("is damaged or cut off") from error
