"""Read a circuit back as a formula."""

from dataclasses import dataclass

import numpy as np

from relu_riddles.common.text import counted, number
from relu_riddles.lab.tidy import tidy
from relu_riddles.model.check import Arguments
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.spelling import activation, precisely, times, weighted_sum
from relu_riddles.proof.points import spread

_INLINE_NEURONS = 4
_MOST_TIDIED = 64


@dataclass(frozen=True)
class Formula:
    """`lines` has each neuron and each output. `short` is all of it in one line, if that is simple.

    The short form is not `exact` if it has rounder numbers than the network.
    """

    lines: list[str]
    remarks: list[str]
    short: str = ""
    exact: bool = True

    @property
    def shortest(self) -> list[str]:
        return [self.short] if self.short else self.lines

    def __str__(self) -> str:
        short = self.short if self.exact else self.short.replace("=", "≈", 1)
        parts = [self.lines, [f"In one line: {short}"] * bool(short), self.remarks]
        return "\n\n".join("\n".join(part) for part in parts if part)


def read_back(circuit: Circuit, riddle: Riddle, arguments: Arguments | None = None) -> Formula:
    names = riddle.variable_names(circuit, arguments)
    start = zip(circuit.state_names, circuit.initial_state, strict=True)
    lines = [f"{name} starts at {precisely(value)}" for name, value in start]
    lines += (
        f"{names[i]} = {activation(circuit.neuron(i), names)}" for i in circuit.neuron_indices
    )
    heads = zip(riddle.head_names(circuit, arguments), circuit.heads, strict=True)
    lines += (f"{name} = {weighted_sum(head, names)}" for name, head in heads)
    remarks = ["A step is 1 where its comparison holds, and otherwise 0."] * circuit.has_steps
    if unused := [names[i] for i in circuit.neuron_indices if i not in circuit.connected]:
        which = ", ".join(unused[:8]) + (", ..." if len(unused) > 8 else "")
        remarks.append(f"{counted(len(unused), 'dead neuron')} ({which}): no path to the output.")
    plain = len(circuit.heads) == 1 and not (circuit.has_steps or riddle.is_cell)
    if plain and 0 < circuit.neuron_count <= _MOST_TIDIED:
        return _with_short_form(Formula(lines, remarks), circuit, riddle, arguments)
    return Formula(lines, remarks)


def _with_short_form(
    formula: Formula, circuit: Circuit, riddle: Riddle, arguments: Arguments | None
) -> Formula:
    points = spread(riddle.checks[0].claim(**(arguments or riddle.parameters)))
    if not len(points):
        return formula
    tidied, names = tidy(circuit, points), riddle.variable_names(circuit, arguments)
    simple, remarks = tidied.circuit, list(formula.remarks)
    live = [index for index in simple.neuron_indices if index in simple.connected]
    if len(live) > _INLINE_NEURONS or not set(live) <= set(*simple.layers[:1]):
        return formula
    for index in live:
        names[index] = activation(simple.neuron(index), names)
    output = weighted_sum(simple.head, names)
    if tidied.ending is not None:
        if tidied.steepness != 1:
            single = len(simple.head.terms) == 1 and not output.startswith("−")
            output = times(tidied.steepness, output if single else f"({output})")
        output = weighted_sum(tidied.ending, ["", f"sigmoid({output})"])
    if len(live) < len(simple.neurons):
        remarks.append(
            "That line merges or leaves out neurons. The grader counts all "
            f"{circuit.neuron_count} of your network."
        )
    if tidied.rounded:
        with np.errstate(all="ignore"):
            gap = float(np.nan_to_num(abs(tidied(points) - circuit(points))).max())
        remarks.append(
            "That line is approximate: numbers are rounded and small terms dropped. On the inputs "
            f"of the first check it differs from the network by at most {number(gap, 2)}."
            if gap
            else "On the inputs of the first check that line is exact. Elsewhere it is approximate."
        )
    return Formula(formula.lines, remarks, f"output = {output}", not tidied.rounded)
