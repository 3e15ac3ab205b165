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

from relu_riddles.course.collected import Collected, read_collected
from relu_riddles.course.feedback import Autograded
from relu_riddles.course.gradebook import Book, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.outcome import Outcome
from relu_riddles.course.standing import Mark, Standing
from relu_riddles.course.store import Graded
from relu_riddles.errors import InputError
from relu_riddles.grading.pool import Graders
from relu_riddles.grading.rules import Rules, confinement_for
from relu_riddles.handout.cells import grade_id
from relu_riddles.release import package_files
from relu_riddles.report import Report
from relu_riddles.text import printable

_BATCH, _BATCH_SECONDS = 200, 2
_GONE = "No work is in submitted/, so the scores in the gradebook stay as they are."

Progress = Callable[[int, int], object]
Result = tuple[Collected, Report]


@dataclass(frozen=True)
class Options:
    """`students` is an id or a glob. Without `enrol`, only students in the gradebook count."""

    force: bool = False
    dry_run: bool = False
    unconfined: bool = False
    pictures: bool = False
    students: str = "*"
    enrol: bool = True


def grade_course(
    course: Course, graders: Graders, options: Options, progress: Progress = lambda *_: None
) -> Outcome:
    """`progress` is told how many are done, and of how many."""
    course.pack.require_solutions()
    lock = nullcontext() if options.dry_run else course.store.exclusively()
    with lock, open_gradebook(course.directory.db_url) as book:
        run = _Run(course, book, options)
        pending = run.changed_work()
        reports = graders.grade(run.rules, [work.folder for work in pending])
        for batch in _batches(zip(pending, reports, strict=True), len(pending), progress):
            run.record(batch)
        return run.outcome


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
        settings, config = course.settings, course.app.config
        pictures = options.pictures or settings.pictures
        secrets = [course.root, course.folder("submitted").parent]
        secrets += [Path(config.Exchange.root)] if "root" in config.Exchange else []
        unconfined = options.unconfined or settings.unconfined
        confinement = confinement_for(course.pack, secrets, unconfined)
        seed = course.store.seed
        self.rules = Rules(course.pack, settings, confinement, seed, keep_networks=pictures)
        self.autograded = Autograded(course, pictures)
        self.outcome = Outcome(options.dry_run, self.rules.confined)

    def changed_work(self) -> list[Collected]:
        """Work that is unchanged is only held to today's due date, extensions and late policy."""
        self._begin()
        self.book.rollback()
        standings, digest = self.book.standings(), self._rules_digest()
        pending, repriced = [], {}
        students = self._students()
        if self.options.students == "*":
            excluded = self.course.directory.student_id_exclude.split(",")
            for student in standings.keys() - {*students, *excluded}:
                self.outcome.attention.setdefault(student, [_GONE])
        for student, folder in students.items():
            work = read_collected(student, folder, self.course.settings.limits, digest)
            record, standing = self.course.store.graded.get(student), standings.get(student)
            if not (record and standing and self._stands(work, record, standing)):
                pending.append(work)
                continue
            self.outcome.unchanged += 1
            self._note_attention(student, record, standing)
            if (after := self._with_penalty(student, standing)) != standing:
                repriced[student] = after
                self._note_change(student, standing, after)
        if repriced and not self.options.dry_run:
            self.book.store(repriced, regraded=False)
            self.book.commit()
        return pending

    def record(self, batch: list[Result]) -> None:
        """A record is written last, so a student whose writing is cut short is graded again."""
        store = self.course.store.graded
        self._require_cells(batch[0][1])
        self._begin()
        before = self.book.standings([work.student for work, _ in batch])
        after, records = {}, {}
        for work, report in batch:
            student = work.student
            after[student], records[student] = self._regraded(work, report, before.get(student))
            self._note_change(student, before.get(student), after[student])
            self._note_attention(student, records[student], after[student])
            self.outcome.graded += 1
            self.outcome.faulty |= report.faulty
        if self.options.dry_run:
            return
        self.book.store(after, regraded=True)
        for work, report in batch:
            store.drop(work.student)
            self.autograded.write(work, report)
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
            if printable(student) != student or len(student.encode()) > 240:
                why = "Not graded: this folder's name cannot be a student's id. Rename it."
            elif student not in enrolled:
                why = "Not graded: this student is not in the gradebook."
            else:
                continue
            self.outcome.attention[student] = [why]
            del found[student]
        return found

    def _rules_digest(self) -> str:
        rules, pack = self.rules, self.course.pack
        files = [*pack.definitions, *sorted(pack.solutions.rglob("*"))]
        kept = [f for f in files if f.is_file() and not _decides_nothing(f.relative_to(pack.root))]
        parts = [
            {file.relative_to(pack.root).as_posix(): file.read_bytes() for file in kept},
            package_files(),
            [rules.seed, rules.confined, rules.keep_networks],
            [rules.settings.all_points, rules.settings.limits, self.autograded.template],
        ]
        return sha256(msgspec.msgpack.encode(parts)).hexdigest()

    def _stands(self, work: Collected, record: Graded, standing: Standing) -> bool:
        return (
            not self.options.force
            and (record.fingerprint, record.scores) == (work.fingerprint, standing.auto_scores)
            and self.autograded.exists(work.student)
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
        self, work: Collected, report: Report, before: Standing | None
    ) -> tuple[Standing, Graded]:
        before, earlier = before or Standing(), self.course.store.graded.get(work.student)
        marks = {name: before.marks.get(name, Mark()) for name in self.book.points}
        for check in report.checks:
            name = grade_id(check.id)
            # A fault of ours says nothing about the work, so it leaves the score as it was.
            if check.status != "error":
                marks[name] = marks[name]._replace(auto=None if check.unread else check.score)
        attention = [*report.attention, *work.attention]
        by_hand = bool(before.flagged) and not (earlier and earlier.flagged)
        after = replace(before, marks=marks, timestamp=work.time, flagged=by_hand or any(attention))
        record = Graded(
            "" if report.faulty else work.fingerprint,
            after.auto_scores,
            after.flagged and not by_hand,
            attention,
            msgspec.Raw(msgspec.json.encode(report.published() | {"submission": work.student})),
        )
        return self._with_penalty(work.student, after), record

    def _with_penalty(self, student: str, standing: Standing) -> Standing:
        if not (late := standing.seconds_late(self.book.due)):
            return replace(standing, penalty=None)
        try:
            asked = self._late_policy(student, standing.raw_score, late)
            penalty = None if asked is None else min(max(0, float(asked)), standing.raw_score)
        except Exception as error:
            raise InputError(
                f"The course's late policy failed for {student}: {type(error).__name__}: {error}"
            ) from error
        return replace(standing, penalty=penalty)

    @cached_property
    def _late_policy(self) -> Callable[[str, float, float], float | None]:
        penalties = AssignLatePenalties(parent=self.course.app)
        penalties.init_plugin()
        return penalties.plugin_inst.late_submission_penalty  # type: ignore[no-any-return]

    def _note_change(self, student: str, before: Standing | None, after: Standing) -> None:
        if before is None:
            self.outcome.first[student] = after.final
        elif before.final != after.final:
            self.outcome.moved[student] = (before.final, after.final)
        self.outcome.stale_feedback |= self.course.folder("feedback", student).exists()

    def _note_attention(self, student: str, record: Graded, standing: Standing) -> None:
        if open_matters := standing.still_open(record.attention):
            self.outcome.attention[student] = open_matters


def _decides_nothing(path: Path) -> bool:
    return any(part in ("near_misses", "__pycache__") or part[0] == "." for part in path.parts)
