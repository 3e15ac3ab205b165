"""How results are put into words for the student."""

from itertools import groupby

from relu_riddles.common.text import assignments, counted, number
from relu_riddles.fixed import wording as fixed
from relu_riddles.judging.networks import BuiltNetwork
from relu_riddles.model import shape
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.check import Arguments
from relu_riddles.model.claim import Claim, Span
from relu_riddles.model.report import Counterexample, Evidence
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Limits
from relu_riddles.proof.exact import Miss

_LONGEST_SHOWN = 64  # calls of a cell
_FEW_REPEATS = 8

STRICTER = (
    "Of a long range, the self-check tries more values than the final grading, which draws its "
    "own in secret. So the self-check can be the stricter one, but only a builder that passes it "
    "is safe."
)


def setting(arguments: Arguments) -> str:
    return f"With {assignments(arguments)}: " if arguments else ""


def passed(evidence: Evidence | None, networks: int) -> str:
    each = f" on each of the {networks} networks tried" if networks > 1 else ""
    if evidence == "tested":
        return (
            "Tested, not proved: the proof ran out of steps, and a search of edge points and "
            f"samples found no error{each}."
        )
    return f"Proved{each}." if evidence else "Passed."


def unproved(arguments: Arguments) -> str:
    return _sentence(
        arguments,
        "the grader could neither prove the network right nor find an error, so this check has no "
        "score.",
    )


def outside(name: str, value: float, span: Span) -> str:
    """Why one coordinate of a point is not in its span."""
    if span.low is not None and value < span.low:
        return f"{name} is below {span.low}."
    if span.high is not None and value > span.high:
        return f"{name} is above {span.high}."
    almost = abs(value - round(value)) < 0.01
    return f"{name} must be a whole number." + f" Use round() to get {round(value)}." * almost


def replayed(arguments: Arguments) -> str:
    return f"Only {assignments(arguments)} was tried, so these points are not your score."


def slow(riddle: Riddle, limits: Limits) -> str:
    return (
        f"{riddle.builder} is slow. The hidden checks call it many times, and all "
        f"calls together have a time limit of {limits.riddle_seconds:g} seconds."
    )


def extras_cut_short(riddle: Riddle) -> str:
    return (
        f"The self-check had no time to try all its extra values on {riddle.builder}. That costs "
        "no points, but the final grading may use one of the values that were not tried."
    )


def missed(
    riddle: Riddle, network: BuiltNetwork, claim: Claim, miss: Miss, shown: Counterexample
) -> str:
    names = riddle.output_names(shown.arguments)
    if network.filled:
        where, which = fixed.where(riddle, network.filled, claim, shown), ""
    else:
        where = _after(riddle, shown) if miss.sequence else f"at {_where(riddle, shown)}"
        which = "" if shown.output is None else f" for `{names[shown.output]}`"
    if claim.tolerance.kind == "wins":
        wrong = fixed.lost(names, network.filled, claim, miss)
    elif claim.tolerance.kind == "sign":
        side = "above" if miss.expected > 0 else "below"
        output = f"`{names[0]}`" if len(names) == 1 and names[0] != "output" else "the output"
        wrong = f"{output}{which} must be {side} 0, but it is {number(miss.got)}"
    else:
        wrong = f"expected {number(shown.expected, 12)}{which} but got {_got(claim, miss, shown)}"
    return _sentence(shown.arguments, f"{where}, {wrong}.")


def _got(claim: Claim, miss: Miss, shown: Counterexample) -> str:
    allowed = nearest_float(claim.tolerance.at(miss.point))
    got = number(miss.got)
    if abs(float(got) - shown.expected) <= allowed:  # too few digits to show what is wrong
        got = number(miss.got, digits=17)
    if not claim.tolerance.rounding:
        bound = "below" if claim.tolerance.strict else "at most"
        verdict = f"; the error must be {bound} {number(allowed)}"
    elif round(miss.got) == shown.expected:
        verdict = " plus a tiny error, which makes it round the other way"
    else:
        verdict = "" if miss.got % 1 == 0 else f", which rounds to {round(miss.got)}"
    return got + verdict


def _after(riddle: Riddle, shown: Counterexample) -> str:
    """Name a cell's failing sequence, with a list of values for each input."""
    calls, lists = len(shown.input), []
    for column, name in enumerate(riddle.input_names(shown.arguments)):
        values = [str(symbol[column]) for symbol in shown.input]
        if calls > _LONGEST_SHOWN:
            values = [
                part for value, run in groupby(values) for part in _repeated(value, len([*run]))
            ]
        if len(values) > _LONGEST_SHOWN:
            values[_LONGEST_SHOWN - 10 : -10] = ["..."]
        lists.append(f"{name} = {', '.join(values)}")
    return f"at call {calls:,} of the sequence {' and '.join(lists)}"


def _repeated(value: str, times: int) -> list[str]:
    return [f"{value} ({times:,} times)"] if times > _FEW_REPEATS else [value] * times


def _sentence(arguments: Arguments, text: str) -> str:
    return setting(arguments) + text if arguments else text[0].upper() + text[1:]


def over_budget(network: BuiltNetwork, allowed: int) -> str:
    neurons = counted(network.circuit.neuron_count, "neuron")
    return f"it has {neurons} and the budget is {allowed}"


def too_many_weights(count: int, allowed: int) -> str:
    return f"{count:,} of its numbers are not 0, and the budget is {allowed:,}"


def too_deep(network: BuiltNetwork, allowed: int) -> str:
    chain = counted(shape.depth(network.circuit), "neuron")
    return f"it has a chain of {chain}, and its depth may be at most {allowed}"


def skips(riddle: Riddle, network: BuiltNetwork, reader: int | None, source: int) -> str:
    circuit = network.circuit
    names = riddle.variable_names(circuit, network.arguments)
    who = "the output" if reader is None else f"neuron {names[reader]}"
    return f"{who} reads {names[source]}, which is not in the layer before it"


def too_large(arguments: Arguments, evidence: Evidence, fault: str) -> str:
    verdict = "the network is right" if evidence == "proved" else "no wrong output was found"
    return _sentence(arguments, f"{verdict}, but {fault}.")


def _where(riddle: Riddle, shown: Counterexample) -> str:
    named = zip(riddle.input_names(shown.arguments), shown.as_typed, strict=True)
    return ", ".join(f"{name} = {value}" for name, value in named)
