"""What one run of the grader did to a course, and how the instructor is told."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from relu_riddles.common.text import counted, number, one_line
from relu_riddles.course.records import Tally
from relu_riddles.packs.cells import check_id


@dataclass
class RunSummary:
    """The counts and lists to show after a run. `moved` holds the scores before and after."""

    assignment: str
    dry_run: bool
    confined: bool
    remarks: list[str] = field(default_factory=list)
    graded: int = 0
    unchanged: int = 0
    faulty: bool = False
    stale_feedback: bool = False
    fault_logs: Path | None = None
    first: dict[str, float | None] = field(default_factory=dict)
    moved: dict[str, tuple[Tally, Tally]] = field(default_factory=dict)
    attention: dict[str, list[str]] = field(default_factory=dict)

    def note(self, student: str, before: Tally | None, after: Tally) -> None:
        if before is None:
            self.first[student] = after.final
        elif (before.scores, before.final) != (after.scores, after.final):
            self.moved[student] = (before, after)

    def lines(self) -> list[str]:
        how = "" if self.confined else ", NOT confined"
        lines = [f"Graded {counted(self.graded, 'submission')}{how}; {self.unchanged:,} unchanged."]
        lines += self.remarks
        if self.dry_run and self.first:
            lines += ["", "First scores:", *(f"  {s}: {_shown(n)}" for s, n in self.first.items())]
        if self.moved:
            lines += ["", "Scores that would move:" if self.dry_run else "Scores that moved:"]
            lines += (f"  {student}: {_move(*both)}" for student, both in self.moved.items())
        if self.attention:
            lines += ["", "These need your attention. A check with no score does not count as 0:"]
            lines += (f"  {s}: {' '.join(why)}" for s, why in sorted(self.attention.items()))
        if self.fault_logs:
            lines += ["", f"The details of the grader's faults are in {self.fault_logs}"]
        if self.dry_run:
            lines += ["", "This was a dry run: nothing was written."]
        elif self.stale_feedback:
            command = shlex.join(["nbgrader", "release_feedback", self.assignment])
            lines += ["", f"If you have released feedback, release it again: run `{command}`."]
        return [one_line(line.replace("\n", " ")) for line in lines]


def _move(before: Tally, after: Tally) -> str:
    pairs = {c: (before.scores.get(c), after.scores.get(c)) for c in before.scores | after.scores}
    checks = [f"{check_id(c)} {_shown(a)} -> {_shown(b)}" for c, (a, b) in pairs.items() if a != b]
    causes = ", ".join(checks) or "late penalty"
    return f"{_shown(before.final)} -> {_shown(after.final)} ({causes})"


def _shown(score: float | None) -> str:
    return "no score" if score is None else number(score)
