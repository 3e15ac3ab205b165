"""Notes for where the module that torch runs and the network on paper disagree."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from relu_riddles.advice.examples import Examples, at_miss, examples
from relu_riddles.advice.inquiry import Inquiry
from relu_riddles.common.text import assignments, number, printable
from relu_riddles.judging.judge import Failure
from relu_riddles.judging.networks import BuiltNetwork
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.trial import Observations, Probe, Trial
from relu_riddles.proof.exact import heads_along, outputs_at
from relu_riddles.proof.scaled import scaled_circuit

_CALLS = 100  # a state that drifts in floats mostly shows it by then


def notes(inquiry: Inquiry, failures: Iterable[Failure]) -> list[str]:
    """At most one note of each kind."""
    kinds = (
        _only_torch_is_wrong(inquiry),
        _only_torch_is_right(inquiry, failures),
        _wrong_on_one_row(inquiry),
    )
    return [note for kind in kinds if (note := next(kind, None))]


def _only_torch_is_wrong(inquiry: Inquiry) -> Iterator[str]:
    for network, calls, output in _misses_of_torch(inquiry):
        spot, scaled = calls[-1], scaled_circuit(network.circuit.on_paper)
        if inquiry.riddle.is_cell:
            exact = float([*heads_along(scaled, [call.point for call in calls])][-1][spot.output])
        else:
            exact = outputs_at(scaled, tuple(map(Fraction, spot.point)))[spot.output]
        if spot.accepts(exact):
            yield (
                f"{_result(inquiry.riddle, network, calls, output)}, not {number(spot.expected)}: "
                "float rounding loses digits, as when large numbers cancel or small errors add up. "
                "In exact arithmetic your weights are right there, and that is what is scored."
            )


def _misses_of_torch(inquiry: Inquiry) -> Iterator[tuple[BuiltNetwork, list[Probe], float | None]]:
    """Where torch is wrong with a network that has met a claim: the calls, and the last output."""
    for network in inquiry.networks.right:
        for spot, outputs in zip(network.probes, network.reply.outputs, strict=False):
            if not spot.accepts(outputs[spot.output]):
                yield network, [spot], outputs[spot.output]
    # The few probes above find lost digits. A broken tie or a drifting state takes a search.
    basic = _right_by_default(inquiry)
    if basic and (basic.circuit.typed or inquiry.riddle.is_cell):
        chosen = examples(inquiry.riddle.basic_claim, _CALLS)
        seen = _run_in_torch(inquiry, basic, chosen)
        if seen and (miss := seen.miss) and 0 <= miss.example < len(chosen) and miss.call >= 0:
            yield basic, chosen[miss.example][: miss.call + 1], miss.output


def _only_torch_is_right(inquiry: Inquiry, failures: Iterable[Failure]) -> Iterator[str]:
    for failure in failures:
        network, claim, miss = failure.network, failure.claim, failure.miss
        if not (network and claim and miss) or miss.sequence:
            continue
        results = zip(network.probes, network.reply.outputs, strict=False)
        if not network.probes or not all(p.accepts(outputs[p.output]) for p, outputs in results):
            continue  # the student's own runs of torch show an error too
        (calls,) = at_miss(claim, miss)
        seen = _run_in_torch(inquiry, network, [calls] * 2)
        if seen and not seen.miss:
            yield (
                f"{_where(inquiry.riddle, network, calls)}: torch would pass, but only through "
                f"float rounding: in exact arithmetic your weights give {number(miss.got, 17)}. "
                "Scores come from exact arithmetic, so rounding earns nothing."
            )


def _wrong_on_one_row(inquiry: Inquiry) -> Iterator[str]:
    if (basic := _right_by_default(inquiry)) and (trouble := basic.reply.seen.on_one_row):
        yield f"{inquiry.riddle.builder}: {printable(trouble, 600)} That costs no points."


def _right_by_default(inquiry: Inquiry) -> BuiltNetwork | None:
    return next((n for n in inquiry.networks.right if n is inquiry.networks.basic), None)


def _run_in_torch(inquiry: Inquiry, network: BuiltNetwork, chosen: Examples) -> Observations | None:
    again = inquiry.ask(network.arguments, Trial(examples=chosen))
    return again.reply.seen if isinstance(again, BuiltNetwork) else None


def _result(riddle: Riddle, network: BuiltNetwork, calls: list[Probe], output: float | None) -> str:
    result = "no finite number" if output is None else number(output, 9)
    dtype = printable(network.reply.seen.dtype, 20)
    return f"{_where(riddle, network, calls)}: in {dtype}, torch computes {result}"


def _where(riddle: Riddle, network: BuiltNetwork, calls: list[Probe]) -> str:
    names, built = riddle.input_names(network.arguments), assignments(network.arguments)
    if not riddle.is_cell:
        point = dict(zip(names, calls[0].point, strict=True))
        return f"{riddle.builder}({built}) at {assignments(point)}"
    columns = zip(names, *(call.point for call in calls), strict=True)
    lists = " and ".join(f"{name} = {', '.join(map(number, values))}" for name, *values in columns)
    return f"{riddle.builder}({built}) at call {len(calls)} of the sequence {lists}"
