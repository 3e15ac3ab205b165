"""Find each student's files in submit zips and in Canvas's and Moodle's downloads."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Literal

import msgspec

from relu_riddles.course import canvas
from relu_riddles.submission.archive import Damaged, members, read_member
from relu_riddles.submission.names import MANIFEST, is_code, is_litter, is_zip, safe_name

_MOODLE = re.compile(
    r"(?:.*?/)??(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_file(?:_?/|_)(?P<file>.+)"
)
_NESTED_DOWNLOADS = 2
_LARGEST_NESTED = 2**30


@dataclass(frozen=True)
class Upload:
    size: int
    read: Callable[[], bytes]


@dataclass
class Attempt:
    """`id` is a Canvas user's, a Moodle participant's, or the one given to `submit --zip`.

    `label` names the zip that it came in, and `upload` is Canvas's number of its newest file.
    """

    system: Literal["canvas", "moodle", "zip"]
    id: str
    label: str
    name: str = ""
    late: bool = False
    upload: int = 0
    files: dict[str, Upload] = field(default_factory=dict)


class _Manifest(msgspec.Struct):
    version: int
    student: str


@dataclass
class Download:
    """`unplaced` says, for each file that belongs to nobody, why."""

    attempts: list[Attempt] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)

    def add(self, label: str, file: IO[bytes], depth: int = 0) -> None:
        """Raises Damaged if the zip as a whole is of no use. `file` must stay open."""
        archive, entries = members(file)
        # A submit zip inside a Moodle folder may have been unpacked there. Moodle's word wins.
        manifests = [info for name, info in entries if _is_manifest(name)]
        if len(manifests) == 1 and not any(_MOODLE.fullmatch(name) for name, _ in entries):
            whole = Upload(file.seek(0, io.SEEK_END), partial(_from_start, file))
            self.attempts.append(
                Attempt("zip", _student(archive, manifests[0]), label, files={".zip": whole})
            )
            return
        entries = [(n, info) for n, info in entries if not any(map(is_litter, n.split("/")))]
        named = canvas.read_names([name for name, _ in entries])
        entries.sort(key=lambda entry: -named[entry[0]].upload if entry[0] in named else 0)
        found: dict[tuple[str, str], Attempt] = {}
        for name, info in entries:
            upload = Upload(info.file_size, partial(read_member, archive, info))
            try:
                if match := _MOODLE.fullmatch(name):
                    new = Attempt("moodle", match["id"], label, match["name"])
                    _add_file(found.setdefault((new.system, new.id), new), match["file"], upload)
                elif own := named.get(name):
                    new = Attempt("canvas", own.id, label, own.name, upload=own.upload)
                    _add_from_canvas(found.setdefault((new.system, new.id), new), own, upload)
                else:
                    self._add_nested(name, label, upload, depth)
            except Damaged as damage:
                self.unplaced.append(f"{name} in {label} {damage}.")
        self.attempts += (attempt for attempt in found.values() if attempt.files)

    def _add_nested(self, name: str, label: str, upload: Upload, depth: int) -> None:
        if not is_zip(name) or depth >= _NESTED_DOWNLOADS:
            raise Damaged("has a name that does not say whose it is")
        if upload.size > _LARGEST_NESTED:
            raise Damaged("is too large to be read from inside another zip")
        self.add(f"{name} in {label}", io.BytesIO(upload.read()), depth + 1)


def _add_from_canvas(attempt: Attempt, named: canvas.Named, upload: Upload) -> None:
    """The newest upload comes first, and gets the plain name."""
    name = _usable(named.file)
    attempt.late |= named.late
    if attempt.files.setdefault(canvas.as_uploaded(name), upload) is upload and (
        is_code(name) or is_zip(name)
    ):
        return
    # Data is opened by its name, and which of the two is meant cannot be told.
    _add_file(attempt, name, upload)


def _add_file(attempt: Attempt, name: str, upload: Upload) -> None:
    if attempt.files.setdefault(_usable(name), upload) is not upload:
        attempt.files[f"earlier/{len(attempt.files)}/{_usable(name)}"] = upload


def _usable(name: str) -> str:
    if not (safe := safe_name(name)):
        raise Damaged("would unpack outside its folder or has an unusable name")
    return safe


def _is_manifest(name: str) -> bool:
    """At the top, or one folder down if the zip was unpacked and packed again."""
    return name.count("/") <= 1 and name.rpartition("/")[2] == MANIFEST


def _student(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> str:
    try:
        data = read_member(archive, info) if info.file_size < 2**20 else b""
        manifest = msgspec.json.decode(data, type=_Manifest)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Damaged(f"has a damaged {MANIFEST}, so it does not say whose it is") from error
    if manifest.version != 1:
        raise Damaged("was written by a newer relu-riddles")
    return manifest.student


def _from_start(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()
