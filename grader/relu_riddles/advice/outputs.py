"""Rules for a network whose neurons are right, and whose outputs are not made well of them."""

from collections.abc import Callable
from fractions import Fraction
from operator import add

import numpy as np
from msgspec.structs import replace

from relu_riddles.advice.examples import examples, outputs_on
from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.advice.working import right_by_default, working
from relu_riddles.common.text import number
from relu_riddles.model.affine import Affine, combine, variable
from relu_riddles.model.check import claim_for
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Claim
from relu_riddles.model.neuron import Activation, Neuron

Change = Callable[[Circuit], Circuit]

INVERTED = "inverted labels"
_MOST_NEURONS, _NAMED = 40, 6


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
    if len(set(got)) < 2:
        return None
    line, _ = _fit(np.array([np.ones(len(got)), got, expected]), [0, 1])
    offset, factor = (Fraction(x).limit_denominator(100) for x in line)
    if not np.allclose(float(offset) + float(factor) * got, expected, 1e-3, 1e-3):
        return None
    times = f"multiply your output by {factor}" * (factor != 1)
    plus = f"{'add' if offset > 0 else 'subtract'} {abs(offset)}" * (offset != 0)
    mend = ", and then ".join(filter(None, [times, plus]))
    advice = Advice(f"Only the last sum is off: {mend}, and it is right.", "output off")
    return _if_it_mends(inquiry, suspect, _scaled(factor, offset), advice)


def weights_off(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    """Other weights in the last sums mend the network. It says which, and not what they must be."""
    circuit, arguments = suspect.network.circuit.on_paper, suspect.network.arguments
    miss, changes = suspect.failure.miss, _refit(circuit, suspect.claim, suspect.check.skips)
    if not miss or not changes or not (change := changes[miss.output]).terms:
        return None
    heads = tuple(map(add, circuit.heads, changes))
    if not inquiry.proves(replace(circuit, heads=heads), suspect.claim):
        return None
    # For small arguments, even the wrong neurons can be enough.
    general = next((c for c in (suspect.check, *inquiry.riddle.checks) if c.ranges), suspect.check)
    for others in inquiry.other_arguments(general, arguments):
        other = inquiry.circuit(others)
        is_new = other and other.on_paper != circuit and len(other.neurons) <= _MOST_NEURONS
        if other and is_new and not _refit(other.on_paper, claim_for(general.claim, others)):
            return None
    if max(change.terms) < circuit.first_neuron:
        return Advice(
            "Your neurons and their weights are right. The error is a straight line, so look at "
            "the part of the output that reads the input directly, and at its bias.",
            "straight part off",
        )
    names = inquiry.riddle.variable_names(circuit, arguments)
    read = [names[index] for index in sorted(change.terms) if index]
    which = ", ".join(read[:_NAMED]) + " and more" * (len(read) > _NAMED)
    text = (
        "Your neurons are enough, and only the last sum is off. Look at the weight that it gives "
        f"to {which}{', and at its bias' * (0 in change.terms)}."
    )
    if len(circuit.layers) == 1 and (circuit.has_steps or circuit.inputs == 1):
        text += (
            " Neurons that are on together add up, so each weight has to make just the change "
            f"of {'the output' if circuit.has_steps else 'slope'} where its neuron switches."
        )
    more = right_by_default(inquiry, suspect.check, arguments) or working(inquiry, suspect)
    return Advice(f"{text} {more}".strip(), "output weights off")


def _refit(circuit: Circuit, claim: Claim, skips: bool = True) -> list[Affine]:
    """For each output, a short sum whose addition makes it right on the examples. Or else none."""
    if claim.machine or circuit.has_sigmoid or not 0 < len(circuit.neurons) <= _MOST_NEURONS:
        return []
    line, neurons = [0, *range(1, circuit.first_neuron if skips else 1)], circuit.neuron_indices
    changes = []
    for output, head in enumerate(circuit.heads):
        if not (spots := [spot for (spot,) in examples(claim) if spot.output == output]):
            return []
        values = circuit.trace([spot.point for spot in spots])
        gaps = np.array([spot.expected for spot in spots]) - values[neurons.stop + output]
        table = np.vstack([values[: neurons.stop], gaps]) / [spot.allowed or 1e-6 for spot in spots]
        # To change weights and also add a skip would be another answer, and not this one mended.
        choices = (line, sorted({0, *head.terms}), sorted({0, *head.terms, *neurons}))
        if not (used := next((some for some in choices if _fit(table, some)[1] < 0.5), None)):
            return []
        error = 2 * _fit(table, used)[1] + 0.01
        for index in used:
            if _fit(table, fewer := [other for other in used if other != index])[1] <= error:
                used = fewer
        weights = (Fraction(x).limit_denominator(10**4) for x in _fit(table, used)[0])
        changes.append(combine(zip(weights, map(variable, used), strict=True)))
    return changes


def _fit(table: Floats, rows: list[int]) -> tuple[Floats, float]:
    """The weights with which these rows come closest to the last row, and the largest error."""
    weights = np.linalg.lstsq(table[rows].T, np.asarray_chkfinite(table)[-1], None)[0]
    return weights, abs(weights @ table[rows] - table[-1]).max()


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
    sign = 1 if got[expected == 0].max() < got[expected == 1].min() else -1
    low, high = (sign * got)[expected == 0].max(), (sign * got)[expected == 1].min()
    is_level = got.min() > -0.5 and got.max() < 1.5  # a ramp or a soft step needs no more neurons
    if not low < high or (is_level and not circuit.has_steps):
        return None
    middle, step = float(low + high) / 2, variable(circuit.neuron_indices.stop)
    last = Neuron(circuit.heads[0] * sign - middle, activation=Activation.ABOVE)
    ended = replace(circuit, neurons=(*circuit.neurons, last), heads=(step, *circuit.heads[1:]))
    if not inquiry.proves(ended, suspect.claim):
        return None
    # One more neuron would work here too, but would break a budget that another activation meets.
    is_kink = not circuit.has_steps and circuit.heads == (variable(circuit.first_neuron),)
    need = "another activation" if is_kink and sign > 0 else "one more neuron"
    return Advice(
        f"Your output is {'above' if sign > 0 else 'below'} {number(sign * middle)} just where the "
        f"label is 1, but it is not the label yet. It needs {need}, to level it off at 0 and at 1.",
        "last neuron missing",
    )


def threshold_off(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    """The output is the last neuron, a step or a sigmoid, and only the bias of that is wrong."""
    circuit, (_, expected) = suspect.network.circuit.on_paper, _got_and_expected(suspect)
    index = circuit.neuron_indices.stop - 1
    if set(expected) != {0, 1} or not circuit.neurons or circuit.heads != (variable(index),):
        return None
    *before, last = circuit.neurons
    sums = outputs_on(replace(circuit, heads=(last.z,)), examples(suspect.claim))
    low, high = sums[expected == 0].max(), sums[expected == 1].min()
    moved = replace(last, z=last.z - float(low + high) / 2)
    if low >= high or not inquiry.proves(replace(circuit, neurons=(*before, moved)), suspect.claim):
        return None
    more = right_by_default(inquiry, suspect.check, suspect.network.arguments)
    return Advice(
        f"Only the bias of your last neuron, {circuit.name(index)}, is off. Its sum has to pass 0 "
        f"just where the label changes. {more or working(inquiry, suspect)}".strip(),
        "threshold off",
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
