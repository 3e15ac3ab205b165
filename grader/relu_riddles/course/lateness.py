"""Due dates, extensions, and the course's own late policy."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import cached_property

from nbgrader.preprocessors import AssignLatePenalties

from relu_riddles.common.errors import InputError
from relu_riddles.course.layout import Course
from relu_riddles.course.records import Posted
from relu_riddles.model.scores import GradebookEntry


class Lateness:
    """`until` has the ends of our extensions, less those that were since changed in nbgrader."""

    def __init__(
        self,
        course: Course,
        due: datetime | None,
        until: Mapping[str, datetime],
        entries: Mapping[str, GradebookEntry],
        posted: Mapping[str, Posted],
    ) -> None:
        self._course, self.due, self._entries = course, due, entries
        self.until = dict(until)
        for student in until.keys() & entries.keys() & posted.keys():
            if entries[student].extension not in (
                posted[student].extension,
                self.extension(student),
            ):
                del self.until[student]

    def extension(self, student: str) -> timedelta | None:
        """A student's own extra time. If the due date has moved past it, the later date holds."""
        if self.due and student in self.until:
            return max(self.until[student] - self.due, timedelta())
        return self._entries.get(student, GradebookEntry()).extension

    def deadline(self, members: list[str]) -> datetime | None:
        """One member's extension holds for the group."""
        return self.due and self.due + max(self.extension(m) or timedelta() for m in members)

    def seconds_late(self, members: list[str], time: datetime | None) -> float:
        deadline = self.deadline(members)
        return max(0, (time - deadline).total_seconds()) if time and deadline else 0

    def penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        if not seconds_late:
            return None
        try:
            asked = self._policy(student, score, seconds_late)
            return None if asked is None else min(max(0, float(asked)), score)
        except Exception as error:
            raise InputError(
                f"The course's late policy failed for {student}: {type(error).__name__}: {error}"
            ) from error

    @cached_property
    def _policy(self) -> Callable[[str, float, float], float | None]:
        penalties = AssignLatePenalties(parent=self._course.app)
        penalties.init_plugin()
        return penalties.plugin_inst.late_submission_penalty  # type: ignore[no-any-return]
