"""Tables for the terminal and for pages alike, and those of a training experiment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relu_riddles.lab.experiment import Experiment, TrainingRun
from relu_riddles.views.rows import status_of

_MILESTONES = (0, 1, 2, 4, 8, 16, 32, 56)


class Table(NamedTuple):
    """A last column called "example" is long, so a page shows it under its row."""

    title: str
    headers: Sequence[str]
    lines: Sequence[Sequence[object]]


def experiment_tables(experiment: Experiment) -> Iterator[Table]:
    best = experiment.best
    yield Table(
        f"What each run learned (a flat line has a loss of {experiment.flat_loss:.3g})",
        ["seed", "loss", "checks passed", "example"],
        [(run.seed, f"{run.loss:.2g}", _passed(run), _in_one_line(run)) for run in experiment.runs],
    )
    yield Table(
        f"The best run (seed {best.seed}), judged like your answer",
        ["check", "result", "example"],
        [
            (
                check.id.name,
                status_of(check),
                check.finding.cause * (check.status == "failed"),
            )
            for check in best.report.checks
        ],
    )
    yield Table(
        "Its worst error on larger inputs",
        ["inputs up to", "error"],
        [(f"±{size:,}", f"{error:.2g}") for size, error in best.reach.items()],
    )
    if best.history[0].slope is not None:
        earlier = best.history[:-1]
        shown = [*(earlier[i] for i in _MILESTONES if i < len(earlier)), best.history[-1]]
        yield Table(
            "Its sigmoid, as it learns",
            ["step", "loss", "slope", "centre"],
            [(s.updates, f"{s.loss:.2g}", f"{s.slope:.2f}", f"{s.centre or 0:.2f}") for s in shown],
        )


def _passed(run: TrainingRun) -> str:
    checks = run.report.checks
    return f"{sum(check.status == 'passed' for check in checks)} of {len(checks)}"


def _in_one_line(run: TrainingRun) -> str:
    if run.formula is None:
        return run.report.checks[0].finding.cause
    short = run.formula.short.replace("=", "=" if run.formula.exact else "≈", 1)
    return ". ".join(filter(None, [short, run.why_stuck]))
