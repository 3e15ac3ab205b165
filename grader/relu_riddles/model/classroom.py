"""A graded class, and what its results add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median
from typing import NamedTuple

from msgspec import Struct

from relu_riddles.model.check_id import CheckId
from relu_riddles.model.findings import Kind
from relu_riddles.model.program import Listing
from relu_riddles.model.report import Counterexample, Evidence, Status
from relu_riddles.model.scores import GradebookEntry

_BANDS = 10
_MISTAKES = 12


class StoredCheck(Struct, frozen=True):
    id: str
    status: Status
    score: float
    message: str
    neurons: int | None = None
    mistake: str | None = None
    evidence: Evidence | None = None
    counterexample: Counterexample | None = None


class StoredText(Struct, frozen=True):
    id: str
    text: str


class StoredReport(Struct, frozen=True):
    checks: list[StoredCheck]
    notes: list[str] = []
    attention: list[str] = []
    written: list[StoredText] = []
    sizes: dict[str, int] = {}


class Concern(NamedTuple):
    """Why the instructor must look at a student, and the step that settles it."""

    why: str
    step: str

    def __str__(self) -> str:
        return f"{self.why} {self.step}"


class Answer(NamedTuple):
    """What feedback shows of one answer: its code, what that printed, and PNGs in base64."""

    listings: Sequence[Listing] = ()
    printed: str = ""
    pictures: Sequence[str] = ()


@dataclass(frozen=True)
class Student:
    """One student's results.

    The marks of `entry` are by check id, and `comments` by the id of a riddle or a question.
    `waiting` says why work has no score yet. `work` is the digest of the work that counts, unless
    it may be another student's. `unconfirmed` names the checks whose manual scores are out of date.
    """

    id: str
    name: str
    group: str
    handed_in: bool
    entry: GradebookEntry
    late: bool
    waiting: str
    work: str
    attention: list[Concern]
    report: StoredReport
    unconfirmed: list[str]
    comments: dict[str, str]

    @property
    def scores(self) -> dict[str, float | None]:
        """The scores that count, with None for a check that has none."""
        return {name: m.score for name, m in self.entry.marks.items()}

    @property
    def checks(self) -> list[StoredCheck]:
        return self.report.checks

    @property
    def is_whole(self) -> bool:
        """Whether each check has a score. A sum of some would count the rest as 0."""
        return bool(self.entry.marks) and not self.entry.unscored

    @property
    def final(self) -> float:
        return self.entry.final or 0


@dataclass(frozen=True)
class Classroom:
    """A class, with those who handed nothing in. `points` are the most for each check.

    Among those are the `questions`, which a person marks. `measures` say what each riddle counts.
    """

    name: str
    assignment: str
    points: dict[str, float]
    students: list[Student]
    questions: set[str]
    measures: dict[str, str]

    @property
    def graded(self) -> list[Student]:
        return [student for student in self.students if student.is_whole]

    @property
    def total(self) -> float:
        return sum(self.points.values())

    @property
    def headline(self) -> str:
        finals = [student.final for student in self.graded]
        text = f"{len(finals):,} of {len(self.students):,} students have a score"
        if not finals:
            return f"{text}."
        total = self.total
        return f"{text}: mean {mean(finals):.1f} and median {median(finals):g}, out of {total:g}."

    def distribution(self) -> dict[str, int]:
        """Count the final scores in ten bands, and full marks in one of their own."""
        total = self.total or 1
        counts = Counter(min(_BANDS, int(s.final * _BANDS / total + 1e-9)) for s in self.graded)
        edges = [f"{total * band / _BANDS:g}" for band in range(_BANDS + 1)]
        labels = [*(f"{edges[b]} to under {edges[b + 1]}" for b in range(_BANDS)), edges[-1]]
        return {label: counts[band] for band, label in enumerate(labels)}

    def passes(self) -> dict[str, int]:
        """How many students pass each check."""
        passes = Counter(c.id for s in self.students for c in s.checks if c.status == "passed")
        return {name: passes[name] for name in self.points if name not in self.questions}

    def mistakes(self) -> list[tuple[tuple[str, str], dict[str, str]]]:
        """The commonest (riddle, mistake) pairs, each with one message for each student."""
        examples: dict[tuple[str, str], dict[str, str]] = {}
        for student in self.students:
            for check in student.checks:
                if check.status == "failed" and check.mistake not in (None, Kind.UNREADABLE):
                    key = (CheckId(check.id).riddle, str(check.mistake))
                    examples.setdefault(key, {}).setdefault(student.id, check.message)
        return sorted(examples.items(), key=lambda item: -len(item[1]))[:_MISTAKES]

    def ranking(self, riddle: str) -> list[tuple[int, list[str]]]:
        """The sizes of a riddle's proved answers, the smallest first, each with its students."""
        found: dict[int, list[str]] = {}
        for student in self.students:
            if riddle in student.report.sizes:
                found.setdefault(student.report.sizes[riddle], []).append(student.id)
        return sorted(found.items())
