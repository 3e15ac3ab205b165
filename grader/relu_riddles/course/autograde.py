"""Grade `submitted/` into the gradebook: only what has changed, a batch per transaction."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import msgspec
from nbgrader.preprocessors import AssignLatePenalties

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import one_line
from relu_riddles.course.collected import Collected, read_collected
from relu_riddles.course.feedback import FeedbackWriter
from relu_riddles.course.gradebook import Book, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.store import Graded
from relu_riddles.course.summary import RunSummary
from relu_riddles.grading.config import GradingConfig, confinement_for
from relu_riddles.grading.pool import WorkerPool
from relu_riddles.model.report import Report
from relu_riddles.model.scores import GradebookEntry, Mark
from relu_riddles.packs.cells import grade_id
from relu_riddles.packs.wheel import package_files

_BATCH, _BATCH_SECONDS = 200, 2
_GONE = "No work is in submitted/, so the scores in the gradebook stay as they are."

Progress = Callable[[int, int], object]
Result = tuple[Collected, Report]


@dataclass(frozen=True)
class Options:
    """The flags of a run. `students` is an id or a glob, and `enrol` adds unknown ones."""

    force: bool = False
    dry_run: bool = False
    unconfined: bool = False
    pictures: bool = False
    students: str = "*"
    enrol: bool = True


def grade_course(
    course: Course, workers: WorkerPool, options: Options, progress: Progress = lambda *_: None
) -> RunSummary:
    """Grade all work that has changed. `progress` is told how many are done, of how many."""
    course.pack.require_solutions()
    lock = nullcontext() if options.dry_run else course.store.exclusively()
    with lock, open_gradebook(course.directory.db_url) as book:
        run = _Run(course, book, options)
        pending = run.changed_work()
        reports = workers.grade(run.config, [work.folder for work in pending])
        for batch in _batches(zip(pending, reports, strict=True), len(pending), progress):
            run.record(batch)
        return run.summary


def _batches(results: Iterable[Result], total: int, progress: Progress) -> Iterator[list[Result]]:
    batch, since = [], time.monotonic()
    progress(0, total)
    for done, result in enumerate(results, 1):
        batch.append(result)
        progress(done, total)
        if done == total or len(batch) >= _BATCH or time.monotonic() > since + _BATCH_SECONDS:
            yield batch
            batch, since = [], time.monotonic()


class _Run:
    def __init__(self, course: Course, book: Book, options: Options) -> None:
        self.course, self.book, self.options = course, book, options
        settings, exchange = course.settings, course.app.config.Exchange
        pictures = options.pictures or settings.pictures
        secrets = [course.root, course.folder("submitted").parent]
        secrets += [Path(exchange.root)] if "root" in exchange else []
        unconfined = options.unconfined or settings.unconfined
        confinement = confinement_for(course.pack, secrets, unconfined)
        seed = course.store.seed
        self.config = GradingConfig(
            course.pack, settings, confinement, seed, keep_networks=pictures
        )
        self.feedback = FeedbackWriter(course, pictures)
        self.summary = RunSummary(options.dry_run, self.config.confined, course.store.repairs)

    def changed_work(self) -> list[Collected]:
        """List the work to grade, and bring the late penalties of the rest up to date."""
        self._begin()
        self.book.rollback()
        entries, digest = self.book.entries(), self._rules_digest()
        pending, repriced = [], {}
        students = self._students()
        if self.options.students == "*":
            excluded = self.course.directory.student_id_exclude.split(",")
            for student in entries.keys() - {*students, *excluded}:
                self.summary.attention.setdefault(student, [_GONE])
        for student, folder in students.items():
            work = read_collected(student, folder, self.course.settings.limits, digest)
            record, entry = self.course.store.graded.get(student), entries.get(student)
            if not (record and entry and self._stands(work, record, entry)):
                pending.append(work)
                continue
            self.summary.unchanged += 1
            self._note_attention(student, record, entry)
            if (after := self._with_penalty(student, entry)) != entry:
                repriced[student] = after
                self._note_change(student, entry, after)
        if repriced and not self.options.dry_run:
            self.book.store(repriced, regraded=False)
            self.book.commit()
        return pending

    def record(self, batch: list[Result]) -> None:
        """Store a batch. Our own records come last, so that an interrupted one is graded again."""
        store = self.course.store.graded
        self._require_cells(batch[0][1])
        self._begin()
        before = self.book.entries([work.student for work, _ in batch])
        after, records = {}, {}
        for work, report in batch:
            student = work.student
            after[student], records[student] = self._regraded(work, report, before.get(student))
            self._note_change(student, before.get(student), after[student])
            self._note_attention(student, records[student], after[student])
            self.summary.graded += 1
            self.summary.faulty |= report.faulty
        if self.options.dry_run:
            return
        self.book.store(after, regraded=True)
        for work, report in batch:
            store.drop(work.student)
            self.feedback.write(work, report)
            if report.tracebacks:
                log = self.course.store.keep_traceback(work.student, report.tracebacks)
                self.summary.fault_logs = log.parent
        self.book.commit()
        for student, record in records.items():
            store.put(student, record)

    def _begin(self) -> None:
        if not self.options.dry_run:
            self.book.lock()

    def _students(self) -> dict[str, Path]:
        found = self.course.students("submitted", self.options.students)
        enrolled = found if self.options.enrol else self.book.people()
        for student in list(found):
            if one_line(student) != student or len(student.encode()) > 240:
                why = "Not graded: this folder's name cannot be a student's id. Rename it."
            elif student not in enrolled:
                why = "Not graded: this student is not in the gradebook."
            else:
                continue
            self.summary.attention[student] = [why]
            del found[student]
        return found

    def _rules_digest(self) -> str:
        config, pack = self.config, self.course.pack
        files = [*pack.definitions, *sorted(pack.solutions.rglob("*"))]
        kept = [f for f in files if f.is_file() and not _decides_nothing(f.relative_to(pack.root))]
        parts = [
            {file.relative_to(pack.root).as_posix(): file.read_bytes() for file in kept},
            package_files(),
            [config.seed, config.confined, config.keep_networks],
            [config.settings.all_points, config.settings.limits, self.feedback.template],
        ]
        return sha256(msgspec.msgpack.encode(parts)).hexdigest()

    def _stands(self, work: Collected, record: Graded, entry: GradebookEntry) -> bool:
        return (
            not self.options.force
            and (record.fingerprint, record.scores) == (work.fingerprint, entry.auto_scores)
            and self.feedback.exists(work.student)
        )

    def _require_cells(self, report: Report) -> None:
        wanted = {grade_id(check.id): check.max_score for check in report.checks}
        riddles = tuple(f"{riddle.id}-" for riddle in self.course.pack.riddles)
        cells = {n: p for n, p in self.book.points.items() if n in wanted or n.startswith(riddles)}
        if different := wanted.items() ^ cells.items():
            raise InputError(
                f"The checks and the gradebook's cells differ at {min(different)[0]}. After a "
                "change of checks or points, run `riddles course init` on this course again."
            )

    def _regraded(
        self, work: Collected, report: Report, before: GradebookEntry | None
    ) -> tuple[GradebookEntry, Graded]:
        before, earlier = before or GradebookEntry(), self.course.store.graded.get(work.student)
        marks = {name: before.marks.get(name, Mark()) for name in self.book.points}
        for check in report.checks:
            name = grade_id(check.id)
            # A fault of ours says nothing about the work, so the score of this same work stays.
            if check.status != "error" or not (earlier and earlier.work == work.digest):
                marks[name] = marks[name]._replace(auto=None if check.undecided else check.score)
        attention = [*report.attention, *work.attention]
        by_hand = bool(before.flagged) and not (earlier and earlier.flagged)
        after = replace(before, marks=marks, timestamp=work.time, flagged=by_hand or any(attention))
        record = Graded(
            "" if report.faulty else work.fingerprint,
            after.auto_scores,
            after.flagged and not by_hand,
            attention,
            msgspec.Raw(msgspec.json.encode(report.published() | {"submission": work.student})),
            work.digest,
        )
        return self._with_penalty(work.student, after), record

    def _with_penalty(self, student: str, entry: GradebookEntry) -> GradebookEntry:
        if not (late := entry.seconds_late(self.book.due)):
            return replace(entry, penalty=None)
        try:
            asked = self._late_policy(student, entry.raw_score, late)
            penalty = None if asked is None else min(max(0, float(asked)), entry.raw_score)
        except Exception as error:
            raise InputError(
                f"The course's late policy failed for {student}: {type(error).__name__}: {error}"
            ) from error
        return replace(entry, penalty=penalty)

    @cached_property
    def _late_policy(self) -> Callable[[str, float, float], float | None]:
        penalties = AssignLatePenalties(parent=self.course.app)
        penalties.init_plugin()
        return penalties.plugin_inst.late_submission_penalty  # type: ignore[no-any-return]

    def _note_change(
        self, student: str, before: GradebookEntry | None, after: GradebookEntry
    ) -> None:
        if before is None:
            self.summary.first[student] = after.final
        elif before.final != after.final:
            self.summary.moved[student] = (before.final, after.final)
        self.summary.stale_feedback |= self.course.folder("feedback", student).exists()

    def _note_attention(self, student: str, record: Graded, entry: GradebookEntry) -> None:
        damage = self.course.store.damaged_import(student)
        if open_matters := entry.still_open(record.attention) + damage:
            self.summary.attention[student] = open_matters


def _decides_nothing(path: Path) -> bool:
    return any(part in ("near_misses", "__pycache__") or part[0] == "." for part in path.parts)
