"""The cap on a proof. It counts work and not seconds, so a busy machine reaches the same verdict.

One unit of effort is about three multiplications of short integers, or 100 bytes that are kept.
"""


class Undecided(Exception):
    """A prover stopped with neither a proof nor a counterexample."""


class Effort:
    """Work that may be done, up to a `limit`. What is spent here is also spent from `whole`."""

    def __init__(self, limit: float, whole: "Effort | None" = None) -> None:
        self.limit, self.spent, self._whole = limit, 0.0, whole

    @property
    def left(self) -> float:
        return self.limit - self.spent

    def spend(self, work: float) -> None:
        """Pay for work that is about to be done, or raise Undecided if it is too much."""
        if work > self.limit - self.spent:
            raise Undecided
        payer: Effort | None = self
        while payer:
            payer.spent += work
            payer = payer._whole

    def part(self, share: float) -> "Effort":
        """A share of what is left."""
        return Effort(share * self.left, self)
