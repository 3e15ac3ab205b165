"""Name the mistake in the numbers of an architecture. Each rule has proved what it says."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, product
from typing import NamedTuple

from relu_riddles.fixed.bounds import Floats
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.finite import Tables
from relu_riddles.fixed.inputs import in_rows, written
from relu_riddles.fixed.verdict import tabulated
from relu_riddles.model.check import Arguments, Check, claim_for
from relu_riddles.model.claim import Case, Claim
from relu_riddles.model.domains import Listed
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.tables import Tabulated

_SHARPER = 32
_FEW_INPUTS, _ALONG_A_SPAN = 2, 8

Proves = Callable[[Filled, Claim], bool]


class _Guess(NamedTuple):
    """What to say if these numbers meet this claim."""

    filled: Filled
    claim: Claim
    advice: str
    label: str


def on_wrong_output(
    riddle: Riddle, check: Check, arguments: Arguments, filled: Filled, proves: Proves
) -> tuple[str, str]:
    """The advice, and the name under which the class report counts the mistake."""
    if not filled.weight_count:
        return "All of your numbers are still 0.", "weights never set"
    claim = claim_for(check.claim, arguments)
    known = (
        _Guess(filled, claim_for(mistake.claim, arguments), mistake.advice, mistake.name)
        for mistake in riddle.mistakes
        if not mistake.checks or check.name in mistake.checks
    )
    for guess in chain(_transposed(filled, claim), known, _sharper(filled, claim)):
        if not guess.filled.broken(guess.claim) and proves(guess.filled, guess.claim):
            return guess.advice, guess.label
    return str(check.advice), "wrong output"


def _transposed(filled: Filled, claim: Claim) -> Iterator[_Guess]:
    for name, array in filled.arrays.items():
        if array.ndim == 2 and len(set(array.shape)) == 1 and (array != array.T).any():
            advice = (
                f"{name!r} is transposed: turned the other way, it passes this check. Each row of "
                "a Linear's weight holds the weights of one output."
            )
            yield _Guess(_changed(filled, {name: array.T}), claim, advice, "weight shape")


def _sharper(filled: Filled, claim: Claim) -> Iterator[_Guess]:
    arrays = filled.arrays
    if any(node.operation in ("softmax", "sigmoid") for node in filled.graph.nodes):
        layers = dict.fromkeys(name.rpartition(".")[0] for name in reversed(arrays))
        # Scaling a query sharpens its head, and changes nothing else.
        for layer in sorted(layers, key=lambda path: path.rpartition(".")[2] not in ("q", "query")):
            own = {n: _SHARPER * x for n, x in arrays.items() if n.rpartition(".")[0] == layer}
            if layer and any(x.any() for x in own.values()):
                advice = (
                    f"Your idea is right, but too weak: with all numbers of `{layer}` {_SHARPER} "
                    "times as large, it passes this check."
                )
                yield _Guess(_changed(filled, own), claim, advice, "too soft")


def _changed(filled: Filled, arrays: dict[str, Floats]) -> Filled:
    weights = {name: array.ravel().tolist() for name, array in arrays.items()}
    return Filled(filled.graph, filled.weights | weights)


def on_float32(riddle: Riddle, filled: Filled, claim: Claim) -> str:
    """A note for a network that is right, if rounding makes it fail."""
    for function in filter(None, map(_some_inputs, claim.cases)):
        tables = Tables(filled, claim, function)
        if tables.are_small and (wrong := tables.wrong_in_float32()):
            numbers = [x if isinstance(x, int) else float(x) for x in wrong.numbers]
            shown = written(claim, in_rows(claim, numbers))
            return (
                f"{riddle.builder} is right in exact arithmetic, and that is what is scored. But "
                "torch rounds to float32, and that can make it fail, as on the input "
                f"`{shown}`. Avoid huge numbers that have to cancel, and leave a wider gap "
                "between right and wrong."
            )
    return ""


def _some_inputs(case: Case) -> Tabulated | None:
    """All of a finite domain, or a few points of a small box."""
    ends = [(s.low, s.high) for s in case.box if s.low is not None and s.high is not None]
    if case.machine or tabulated(case) or not len(ends) == len(case.box) <= _FEW_INPUTS:
        return tabulated(case)
    shares = [Fraction(k, _ALONG_A_SPAN) for k in range(_ALONG_A_SPAN + 1)]
    rows = product(*([low + share * (high - low) for share in shares] for low, high in ends))
    return Tabulated(Listed(tuple(rows)), lambda *point: case.labels_at(point))
