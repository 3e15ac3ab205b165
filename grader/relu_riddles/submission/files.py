"""Read a submission into memory, within its limits and without following a link."""

import io
import os
import stat
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from relu_riddles.common.text import one_line
from relu_riddles.model.settings import Limits
from relu_riddles.submission.archive import Damaged, Member, tar_members, zip_members
from relu_riddles.submission.documents import without_outputs
from relu_riddles.submission.names import (
    MANIFEST,
    STAMPS,
    is_code,
    is_litter,
    is_notebook,
    is_tar,
    is_zip,
    is_zip_litter,
    safe_name,
)

_NESTED_ZIPS = 3
_ENTRIES_PER_FILE = 50  # folders and litter are not files, but walking them takes time too

Wanted = Callable[[Path], bool]


class Unreadable(Exception):
    """Raised while reading, when none of the submission can be graded."""


@dataclass
class Submission:
    """The files that a student handed in, by their paths.

    `damage` lists the parts that could not be read, and `unreadable` says why nothing could be.
    If `only` names a file, builders are looked for in that file alone. `old_copy` is a zip from
    `riddles submit` that lies beside the work, and is not part of it.
    """

    files: dict[str, bytes] = field(default_factory=dict)
    name: str = ""
    damage: list[str] = field(default_factory=list)
    unreadable: str = ""
    only: str | None = None
    old_copy: tuple[str, bytes] | None = None

    def digest(self) -> str:
        hashes = sorted((name, sha256(data).hexdigest()) for name, data in self.files.items())
        return self.unreadable or sha256(repr((hashes, self.damage)).encode()).hexdigest()


def _all(_: Path) -> bool:
    return True


def name_of(path: Path) -> str:
    return one_line(path.absolute().name or str(path))


def read_submission(path: Path, limits: Limits, wanted: Wanted = _all) -> Submission:
    """Read a folder, a zip, a Python file or a notebook. The result says what went wrong.

    In a folder, only the `wanted` files and folders are read.
    """
    reader, name = Reader(limits), name_of(path)
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            raise Unreadable(f"{name} is a symbolic link, and links are not followed.")
        if stat.S_ISDIR(mode):
            reader.add_folder(path, wanted)
        elif stat.S_ISREG(mode) and (is_zip(name) or is_code(name) or is_tar(name)):
            reader.add(name, reader.read_file(str(path)), folder="")
        else:
            raise Unreadable(f"{name} is not a folder, a .py file, a notebook or a zip.")
    except OSError as error:
        why = f"{one_line(str(path))} cannot be read: {error.strerror}."
        return Submission(name=name, unreadable=why)
    except Unreadable as error:
        return Submission(name=name, unreadable=str(error))
    return replace(reader.submission, name=name)


def unpacked(archives: Mapping[str, bytes], limits: Limits) -> Submission:
    """The files in archives that lie beside the work. They have limits of their own."""
    reader = Reader(limits)
    for name, data in archives.items():
        try:
            (reader.add_tar if is_tar(name) else reader.add)(name, data)
        except Unreadable as error:
            return Submission(damage=[f"{name} was not opened. {error}"])
    return reader.submission


