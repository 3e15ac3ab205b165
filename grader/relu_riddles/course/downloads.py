"""Find each student's files in submit zips and in Canvas's and Moodle's downloads."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Literal

import msgspec

from relu_riddles.submission.archive import Damaged, members, read_member
from relu_riddles.submission.names import MANIFEST, is_code, is_litter, is_zip, safe_name

_MOODLE = re.compile(
    r"(?:.*?/)??(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_file(?:_?/|_)(?P<file>.+)"
)
_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<id>anon_[^\W_]+)_(?:(?P<upload>\d+)_)?(?P<file>.+)")
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)"
)
_RESUBMITTED = re.compile(r"(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})+(?=\.\w+$)")
_NESTED_DOWNLOADS = 2
_LARGEST_NESTED = 2**30


@dataclass(frozen=True)
class Upload:
    size: int
    read: Callable[[], bytes]


@dataclass
class Attempt:
    """`id` is a Canvas user's, a Moodle participant's, or the one given to `submit --zip`."""

    system: Literal["canvas", "moodle", "zip"]
    id: str
    name: str = ""
    late: bool = False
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
                Attempt("zip", _student(archive, manifests[0]), files={".zip": whole})
            )
            return
        found: dict[tuple[str, str], Attempt] = {}
        for name, info in sorted(entries, key=lambda entry: _upload_number(entry[0]), reverse=True):
            if any(map(is_litter, name.split("/"))):
                continue
            upload = Upload(info.file_size, partial(read_member, archive, info))
            try:
                if not self._place(name, upload, found):
                    self._add_nested(f"{name} in {label}", upload, depth)
            except Damaged as damage:
                self.unplaced.append(f"{name} in {label} {damage}.")
        self.attempts += found.values()

    def _place(self, path: str, upload: Upload, found: dict[tuple[str, str], Attempt]) -> bool:
        base = path.rpartition("/")[2]
        moodle = _MOODLE.fullmatch(path)
        if not (match := moodle or _ANONYMOUS.fullmatch(base) or _CANVAS.fullmatch(base)):
            return False
        parts = match.groupdict()
        if not (name := safe_name(parts["file"])):
            raise Damaged("would unpack outside its folder or has an unusable name")
        new = Attempt("moodle" if moodle else "canvas", parts["id"], parts.get("name") or "")
        attempt = found.setdefault((new.system, new.id), new)
        attempt.late |= bool(parts.get("late"))
        # Canvas numbers a name that it has seen before. The newest upload gets the plain name.
        plain = name if moodle else _RESUBMITTED.sub("", name)
        if plain not in attempt.files:
            attempt.files[plain] = upload
            if is_code(name) or is_zip(name):
                return True
        # Data is opened by its name, and which of the two is meant cannot be told.
        if attempt.files.setdefault(name, upload) is not upload:
            attempt.files[f"earlier/{parts.get('upload')}/{name}"] = upload
        return True

    def _add_nested(self, label: str, upload: Upload, depth: int) -> None:
        if not is_zip(label.partition(" in ")[0]) or depth >= _NESTED_DOWNLOADS:
            raise Damaged("has a name that does not say whose it is")
        if upload.size > _LARGEST_NESTED:
            raise Damaged("is too large to be read from inside another zip")
        self.add(label, io.BytesIO(upload.read()), depth + 1)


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


def _upload_number(path: str) -> int:
    match = _CANVAS.fullmatch(path.rpartition("/")[2])
    return int(match["upload"][:30]) if match else 0


def _from_start(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()
