"""Stretches that carry a bounded error, so that stretches which only nearly agree can be merged.

A bundle stands for every vector of partial sums of the form

    centre + t * slope + sum(e * generator for each generator) + noise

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

from relu_riddles.proof.provers.stretches import Line

Integers = NDArray[Any]  # of Python's own, which do not overflow

_FEW_GENERATORS, _MANY_NUMBERS = 3, 20_000

_bit_lengths = np.frompyfunc(int.bit_length, 1, 1)


class Bundle(NamedTuple):
    """`terms` has the centre, the slope and then the generators. `line` gives the labels of t."""

    line: Line
    terms: Integers
    slack: Integers

    @property
    def radius(self) -> Integers:
        """How far each row can be from `centre + t * slope`."""
        radius: Integers = abs(self.terms[2:]).sum(axis=0) + self.slack
        return radius

    def part(self, start: int, length: int, stride: int = 1) -> "Bundle":
        terms = self.terms.copy()
        terms[0] += start * terms[1]
        terms[1] *= stride if length > 1 else 0
        return Bundle(self.line.part(start, length, stride), terms, self.slack)


class BundleLayer(NamedTuple):
    """Neurons, and the rows that are open once they have been passed: those that have read a value.

    The neurons add `weights / scales` to the rows. The rows at `kept` were open before, and the
    others start at their `biases`.
    """

    leaks: list[Fraction]
    weights: Integers
    scales: Integers
    kept: list[int]
    biases: Integers


def split_at_kinks(bundle: Bundle, width: int) -> list[Bundle]:
    """Set apart the points that may lie on either side of the kinks, which read the first rows."""
    length = bundle.line.length
    cuts = {0, length}
    for centre, slope, radius in zip(*bundle.terms[:2, :width], bundle.radius, strict=False):
        if slope:
            centre, slope = (centre, slope) if slope > 0 else (-centre, -slope)
            edges = (-radius - centre) // slope + 1, -((centre - radius) // slope)
            cuts.update(t for t in edges if 0 < t < length)
    if len(cuts) == 2:
        return [bundle]
    return [bundle.part(start, end - start) for start, end in pairwise(sorted(cuts))]


def through_layer(bundle: Bundle, layer: BundleLayer) -> Bundle:
    """Pass the first rows through their kinks, and add them to the rows that read them."""
    width, length = len(layer.leaks), bundle.line.length
    outputs, noise = bundle.terms[:, :width].copy(), bundle.slack[:width].copy()
    radii = abs(outputs[2:]).sum(axis=0) + noise
    active: list[int] = []
    bands: dict[int, int] = {}
    for at, (leak, radius, z) in enumerate(zip(layer.leaks, radii, outputs.T, strict=True)):
        ends = z[0], z[0] + (length - 1) * z[1]
        low, high = min(ends) - radius, max(ends) + radius
        if low < 0:
            if high <= 0 and not leak:
                continue
            gain = leak if high <= 0 else (high - leak * low) / (high - low)
            z[:] = z * gain.numerator // gain.denominator
            noise[at] = ceil(abs(gain) * noise[at]) + length + len(z)
            if high > 0:
                # `gain` is the chord's slope. The kink less `gain * z` lies between 0 and this gap.
                gap = (1 - gain) * high
                z[0] += floor(gap / 2)
                bands[at] = ceil(abs(gap) / 2)
        active.append(at)

    weights = layer.weights[active]
    new_errors = np.array(list(bands.values()), object)[:, None] * layer.weights[list(bands)]
    terms = np.concatenate([outputs[:, active] @ weights, new_errors]) // layer.scales
    terms[0] += layer.biases
    terms[: len(outputs), layer.kept] += bundle.terms[:, width:]
    slack = noise[active] @ abs(weights) // layer.scales + (length + len(terms) + 1)
    slack[layer.kept] += bundle.slack[width:]
    return Bundle(bundle.line, terms, slack)


def hull(host: Bundle, guest: Bundle, shift: int, units: Integers, negligible: int) -> Bundle:
    """A bundle that holds both. Point t of the guest becomes point `t + shift` of the host.

    The errors of both are written in one basis, which Gaussian elimination picks from their own
    generators. Along each vector of the basis, the hull reaches as far as either of them does.
    `units` only steer that choice, and what is left below `negligible` becomes slack. So does
    what a large table of errors has left after a few rounds.
    """
    own = len(host.terms) - 2
    errors = np.vstack([host.terms[2:], *mismatch(host, guest, shift), guest.terms[2:]])
    centre, unit_bits = host.terms[0], _bit_lengths(units)
    generators: list[Integers] = []
    slack = np.maximum(host.slack, guest.slack) + 2  # for the halving in `mismatch`
    # A fold moves its errors along the slope, so that is the best first vector, if it is not small.
    basis = host.terms[1]
    row = int((4 * abs(basis) >= units).argmax())
    most = _FEW_GENERATORS + _MANY_NUMBERS // errors.size
    while len(generators) < most and (large := abs(errors) > negligible).any():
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
