"""Follow one input through a network, neuron by neuron, in exact arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import exp
from typing import NamedTuple

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted, number
from relu_riddles.model.affine import as_written, nearest_float
from relu_riddles.model.check import Arguments
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim, Point
from relu_riddles.model.neuron import Activation, Neuron
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.exact import heads_along, miss_at
from relu_riddles.proof.scaled import scaled_circuit

_MOST_CALLS = 100_000
_FIRST_CALLS, _LAST_CALLS = 10, 40  # that are shown of a long sequence
_TIE = (
    "This input is a tie: the result depends on whether a weight such as 1/3 counts as that "
    "fraction, or as the float next to it. A network passes if it is right for all inputs in one "
    "of these two ways. Above, the weights count as {}."
)


class _Path(NamedTuple):
    """An input's way through one reading of a network."""

    lines: list[str]
    is_wrong: bool


def followed(
    circuit: Circuit, riddle: Riddle, arguments: Arguments, numbers: Point, refuted: bool = False
) -> str:
    """Each neuron's sum and output at one input, or in the last call of a cell's sequence.

    Where the network's two readings differ, it takes the side of the grader, which has `refuted`
    the network or has not.
    """
    names = riddle.input_names(arguments)
    calls = [numbers[start : start + len(names)] for start in range(0, len(numbers), len(names))]
    most = _MOST_CALLS if riddle.is_cell else 1
    if len(numbers) % len(names) or not 1 <= len(calls) <= most:
        each = f" for each call of the cell, and at most {most:,} calls" * riddle.is_cell
        raise InputError(
            f"Give {counted(len(names), 'number')} ({', '.join(names)}){each}, with commas between "
            f"them. You gave {len(numbers):,}."
        )
    stored = _path(circuit, riddle, arguments, calls)
    typed = _path(circuit.typed, riddle, arguments, calls) if circuit.typed else stored
    if typed.is_wrong == stored.is_wrong:
        return "\n".join(stored.lines)
    path, how = (stored, "floats") if stored.is_wrong == refuted else (typed, "fractions")
    return "\n".join([*path.lines, "", _TIE.format(how)])


def _path(circuit: Circuit, riddle: Riddle, arguments: Arguments, calls: list[Point]) -> _Path:
    claims = [check.claim(**arguments) for check in riddle.checks if riddle.tries(check, arguments)]
    claims = claims or [riddle.checks[0].claim(**arguments)]
    variables, lines = riddle.variable_names(circuit, arguments), []
    given, values = list(map(_exactly, calls[-1])), list(calls[-1])
    if riddle.is_cell:
        after = list(heads_along(scaled_circuit(circuit), calls))
        state = after[-2][circuit.outputs :] if calls[1:] else map(Fraction, circuit.initial_state)
        values += state
        given += map(_shown, values[len(given) :])
        history = _history(circuit, riddle, arguments, claims[0], calls, after)
        lines += [*history, "", "The last call:"]
    where = ", ".join(f"{name} = {text}" for name, text in zip(variables[1:], given, strict=False))
    lines += [f"At {where}:", ""]
    table = [["neuron", "kind", "its sum", "its output"]]
    for index, neuron in enumerate(circuit.neurons, circuit.first_neuron):
        values.append(_output(neuron, z := neuron.z.at(values)))
        table.append([variables[index], neuron.kind_with_tie, _shown(z), _shown(values[-1])])
    lines += [*aligned(table), ""] if len(table) > 1 else []
    heads = [head.at(values) for head in circuit.heads]
    outputs = heads[: circuit.outputs]
    verdicts = [_verdict(circuit, claims, calls, outputs, n) for n in range(len(outputs))]
    remarks = [text for _, text in verdicts] + [""] * len(circuit.initial_state)
    results = zip(riddle.head_names(circuit, arguments), heads, remarks, strict=True)
    lines += (f"{name} = {_shown(got)}   {remark}".rstrip() for name, got, remark in results)
    return _Path(lines, not all(right for right, _ in verdicts))


