"""The tables of a training experiment and of a class, for the terminal and for pages alike."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relu_riddles.common.text import counted, number, printable
from relu_riddles.lab.experiment import Experiment
from relu_riddles.model.classroom import Classroom

_MILESTONES = (0, 1, 2, 4, 8, 16, 32, 56)
_BAR = 30


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    lines: Sequence[Sequence[object]]


def experiment_tables(experiment: Experiment) -> Iterator[Table]:
    runs, best = experiment.runs, experiment.best
    if best.history[0].slope is not None:
        shown = [
            *(best.history[:-1][i] for i in _MILESTONES if i < len(best.history) - 1),
            best.history[-1],
        ]
        yield Table(
            f"The sigmoid as it learns (seed {best.seed})",
            ["step", "loss", "slope", "centre"],
            [(s.step, f"{s.loss:.3g}", f"{s.slope:.2f}", f"{s.centre or 0:.3f}") for s in shown],
        )
    yield Table(
        "What each run learned",
        ["seed", "loss", "formula"],
        [
            (run.seed, f"{run.loss:.3g}", _formula(run.formula.lines, run.formula.exact))
            if run.formula
            else (run.seed, f"{run.loss:.3g}", run.report.checks[0].finding.cause)
            for run in runs
        ],
    )
    yield Table(
        "Judged by the same rules as your answer",
        ["seed", *(check.id.partition(".")[2] for check in best.report.checks)],
        [(run.seed, *(check.status for check in run.report.checks)) for run in runs],
    )
    if best.reach:
        yield Table(
            "How far it generalizes: the worst error among random inputs",
            ["seed", *(f"within ±{size:,}" for size in best.reach)],
            [(run.seed, *(f"{error:.2g}" for error in run.reach.values())) for run in runs],
        )
    yield Table(
        f"Where the run with the lowest loss (seed {best.seed}) falls short",
        ["check", "why"],
        [(c.id, c.finding.cause) for c in best.report.checks if c.status == "failed"],
    )


def _formula(lines: list[str], exact: bool) -> str:
    return "\n".join(lines).replace("output =", "output =" if exact else "output ≈")


def class_tables(classroom: Classroom) -> Iterator[Table]:
    bands, graded = classroom.distribution(), len(classroom.graded) or 1
    tallest = max(bands.values()) or 1
    lines = [(label, count, _bar(count / tallest)) for label, count in reversed(bands.items())]
    yield Table("Final scores", ["points", "students", ""], lines)
    rates = [(c, n, f"{n / graded:.0%}", _bar(n / graded)) for c, n in classroom.passes().items()]
    yield Table("Pass rates", ["check", "passed", "rate", ""], rates)
    common = [(*key, len(by), ": ".join(min(by.items()))) for key, by in classroom.mistakes()]
    yield Table("Commonest mistakes", ["riddle", "mistake", "students", "example"], common)
    yield Table(
        "Neurons in the answers that pass the first check",
        ["riddle", "size", "students"],
        [
            (riddle, counted(neurons, "neuron"), students)
            for riddle, counts in classroom.neuron_counts().items()
            for neurons, students in counts
        ],
    )
    yield Table(
        "Tested, not proved: these keep their points, as a search found no error",
        ["student", "name", "checks"],
        [
            (s.id, s.name, ", ".join(tested))
            for s in classroom.students
            if (tested := [check.id for check in s.checks if check.evidence == "tested"])
        ],
    )
    yield Table(
        "Needs your attention",
        ["student", "name", "why"],
        [(s.id, s.name, " ".join(s.attention)) for s in classroom.students if s.attention],
    )


def score_table(classroom: Classroom) -> Table:
    return Table(
        "Scores in the gradebook",
        ["student", "score", "needs attention"],
        [
            (s.id, number(s.final) if s.graded else "none", " ".join(s.attention))
            for s in classroom.students
        ],
    )


def _bar(share: float) -> str:
    return "█" * (max(1, round(share * _BAR)) if share else 0)


def class_csv(classroom: Classroom) -> bytes:
    """The class as CSV, with a byte order mark for Excel. A missing score stays empty."""
    text = io.StringIO()
    writer = csv.writer(text)
    extras = ["late", "late_penalty", "score", "max_score", "attention"]
    writer.writerow(["student_id", "name", *classroom.points, *extras])
    for student in classroom.students:
        scores = (student.scores.get(name) for name in classroom.points)
        writer.writerow(
            [
                _inert(student.id),
                _inert(student.name),
                *("" if score is None else number(score, 12) for score in scores),
                "yes" if student.late else "no",
                number(student.penalty, 12),
                number(student.final, 12) if student.graded else "",
                number(sum(classroom.points.values()), 12),
                _inert(" ".join(student.attention)),
            ]
        )
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    """Text that a spreadsheet neither runs as a formula nor rounds as a number."""
    text = printable(text)
    mangled = text.isdigit() and (len(text) > 11 or (text.startswith("0") and len(text) > 1))
    return f"'{text}" if mangled or text.lstrip().startswith(("=", "+", "-", "@")) else text
