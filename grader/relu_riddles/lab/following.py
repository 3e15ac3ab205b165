"""Follow one input through a network, neuron by neuron, in exact arithmetic."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import exp

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import assignments, counted, number
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim, Point
from relu_riddles.model.neuron import Activation, Neuron
from relu_riddles.model.riddle import Arguments, Riddle
from relu_riddles.proof.exact import heads_along, miss_at
from relu_riddles.proof.scaled import scaled_circuit

_MOST_CALLS = 10_000


def read_numbers(given: object) -> Point:
    """Read `3`, `(1, -2)`, "1,-2", "1/3" or a cell's "1,0; 1,1" as one list of numbers."""
    if hasattr(given, "tolist"):
        given = given.tolist()
    try:
        words = re.findall(r"[^\s,;()\[\]]+", str(given).replace("−", "-"))
        # A decimal is the float that a message printed with these digits.
        return tuple(
            Fraction(w if re.fullmatch(r"[-+]?\d+(/\d+)?", w) else float(w)) for w in words
        )
    except (ValueError, OverflowError, ZeroDivisionError):
        raise InputError(f"{given!r} is not a list of numbers, such as 3 or 1.5,-2.") from None


def followed(circuit: Circuit, riddle: Riddle, arguments: Arguments, numbers: Point) -> str:
    """Each neuron's sum and output at one input, or in the last call of a cell's sequence."""
    names = riddle.input_names(arguments)
    calls = [numbers[start : start + len(names)] for start in range(0, len(numbers), len(names))]
    most = _MOST_CALLS if riddle.is_cell else 1
    if len(numbers) % len(names) or not 1 <= len(calls) <= most:
        each = f" for each call of the cell, and at most {most:,} calls" * riddle.is_cell
        raise InputError(
            f"Give {counted(len(names), 'number')} ({', '.join(names)}){each}, with commas between "
            f"them. You gave {len(numbers):,}."
        )
    claims = [check.claim(**arguments) for check in riddle.checks if riddle.tries(check, arguments)]
    claims = claims or [riddle.checks[0].claim(**arguments)]
    lines, point = [], calls[-1]
    if riddle.is_cell:
        after = list(heads_along(scaled_circuit(circuit), calls))
        states = [tuple(map(Fraction, circuit.initial_state))]
        states += (heads[circuit.outputs :] for heads in after)
        point += states[-2]
        lines += [
            *_history(circuit, riddle, arguments, claims[0], calls, after),
            "",
            "The last call:",
        ]
    variables = riddle.variable_names(circuit, arguments)
    values = [Fraction(1), *point]
    given = zip(variables[1:], map(nearest_float, point), strict=False)
    lines += [f"At {assignments(dict(given))}:", ""]
    table = [["neuron", "kind", "its sum", "its output"]]
    for index, neuron in enumerate(circuit.unfolded.neurons, circuit.first_neuron):
        values.append(_output(neuron, z := neuron.z.at(values[1:])))
        table.append([variables[index], neuron.kind_with_tie, _shown(z), _shown(values[-1])])
    lines += [*_aligned(table), ""] if len(table) > 1 else []
    heads = zip(riddle.head_names(circuit, arguments), circuit.unfolded.heads, strict=True)
    for output, (name, head) in enumerate(heads):
        got = head.at(values[1:])
        verdict = _verdict(circuit, claims, calls, output, got) if output < circuit.outputs else ""
        lines.append(f"{name} = {_shown(got)}{verdict}")
    return "\n".join(lines)


def _output(neuron: Neuron, z: Fraction) -> Fraction:
    if neuron.activation is Activation.SIGMOID:
        near = nearest_float(z)
        return Fraction(exp(min(near, 0)) / (1 + exp(-abs(near))))
    if neuron.is_step:
        return Fraction(neuron.fires(z))
    return z if z > 0 else z * Fraction(neuron.leak)


def _verdict(
    circuit: Circuit, claims: list[Claim], calls: list[Point], output: int, got: Fraction
) -> str:
    """Compare with the first check that fails here, or else with the first that looks here."""
    asked = []
    for claim in claims:
        if claim.machine:
            expected = _expected_along(claim, calls)[-1][output]
        else:
            expected = claim.expected(calls[0], output)
        if expected is not None and circuit.squash:  # `got` is only a float then
            asked.append((not miss_at(scaled_circuit(circuit), claim, calls[0]), claim, expected))
        elif expected is not None:
            asked.append((claim.tolerance.accepts(got, expected, calls[-1]), claim, expected))
    if not asked:
        return "   (no check looks at this input)"
    right, claim, expected = min(asked, key=lambda entry: entry[0])
    how = f"within {_shown(claim.tolerance.at(calls[-1]))}"
    how = "after rounding" if claim.tolerance.rounding else how
    return f"   expected {_shown(expected)}, {how}: {'right' if right else 'WRONG'}"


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
    table = [["call", *inputs, *names[:split], *["expected"] * split, *names[split:]]]
    rows = zip(calls, after, _expected_along(claim, calls), strict=True)
    for count, (call, heads, expected) in enumerate(rows, 1):
        table.append([str(count), *map(_shown, [*call, *heads[:split], *expected, *heads[split:]])])
    return _aligned(table)


def _aligned(table: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ("  " + "  ".join(map(str.rjust, row, widths)) for row in table)


def _shown(value: Fraction | None) -> str:
    return "" if value is None else number(nearest_float(value), 9)
