"""Grade `submitted/` into the gradebook: only what has changed, a batch per transaction."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import structs

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import one_line
from relu_riddles.course import configuration
from relu_riddles.course.adjusting import Adjuster, Entries, earlier_manual, expected_scores
from relu_riddles.course.autograded import NotebookWriter
from relu_riddles.course.collected import Collected, collected_work
from relu_riddles.course.gradebook import Book, open_gradebook
from relu_riddles.course.layout import Course, settings_name
from relu_riddles.course.results import classroom_of, rules_digest
from relu_riddles.course.store import Graded
from relu_riddles.course.summary import RunSummary
from relu_riddles.grading.config import GradingConfig, confinement_for
from relu_riddles.grading.pool import WorkerPool
from relu_riddles.model.report import Report
from relu_riddles.model.scores import GradebookEntry, Mark
from relu_riddles.packs.cells import grade_id
from relu_riddles.packs.wheel import package_files

_BATCH, _BATCH_SECONDS = 200, 2

Progress = Callable[[int, int], object]
# One hand-in: the same work for each student that it counts for.
Shares = list[Collected]
Result = tuple[Shares, Report]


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
    with lock, open_gradebook(course) as book:
        run = _Run(course, book, options)
        pending = run.changed_work()
        reports = workers.grade(run.config, [shares[0].folder for shares in pending])
        for batch in _batches(zip(pending, reports, strict=True), len(pending), progress):
            run.record(batch)
        return run.finish()


def _batches(results: Iterable[Result], total: int, progress: Progress) -> Iterator[list[Result]]:
    batch, since = [], time.monotonic()
    progress(0, total)
    for done, result in enumerate(results, 1):
        batch.append(result)
        progress(done, total)
        if done == total or len(batch) >= _BATCH or time.monotonic() > since + _BATCH_SECONDS:
            yield batch
            batch, since = [], time.monotonic()


def _is_same(record: Graded, entry: GradebookEntry, work: Collected) -> bool:
    """Whether the record is of this work. One of version 1 has no digest, so the time decides."""
    return record.work == work.digest if record.work else entry.timestamp == work.time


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
        self.notebooks, self.adjuster = NotebookWriter(course, pictures), Adjuster(course, book)
        self.summary = RunSummary(
            course.assignment, options.dry_run, self.config.confined, course.store.repairs
        )
        self.rules = rules_digest(course)
        parts = [
            self.rules,
            package_files(),
            self.config.confined,
            pictures,
            self.notebooks.template,
        ]
        self.grader = sha256(msgspec.msgpack.encode(parts)).hexdigest()
        self.work = collected_work(course, self._students())

    def changed_work(self) -> list[Shares]:
        """List the work to grade, and bring the entries of the rest up to date."""
        self._begin()
        entries, records = self.book.entries(), self.course.store.graded.all()
        by_author: dict[str, Shares] = {}
        for work in self.work.values():
            by_author.setdefault(work.author, []).append(work)
        pending, standing = [], dict[str, GradebookEntry]()
        for shares in by_author.values():
            if all(self._stands(work, records.get(work.student), entries) for work in shares):
                self.summary.unchanged += 1
                standing |= {work.student: entries[work.student] for work in shares}
            else:
                pending.append(shares)
        after = self.adjuster.adjusted(standing, records)
        former = self._former_members(entries, records)
        changed = {s: entry for s, entry in (after | former).items() if entry != entries[s]}
        for student, entry in changed.items():
            self._note_change(student, entries[student], entry)
        if not self.options.dry_run:
            self.adjuster.store(changed, records)
            for student in former:
                self.course.store.graded.drop(student)
        return pending

    def record(self, batch: list[Result]) -> None:
        """Store a batch. Our own records come last, so that an interrupted one is graded again."""
        self._require_cells(batch[0][1])
        self._begin()
        shared = [(work, report) for shares, report in batch for work in shares]
        before = self.book.entries([work.student for work, _ in shared])
        after, records = {}, {}
        for work, report in shared:
            student = work.student
            after[student], records[student] = self._regraded(work, report, before.get(student))
        after = self.adjuster.adjusted(after, records)
        for student, entry in after.items():
            self._note_change(student, before.get(student), entry)
        self.summary.graded += len(batch)
        self.summary.faulty |= any(report.faulty for _, report in batch)
        if self.options.dry_run:
            self.summary.attention |= {s: r.attention for s, r in records.items() if r.attention}
            return
        for work, report in shared:
            if earlier := self.course.store.graded.get(work.student):
                self.course.store.graded.put(work.student, structs.replace(earlier, fingerprint=""))
            self.notebooks.write(work, report)
            if report.tracebacks:
                log = self.course.store.keep_traceback(work.student, report.tracebacks)
                self.summary.fault_logs = log.parent
        self.adjuster.store(after, records)

    def finish(self) -> RunSummary:
        for student in classroom_of(self.course, self.book, self.work).students:
            asked_for = self.options.students == "*" or student.id in self.work
            only_pretended = self.options.dry_run and student.outdated
            if student.attention and asked_for and not only_pretended:
                self.summary.attention.setdefault(student.id, list(map(str, student.attention)))
        if self.options.pictures and not (self.course.settings.pictures or self.options.dry_run):
            configuration.remember(self.course, pictures=True)
            settings = settings_name(self.course.assignment)
            self.summary.remarks.append(
                f"Feedback has pictures from now on. You can turn them off in {settings}."
            )
        return self.summary

    def _begin(self) -> None:
        if not self.options.dry_run:
            self.book.lock()

    def _students(self) -> Iterator[str]:
        found = self.course.students("submitted", self.options.students)
        enrolled = found if self.options.enrol else self.book.people()
        for student in found:
            if one_line(student) != student or len(student.encode()) > 240:
                why = "Not graded: this folder's name cannot be a student's id. Rename it."
                self.summary.attention[student] = [why]
            elif student not in enrolled:
                self.summary.attention[student] = [
                    "Not graded: this student is not in the gradebook."
                ]
            else:
                yield student

    def _stands(self, work: Collected, record: Graded | None, entries: Entries) -> bool:
        if self.options.force or not record or work.student not in entries:
            return False
        return (
            record.fingerprint == work.fingerprint(self.grader)
            and entries[work.student].auto_scores
            in (record.scores, expected_scores(record, entries))
            and self.notebooks.exists(work.student)
        )

    def _former_members(
        self, entries: Entries, records: Mapping[str, Graded]
    ) -> dict[str, GradebookEntry]:
        """Take the scores of a group's work from those for whom it no longer counts."""
        if self.options.students != "*":
            return {}
        return {
            student: replace(
                entry, marks={c: m._replace(auto=None) for c, m in entry.marks.items()}
            )
            for student, entry in entries.items()
            if student not in self.work and student in records and records[student].author
        }

    def _require_cells(self, report: Report) -> None:
        wanted = {grade_id(check.id): check.max_score for check in report.checks}
        riddles = tuple(f"{riddle.id}-" for riddle in self.course.pack.riddles)
        cells = {n: p for n, p in self.book.points.items() if n in wanted or n.startswith(riddles)}
        if different := wanted.items() ^ cells.items():
            raise InputError(
                f"The checks and the gradebook's cells differ at {min(different)[0]}. After a "
                f"change of checks or points, run `{self.course.command('init')}` in the course."
            )

    def _regraded(
        self, work: Collected, report: Report, before: GradebookEntry | None
    ) -> tuple[GradebookEntry, Graded]:
        before, earlier = before or GradebookEntry(), self.course.store.graded.get(work.student)
        same_work = earlier if earlier and _is_same(earlier, before, work) else None
        marks = {name: before.marks.get(name, Mark()) for name in self.book.points}
        for check in report.checks:
            name = grade_id(check.id)
            # A fault of ours says nothing about the work, so the score of this same work stays.
            if check.status != "error" or not same_work:
                marks[name] = marks[name]._replace(auto=None if check.undecided else check.score)
        attention, handed_in = [*report.attention, *work.attention], work.time
        if same_work:
            suspect, news = earlier_manual(same_work, before), attention != same_work.attention
            handed_in = handed_in and min(handed_in, before.timestamp or handed_in)
        else:
            suspect, news = before.manual_scores if earlier else {}, True
        by_hand = bool(before.flagged) and not (earlier and earlier.flagged)
        ours = bool(suspect or (attention and (news or before.flagged)))
        after = replace(before, marks=marks, timestamp=handed_in, flagged=by_hand or ours)
        published = report.published() | {"submission": work.student}
        return after, Graded(
            fingerprint="" if report.faulty else work.fingerprint(self.grader),
            scores=after.auto_scores,
            flagged=ours and not by_hand,
            attention=attention,
            report=msgspec.Raw(msgspec.json.encode(published)),
            work=work.digest,
            rules=self.rules,
            author="" if work.author == work.student else work.author,
            earlier_manual=suspect,
        )

    def _note_change(
        self, student: str, before: GradebookEntry | None, after: GradebookEntry
    ) -> None:
        if before is None:
            self.summary.first[student] = after.final
        elif before.final != after.final:
            self.summary.moved[student] = (before.final, after.final)
        self.summary.stale_feedback |= self.course.folder("feedback", student).exists()
