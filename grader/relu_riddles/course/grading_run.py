"""Grade the work that may count, as far as it or its checks have changed."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path

import msgspec

from relu_riddles.catalogue.generating import handed_out
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted
from relu_riddles.course import configuration, submitted
from relu_riddles.course.concerns import Concerns
from relu_riddles.course.counting import Standing, each_owner
from relu_riddles.course.layout import Course, settings_name
from relu_riddles.course.records import Grading
from relu_riddles.course.settling import changing, settle
from relu_riddles.course.state import State
from relu_riddles.course.summary import RunSummary
from relu_riddles.grading.config import GradingConfig, confinement_for
from relu_riddles.grading.pool import WorkerPool
from relu_riddles.model.classroom import Answer, StoredReport
from relu_riddles.model.report import Report
from relu_riddles.packs.cells import grade_id
from relu_riddles.packs.wheel import package_files

_SAVE_SECONDS = 2

Progress = Callable[[int, int], object]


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
    with _pretending(course, options.dry_run):
        run = GradingRun(course, options)
        had_feedback = bool(course.students("feedback"))
        state, works = settle(course), dict[str, str]()
        for standing in each_owner(run.wanted(state)):
            student, own = standing.members[0], standing.works
            due = [work for work in own if run.is_due(state, work)]
            # Files that were graded before, as another student's too, are new for this one.
            if announced := course.store.announced.get(student):
                is_new = bool(due) or announced.works != own
            else:
                is_new = bool(due) or any(state.gradings[w].student != student for w in own)
            run.summary.graded += is_new
            run.summary.unchanged += not is_new
            works |= dict.fromkeys(due, student)
        run.grade(state, works, workers, progress)
        run.finish(settle(course) if works else state)
    run.summary.stale_feedback = had_feedback and bool(run.summary.moved)
    return run.summary


def waiting_elsewhere(course: Course) -> Iterator[str]:
    """Say which other assignments have work to grade."""
    for other in course.others():
        with suppress(InputError):  # it is told when that assignment is graded
            state = settle(other)
            works = (s.works for s in each_owner(state.standings))
            if count := sum(not all(map(state.grading_of, own)) for own in works):
                waits = f"{other.assignment} has {counted(count, 'submission')} to grade too"
                yield f"{waits}: run `{other.command('grade')}` in the course."


@contextmanager
def _pretending(course: Course, dry_run: bool) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch:
        if dry_run:
            with changing(course):
                course.store.pretend(Path(scratch))
        yield


class GradingRun:
    def __init__(self, course: Course, options: Options) -> None:
        self.course, self.options, settings = course, options, course.settings
        secrets = [course.root, course.folder("submitted").parent]
        secrets += [Path(course.exchange)] if course.exchange else []
        confinement = confinement_for(
            course.pack, secrets, options.unconfined or settings.unconfined
        )
        self.summary = RunSummary(course.assignment, options.dry_run, confinement is not None)
        if not (course.store.seed or options.dry_run):
            self.summary.remarks.append(
                f"{course.store.draw_seed()} was missing or damaged, so a new seed was drawn. To "
                "get the earlier hidden values back, restore it from a backup and grade again."
            )
        pictures = options.pictures or settings.pictures
        self.config = GradingConfig(
            course.pack,
            settings,
            confinement,
            course.store.seed,
            keep_networks=pictures,
            variants=handed_out(course.pack, course.folder("source")),
        )
        parts = [package_files(), self.config.confined, pictures]
        self._grader = sha256(msgspec.msgpack.encode(parts)).hexdigest()

    def wanted(self, state: State) -> dict[str, Standing]:
        """The students to grade. The summary names those that cannot be."""
        for student in self.course.students("submitted", self.options.students):
            if not submitted.can_be_an_id(student):
                why = "Not graded: this folder's name cannot be a student's id. Rename it."
                self.summary.attention[student] = [why]
        found = {s: standing for s, standing in state.standings.items() if self._is_named(s)}
        if not self.options.enrol:
            for student in found.keys() - state.roster.people.keys() - state.stand_ins.keys():
                del found[student]
                why = "Not graded: this student is not in the gradebook."
                self.summary.attention[student] = [why]
        return found

    def is_due(self, state: State, work: str) -> bool:
        grading = state.grading_of(work)
        return self.options.force or not grading or grading.grader != self._grader

    def grade(
        self, state: State, works: Mapping[str, str], workers: WorkerPool, progress: Progress
    ) -> None:
        """Grade these works, each with a student who has it. A kill loses only the last few."""
        reports = workers.grade(self.config, list(map(self.course.store.work_folder, works)))
        batch, saved = [], time.monotonic()
        progress(0, len(works))
        for done, (work, report) in enumerate(zip(works, reports, strict=True), 1):
            self._require_cells(state, report)
            batch.append((work, report, self._answers(report)))
            progress(done, len(works))
            if done in (1, len(works)) or time.monotonic() > saved + _SAVE_SECONDS:
                with self.course.store.locked():
                    for graded in batch:
                        self._keep(state, works[graded[0]], *graded)
                    self.course.store.commit()
                batch, saved = [], time.monotonic()

    def finish(self, state: State) -> None:
        """Say what has moved since the last run, and who needs attention."""
        store, concerns = self.course.store, Concerns(state)
        with store.locked():
            announced = store.announced.all()
            for student, result in state.results.items():
                if not self._is_named(student):
                    continue
                if student in announced or (
                    result.standing and student not in self.summary.attention
                ):
                    self.summary.note(student, announced.get(student), result.tally)
                    store.announced.put(student, result.tally)
                if found := list(map(str, concerns.of(student))):
                    self.summary.attention.setdefault(student, found)
            keep_with_groups(state)
            store.commit()
        if self.options.pictures and not (self.course.settings.pictures or self.options.dry_run):
            configuration.remember(self.course, pictures=True)
            settings = settings_name(self.course.assignment)
            self.summary.remarks.append(
                f"Feedback has pictures from now on. You can turn them off in {settings}."
            )

    def _is_named(self, student: str) -> bool:
        return student == self.options.students or fnmatchcase(student, self.options.students)

    def _require_cells(self, state: State, report: Report) -> None:
        wanted = {grade_id(check.id): check.max_score for check in report.checks}
        for riddle in self.course.pack.riddles:
            for name, question in riddle.question_ids.items():
                wanted[name.cell_name] = self.course.settings.points_of(name, question.points)
        riddles = tuple(f"{riddle.id}-" for riddle in self.course.pack.riddles)
        cells = {n: p for n, p in state.points.items() if n in wanted or n.startswith(riddles)}
        if different := wanted.items() ^ cells.items():
            raise InputError(
                f"The checks and the gradebook's cells differ at {min(different)[0]}. After a "
                f"change of checks or points, run `{self.course.command('init')}` in the course."
            )

    def _answers(self, report: Report) -> dict[str, Answer]:
        answers = {}
        for riddle in self.course.pack.riddles:
            if attempt := report.attempts.get(riddle.id):
                failed = any(check.status == "failed" for check in report.by_riddle()[riddle.id])
                is_drawable, pictures = attempt.failing or attempt.basic or attempt.numbers, []
                if self.config.keep_networks and failed and is_drawable:
                    from relu_riddles.views.fixed_scene import main_scene  # these import slowly
                    from relu_riddles.views.plots import fit_pictures

                    pictures = list(fit_pictures(main_scene(riddle, attempt)))
                answers[riddle.id] = Answer(attempt.listings, attempt.printed, pictures)
        return answers

    def _keep(
        self, state: State, student: str, work: str, report: Report, answers: dict[str, Answer]
    ) -> None:
        store, earlier = self.course.store, state.gradings.get(work)
        scores: dict[str, float | None] = {}
        for check in report.checks:
            cell = grade_id(check.id)
            scores[cell] = None if check.undecided else check.score
            # A fault of ours says nothing about the work, so its earlier score stays.
            if (
                check.status == "error"
                and earlier
                and earlier.scores.get(cell) in (0, check.max_score)
            ):
                scores[cell] = earlier.scores[cell]
        written = {}
        for answer in report.written:
            scores[answer.id.cell_name] = 0 if answer.is_empty else None
            # An answer that could not be read may be anywhere in the work.
            text = work if answer.doubt else answer.text
            written[answer.id.cell_name] = sha256(ascii(text).encode()).hexdigest()
        grader, ids = "" if report.faulty else self._grader, sorted({*report.student_ids.values()})
        store.gradings.put(
            work, Grading(scores, report.attention, state.rules, grader, written, ids, student)
        )
        store.reports.put(work, msgspec.convert(report.published(), StoredReport))
        store.answers.put(work, answers)
        self.summary.faulty |= report.faulty
        if report.tracebacks and not self.options.dry_run:
            self.summary.fault_logs = store.keep_traceback(student, report.tracebacks).parent


def keep_with_groups(state: State) -> None:
    """Once a group's work is graded, its hand-ins stay with it, whoever leaves."""
    table = state.course.store.graded_for
    graded = (s for s in each_owner(state.standings) if s.group and s.shown.work in state.gradings)
    before = table.all()
    table.change(
        before, before | {h.id: standing.group for standing in graded for h in standing.hand_ins}
    )