class Reader:
    """Gathers files into `submission`, and raises Unreadable when they pass a limit."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.submission = Submission()
        self._room = limits.submission_mb * 10**6
        self._entries = _ENTRIES_PER_FILE * limits.files
        self._packed_room = 3 * self._room  # for zips, tar files, and a notebook's outputs

    def add_folder(self, root: Path, wanted: Wanted = _all) -> None:
        found = sorted(self._walk(root, wanted))
        has_code = any(is_code(name) for name, _ in found)
        for name, path in found:
            try:
                data = self.read_file(path)
            except OSError as error:
                self._damaged(f"{name} cannot be read: {error.strerror}.")
                continue
            # The zip that `submit` left beside the work is an old copy of it.
            if has_code and is_zip(name) and MANIFEST.encode() in data:
                self.submission.old_copy = (name, data)
            else:
                self.add(name, data)

    def read_file(self, path: str) -> bytes:
        flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
        with open(os.open(path, flags), "rb") as file:
            if os.fstat(file.fileno()).st_size > self._room_for(path):
                raise self._too_large(Path(path).name)
            return file.read()

    def add(self, name: str, data: bytes, folder: str | None = None, depth: int = 0) -> None:
        """Add a file. A zip is unpacked into `folder`, by default one with its own name."""
        if is_zip(name):
            self._add_zip(name, data, f"{name}/" if folder is None else folder, depth)
            return
        if is_notebook(name) and len(data) > self._room:
            self._packed_room -= len(data)
            data = without_outputs(data)
        self._room -= len(data)
        if self._room < 0:
            raise self._too_large(name)
        self.submission.files[name] = data
        if len(self.submission.files) > self.limits.files:
            raise self._too_many()

    def add_tar(self, name: str, data: bytes) -> None:
        self._packed_room -= self._room  # at most this much is unpacked
        try:
            if self._packed_room < 0:
                raise Damaged("is past the limit on tar files")
            members = tar_members(data, self._room, self._entries)
        except Damaged as damage:
            self._damaged(f"{name} {damage}.")
        else:
            self._add_members(name, members, f"{name} (unpacked)/", depth=1)

    def _walk(self, root: Path, wanted: Wanted) -> Iterator[tuple[str, str]]:
        pending = [("", str(root))]
        while pending:
            prefix, folder = pending.pop()
            try:
                entries = [self._counted(entry) for entry in os.scandir(folder)]
            except OSError as error:
                if not prefix:
                    raise
                self._damaged(f"{prefix} cannot be read: {error.strerror}.")
                continue
            if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
                continue
            for entry in sorted(entries, key=lambda entry: entry.name):
                name = prefix + one_line(entry.name)
                if is_litter(entry.name) or name in STAMPS or not wanted(Path(entry.path)):
                    continue
                if entry.is_symlink():
                    self._damaged(f"{name} is a symbolic link, and links are not followed.")
                elif entry.is_dir() and safe_name(name):
                    pending.append((f"{name}/", entry.path))
                elif entry.is_file() and safe_name(name):
                    yield name, entry.path
                else:
                    self._damaged(f"{name[:100]} is not an ordinary file, and was left out.")

    def _counted(self, entry: os.DirEntry[str]) -> os.DirEntry[str]:
        self._spend_entries(1)
        return entry

    def _add_zip(self, name: str, data: bytes, folder: str, depth: int) -> None:
        self._packed_room -= len(data)
        if self._packed_room < 0:
            raise self._too_large(name)
        if data.count(b"PK\1\2") > 2 * _ENTRIES_PER_FILE * self.limits.files:
            raise self._too_many()  # these start the zip's entries, which are slow to list
        try:
            if depth >= _NESTED_ZIPS:
                raise Damaged("lies inside too many other zips")
            members = zip_members(io.BytesIO(data))
        except Damaged as damage:
            self._damaged(f"{name} {damage}.")
            return
        self._add_members(name, members, folder, depth)

    def _add_members(self, archive: str, members: list[Member], folder: str, depth: int) -> None:
        self._spend_entries(len(members))
        names = (member.name for member in members)
        venvs = tuple(n.removesuffix("pyvenv.cfg") for n in names if n.endswith("/pyvenv.cfg"))
        for entry, size, read, _ in members:
            if is_zip_litter(entry) or entry.startswith(venvs):
                continue
            label = f"{entry[:100]} in {archive}"
            if not (safe_name(entry) and (name := safe_name(folder + entry))):
                self._damaged(f"{label} would unpack outside its folder or has an unusable name.")
            elif size > self._room_for(name):
                raise self._too_large(name)
            else:
                try:
                    self.add(name, read(), depth=depth + 1)
                except Damaged as damage:
                    self._damaged(f"{label} {damage}.")

    def _damaged(self, message: str) -> None:
        self.submission.damage.append(message)
        if len(self.submission.damage) > self.limits.files:
            raise self._too_many()

    def _spend_entries(self, count: int) -> None:
        self._entries -= count
        if self._entries < 0:
            raise self._too_many()

    def _room_for(self, name: str) -> int:
        packed = is_zip(name) or is_notebook(name)
        return max(self._packed_room, self._room) if packed else self._room

    def _too_large(self, name: str) -> Unreadable:
        cure = " Clear its outputs in Jupyter, and save it." if is_notebook(name) else ""
        return Unreadable(
            f"The submission is too large: with {one_line(name)[:100]} unpacked, it passes the "
            f"limit of {self.limits.submission_mb} MB.{cure}"
        )

    def _too_many(self) -> Unreadable:
        return Unreadable(f"The submission passes the limit of {self.limits.files} files.")
