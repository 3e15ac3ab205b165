"""Put work from zips into `submitted/`, as `nbgrader collect` would."""

import hashlib
import secrets
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from relu_riddles.course.downloads import Attempt, Download
from relu_riddles.course.gradebook import Book, Person, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.roster import Roster, lms_key
from relu_riddles.course.store import Imported
from relu_riddles.disk import write_files
from relu_riddles.settings import Limits
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.files import Reader, Submission, Unreadable
from relu_riddles.submission.names import SECRET, STAMPS, is_zip


@dataclass
class Intake:
    """`placed` holds a student's id, the name, and what happened.

    `outdated` names those of the unchanged whose work in `submitted/` is a later attempt.
    """

    placed: list[tuple[str, str, str]] = field(default_factory=list)
    unchanged: int = 0
    outdated: list[str] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


def import_zips(course: Course, zips: Sequence[Path]) -> Intake:
    """A student's attempt replaces the one before, unless it is known to be older."""
    intake = Intake()
    with course.store.exclusively(), open_gradebook(course.directory.db_url) as book:
        book.lock()
        book.rollback()
        for path in zips:
            download = Download()
            with ExitStack() as stack:
                try:
                    file = stack.enter_context(open(path, "rb"))
                    source = hashlib.file_digest(file, "sha256").hexdigest()
                    download.add(path.name, file)
                except (Damaged, OSError) as error:
                    why = error if isinstance(error, Damaged) else f"cannot be read ({error})"
                    intake.unplaced.append(f"{path.name} {why}.")
                    continue
                _take_in(course, book, download, source, path.name, intake)
    return intake


def _take_in(
    course: Course, book: Book, download: Download, source: str, label: str, intake: Intake
) -> None:
    people, records = book.people(), course.store.imported.all()
    roster = Roster(people, records, download.attempts)
    intake.unplaced += download.unplaced
    if not download.attempts and not download.unplaced:
        intake.unplaced.append(f"{label} holds no file.")
    for index, attempt in enumerate(download.attempts):
        try:
            student = roster.student(attempt)
            work = _unpacked(attempt, course.settings.limits)
        except Damaged as damage:
            whose = f"The upload of {attempt.name or attempt.id[:80]} in {attempt.label}"
            intake.unplaced.append(f"{whose} {damage}.")
            continue
        origin, old = f"{source}:{index}", records.get(student) or Imported()
        present = course.folder("submitted", student).exists()
        if present and (origin in old.sources or 0 < attempt.upload < old.upload):
            intake.unchanged += 1
            if work.digest() != old.work:
                intake.outdated.append(f"{student}, in {attempt.label}")
            continue
        # The gradebook's name is kept if it has one; ours is for the commas that it cannot hold.
        name = old.name or ("" if people.get(student, Person()).name else attempt.name)
        new = replace(old, work=work.digest(), sources=[*old.sources, origin], name=name)
        if attempt.system != "zip" or new.work != old.work:
            new = replace(new, late=attempt.late, lms_key=lms_key(attempt) or old.lms_key)
        canvas_id = attempt.id if attempt.system == "canvas" else None
        book.enrol({student: Person(last=attempt.name, lms_id=canvas_id)})
        book.commit()
        if present and new.work == old.work:
            intake.unchanged += 1
        else:
            what = _place(course, student, work) + ("; marked late" if new.late else "")
            intake.placed.append((student, attempt.name, what))
            new = replace(new, time=datetime.now(UTC))
        records[student] = replace(new, upload=attempt.upload or old.upload)
        course.store.imported.put(student, records[student])


def _unpacked(attempt: Attempt, limits: Limits) -> Submission:
    """Files that cannot be unpacked are kept as they are, and grading then flags them."""
    if sum(upload.size for upload in attempt.files.values()) > 10 * limits.submission_mb * 10**6:
        raise Damaged(f"is far past the limit of {limits.submission_mb} MB")
    raw = {
        "upload.zip" if name == ".zip" else name: upload.read()
        for name, upload in attempt.files.items()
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
