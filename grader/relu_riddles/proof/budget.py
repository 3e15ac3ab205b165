"""The cap on a proof. It counts steps, so that a busy machine reaches the same verdict."""


class Undecided(Exception):
    """A prover stopped with neither a proof nor a counterexample."""


class StepBudget:
    def __init__(self, steps: float) -> None:
        self.left = steps

    def spend(self, steps: float) -> None:
        self.left -= steps
        if self.left < 0:
            raise Undecided
