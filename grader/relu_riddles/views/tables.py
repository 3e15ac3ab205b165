"""Tables for the terminal and for pages alike, and those of a training experiment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relu_riddles.lab.experiment import Experiment

_MILESTONES = (0, 1, 2, 4, 8, 16, 32, 56)


class Table(NamedTuple):
    """A page shows a column called "example" under its row, as it is long."""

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
            (run.seed, f"{run.loss:.3g}", _formula(run.formula.shortest, run.formula.exact))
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
