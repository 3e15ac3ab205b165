"""Read a stored number as the fraction that was typed for it: 0.33333334 in float32 is 1/3."""

import math
from fractions import Fraction

import numpy as np

_DENOMINATORS = np.arange(1.0, 1001.0)


def simplest_fraction(number: float, eps: float, tiny: float) -> Fraction | float:
    """The simplest fraction whose nearest float is this number, or else the number.

    `eps` and `tiny` describe the type of float, as its `finfo` does.
    """
    numerators = np.rint(number * _DENOMINATORS)
    power_below = max(math.ldexp(0.5, math.frexp(number)[1]), tiny)
    fits = abs(numerators / _DENOMINATORS - number) < power_below * eps / 2
    first = int(fits.argmax())
    return Fraction(int(numerators[first]), first + 1) if fits[first] else number
