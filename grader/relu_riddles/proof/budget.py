"""The cap on a proof. It counts steps, so that a busy machine reaches the same verdict.

A step is about three multiplications of short integers, or 100 bytes that are kept.
"""


class Undecided(Exception):
    """A prover stopped with neither a proof nor a counterexample."""


class StepBudget:
    """Steps that may be spent. What is spent here is also spent from `whole`."""

    def __init__(self, steps: float, whole: "StepBudget | None" = None) -> None:
        self.steps, self.spent, self._whole = steps, 0.0, whole

    @property
    def left(self) -> float:
        return self.steps - self.spent

    def spend(self, steps: float) -> None:
        """Pay for work that is about to be done, or raise Undecided if it is too much."""
        if self.spent + steps > self.steps:
            raise Undecided
        self.spent += steps
        if self._whole:
            self._whole.spent += steps

    def part(self, share: float) -> "StepBudget":
        return StepBudget(share * self.left, self)
