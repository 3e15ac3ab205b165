"""Read zips that anyone may have made."""

import stat
import zipfile
import zlib
from typing import IO

from relu_riddles.common.text import printable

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


def members(file: IO[bytes]) -> tuple[zipfile.ZipFile, list[tuple[str, zipfile.ZipInfo]]]:
    """The zip and its files, with forward slashes in their names."""
    try:
        archive = zipfile.ZipFile(file)
    except _ERRORS as error:
        raise Damaged("is empty, cut off or not a zip file") from error
    named = ((printable(info.filename).replace("\\", "/"), info) for info in archive.infolist())
    return archive, [(name, info) for name, info in named if not name.endswith("/")]


def read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """Unpack at most `info.file_size` bytes, so check that size first."""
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
