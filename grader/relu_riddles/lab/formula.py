"""Read a circuit back as a formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted, number
from relu_riddles.lab.tidy import Tidied, tidy
from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.circuit import Circuit, Neuron
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.proof.points import spread

_INLINE_NEURONS = 4


@dataclass(frozen=True)
class Formula:
    lines: list[str]
    remarks: list[str]
    exact: bool

    def __str__(self) -> str:
        return "\n".join([*self.lines, *([""] if self.remarks else []), *self.remarks])


def formula_of(report: Report, riddle: Riddle) -> Formula:
    """The formula of the network that the report's builder gave for the default arguments."""
    attempt = report.attempts.get(riddle.id)
    if attempt is None or attempt.basic is None:
        raise InputError(f"There is no network to explain. {report.checks[0].message}")
    return read_back(attempt.basic.circuit, riddle)


def read_back(circuit: Circuit, riddle: Riddle) -> Formula:
    points = spread(riddle.basic_claim)
    tidied = tidy(circuit, points)
    remarks = []
    if dead := [neuron_name(circuit, index) for index in tidied.dead]:
        which = ", ".join(dead[:8]) + (", ..." if len(dead) > 8 else "")
        remarks.append(
            f"Left out: {counted(len(dead), 'dead neuron')} ({which}), with no effect on the "
            "inputs of the first check."
        )
    if tidied.rounded:
        with np.errstate(all="ignore"):
            gap = float(np.nan_to_num(abs(tidied(points) - circuit(points))).max())
        remarks.append(
            "This is approximate: numbers are rounded and small terms dropped. On the inputs of "
            f"the first check it differs from the network by at most {number(gap, 2)}."
            if gap
            else "On the inputs of the first check this is exact. Elsewhere it is approximate."
        )
    return Formula(_lines(tidied, riddle.inputs), remarks, exact=not tidied.rounded)


def neuron_name(circuit: Circuit, index: int) -> str:
    return f"h{index - circuit.inputs}"


def _lines(tidied: Tidied, inputs: Sequence[str]) -> list[str]:
    circuit = tidied.circuit
    live = sorted(index for index in circuit.connected if index >= circuit.first_neuron)
    shallow = all(max(circuit.neuron(i).z.terms, default=0) < circuit.first_neuron for i in live)
    names = dict(enumerate(["", *inputs]))
    lines = []
    for index in live:
        names[index] = _activation(circuit.neuron(index), names)
        if not shallow or len(live) > _INLINE_NEURONS:
            lines.append(f"{neuron_name(circuit, index)} = {names[index]}")
            names[index] = neuron_name(circuit, index)
    output = _sum(circuit.head, names)
    if circuit.squash is not None:
        if tidied.steepness != 1:
            single = len(circuit.head.terms) == 1 and not output.startswith("−")
            output = _times(tidied.steepness, output if single else f"({output})")
        output = _sum(circuit.squash, {0: "", 1: f"sigmoid({output})"})
    return [*lines, f"output = {output}"]


def _activation(neuron: Neuron, names: dict[int, str]) -> str:
    z = _sum(neuron.z, names)
    if neuron.leak in (0, -1):
        return f"{'abs' if neuron.leak else 'relu'}({z})"
    return f"leaky_relu({z}, {number(neuron.leak)})"


def _sum(form: Affine, names: dict[int, str]) -> str:
    """Write a sum with the constant last, but a positive term first if it has one: `10 − x`."""
    order = sorted(form.terms, key=lambda index: (index == 0, index))
    first = next((index for index in order if form.terms[index] > 0), None)
    text = ""
    for index in sorted(order, key=lambda index: index != first):
        weight = form.coefficient(index)
        sign = (" + " if weight > 0 else " − ") if text else ("" if weight > 0 else "−")
        text += sign + _times(abs(weight), names[index])
    return text or "0"


def _times(weight: Fraction, name: str) -> str:
    if name and weight == 1:
        return name
    return "·".join(filter(None, [number(nearest_float(weight), 12), name]))
