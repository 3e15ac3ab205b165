"""Find each student's files in submit zips and in an LMS's downloads."""

import io
import re
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from posixpath import basename
from typing import IO

import msgspec
from msgspec.structs import replace

from relu_riddles.lms.ids import fit_id
from relu_riddles.lms.protocol import NamedFile
from relu_riddles.lms.source import ZIP, Source
from relu_riddles.lms.systems import systems
from relu_riddles.submission.archive import Damaged, Member, zip_members
from relu_riddles.submission.names import MANIFEST, is_litter, is_zip, safe_name

_UNSUPPORTED = {
    "Blackboard": re.compile(r"_attempt_\d{4}(-\d\d){5}"),
    "Brightspace": re.compile(r"(^|/)\d+-\d+ - [^/]+ - "),
}
_NESTED_DOWNLOADS = 2
_NESTED_MB = 200  # all the zips inside one zip are held in memory together


class Manifest(msgspec.Struct):
    """What `riddles submit` says of a hand-in. It gives the `login` if the id is another."""

    version: int
    student: str
    assignment: str = ""
    time: str = ""
    login: str = ""

    @property
    def written(self) -> datetime | None:
        with suppress(ValueError):
            return datetime.strptime(self.time, "%Y-%m-%d %H:%M:%S UTC")
        return None


@dataclass
class Upload:
    """One student's or group's files. `label` names the zip that they came in."""

    source: Source
    label: str
    files: dict[str, Member] = field(default_factory=dict)

    def add(self, named: NamedFile, member: Member) -> None:
        """Add a file. The newest comes first, and so gets the name that it wants."""
        if not all(names := list(map(safe_name, named.names))):
            raise Damaged("would unpack outside its folder or has an unusable name")
        free = [name for name in names if name not in self.files]
        self.files[free[0] if free else f"earlier/{len(self.files)}/{names[-1]}"] = member
        late, attachments = named.source.late, named.source.attachments | self.source.attachments
        self.source = replace(self.source, late=self.source.late or late, attachments=attachments)

    def with_own_word(self) -> Source:
        """The source, with the assignment and the time that a submit zip among the files gives."""
        for name, member in self.files.items():
            with suppress(Damaged):
                inside = zip_members(io.BytesIO(member.read())) if is_zip(name) else [member]
                for entry in (entry for entry in inside if basename(entry.name) == MANIFEST):
                    said = _manifest(entry)
                    time = said.written or self.source.time
                    return replace(self.source, assignment=said.assignment, time=time)
        return self.source


@dataclass
class Download:
    """The uploads in a zip. `unplaced` says, for each file that belongs to nobody, why.

    `known_ids` are the LMS's ids on the roster.
    """

    known_ids: Container[str] = ()
    uploads: list[Upload] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)
    _room: int = _NESTED_MB * 10**6

    def add(self, label: str, file: IO[bytes], depth: int = 0) -> None:
        """Read a zip, which must stay open. Raises Damaged if none of it can be used."""
        entries = [member for member in zip_members(file) if not _is_litter(member.name)]
        named = self._named(entries)
        # A submit zip may have been unpacked in an LMS's folder. The LMS's word then wins.
        manifests = [m for m in entries if _is_manifest(m.name) and m.name not in named]
        if len(manifests) == 1:
            whole = Member(label, file.seek(0, io.SEEK_END), partial(_from_start, file))
            self.uploads.append(Upload(_typed(manifests[0]), label, {"upload.zip": whole}))
            return
        _refuse_other_systems([member.name for member in entries])
        found: dict[str, Upload] = {}
        for member in sorted(entries, key=lambda member: -_order(named.get(member.name))):
            try:
                if isinstance(own := named.get(member.name), str):
                    raise Damaged(own)
                if own:
                    found.setdefault(own.source.key, Upload(own.source, label)).add(own, member)
                else:
                    self._add_nested(label, member, depth)
            except Damaged as damage:
                self.unplaced.append(f"{member.name} in {label} {damage}.")
        self.uploads += (upload for upload in found.values() if upload.files)

    def _named(self, entries: list[Member]) -> Mapping[str, NamedFile | str]:
        """The files that an LMS has named. Each reads those that the ones before it have left."""
        named: dict[str, NamedFile | str] = {}
        for lms in sorted(systems().values(), key=lambda lms: not lms.marks_its_names):
            left = [member for member in entries if member.name not in named]
            named |= lms.read_download(left, self.known_ids)
        return named

    def _add_nested(self, label: str, member: Member, depth: int) -> None:
        if not is_zip(member.name) or depth >= _NESTED_DOWNLOADS:
            raise Damaged("has a name that does not say whose it is")
        if member.size > self._room:
            raise Damaged(
                f"passes the limit of {_NESTED_MB} MB for all the zips inside one zip. Unpack the "
                "outer zip, and import the zips in it"
            )
        self._room -= member.size
        self.add(f"{member.name} in {label}", io.BytesIO(member.read()), depth + 1)


def _manifest(member: Member) -> Manifest:
    try:
        data = member.read() if member.size < 2**20 else b""
        manifest = msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Damaged(f"has a damaged {MANIFEST}, so it does not say whose it is") from error
    if manifest.version != 1:
        raise Damaged("was written by a newer relu-riddles")
    return manifest


def _typed(member: Member) -> Source:
    student = _manifest(member).student
    if not student or fit_id(student) != student:
        raise Damaged(f"names the student {student[:80]!r}, which cannot be an id")
    return Source(ZIP, student, typed=True)


def _order(named: NamedFile | str | None) -> float:
    return (named.source.order or 0) if isinstance(named, NamedFile) else 0


def _refuse_other_systems(names: list[str]) -> None:
    for system, pattern in _UNSUPPORTED.items():
        if 2 * sum(bool(pattern.search(name)) for name in names) >= max(len(names), 1):
            raise Damaged(
                f"is a download from {system}, which is not supported. Have the students upload "
                "the zips from `riddles submit`, unpack the download, and import those zips"
            )


def _is_litter(path: str) -> bool:
    return any(is_litter(part) and part != MANIFEST for part in path.split("/"))


def _is_manifest(name: str) -> bool:
    """Whether this is a manifest at the top, or one folder down in a zip that was repacked."""
    return name.count("/") <= 1 and basename(name) == MANIFEST


def _from_start(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()
