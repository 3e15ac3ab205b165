"""One student's place in the gradebook, as plain values."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple


class Mark(NamedTuple):
    """One check's scores. The formgrader shows one that is `to_review` as needing a person."""

    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    to_review: bool = False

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