def _output(neuron: Neuron, z: Fraction) -> Fraction:
    if neuron.activation is Activation.SIGMOID:
        near = nearest_float(z)
        return Fraction(exp(min(near, 0)) / (1 + exp(-abs(near))))
    if neuron.is_step:
        return Fraction(neuron.fires(z))
    return z if z > 0 else z * Fraction(neuron.leak)


def _verdict(
    circuit: Circuit, claims: list[Claim], calls: list[Point], outputs: list[Fraction], output: int
) -> tuple[bool, str]:
    """Compare with the first check that fails here, or else with the first that looks here."""
    asked, point = [], calls[-1]
    for claim in claims:
        for expected in _expected(claim, calls, output):
            if circuit.has_sigmoid:  # the output is only a float then
                right = not miss_at(scaled_circuit(circuit), claim, point)
            else:
                compared = claim.tolerance.compared(outputs)[output]
                right = claim.tolerance.accepts(compared, expected, point)
            asked.append((right, claim.tolerance, expected))
    if not asked:
        return True, "(no check looks at this input)"
    right, tolerance, expected = min(asked, key=lambda entry: entry[0])
    return right, f"expected {demand(tolerance, expected, point)}: {'right' if right else 'WRONG'}"


def demand(tolerance: Tolerance, expected: Fraction, point: Point) -> str:
    """What a claim asks of one output, in words."""
    if tolerance.kind == "wins":
        return "the largest output" if expected > 0 else "not the largest output"
    if tolerance.kind == "sign":
        return "above 0" if expected > 0 else "below 0"
    how = "after rounding" if tolerance.rounding else f"within {_shown(tolerance.at(point))}"
    return f"{_shown(expected)}, {how}"


def _expected(claim: Claim, calls: list[Point], output: int) -> list[Fraction]:
    """The targets in the last call. Cases may overlap, so there can be several."""
    if claim.machine:
        last = _expected_along(claim, calls)[-1][output]
        return [] if last is None else [last]
    pieces = (piece for piece in claim.pieces if piece.output == output)
    return [piece.target.at(calls[0]) for piece in pieces if piece.holds(calls[0])]


def _expected_along(claim: Claim, calls: list[Point]) -> Sequence[Sequence[Fraction | None]]:
    assert claim.machine
    if not set(calls) <= set(claim.machine.symbols):
        return [[None] * claim.cases[0].outputs] * len(calls)
    return list(claim.machine.run([tuple(map(int, call)) for call in calls]))


def _history(
    circuit: Circuit,
    riddle: Riddle,
    arguments: Arguments,
    claim: Claim,
    calls: list[Point],
    after: list[Point],
) -> Iterator[str]:
    names = riddle.head_names(circuit, arguments)
    split, inputs = circuit.outputs, riddle.input_names(arguments)
    header = ["call", *inputs, *names[:split], *["expected"] * split, *names[split:]]
    rows = list(enumerate(zip(calls, after, _expected_along(claim, calls), strict=True), 1))
    del rows[_FIRST_CALLS:-_LAST_CALLS]
    table = [
        [str(count), *map(_shown, [*call, *heads[:split], *expected, *heads[split:]])]
        for count, (call, heads, expected) in rows
    ]
    if len(rows) < len(calls):
        table.insert(_FIRST_CALLS, ["..."] * len(header))
    return aligned([header, *table])


def aligned(table: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return (("  " + "  ".join(map(str.rjust, row, widths))).rstrip() for row in table)


def _exactly(value: Fraction) -> str:
    """As a decimal, if that is the very number."""
    near = nearest_float(value)
    return str(near).removesuffix(".0") if as_written(near) == value else str(value)


def _shown(value: Fraction | None) -> str:
    return "" if value is None else number(nearest_float(value), 9)
