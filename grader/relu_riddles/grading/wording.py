"""How results are put into words for the student."""

from collections.abc import Sequence

from relu_riddles.common.text import assignments, counted, number
from relu_riddles.grading.attempt_run import BuiltNetwork
from relu_riddles.grading.probes import Probe
from relu_riddles.model import shape
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.claim import Claim
from relu_riddles.model.report import Counterexample, Evidence
from relu_riddles.model.riddle import Arguments, Riddle
from relu_riddles.model.settings import Limits
from relu_riddles.proof.exact import Miss

_LONGEST_SHOWN = 64  # calls of a cell

STRICTER = (
    "The self-check tries more values than the final grading, which draws some of its own in "
    "secret. So the self-check can be the stricter one, but only a builder that passes it is safe."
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


def missed(riddle: Riddle, claim: Claim, miss: Miss, shown: Counterexample) -> str:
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
    if miss.sequence:
        where = _after(riddle, shown)
    else:
        where = f"at {_where(riddle, shown.arguments, shown.input)}"
    which = ""
    if shown.output is not None:
        which = f" for `{riddle.output_names(shown.arguments)[shown.output]}`"
    wrong = f"expected {number(shown.expected, 12)}{which} but got {got}{verdict}"
    return _sentence(shown.arguments, f"{where}, {wrong}.")


def _after(riddle: Riddle, shown: Counterexample) -> str:
    """Name a cell's failing sequence, with a list of values for each input."""
    calls, lists = len(shown.input), []
    for column, name in enumerate(riddle.input_names(shown.arguments)):
        values = [str(symbol[column]) for symbol in shown.input]
        if calls > _LONGEST_SHOWN:
            values[_LONGEST_SHOWN - 10 : -10] = ["..."]
        lists.append(f"{name} = {', '.join(values)}")
    return f"at call {calls:,} of the sequence {' and '.join(lists)}"


def _sentence(arguments: Arguments, text: str) -> str:
    return setting(arguments) + text if arguments else text[0].upper() + text[1:]


def over_budget(build: BuiltNetwork, allowed: int) -> str:
    neurons = counted(build.circuit.neuron_count, "neuron")
    return _right_but(build, f"it has {neurons} and the budget is {allowed}")


def too_deep(build: BuiltNetwork, allowed: int) -> str:
    chain = counted(shape.depth(build.circuit), "neuron")
    return _right_but(build, f"it has a chain of {chain}, and its depth may be at most {allowed}")


def skips(riddle: Riddle, build: BuiltNetwork, reader: int | None, source: int) -> str:
    circuit = build.circuit
    names = riddle.variable_names(circuit, build.arguments)
    who = "the output" if reader is None else f"neuron {names[reader]}"
    return _right_but(build, f"{who} reads {names[source]}, which is not in the layer before it")


def _right_but(build: BuiltNetwork, fault: str) -> str:
    return _sentence(build.arguments, f"the network is right, but {fault}.")


def torch_hits(
    riddle: Riddle, build: BuiltNetwork, spot: Probe, output: float, exact: float
) -> str:
    return (
        f"{_float_result(riddle, build, spot, output)}, which would pass, but only through float "
        f"rounding: in exact arithmetic your weights give {number(exact, 17)}. Scores come from "
        "exact arithmetic, so rounding earns nothing."
    )


def torch_misses(riddle: Riddle, build: BuiltNetwork, spot: Probe, output: float | None) -> str:
    return (
        f"{_float_result(riddle, build, spot, output)}, not {number(spot.expected)}: float "
        "rounding loses digits, as when large numbers cancel. In exact arithmetic your weights are "
        "right there, and that is what is scored."
    )


def _float_result(riddle: Riddle, build: BuiltNetwork, spot: Probe, output: float | None) -> str:
    result = "no finite number" if output is None else number(output, 9)
    where = _where(riddle, build.arguments, spot.point)
    return f"{riddle.builder}({assignments(build.arguments)}) at {where}: torch computes {result}"


def _where(riddle: Riddle, arguments: Arguments, point: Sequence[float]) -> str:
    return assignments(dict(zip(riddle.input_names(arguments), point, strict=True)))
