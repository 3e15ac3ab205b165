"""The result of grading one submission."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Finding, Kind
from relu_riddles.model.program import Listing

Status = Literal["passed", "failed", "blocked", "not_attempted", "error"]
Evidence = Literal["proved", "refuted", "tested"]
_STATUSES: dict[Kind, Status] = {Kind.NOT_ATTEMPTED: "not_attempted", Kind.GRADER_FAULT: "error"}


class Counterexample(Struct, frozen=True, omit_defaults=True):
    """An input on which a network is wrong. For a cell it is a sequence, with a list for each call.

    Of several outputs, `output` is the position of the wrong one.
    """

    arguments: dict[str, int]
    input: list[Any]
    expected: int | float
    got: float
    output: int | None = None


class CheckResult(Struct, frozen=True):
    """The outcome of one check on one submission."""

    id: str
    status: Status
    max_score: float
    finding: Finding
    evidence: Evidence | None = None
    neurons: int | None = None
    counterexample: Counterexample | None = None

    @classmethod
    def unmet(
        cls,
        check_id: str,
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
        return self.id.partition(".")[0]

    @property
    def score(self) -> float:
        return self.max_score if self.status == "passed" else 0

    @property
    def message(self) -> str:
        return self.finding.message

    @property
    def undecided(self) -> bool:
        """Whether its zero was not earned, so that the instructor must look."""
        return self.finding.kind in (Kind.UNREADABLE, Kind.TOO_COSTLY, Kind.GRADER_FAULT)


class Exhibit(Struct, frozen=True):
    """A network that was judged, for drawing. `check` names the rule to draw it against."""

    circuit: Circuit
    arguments: dict[str, int]
    check: str
    counterexample: Counterexample | None = None


class GradedAttempt(Struct, frozen=True):
    """The attempt that was graded for one riddle, as a report shows it."""

    file: str = ""
    listings: list[Listing] = []
    printed: str = ""
    basic: Exhibit | None = None
    failing: Exhibit | None = None


class Report(Struct, frozen=True):
    """The graded checks of a submission, with its attempts by riddle id."""

    submission: str
    confined: bool
    checks: list[CheckResult]
    notes: list[str] = []
    attempts: dict[str, GradedAttempt] = {}

    @classmethod
    def joined(cls, name: str, confined: bool, parts: list["Report"], notes: list[str]) -> "Report":
        """One report from those on single riddles."""
        notes = list(dict.fromkeys([*notes, *(note for part in parts for note in part.notes)]))
        attempts = {riddle: shown for part in parts for riddle, shown in part.attempts.items()}
        return cls(name, confined, [c for part in parts for c in part.checks], notes, attempts)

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
            "printed": {
                riddle: attempt.printed
                for riddle, attempt in self.attempts.items()
                if attempt.printed
            },
            "checks": [
                {
                    "id": check.id,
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
