"""Find each student's files in submit zips and in Canvas's and Moodle's downloads."""

import io
import re
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Literal

import msgspec

from relu_riddles.lms import canvas_names
from relu_riddles.submission.archive import Damaged, Member, zip_members
from relu_riddles.submission.names import (
    MANIFEST,
    TEXT_ENTRY,
    is_code,
    is_litter,
    is_zip,
    safe_name,
)

_MOODLE = re.compile(
    r"(?:.*?/)??(?P<name>[^/]*?)(?:_(?P<id>\d+))?"
    r"_assignsubmission_(?P<kind>file|onlinetext)(?:_?/|_)(?P<file>.+)"
)
_UNSUPPORTED = {
    "Blackboard": re.compile(r"_attempt_\d{4}(-\d\d){5}"),
    "Brightspace": re.compile(r"(^|/)\d+-\d+ - [^/]+ - "),
}
_NESTED_DOWNLOADS = 2
_NESTED_MB = 200  # all the zips inside one zip are held in memory together


@dataclass
class Upload:
    """One student's files in a download.

    `id` is a Canvas user's, a Moodle participant's or group's, or the one given to `submit --zip`.
    `label` names the zip that it came in. `attachments` are the names of its files by Canvas's
    numbers, and `assignment` is the one that a submit zip was written for.
    """

    system: Literal["canvas", "moodle", "zip"]
    id: str
    label: str
    name: str = ""
    late: bool = False
    assignment: str = ""
    attachments: dict[int, str] = field(default_factory=dict)
    files: dict[str, Member] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return "" if self.system == "zip" else f"{self.system}:{self.id}"

    @property
    def number(self) -> int:
        """Canvas's number of the newest file. A later upload has a higher one."""
        return max(self.attachments, default=0)


class _Manifest(msgspec.Struct):
    version: int
    student: str
    assignment: str = ""


@dataclass
class Download:
    """The uploads in a zip. `unplaced` says, for each file that belongs to nobody, why."""

    uploads: list[Upload] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)
    _room: int = _NESTED_MB * 10**6

    def add(self, label: str, file: IO[bytes], depth: int = 0) -> None:
        """Read a zip, which must stay open. Raises Damaged if none of it can be used."""
        entries = zip_members(file)
        # A submit zip inside a Moodle folder may have been unpacked there. Moodle's word wins.
        manifests = [member for member in entries if _is_manifest(member.name)]
        if len(manifests) == 1 and not any(_MOODLE.fullmatch(m.name) for m in entries):
            whole = Member(label, file.seek(0, io.SEEK_END), partial(_from_start, file))
            said = _manifest(manifests[0])
            files = {".zip": whole}
            self.uploads.append(
                Upload("zip", said.student, label, assignment=said.assignment, files=files)
            )
            return
        entries = [m for m in entries if not any(map(is_litter, m.name.split("/")))]
        _refuse_other_systems([member.name for member in entries])
        named = canvas_names.read_names([member.name for member in entries])
        entries.sort(key=lambda entry: -named[entry.name].number if entry.name in named else 0)
        found: dict[str, Upload] = {}
        for member in entries:
            name = member.name
            try:
                if match := _MOODLE.fullmatch(name):
                    new = Upload("moodle", match["id"] or "", label, match["name"])
                    typed = match["kind"] == "onlinetext" and match["file"].endswith(".html")
                    own_name = TEXT_ENTRY if typed else match["file"]
                    _add_file(found.setdefault(new.key, new), own_name, member)
                elif own := named.get(name):
                    new = Upload("canvas", own.id, label, own.name)
                    _add_from_canvas(found.setdefault(new.key, new), own, member)
                else:
                    self._add_nested(name, label, member, depth)
            except Damaged as damage:
                self.unplaced.append(f"{name} in {label} {damage}.")
        self.uploads += (upload for upload in found.values() if upload.files)

    def _add_nested(self, name: str, label: str, member: Member, depth: int) -> None:
        if not is_zip(name) or depth >= _NESTED_DOWNLOADS:
            raise Damaged("has a name that does not say whose it is")
        if member.size > self._room:
            raise Damaged(
                f"passes the limit of {_NESTED_MB} MB for all the zips inside one zip. Unpack the "
                "outer zip, and import the zips in it"
            )
        self._room -= member.size
        self.add(f"{name} in {label}", io.BytesIO(member.read()), depth + 1)


def _refuse_other_systems(names: list[str]) -> None:
    for system, pattern in _UNSUPPORTED.items():
        if 2 * sum(bool(pattern.search(name)) for name in names) >= max(len(names), 1):
            raise Damaged(
                f"is a download from {system}, which is not supported. Have the students upload "
                "the zips from `riddles submit`, unpack the download, and import those zips"
            )


def _add_from_canvas(upload: Upload, named: canvas_names.CanvasName, member: Member) -> None:
    """Add a file that Canvas has named. The newest comes first, and gets the plain name."""
    name = TEXT_ENTRY if named.is_entry else _usable(named.file)
    upload.late |= named.late
    if named.number:
        upload.attachments[named.number] = name
    if upload.files.setdefault(canvas_names.as_uploaded(name), member) is member and (
        is_code(name) or is_zip(name)
    ):
        return
    # Data is opened by its name, and which of the two is meant cannot be told.
    _add_file(upload, name, member)


def _add_file(upload: Upload, name: str, member: Member) -> None:
    if upload.files.setdefault(_usable(name), member) is not member:
        upload.files[f"earlier/{len(upload.files)}/{_usable(name)}"] = member


def _usable(name: str) -> str:
    if not (safe := safe_name(name)):
        raise Damaged("would unpack outside its folder or has an unusable name")
    return safe


def _is_manifest(name: str) -> bool:
    """Whether this is a manifest at the top, or one folder down in a zip that was repacked."""
    return name.count("/") <= 1 and name.rpartition("/")[2] == MANIFEST


def _manifest(member: Member) -> _Manifest:
    try:
        data = member.read() if member.size < 2**20 else b""
        manifest = msgspec.json.decode(data, type=_Manifest)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Damaged(f"has a damaged {MANIFEST}, so it does not say whose it is") from error
    if manifest.version != 1:
        raise Damaged("was written by a newer relu-riddles")
    return manifest


def _from_start(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()
