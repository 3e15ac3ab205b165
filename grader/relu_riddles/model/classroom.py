"""A graded class, and what its results add up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median
from typing import NamedTuple

from msgspec import Struct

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


class StoredReport(Struct, frozen=True):
    checks: list[StoredCheck]
    notes: list[str] = []


class Matter(NamedTuple):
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
    """One student's results. The marks of `entry` are by check id, and `comments` by riddle id.

    `outdated` says why the marks no longer count, if they are for other work or other checks.
    `earlier_manual` names the checks whose manual scores were given to work that was replaced.
    """

    id: str
    name: str
    group: str
    handed_in: bool
    entry: GradebookEntry
    late: bool
    outdated: str
    attention: list[Matter]
    report: StoredReport
    earlier_manual: list[str]
    comments: dict[str, str]

    @property
    def scores(self) -> dict[str, float | None]:
        """The scores that count, with None for a check that has none."""
        return {} if self.outdated else {name: m.score for name, m in self.entry.marks.items()}

    @property
    def checks(self) -> list[StoredCheck]:
        return [] if self.outdated else self.report.checks

    @property
    def final(self) -> float:
        return self.entry.final or 0

    @property
    def graded(self) -> bool:
        """Whether the final score means anything. A zero does only if all of it was earned."""
        scores = self.scores.values()
        return any(scores) or (bool(scores) and None not in scores)


@dataclass(frozen=True)
class Classroom:
    """A class, with those who handed nothing in. `points` are the most for each check."""

    name: str
    assignment: str
    points: dict[str, float]
    students: list[Student]

    @property
    def graded(self) -> list[Student]:
        return [student for student in self.students if student.graded]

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
        passes = Counter(c.id for s in self.graded for c in s.checks if c.status == "passed")
        return {name: passes[name] for name in self.points}

    def mistakes(self) -> list[tuple[tuple[str, str], dict[str, str]]]:
        """The commonest (riddle, mistake) pairs, each with one message for each student."""
        examples: dict[tuple[str, str], dict[str, str]] = {}
        for student in self.students:
            for check in student.checks:
                if check.status == "failed" and check.mistake not in (None, Kind.UNREADABLE):
                    key = (check.id.partition(".")[0], str(check.mistake))
                    examples.setdefault(key, {}).setdefault(student.id, check.message)
        return sorted(examples.items(), key=lambda item: -len(item[1]))[:_MISTAKES]

    def neuron_counts(self) -> dict[str, list[tuple[int, int]]]:
        """For each riddle, (neurons, students) among the answers that pass its first check."""
        first: dict[str, str] = {}
        for name in self.points:
            first.setdefault(name.partition(".")[0], name)
        passed = [c for s in self.students for c in s.checks if c.status == "passed"]
        return {
            riddle: sorted(Counter(c.neurons or 0 for c in passed if c.id == name).items())
            for riddle, name in first.items()
        }
