"""How results are put into words for the student."""

from collections.abc import Sequence

from relu_riddles.common.text import assignments, counted, number
from relu_riddles.grading.attempt_run import BuiltNetwork
from relu_riddles.grading.probes import Probe
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.claim import Claim
from relu_riddles.model.report import Counterexample, Evidence
from relu_riddles.model.riddle import Arguments, Riddle
from relu_riddles.model.settings import Limits
from relu_riddles.proof.verdict import Miss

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
        verdict = " and a sliver, which rounds the other way"
    else:
        verdict = "" if miss.got % 1 == 0 else f", which rounds to {round(miss.got)}"
    lead = f"{setting(shown.arguments)}at" if shown.arguments else "At"
    where = _where(riddle, shown.input)
    return f"{lead} {where}, expected {number(shown.expected, 12)} but got {got}{verdict}."


def over_budget(build: BuiltNetwork, allowed: int) -> str:
    lead = f"{setting(build.arguments)}the" if build.arguments else "The"
    neurons = counted(build.circuit.neuron_count, "neuron")
    return f"{lead} network is right, but it has {neurons} and the budget is {allowed}."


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
    where = _where(riddle, spot.point)
    return f"{riddle.builder}({assignments(build.arguments)}) at {where}: torch computes {result}"


def _where(riddle: Riddle, point: Sequence[float]) -> str:
    return assignments(dict(zip(riddle.inputs, point, strict=True)))
