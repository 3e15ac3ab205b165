"""The result of grading one submission."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from relu_riddles.model.check_id import CheckId
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Finding, Kind
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.graph import Weights
from relu_riddles.model.program import Listing
from relu_riddles.model.question import WrittenAnswer

Status = Literal["passed", "failed", "blocked", "not_attempted", "error"]
Evidence = Literal["proved", "refuted", "tested"]
_STATUSES: dict[Kind, Status] = {Kind.NOT_ATTEMPTED: "not_attempted", Kind.GRADER_FAULT: "error"}


class Counterexample(Struct, frozen=True, omit_defaults=True):
    """An input on which a network is wrong. For a cell it is a sequence, with a list for each call.

    Of several outputs, `output` is the position of the wrong one. With WINS, `expected` and `got`
    are classes, and `output` counts rows of classes. A board is a list of its rows. A float in
    `input` stands for the decimal that it is printed as. Where that would not be exact,
    `exact_input` has fractions.
    """

    arguments: dict[str, int]
    input: list[Any]
    expected: int | float
    got: float
    output: int | None = None
    exact_input: list[str] | None = None

    @property
    def as_typed(self) -> list[str]:
        """All numbers of the input in order, as text that gives exactly them."""
        calls = (part if isinstance(part, list) else [part] for part in self.input)
        return self.exact_input or [str(x).removesuffix(".0") for call in calls for x in call]


class CheckResult(Struct, frozen=True):
    """The outcome of one check on one submission."""

    id: CheckId
    status: Status
    max_score: float
    finding: Finding
    evidence: Evidence | None = None
    neurons: int | None = None
    counterexample: Counterexample | None = None

    @classmethod
    def unmet(
        cls,
        check_id: CheckId,
        points: float,
        finding: Finding,
        neurons: int | None = None,
        counterexample: Counterexample | None = None,
    ) -> "CheckResult":
        """The result of a check that did not pass. The kind of finding decides its status."""
        status = _STATUSES.get(finding.kind, "failed")
        evidence: Evidence | None = "refuted" if counterexample else None
        return cls(check_id, status, points, finding, evidence, neurons, counterexample)

    @property
    def unread(self) -> bool:
        """Whether it failed because the work for it could not be read."""
        return self.finding.kind is Kind.UNREADABLE

    @property
    def riddle(self) -> str:
        return self.id.riddle

    @property
    def score(self) -> float:
        return self.max_score if self.status == "passed" else 0

    @property
    def message(self) -> str:
        return self.finding.message

    @property
    def undecided(self) -> bool:
        return self.finding.undecided


class Exhibit(Struct, frozen=True):
    """A network that was judged, for drawing. `check` names the rule to draw it against."""

    circuit: Circuit
    arguments: dict[str, int]
    check: str
    counterexample: Counterexample | None = None
    given: GivenNetwork | None = None


class Numbers(Struct, frozen=True):
    """The numbers of a fixed architecture, for drawing. `check` is the first that fails, if any."""

    weights: Weights
    arguments: dict[str, int]
    check: str
    counterexample: Counterexample | None = None


class GradedAttempt(Struct, frozen=True):
    """The attempt that was graded for one riddle, as a report shows it.

    It has a `size` if it is proved. `given` is the network of the `student` whom its builder named.
    """

    file: str = ""
    listings: list[Listing] = []
    printed: str = ""
    basic: Exhibit | None = None
    failing: Exhibit | None = None
    size: int | None = None
    student: str = ""
    given: GivenNetwork | None = None
    numbers: Numbers | None = None


class Report(Struct, frozen=True):
    """The graded checks of a submission, with its attempts by riddle id.

    The `written` answers are marked by a person, so they are no part of its score.
    """

    submission: str
    confined: bool
    checks: list[CheckResult]
    notes: list[str] = []
    attempts: dict[str, GradedAttempt] = {}
    written: list[WrittenAnswer] = []

    @classmethod
    def joined(
        cls,
        name: str,
        confined: bool,
        parts: list["Report"],
        notes: list[str],
        written: Sequence[WrittenAnswer] = (),
    ) -> "Report":
        """One report from those on single riddles."""
        notes = [*notes, *(note for part in parts for note in part.notes)]
        notes = list(dict.fromkeys([*notes, *(answer.note for answer in written)]))
        attempts = {riddle: shown for part in parts for riddle, shown in part.attempts.items()}
        return cls(
            name,
            confined,
            [c for part in parts for c in part.checks],
            notes,
            attempts,
            list(written),
        )

    @property
    def score(self) -> float:
        return sum(check.score for check in self.checks)

    @property
    def max_score(self) -> float:
        return sum(check.max_score for check in self.checks)

    @property
    def all_passed(self) -> bool:
        return all(check.status == "passed" for check in self.checks)

    @property
    def faulty(self) -> bool:
        return any(check.status == "error" for check in self.checks)

    @property
    def unreadable(self) -> bool:
        return not self.attempts and all(check.unread for check in self.checks)

    @property
    def attention(self) -> list[str]:
        """Why the instructor must look at this submission, if at all."""
        causes = dict.fromkeys(c.finding.cause for c in self.checks if c.undecided)
        # A riddle's first check may add its own words before the cause that all of them share.
        return [c for c in causes if not any(other.endswith(f" {c}") for other in causes)]

    @property
    def tracebacks(self) -> str:
        """Where the grader failed, for whoever has to fix it."""
        return "\n".join(dict.fromkeys(filter(None, (c.finding.traceback for c in self.checks))))

    @property
    def sizes(self) -> dict[str, int]:
        """The size of each proved answer, in its riddle's `measure`."""
        return {name: a.size for name, a in self.attempts.items() if a.size is not None}

    @property
    def student_ids(self) -> dict[str, str]:
        """The id that each builder returned, for the riddles that give out networks."""
        return {name: a.student for name, a in self.attempts.items() if a.student}

    def by_riddle(self) -> dict[str, list[CheckResult]]:
        groups: dict[str, list[CheckResult]] = {}
        for check in self.checks:
            groups.setdefault(check.riddle, []).append(check)
        return groups

    def published(self) -> dict[str, Any]:
        """The documented JSON form."""
        return {
            "version": 1,
            "submission": self.submission,
            "score": _plain(self.score),
            "max_score": _plain(self.max_score),
            "confined": self.confined,
            "notes": self.notes,
            "attention": self.attention,
            "without_score": [str(check.id) for check in self.checks if check.undecided],
            "printed": {
                riddle: attempt.printed
                for riddle, attempt in self.attempts.items()
                if attempt.printed
            },
            "sizes": self.sizes,
            "student_ids": self.student_ids,
            "written": [
                {"id": str(answer.id), "max_score": _plain(answer.max_score), "text": answer.text}
                for answer in self.written
            ],
            "checks": [
                {
                    "id": str(check.id),
                    "status": check.status,
                    "score": _plain(check.score),
                    "max_score": _plain(check.max_score),
                    "evidence": check.evidence,
                    "neurons": check.neurons,
                    "message": check.message,
                    "mistake": check.finding.label or check.finding.kind.value or None,
                    "counterexample": msgspec.to_builtins(check.counterexample),
                }
                for check in self.checks
            ],
        }


def _plain(points: float) -> float:
    return int(points) if points == int(points) else points
