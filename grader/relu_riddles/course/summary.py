"""What one run of the grader did to a course, and how the instructor is told."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from relu_riddles.common.text import counted, number, one_line


@dataclass
class RunSummary:
    """The counts and lists to show after a run. `moved` holds final scores before and after."""

    assignment: str
    dry_run: bool
    confined: bool
    remarks: list[str]
    graded: int = 0
    unchanged: int = 0
    faulty: bool = False
    stale_feedback: bool = False
    fault_logs: Path | None = None
    first: dict[str, float | None] = field(default_factory=dict)
    moved: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)
    attention: dict[str, list[str]] = field(default_factory=dict)

    def lines(self) -> list[str]:
        how = "" if self.confined else ", NOT confined"
        lines = [f"Graded {counted(self.graded, 'submission')}{how}; {self.unchanged:,} unchanged."]
        lines += self.remarks
        if self.dry_run and self.first:
            lines += ["", "First scores:", *(f"  {s}: {_shown(n)}" for s, n in self.first.items())]
        if self.moved:
            lines += ["", "Scores that would move:" if self.dry_run else "Scores that moved:"]
            lines += (f"  {s}: {_shown(a)} -> {_shown(b)}" for s, (a, b) in self.moved.items())
        if self.attention:
            lines += ["", "These need your attention. A check with no score does not count as 0:"]
            lines += (f"  {s}: {' '.join(why)}" for s, why in sorted(self.attention.items()))
        if self.fault_logs:
            lines += ["", f"The details of the grader's faults are in {self.fault_logs}"]
        if self.dry_run:
            lines += ["", "This was a dry run: nothing was written."]
        elif self.stale_feedback:
            command = shlex.join(["nbgrader", "generate_feedback", self.assignment])
            lines += ["", f"Some feedback is now out of date: run `{command}`."]
        return [one_line(line.replace("\n", " ")) for line in lines]


def _shown(score: float | None) -> str:
    return "no score" if score is None else number(score)
