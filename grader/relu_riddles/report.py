"""The result of grading one submission."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from relu_riddles.circuit import Circuit

Status = Literal["passed", "failed", "blocked", "not_attempted", "error"]
Evidence = Literal["proved", "refuted", "tested"]


class Counterexample(Struct, frozen=True):
    arguments: dict[str, int]
    input: list[int | float]
    expected: int | float
    got: float


class Finding(Struct, frozen=True):
    """What happened and what to try. `kind` names it, so that a class's can be counted."""

    cause: str
    advice: str = ""
    kind: str = ""


class CheckResult(Struct, frozen=True):
    """`unread` marks a check that failed because the work for it could not be read."""

    id: str
    status: Status
    max_score: float
    finding: Finding
    evidence: Evidence | None = None
    neurons: int | None = None
    counterexample: Counterexample | None = None
    unread: bool = False

    @property
    def riddle(self) -> str:
        return self.id.partition(".")[0]

    @property
    def score(self) -> float:
        return self.max_score if self.status == "passed" else 0

    @property
    def message(self) -> str:
        return f"{self.finding.cause} {self.finding.advice}".strip()

    @property
    def undecided(self) -> bool:
        """Whether its zero was not earned, so that the instructor must look."""
        return self.unread or self.status == "error"


class Exhibit(Struct, frozen=True):
    """A network that was judged, for drawing. `check` names the rule to draw it against."""

    circuit: Circuit
    arguments: dict[str, int]
    check: str
    counterexample: Counterexample | None = None


class Work(Struct, frozen=True):
    """What a student did for one riddle."""

    file: str = ""
    source: str = ""
    printed: str = ""
    basic: Exhibit | None = None
    failing: Exhibit | None = None


class Report(Struct, frozen=True):
    submission: str
    confined: bool
    checks: list[CheckResult]
    notes: list[str] = []
    work: dict[str, Work] = {}

    @property
    def score(self) -> float:
        return sum(check.score for check in self.checks)

    @property
    def max_score(self) -> float:
        return sum(check.max_score for check in self.checks)

    @property
    def faulty(self) -> bool:
        return any(check.status == "error" for check in self.checks)

    @property
    def unreadable(self) -> bool:
        return all(check.unread for check in self.checks)

    @property
    def attention(self) -> list[str]:
        """Why the instructor must look at this submission, if at all."""
        return list(dict.fromkeys(c.finding.cause for c in self.checks if c.undecided))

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
            "printed": {riddle: work.printed for riddle, work in self.work.items() if work.printed},
            "checks": [
                {
                    "id": check.id,
                    "status": check.status,
                    "score": _plain(check.score),
                    "max_score": _plain(check.max_score),
                    "evidence": check.evidence,
                    "neurons": check.neurons,
                    "message": check.message,
                    "mistake": check.finding.kind or None,
                    "counterexample": msgspec.to_builtins(check.counterexample),
                }
                for check in self.checks
            ],
        }


def _plain(points: float) -> float:
    return int(points) if points == int(points) else points
