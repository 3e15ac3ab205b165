"""Bring an assignment of an earlier release into today's store. No other file knows their formats.

Both kept a JSON file for each student in four folders, and replaced work in `replaced/`. The new
records are one transaction, so after a kill the upgrade starts again.
"""

import json
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from relu_riddles.common.disk import write_whole, zipped
from relu_riddles.course import folders, stamps, submitted
from relu_riddles.course.gradebook import Book, sqlite_file
from relu_riddles.course.layout import Course
from relu_riddles.course.records import Grading, ManualScore, Posted, Received, Tally
from relu_riddles.course.state import rules_digest
from relu_riddles.lms.matching import Seat
from relu_riddles.lms.source import FOLDER, Source
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.classroom import Answer, StoredReport
from relu_riddles.model.program import NOTEBOOK, Listing
from relu_riddles.model.scores import GradebookEntry
from relu_riddles.model.settings import DEFAULT_ASSIGNMENT
from relu_riddles.packs import cells
from relu_riddles.submission.files import read_submission

T = TypeVar("T")
_DONE, _BACKUP = "in format 2", "before-upgrade.zip"
_FOLDERS = ("reports", "imports", "roster", "timing")
_LOST = "work that is gone"


class _Graded(Struct):
    """The first release has no `work`. `author` is the member who handed in, if it was another."""

    scores: dict[str, float | None]
    flagged: bool
    attention: list[str]
    report: dict[str, Any]
    work: str = ""
    author: str = ""
    earlier_manual: dict[str, float] = {}


class _Imported(Struct):
    time: datetime | None = None
    upload: int = 0
    lms_key: str = ""
    name: str = ""
    late: bool = False
    attachments: dict[int, str] = {}


class _Enrolled(Struct):
    group: str = ""
    lms_key: str = ""


class _Timing(Struct):
    first_seen: dict[str, datetime] = {}
    until: datetime | None = None
    written: timedelta | None = None


class _Old(NamedTuple):
    """A hand-in, and its digest then. It lies in the `holder`'s folder, or else in replaced/."""

    received: Received
    digest: str
    holder: str


def upgrade(course: Course, book: Book) -> None:
    store = course.store
    if store.switches.get(_DONE):
        return
    if old := [path for name in _FOLDERS if (path := store.folder / name).is_dir()]:
        _back_up(course, old)
        _Upgrade(course, book).run()
    store.switches.put(_DONE, True)
    store.commit()
    for folder in old:
        shutil.rmtree(folder)


def _back_up(course: Course, old: list[Path]) -> None:
    paths = (path for folder in old for path in folder.iterdir() if path.is_file())
    files = {f"{path.parent.name}/{path.name}": path.read_bytes() for path in paths}
    if gradebook := sqlite_file(course.directory.db_url):
        with closing(sqlite3.connect(gradebook)) as database:
            files[gradebook.name] = database.serialize()
    write_whole(course.store.folder / _BACKUP, zipped(files), 0o660)


