"""One rule of a riddle, and a mistake that is known for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from relu_riddles.model.claim import Claim

if TYPE_CHECKING:  # it needs numpy, which `init` and `hint` should not wait for
    from relu_riddles.model.shape import Shape


Arguments = Mapping[str, int]


def claim_for(make: Callable[..., Claim], arguments: Arguments) -> Claim:
    """A claim for these arguments. It is the same object each time, so that verdicts are shared."""
    return _claim(make, tuple(arguments.items()))


@lru_cache(maxsize=1024)
def _claim(make: Callable[..., Claim], arguments: tuple[tuple[str, int], ...]) -> Claim:
    return make(**dict(arguments))


@dataclass(frozen=True, kw_only=True)
class Check:
    """One rule, passed whole or not at all.

    `claim`, and a callable `budget` or `depth`, are called with all of the builder's arguments.
    The self-check tries `examples`; the hidden check also tries arguments drawn from `ranges`. The
    check is blocked while the one that it `needs` has not passed. A callable `advice` is given
    the failing network's `neurons`, `depth`, `has_skips` and `has_sigmoid`, as attributes.
    A `sampled` check also accepts a network that is too hard to prove, if a search finds no error.
    In a fixed architecture, at most `weights` numbers may be other than 0.
    """

    name: str
    points: float
    rule: str
    claim: Callable[..., Claim]
    budget: int | Callable[..., int] | None = None
    ranges: Mapping[str, range] = field(default_factory=dict)
    examples: Sequence[Arguments] = ({},)
    needs: str | None = None
    advice: "str | Callable[[Shape], str]" = ""
    depth: int | Callable[..., int] | None = None
    skips: bool = True
    hints: Sequence[str] = ()
    sampled: bool = False
    weights: int | None = None

    def __post_init__(self) -> None:
        if not self.examples or self.points < 0 or not self.name.isidentifier():
            raise ValueError(f"{self.name!r} needs a plain name, an example and points from 0 up")
        if not all(isinstance(values, range) and values for values in self.ranges.values()):
            raise TypeError(f"each of the ranges of {self.name} must be a range(...) with values")

    @property
    def limits_size(self) -> bool:
        return self.budget is not None or self.depth is not None or not self.skips

    def neurons_allowed(self, arguments: Arguments) -> int | None:
        return self.budget(**arguments) if callable(self.budget) else self.budget

    def advice_on(self, shape: "Shape") -> str:
        return self.advice(shape) if callable(self.advice) else self.advice

    def depth_allowed(self, arguments: Arguments) -> int | None:
        return self.depth(**arguments) if callable(self.depth) else self.depth


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """A wrong answer that is known by a claim which it does meet.

    It is looked for when one of `checks` fails, or any check if none is named.
    """

    name: str
    claim: Callable[..., Claim]
    advice: str
    checks: Sequence[str] = ()
