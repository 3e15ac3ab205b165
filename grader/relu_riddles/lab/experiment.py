"""The record of `riddles train`. Every number in it was measured in that run."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from msgspec import Struct, field, to_builtins

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted
from relu_riddles.lab.formula import Formula
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle, Training

_MOST = {"seeds": 1000, "width": 256, "steps": 1_000_000}


def training_plan(
    riddle: Riddle, seeds: int | None, width: int | None, steps: int | None
) -> Training:
    """The riddle's experiment, with what the student has chosen."""
    if (plan := riddle.training) is None:
        raise InputError(f"The riddle {riddle.id} has no training experiment.")
    for name, value in {"seeds": seeds, "width": width, "steps": steps}.items():
        if value is not None and not (isinstance(value, Integral) and 1 <= value <= _MOST[name]):
            raise InputError(f"`{name}` must be a whole number from 1 to {_MOST[name]:,}.")
    hidden = [width] * max(1, len(plan.hidden)) if width else plan.hidden
    # The lesson is about the riddle's own experiment, and may be untrue of another.
    lesson = "" if width or steps else plan.lesson
    return replace(
        plan, seeds=seeds or plan.seeds, hidden=hidden, steps=steps or plan.steps, lesson=lesson
    )


def is_stuck(loss: float, flat_loss: float) -> bool:
    return loss > 0.75 * flat_loss


class Snapshot(Struct, frozen=True):
    """A moment of training. `slope` and `centre` are set for a lone sigmoid on one input."""

    updates: int = field(name="step")
    loss: float
    slope: float | None = None
    centre: float | None = None


@dataclass(frozen=True)
class TrainingRun:
    """Training from one seed. `reach` is the worst error among inputs up to each size."""

    seed: int
    history: list[Snapshot]
    formula: Formula | None
    report: Report
    reach: dict[int, float]
    why_stuck: str = ""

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
    runs: list[TrainingRun]

    @property
    def best(self) -> TrainingRun:
        return min(self.runs, key=lambda run: run.loss)

    @property
    def summary(self) -> str:
        """What happened, in one sentence."""
        solved = sum(run.report.checks[0].status == "passed" for run in self.runs)
        stuck = sum(is_stuck(run.loss, self.flat_loss) for run in self.runs)
        first, runs = self.runs[0].report.checks[0].id, counted(len(self.runs), "run")
        flat = f", and {stuck} ended little better than a flat line" if stuck else ""
        return f"Training found a network that passes {first} in {solved} of {runs}{flat}."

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
                    "why_stuck": run.why_stuck or None,
                    "reach": {str(size): error for size, error in run.reach.items()},
                    "checks": run.report.published()["checks"],
                }
                for run in self.runs
            ],
        }
