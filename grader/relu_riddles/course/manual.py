"""Scores that were entered by hand. Each counts only for the work that it was given to."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from relu_riddles.course.records import Grading, ManualScore, Posted
from relu_riddles.model.scores import GradebookEntry

ByCell = dict[str, ManualScore]


class Unconfirmed(NamedTuple):
    """A manual score that is out of date, and the student in whose entry it is settled.

    It is `orphaned` if it was entered for a member who has since left the group.
    """

    score: float
    student: str
    orphaned: bool = False


class ManualScores:
    """The manual scores of each student, and those that hold for each group, by grade cell.

    The mark for a written answer holds for any work in which that answer is the same.
    """

    def __init__(
        self,
        points: Mapping[str, float],
        own: Mapping[str, ByCell],
        shared: Mapping[str, ByCell],
        gradings: Mapping[str, Grading],
    ) -> None:
        self._points, self._gradings = points, gradings
        self.own = defaultdict(dict, {student: dict(cells) for student, cells in own.items()})
        self.shared = defaultdict(dict, {group: dict(cells) for group, cells in shared.items()})

    def notice(self, student: str, entry: GradebookEntry, posted: Posted, group: str) -> None:
        """Take in what a person has entered, changed, deleted or confirmed since we `posted`."""
        flag_cleared = posted.own_flag and not entry.flagged
        for cell, mark in entry.marks.items():
            known = self.own[student].get(cell)
            confirmed = cell in posted.asked and (flag_cleared or not mark.to_review)
            if mark.manual is None and cell in posted.withheld:
                continue
            if mark.manual == (known and known.score) and not confirmed:
                continue
            # One who has left a group cannot change its score any more.
            shares = group if group in (posted.speak_for, known and known.group) else ""
            self.own[student].pop(cell, None)
            self.shared[shares].pop(cell, None)
            if mark.manual is not None:
                self.give(
                    student, cell, ManualScore(mark.manual, posted.work, self._points[cell]), shares
                )

    def give(self, student: str, cell: str, given: ManualScore, group: str) -> None:
        self.own[student][cell] = given = replace(given, group=group)
        if group:
            self.shared[group][cell] = given

    def counting(self, scores: ByCell, work: str | None) -> dict[str, float]:
        return {cell: s.score for cell, s in scores.items() if self._counts(cell, s, work)}

    def unconfirmed(
        self, student: str, group: str, members: list[str], speaker: str, work: str | None
    ) -> dict[str, Unconfirmed]:
        """The student's own that are out of date, and those that held for all of the group."""
        held = {c for member in members for c, s in self.own[member].items() if s.group == group}
        found = {
            cell: Unconfirmed(given.score, speaker, orphaned=True)
            for cell, given in self.shared[group].items()
            if cell not in held and self._points.get(cell) and not self._counts(cell, given, work)
        }
        for holder in [*members, student]:
            for cell, given in self.own[holder].items():
                if holder == student or (group and given.group == group):
                    found[cell] = Unconfirmed(given.score, holder)
                    if self._counts(cell, given, work) or not self._points.get(cell):
                        del found[cell]
        return found

    def _counts(self, cell: str, given: ManualScore, work: str | None) -> bool:
        points = self._points.get(cell, 0)
        fits = given.points == points or given.score <= points
        is_same = work is not None and self._marked(cell, given.work) == self._marked(cell, work)
        return is_same and points > 0 and fits

    def _marked(self, cell: str, work: str) -> str:
        """The digest of what a score in this cell is for."""
        return self._gradings[work].written.get(cell, work) if work in self._gradings else work