class _Upgrade:
    def __init__(self, course: Course, book: Book) -> None:
        self.course, self.store, self.book = course, course.store, book
        self.graded, self.imported = (
            self._read("reports", _Graded),
            self._read("imports", _Imported),
        )
        self.enrolled, self.timing = self._read("roster", _Enrolled), self._read("timing", _Timing)
        self.entries, self.people, self.rules = book.entries(), book.people(), rules_digest(course)
        found = course.students("submitted").items()
        self.present = {s: self._old(s, path) for s, path in found if submitted.can_be_an_id(s)}

    def run(self) -> None:
        for student in {*self.enrolled, *self.imported}:
            self._seat(student)
        for student, timing in self.timing.items():
            extension = self.entries.get(student, GradebookEntry()).extension
            if timing.until and timing.written in (None, extension):
                self.store.extensions.put(student, timing.until)
        owners: dict[tuple[str, str], list[str]] = {}
        for student in sorted({*self.people, *self.present}):
            group = self.enrolled.get(student, _Enrolled()).group
            owners.setdefault((group, "" if group else student), []).append(student)
        for (group, _), members in owners.items():
            by_digest = self._hand_ins(group, members)
            for student in members:
                if student in self.graded and student in self.entries:
                    self._scores(student, group, by_digest)

    def _read(self, folder: str, kind: type[T]) -> dict[str, T]:
        """A damaged record counts as missing, as it did then. The backup has it."""
        found = {}
        for path in sorted((self.store.folder / folder).glob("*.json")):
            with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
                found[path.stem] = msgspec.json.decode(path.read_bytes(), type=kind)
        return found

    def _seat(self, student: str) -> None:
        enrolled = self.enrolled.get(student, _Enrolled())
        keys = (self.imported.get(student, _Imported()).lms_key, enrolled.lms_key)
        key = next((key for key in keys if key.startswith("moodle:")), "")
        name = self.people[student].name if key and student in self.people else ""
        if student in self.enrolled and self.store.listed.get(student) is None:
            self.store.listed.put(student, [])
        if enrolled.group or key:
            self.store.seats.put(student, Seat(enrolled.group, [], key, [name] if name else []))

    def _old(self, student: str, folder: Path, replaced: bool = False) -> _Old:
        label = f"{'replaced' if replaced else 'submitted'}/, before the upgrade"
        received = submitted.received_in(self.course, folder, folders.read(folder), student, label)
        received = replace(received, student=student, replaced=replaced)
        if not received.stamp:
            received = replace(received, secret="")
        if (origin := self.imported.get(student)) and not (replaced or received.stamp):
            system, _, number = (origin.lms_key or f"{FOLDER}:{student}").partition(":")
            time = origin.time and stamps.in_utc(origin.time)
            source = Source(system, number, origin.name, origin.upload or None, time, origin.late)
            received = replace(received, source=replace(source, attachments=origin.attachments))
            if number.startswith("anon_"):  # a download with names may still say whose it is
                received = replace(received, student="")
                self.store.stand_ins.put(student, [self.course.assignment])
        digest = read_submission(folder, self.course.settings.limits).digest()
        return _Old(received, digest, "" if replaced else student)

    def _shelves(self, student: str) -> Iterator[Path]:
        name = self.course.assignment
        pattern = "" if name == DEFAULT_ASSIGNMENT else re.escape(f"{name}-")
        paths = (self.course.root / "replaced" / student).glob("*")
        shelves = (path for path in paths if re.fullmatch(rf"{pattern}\d+", path.name))
        yield from sorted(shelves, key=lambda path: (len(path.name), path.name))

    def _hand_ins(self, group: str, members: list[str]) -> dict[str, Received]:
        """Store one owner's hand-ins, of which the last to arrive counted. Give them by digest."""
        shelved = [self._old(s, path, replaced=True) for s in members for path in self._shelves(s)]
        present = [self.present[member] for member in members if member in self.present]
        last = max(present, key=lambda old: old.received.source.time or datetime.min, default=None)
        by_digest = {}
        for received, digest, holder in [*shelved, *present]:
            counts = bool(last and last.received.work == received.work)
            if counts and not holder:
                continue
            by_digest[digest] = received = replace(received, replaced=not counts)
            for hand_in in [*(self._first_time(received, digest) if counts else []), received]:
                self.store.add(hand_in)
                if group:
                    self.store.graded_for.put(hand_in.id, group)
            if holder:
                submitted.mark_as_copy(self.course, holder, received)
        return by_digest

    def _first_time(self, received: Received, digest: str) -> list[Received]:
        """The same files as they were handed in earlier, if they were."""
        student = received.student
        times = [self.timing.get(student, _Timing()).first_seen.get(digest)]
        if (
            student in self.entries
            and student in self.graded
            and self.graded[student].work == digest
        ):
            times.append(self.entries[student].timestamp)
        first = min(filter(None, times), default=None)
        if not (first and received.stamp and first < received.stamp):
            return []
        return [replace(received, source=submitted.exchange_source(student, first), stamp=first)]

    def _scores(self, student: str, group: str, by_digest: dict[str, Received]) -> None:
        record, entry, own = self.graded[student], self.entries[student], self.present.get(student)
        if not (record.author or any(not h.replaced for h in by_digest.values())):
            return  # the work was taken away, and the scores stay as they are
        hand_in = by_digest.get(record.work)
        if not record.work and own and own.received.stamp == entry.timestamp:
            hand_in = by_digest[own.digest]
        work, speaks_for = hand_in.work if hand_in else _LOST, "" if record.author else group
        if hand_in:
            self._grading(student, work, record)
        manual = {}
        for cell, score in entry.manual_scores.items():
            is_earlier = entry.flagged and record.earlier_manual.get(cell) == score
            given_to = _LOST if is_earlier else work
            manual[cell] = ManualScore(score, given_to, self.book.points[cell], speaks_for)
        self.store.manual.put(student, manual)
        if speaks_for:
            self.store.group_manual.put(group, manual)
        posted = Posted(work, hand_in.id if hand_in else "", "from before the upgrade", speaks_for)
        flag = {"flagged_for": record.attention, "own_flag": record.flagged}
        self.store.posted.put(student, replace(posted, extension=entry.extension, **flag))
        scores = {cell: mark.score for cell, mark in entry.marks.items()}
        self.store.announced.put(student, Tally(scores, entry.final, [work]))

    def _grading(self, student: str, work: str, record: _Graded) -> None:
        """The scores stand until the next grading, unless the points have changed since."""
        with suppress(msgspec.ValidationError, KeyError):
            report = msgspec.convert(record.report, StoredReport)
            then = {check["id"]: check["max_score"] for check in record.report["checks"]}
            now = {cells.check_id(cell): points for cell, points in self.book.points.items()}
            same = (now | self.course.settings.all_points).items() >= then.items()
            first = {CheckId(check.id).riddle: check for check in reversed(report.checks)}
            sizes = {r: c.neurons or 0 for r, c in first.items() if c.evidence == "proved"}
            self.store.reports.put(work, replace(report, sizes=sizes))
            self.store.answers.put(work, self._answers(student))
            grading = Grading(record.scores, report.attention, self.rules if same else "", "")
            self.store.gradings.put(work, grading)

    def _answers(self, student: str) -> dict[str, Answer]:
        """Read back what the formgrader's notebook shows of each answer."""
        path = self.course.folder("autograded", student) / NOTEBOOK
        try:
            found = json.loads(path.read_bytes())["cells"]
        except (OSError, ValueError):
            return {}
        by_name = {cell["metadata"].get("nbgrader", {}).get("grade_id"): cell for cell in found}
        own = {r.id: by_name.get(cells.answer_id(r.id)) for r in self.course.pack.riddles}
        answers = {riddle: _answer(cell) for riddle, cell in own.items() if cell}
        return {riddle: answer for riddle, answer in answers.items() if answer.listings}


def _answer(cell: cells.NotebookCell) -> Answer:
    text, listings = "".join(cell["source"]), []
    for length in cell["metadata"].get("listing_lengths", [len(text)]):
        label, _, source = text[:length].partition("\n")
        listings += [Listing(label.removeprefix("# From "), source)] if source else []
        text = text[length:]
    printed = "".join("".join(output.get("text", "")) for output in cell["outputs"])
    pictures = [o["data"]["image/png"] for o in cell["outputs"] if "image/png" in o.get("data", {})]
    return Answer(listings, printed.rstrip("\n"), pictures)
