"""The record of `riddles train`. Every number in it was measured in that run."""

from dataclasses import dataclass
from typing import Any

from msgspec import Struct, to_builtins

from relu_riddles.lab.formula import Formula
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle


class Snapshot(Struct, frozen=True):
    """One step of training. `slope` and `centre` are set for a lone sigmoid on one input."""

    step: int
    loss: float
    slope: float | None = None
    centre: float | None = None


@dataclass(frozen=True)
class Run:
    """Training from one seed. `reach` is the worst error among inputs up to each size."""

    seed: int
    history: list[Snapshot]
    formula: Formula | None
    report: Report
    reach: dict[int, float]

    @property
    def loss(self) -> float:
        return self.history[-1].loss


@dataclass(frozen=True)
class Experiment:
    """All runs on one riddle. `flat_loss` is the loss of always predicting the mean."""

    riddle: Riddle
    setup: str
    lesson: str
    flat_loss: float
    runs: list[Run]

    @property
    def best(self) -> Run:
        return min(self.runs, key=lambda run: run.loss)

    @property
    def summary(self) -> str:
        solved = sum(run.report.checks[0].status == "passed" for run in self.runs)
        stuck = sum(run.loss > 0.75 * self.flat_loss for run in self.runs)
        first = self.runs[0].report.checks[0].id
        return (
            f"Runs that pass {first}: {solved} of {len(self.runs)}. Always predicting the mean has "
            f"a loss of {self.flat_loss:.4g}; runs stuck above three quarters of that: {stuck}."
        )

    def published(self) -> dict[str, Any]:
        return {
            "version": 1,
            "riddle": self.riddle.id,
            "setup": self.setup,
            "flat_loss": self.flat_loss,
            "runs": [
                {
                    "seed": run.seed,
                    "loss": run.loss,
                    "history": to_builtins(run.history),
                    "formula": run.formula and run.formula.shortest,
                    "exact": run.formula and run.formula.exact,
                    "reach": {str(size): error for size, error in run.reach.items()},
                    "checks": run.report.published()["checks"],
                }
                for run in self.runs
            ],
        }
