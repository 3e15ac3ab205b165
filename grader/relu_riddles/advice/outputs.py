"""Rules for a network whose neurons are right, and whose outputs are not made well of them."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np
from msgspec.structs import replace

from relu_riddles.advice.examples import examples, outputs_on
from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.common.text import number
from relu_riddles.model.affine import Affine, combine, variable
from relu_riddles.model.check import claim_for
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.neuron import Activation, Neuron

Change = Callable[[Circuit], Circuit]

INVERTED = "inverted labels"


def outputs_swapped(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    circuit, names = suspect.network.circuit, inquiry.riddle.output_names(suspect.network.arguments)
    if len(circuit.heads) != 2:
        return None
    text = f"Your outputs are swapped: the first must be `{names[0]}`."
    if circuit.initial_state:
        text = "The output and the new state are swapped: return the output first, then the state."
    return _if_it_mends(inquiry, suspect, _reversed, Advice(text, "outputs swapped"))


def labels_inverted(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    got, expected = _got_and_expected(suspect)
    if set(expected) != {0, 1} or np.mean(abs(1 - got - expected) <= 0.5) < 0.9:
        return None
    advice = Advice("Your labels are inverted: 1 minus your output is right.", INVERTED)
    return _if_it_mends(inquiry, suspect, _scaled(Fraction(-1), Fraction(1)), advice)


def last_sum_off(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    got, expected = _got_and_expected(suspect)
    if len(set(got)) < 2 or not (line := _line_through(got[:, None], expected)):
        return None
    offset, factor = line
    times = f"multiply your output by {factor}" * (factor != 1)
    plus = f"{'add' if offset > 0 else 'subtract'} {abs(offset)}" * (offset != 0)
    mend = ", and then ".join(filter(None, [times, plus]))
    advice = Advice(f"Only the last sum is off: {mend}, and it is right.", "output off")
    return _if_it_mends(inquiry, suspect, _scaled(factor, offset), advice)


def line_missing(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    (got, expected), circuit = _got_and_expected(suspect), suspect.network.circuit
    inputs = np.array([example[0].point for example in examples(suspect.claim)])
    if len(circuit.heads) > 1 or not (line := _line_through(inputs, expected - got)):
        return None
    missing = combine((weight, variable(index)) for index, weight in enumerate(line))
    if not inquiry.proves(replace(circuit, heads=(circuit.head + missing,)), suspect.claim):
        return None
    return Advice(
        "Your neurons and their weights are right. The error is a straight line, so look at the "
        "part of the output that reads the input directly, and at its bias.",
        "straight part off",
    )


def _line_through(points: Floats, values: Floats) -> list[Fraction] | None:
    """The bias and the weights of a sum with simple numbers that has these values, if any has."""
    if not len(values) or not np.isfinite([*values, *points.flat]).all():
        return None
    terms = np.column_stack([np.ones(len(points)), points])
    line = [Fraction(x).limit_denominator(100) for x in np.linalg.lstsq(terms, values, None)[0]]
    return line if np.allclose(terms @ np.array(line, float), values, 1e-3, 1e-3) else None


def _if_it_mends(
    inquiry: Inquiry, suspect: Suspect, change: Change, advice: Advice
) -> Advice | None:
    """The advice, if each network that is tried is proved right after the change."""
    if not inquiry.proves(change(suspect.network.circuit.on_paper), suspect.claim):
        return None
    for arguments in inquiry.other_arguments(suspect.check, suspect.network.arguments):
        other, claim = inquiry.circuit(arguments), claim_for(suspect.check.claim, arguments)
        if not (other and inquiry.proves(change(other.on_paper), claim)):
            return None
    return advice


def lacks_last_neuron(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    circuit = suspect.network.circuit.on_paper
    got, expected = _got_and_expected(suspect)
    if set(expected) != {0, 1} or circuit.outputs > 1 or circuit.has_sigmoid:
        return None
    low, high = got[expected == 0].max(), got[expected == 1].min()
    is_level = got.min() > -0.5 and got.max() < 1.5  # a ramp or a soft step needs no more neurons
    if not low < high or (is_level and not circuit.has_steps):
        return None
    middle, step = float(low + high) / 2, variable(circuit.neuron_indices.stop)
    last = Neuron(circuit.heads[0] - middle, activation=Activation.ABOVE)
    ended = replace(circuit, neurons=(*circuit.neurons, last), heads=(step, *circuit.heads[1:]))
    if not inquiry.proves(ended, suspect.claim):
        return None
    return Advice(
        f"Your output is above {number(middle)} just where the label is 1, but it is not the label "
        "yet. It needs one more neuron, to level it off at 0 and at 1.",
        "last neuron missing",
    )


def _got_and_expected(suspect: Suspect) -> tuple[Floats, Floats]:
    chosen = examples(suspect.claim)
    got = outputs_on(suspect.network.circuit, chosen) if chosen else np.empty(0)
    return got, np.array([spot.expected for example in chosen for spot in example])


def _reversed(circuit: Circuit) -> Circuit:
    return replace(circuit, heads=circuit.heads[::-1])


def _scaled(factor: Fraction, offset: Fraction) -> Change:
    def change(circuit: Circuit) -> Circuit:
        outputs: list[Affine] = [
            head * factor + offset for head in circuit.heads[: circuit.outputs]
        ]
        return replace(circuit, heads=(*outputs, *circuit.heads[circuit.outputs :]))

    return change
