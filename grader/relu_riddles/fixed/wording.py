"""Put the inputs and the failures of an architecture into words."""

from collections.abc import Sequence

import numpy as np

from relu_riddles.common.text import number
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.following import places_of
from relu_riddles.fixed.inputs import shape_of, written, written_calls
from relu_riddles.fixed.leaks import Leak
from relu_riddles.fixed.plan import Plan
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Grids, Sequences
from relu_riddles.model.report import Counterexample
from relu_riddles.model.riddle import Riddle
from relu_riddles.proof.exact import Miss

TOO_CLOSE = (
    "Some output is too close to the border between right and wrong for the proof to tell them "
    "apart. Leave a clear gap there, and avoid huge numbers that have to cancel."
)
RESTORE = (
    "A gate is never exactly 0 or 1, so a state that is only held, or added to, drifts. Let each "
    "call push the state back to one of a few values that lie well apart."
)
UNSETTLED = f"The proof found no bounds within which the state stays for ever. {RESTORE}"


def where(riddle: Riddle, filled: Filled, claim: Claim, shown: Counterexample) -> str:
    """The input of a counterexample, and the place of the wrong output."""
    case, names = claim.cases[0], riddle.input_names(shown.arguments)
    text = written(claim, shown.exact_input or shown.input)
    if case.machine:
        return f"after the inputs `{text}`" + (
            "" if shown.output is None else f", in output {shown.output}"
        )
    shape = filled.output(shape_of(claim, len(shown.as_typed))).shape
    shape = shape[:-1] if claim.tolerance.kind == "wins" else shape
    place = [int(i) for i in np.unravel_index(shown.output or 0, shape)]
    if isinstance(case.domain, Sequences) and shape[:1] == (len(shown.input),):
        last = place[0] + 1 == len(shown.input)
        position = "the end" if last else f"position {place[0]}"
        return f"at {position} of the sequence `{text}`" + _in_output(place[1:], shape[1:])
    if isinstance(case.domain, Grids) and shape[-2:] == (case.domain.rows, case.domain.width):
        cell = f"at row {place[-2]}, column {place[-1]} (counted from 0) of the board `{text}`"
        return cell + _in_output(place[:-2], shape[:-2])
    if len(names) == len(shown.as_typed):
        text = "at " + ", ".join(f"{n} = {x}" for n, x in zip(names, shown.as_typed, strict=True))
    else:
        text = f"on the input `{text}`"
    return text + _in_output(place, shape)


def _in_output(place: list[int], shape: Sequence[int]) -> str:
    """Name an output, without the axes that leave no choice."""
    index = [i for i, size in zip(place, shape, strict=True) if size > 1]
    return f", in output {index[0] if len(index) == 1 else index}" if index else ""


def lost(names: Sequence[str], filled: Filled | None, claim: Claim, miss: Miss) -> str:
    """Say that the right class does not win."""
    label, rival = int(miss.expected), int(miss.got)
    right, other = (
        f"output {c}" + (f" (`{names[c]}`)" if len(names) > max(1, label, rival) else "")
        for c in (label, rival)
    )
    if filled is None or miss.sequence:
        return f"{right} must be the largest, but {other} is at least as large"
    outputs = Plan(filled.wiring, places_of(filled, claim, miss)[miss.output]).nearly(miss.point)
    own, best = outputs[label], outputs[rival]
    if own == best:
        return f"{right} must be the largest, but {other} is at least as large: both are {own:g}"
    digits = 6 if f"{own:.6g}" != f"{best:.6g}" else 17
    return (
        f"{right} must be the largest, but it is {number(own, digits)}, and {other} is "
        f"{number(best, digits)}"
    )


def leak(found: Leak) -> str:
    start, symbol, last = map(written_calls, (found.start, [found.symbol], [found.last]))
    first = f"After the start `{start}`, let" if start else "Let"
    power = len(str(found.repeats))
    count = f"{10**power:,}" if power <= 9 else f"10^{power}"
    end = "an output is wrong" if last == symbol else f"the input `{last}` would go wrong"
    return (
        f"The cell's memory leaks. {first} the input `{symbol}` come again and again: each call "
        f"moves the state a little, and within {count} calls {end}."
    )
