"""Put work from zips into `submitted/`, as `nbgrader collect` would."""

import hashlib
import secrets
import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from relu_riddles.common.disk import write_files
from relu_riddles.common.text import one_line
from relu_riddles.course.gradebook import Book, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.store import Imported
from relu_riddles.lms.downloads import Download, Upload
from relu_riddles.lms.matching import Matcher, Person, namesakes_among
from relu_riddles.lms.sheets import letters
from relu_riddles.model.settings import Limits
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.files import Reader, Submission, Unreadable
from relu_riddles.submission.names import SECRET, STAMPS, TEXT_ENTRY, is_zip


@dataclass
class Intake:
    """The result of an import. `placed` holds a student's id, name and what happened.

    `outdated` names those of the unchanged whose work in `submitted/` is a later upload.
    """

    placed: list[tuple[str, str, str]] = field(default_factory=list)
    unchanged: int = 0
    outdated: list[str] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def import_zips(course: Course, zips: Sequence[Path]) -> Intake:
    """Import the zips. An upload replaces the one before, unless it is known to be older."""
    intake = Intake()
    with course.store.exclusively(), open_gradebook(course) as book:
        book.lock()
        book.rollback()
        for path in zips:
            download, label = Download(), one_line(path.name)
            with ExitStack() as stack:
                try:
                    file = stack.enter_context(open(path, "rb"))
                    source = hashlib.file_digest(file, "sha256").hexdigest()
                    download.add(label, file)
                except (Damaged, OSError) as error:
                    why = error if isinstance(error, Damaged) else f"cannot be read ({error})"
                    intake.unplaced.append(f"{label} {why}.")
                    continue
                _take_in(course, book, download, source, label, intake)
    return intake


def _take_in(
    course: Course, book: Book, download: Download, source: str, label: str, intake: Intake
) -> None:
    people, records = book.people(), course.store.imported.all()
    groups = course.store.groups()
    matcher = Matcher(people, course.store.lms_keys(), groups)
    namesakes = namesakes_among(download.uploads)
    claims = Counter(upload.id for upload in download.uploads if upload.system == "zip")
    group_names = set(map(letters, groups))
    intake.unplaced += download.unplaced
    if not download.uploads and not download.unplaced:
        intake.unplaced.append(f"{label} holds no file.")
    for index, upload in enumerate(download.uploads):
        try:
            student = matcher.of_upload(upload, namesakes)
            if upload.system == "zip" and claims[upload.id] > 1:
                raise Damaged("shares its id with another zip in there. Import the right one alone")
            if upload.assignment not in ("", course.assignment):
                raise Damaged(f"is for the assignment {upload.assignment[:80]!r}")
            work = _unpacked(upload, course.settings.limits)
        except Damaged as damage:
            whose = f"The upload of {upload.name or upload.id[:80]} in {upload.label}"
            intake.unplaced.append(f"{whose} {damage}.")
            continue
        origin, old = f"{source}:{index}", records.get(student) or Imported()
        present = course.folder("submitted", student).exists()
        if present and (origin in old.sources or 0 < upload.number < old.upload):
            intake.unchanged += 1
            if work.digest() != old.work:
                intake.outdated.append(f"{student}, in {upload.label}")
            elif upload.attachments and not old.attachments:
                course.store.imported.put(student, replace(old, attachments=upload.attachments))
            continue
        of_a_group = letters(upload.name) in group_names
        own_name = "" if of_a_group else upload.name
        # The gradebook's name is kept if it has one; ours is for the commas that it cannot hold.
        name = old.name or ("" if people.get(student, Person()).name else own_name)
        new = replace(old, work=work.digest(), sources=[*old.sources, origin], name=name)
        if upload.system != "zip" or new.work != old.work:
            key = "" if of_a_group and upload.system == "moodle" else upload.key
            new = replace(new, late=upload.late, lms_key=key or old.lms_key)
        if upload.system == "canvas":
            new = replace(new, attachments=upload.attachments)
        # An anonymous id belongs to this assignment alone.
        canvas_id = upload.id if upload.system == "canvas" and upload.id.isdecimal() else None
        book.enrol({student: Person(last=own_name, lms_id=canvas_id)})
        book.commit()
        if present and new.work == old.work:
            intake.unchanged += 1
        else:
            what = _place(course, student, work) + ("; marked late" if new.late else "")
            what += "; has a text or link entry" * (TEXT_ENTRY in work.files)
            intake.placed.append((student, upload.name, what))
            new = replace(new, time=datetime.now(UTC))
        records[student] = replace(new, upload=upload.number or old.upload)
        course.store.imported.put(student, records[student])


def _unpacked(upload: Upload, limits: Limits) -> Submission:
    """Unpack an upload. What cannot be unpacked is kept as it is, for grading to flag."""
    if sum(file.size for file in upload.files.values()) > 3 * limits.submission_mb * 10**6:
        raise Damaged(f"is far past the limit of {limits.submission_mb} MB")
    raw = {
        "upload.zip" if name == ".zip" else name: file.read() for name, file in upload.files.items()
    }
    reader = Reader(limits)
    try:
        for name, data in raw.items():
            reader.add(name, data, folder="" if len(raw) == 1 and is_zip(name) else None)
        files = raw if reader.submission.damage else reader.submission.files
    except Unreadable:
        files = raw
    # nbgrader would take these two for its own, and so a time from the student's word.
    return Submission({n: d for n, d in files.items() if n.split("/")[0].lower() not in STAMPS})


def _place(course: Course, student: str, work: Submission) -> str:
    target, draft = course.folder("submitted", student), course.store.folder / "incoming"
    shutil.rmtree(draft, ignore_errors=True)
    write_files(draft, work.files | {SECRET: secrets.token_hex(64).encode()})
    what = "new"
    if target.exists() or target.is_symlink():
        what = f"replaces the attempt now in {course.shelve(student)}"
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, target)
    return what
