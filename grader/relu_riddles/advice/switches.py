"""Find a place at which the target changes its course, and no neuron does."""

from fractions import Fraction
from functools import cache

import numpy as np
from msgspec.structs import replace

from relu_riddles.advice.examples import examples
from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.common.text import assignments
from relu_riddles.model.circuit import Circuit, Floats

_NEURONS, _INPUTS, _SPOTS, _PAIRS = 64, 8, 64, 400
_GRID = 16  # points on it are short to write, and exact in floats


def none_switches(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    """Between two inputs at which each neuron is on the same side, the network is straight."""
    circuit, claim, miss = suspect.network.circuit.on_paper, suspect.claim, suspect.failure.miss
    if not miss or claim.machine or circuit.has_sigmoid or not examples(claim):
        return None
    if not 0 < len(circuit.neurons) <= _NEURONS or circuit.inputs > _INPUTS:
        return None
    reads_input = any(0 < i < circuit.first_neuron for i in circuit.heads[miss.output].terms)
    is_level = not reads_input and all(neuron.is_step for neuron in circuit.neurons)
    names = inquiry.riddle.input_names(suspect.network.arguments)
    target = cache(lambda *point: claim.expected(list(map(Fraction, point)), miss.output))
    spots = _around(np.array(miss.point, float), [spot.point for (spot,) in examples(claim)])
    spots = spots[[target(*spot) is not None for spot in spots]][:_SPOTS]
    for one, other in _unswitched(circuit, spots):
        ends, middle = (target(*one), target(*other)), target(*(one + other) / 2)
        assert ends[0] is not None and ends[1] is not None
        allowed = 2 * max(claim.tolerance.at(one.tolist()), claim.tolerance.at(other.tolist()))
        if is_level and abs(ends[0] - ends[1]) >= allowed:
            what = "changes, but each of your steps gives the same at both. A step"
        elif middle is not None and abs(middle - (ends[0] + ends[1]) / 2) >= allowed:
            what = "bends, but your network is straight, as none of its neurons switches. A neuron"
        else:
            continue
        first, second = sorted([one.tolist(), other.tolist()])
        start, end = (assignments(dict(zip(names, at, strict=True))) for at in (first, second))
        return Advice(
            f"Between ({start}) and ({end}) the target {what} is missing, or switches in the wrong "
            "place.",
            "no neuron switches",
        )
    return None


def _around(centre: Floats, others: list[list[float]]) -> Floats:
    """Points of the grid, the nearest first."""
    centre = np.round(centre.clip(-1e6, 1e6) * _GRID) / _GRID
    moves = [sign * 2**power / _GRID for power in range(8) for sign in (1, -1)]
    spots = np.vstack([centre, others, *(centre + move * np.eye(len(centre)) for move in moves)])
    spots = np.unique(spots[((spots * _GRID % 1 == 0) & (abs(spots) < 2e6)).all(axis=1)], axis=0)
    nearness = abs(spots - centre).sum(axis=1) + 2 * (spots % 1).any(axis=1)  # whole ones read well
    nearest: Floats = spots[np.argsort(nearness, kind="stable")] + 0.0  # and -0.0 becomes 0.0
    return nearest


def _unswitched(circuit: Circuit, spots: Floats) -> list[tuple[Floats, Floats]]:
    """The first pairs of these points between which no neuron switches."""
    sums = replace(circuit, heads=tuple(neuron.z for neuron in circuit.neurons))
    values, first = sums.trace(spots), circuit.first_neuron
    outputs, z = np.split(values[first:], 2)
    sides = np.where([[neuron.is_step] for neuron in circuit.neurons], outputs - 0.5, np.sign(z))
    is_straight = (sides[:, :, None] * sides[:, None] >= 0).all(axis=0)
    return [(spots[i], spots[j]) for i, j in np.argwhere(np.tril(is_straight, -1))[:_PAIRS]]
