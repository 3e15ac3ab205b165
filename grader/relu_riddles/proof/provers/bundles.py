"""Runs that carry a bounded error, so that runs which only nearly agree can be merged.

A bundle stands for every vector of partial sums of the form

    centre + t * step + sum(e * generator for each generator) + noise

where t is in `range(length)`, each e is between -1 and 1, and `abs(noise) <= slack` in each row.
A generator keeps the errors of the rows tied to one another, so they cancel where a fold cancels
them. Numbers are integers in fixed point. Each division rounds by less than 1, and adds 1 to the
slack for each time that its result may be used.
"""

from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relu_riddles.proof.provers.runs import Line

Integers = NDArray[Any]  # of Python's own, which do not overflow

_bit_lengths = np.frompyfunc(int.bit_length, 1, 1)


class Bundle(NamedTuple):
    """`terms` has the centre, the step and then the generators. `line` gives the labels of t."""

    line: Line
    terms: Integers
    slack: Integers

    @property
    def radius(self) -> Integers:
        """How far each row can be from `centre + t * step`."""
        radius: Integers = abs(self.terms[2:]).sum(axis=0) + self.slack
        return radius

    def part(self, start: int, length: int, stride: int = 1) -> "Bundle":
        terms = self.terms.copy()
        terms[0] += start * terms[1]
        terms[1] *= stride if length > 1 else 0
        return Bundle(self.line.part(start, length, stride), terms, self.slack)


def through_neuron(
    bundle: Bundle, leak: Fraction, weights: Integers, scales: Integers
) -> list[Bundle]:
    """Pass the first row through a kink, and add it times `weights / scales` to the others."""
    centre, step, *generators = bundle.terms[:, 0]
    radius, length = sum(map(abs, generators)) + bundle.slack[0], bundle.line.length
    cuts = {0, length}
    if step:  # set apart the points that may lie on either side of the kink
        low, high = sorted(Fraction(edge - centre, step) for edge in (-radius, radius))
        cuts |= {t for t in (floor(low) + 1, ceil(high)) if 0 < t < length}
    parts = [bundle]
    if len(cuts) > 2:
        parts = [bundle.part(start, end - start) for start, end in pairwise(sorted(cuts))]
    return [_added(part, radius, leak, weights, scales) for part in parts]


def _added(
    bundle: Bundle, radius: int, leak: Fraction, weights: Integers, scales: Integers
) -> Bundle:
    z, rest, length = bundle.terms[:, 0], bundle.terms[:, 1:], bundle.line.length
    ends = z[0], z[0] + (length - 1) * z[1]
    low, high = min(ends) - radius, max(ends) + radius
    gain = Fraction(1) if low >= 0 else leak if high <= 0 else (high - leak * low) / (high - low)
    if not gain and high <= 0:
        return Bundle(bundle.line, rest, bundle.slack[1:])
    output = z * gain.numerator // gain.denominator
    if low < 0 < high:
        # `gain` is the slope of the chord. The kink less `gain * z` lies between 0 and this gap.
        gap = (1 - gain) * high
        output[0] += floor(gap / 2)
        output = np.append(output, np.array([ceil(abs(gap) / 2)], object))
        rest = np.vstack([rest, 0 * rest[0]])
    roundings = length + len(output)
    noise = ceil(abs(gain) * bundle.slack[0]) + roundings
    terms = rest + np.outer(output, weights) // scales
    return Bundle(bundle.line, terms, bundle.slack[1:] + abs(weights) * noise // scales + roundings)


def hull(host: Bundle, guest: Bundle, shift: int, units: Integers, negligible: int) -> Bundle:
    """A bundle that holds both. Point t of the guest becomes point `t + shift` of the host.

    The errors of both are written in one basis, which Gaussian elimination picks from their own
    generators. Along each vector of the basis, the hull reaches as far as either of them does.
    `units` only steer that choice, and what is left of it below `negligible` becomes slack.
    """
    own = len(host.terms) - 2
    errors = np.vstack([host.terms[2:], *mismatch(host, guest, shift), guest.terms[2:]])
    centre, unit_bits = host.terms[0], _bit_lengths(units)
    generators: list[Integers] = []
    slack = np.maximum(host.slack, guest.slack) + 2  # for the halving in `mismatch`
    # A fold moves its errors along the step, so that is the best first vector, if it is not small.
    basis, row = host.terms[1], len(units) - 1
    while (large := abs(errors) > negligible).any():
        if generators or 4 * abs(basis[row]) < units[row]:
            sizes = np.where(large, _bit_lengths(errors) - unit_bits, -(2**62))
            source, row = divmod(int(sizes.argmax()), len(units))
            basis = errors[source]
        along = errors[:, row]
        pivot = basis[row]
        ours, offset, theirs = sum(abs(along[:own])), along[own], sum(abs(along[own + 1 :]))
        low, high = min(-ours, offset - theirs), max(ours, offset + theirs)
        centre = centre + basis * (low + high) // (2 * pivot)
        generators.append(basis * (high - low) // (2 * pivot))
        errors = errors - np.outer(along, basis) // pivot
        slack = slack + len(errors) + 2
    merged = Bundle(host.line, np.array([centre, host.terms[1], *generators]), slack)
    first, end = min(0, shift), max(host.line.length, shift + guest.line.length)
    return merged._replace(slack=slack + abs(errors).sum(axis=0)).part(first, end - first)


def mismatch(host: Bundle, guest: Bundle, shift: int) -> tuple[Integers, Integers]:
    """How far the guest's line is from the host's: in its middle, and how much more at its ends."""
    start = guest.terms[0] - host.terms[0] - shift * host.terms[1]
    drift = (guest.line.length - 1) * (guest.terms[1] - host.terms[1]) // 2
    return start + drift, drift
