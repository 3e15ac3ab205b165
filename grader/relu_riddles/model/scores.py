"""One student's place in the gradebook, as plain values."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple


class Mark(NamedTuple):
    auto: float | None = None
    manual: float | None = None
    extra: float | None = None

    @property
    def score(self) -> float | None:
        """The score as nbgrader adds it up, but None where nobody has given one."""
        given = self.auto if self.manual is None else self.manual
        return None if given is None else given + (self.extra or 0)


@dataclass(frozen=True)
class GradebookEntry:
    """One student's `marks`, by the name of the grade cell, and their lateness in UTC."""

    marks: dict[str, Mark] = field(default_factory=dict)
    timestamp: datetime | None = None
    extension: timedelta | None = None
    penalty: float | None = None
    flagged: bool = False

    @property
    def raw_score(self) -> float:
        return sum(mark.score or 0 for mark in self.marks.values())

    @property
    def final(self) -> float | None:
        if all(mark.score is None for mark in self.marks.values()):
            return None
        return max(0, self.raw_score - (self.penalty or 0))

    @property
    def unscored(self) -> list[str]:
        return [name for name, mark in self.marks.items() if mark.score is None]

    @property
    def manual_scores(self) -> dict[str, float]:
        return {name: mark.manual for name, mark in self.marks.items() if mark.manual is not None}

    @property
    def auto_scores(self) -> dict[str, float | None]:
        return {name: mark.auto for name, mark in self.marks.items()}

    def seconds_late(self, due: datetime | None) -> float:
        if due is None or self.timestamp is None:
            return 0
        return max(0, (self.timestamp - due - (self.extension or timedelta())).total_seconds())
