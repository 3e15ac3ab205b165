"""Bound a linear function on a polytope. Floats propose the bound's proof, and then it is checked.

The polytope is a list of sums, each between two limits. The dual simplex method looks for
multipliers with which those sums add up to the function. Any multipliers at all give a bound:

    function = sum(multiplier * limited sum) + what is left over

Each limited sum is taken at its worse limit, and what is left over at the variables' largest sizes.
So a poor pivot can make a bound loose, but never false.
"""

from copy import copy
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.circuit import Floats
from relu_riddles.proof.effort import Effort, Undecided

_MOST_VARIABLES = 1024
_ROUNDING = 2**-40  # of a sum's size: eight times what so many roundings of 2**-53 can add up to
_SMALLEST, _LARGEST = 1e-100, 1e100  # sizes between these lose less than _SMALLEST to underflow
_NEAR, _PIVOT = 1e-11, 1e-7  # of a size: a limit that is as good as met, and the least pivot
_TILT = 1e-11
_MOST_WEAR = 10_000  # roundings, as pivots magnify them. Then the tableau is worked out anew.
_EFFORT_PER_PASS = 60


class Sum(NamedTuple):
    """An affine form in floats. No point takes it further from 0 than its `size`."""

    weights: Floats
    size: float


class Polytope:
    """Limits on sums, one in each row. The first rows are the variables, which start as 0.

    The `corner` lists the rows that stand at a limit, and the tableau writes every row in those.
    """

    def __init__(self, variables: int, effort: Effort) -> None:
        if variables > _MOST_VARIABLES:
            raise Undecided
        self.variables, self.effort = variables, effort
        self.weights, self._tableau = np.eye(variables), np.eye(variables)
        self.lows, self.highs = np.zeros(variables), np.zeros(variables)
        self.sizes = np.full(variables, _SMALLEST)
        self.corner = np.arange(variables)
        self.point, self.multipliers = np.zeros(variables), np.zeros(variables)
        self._sides = np.ones(variables)  # 1 for a row of the corner at its high limit, else -1
        self._wear = 0.0
        # A slight tilt of each function breaks ties, so that pivots do not go round in circles.
        self._tilts = _TILT * np.random.default_rng(0).uniform(1, 2, variables)

    def set_range(self, variable: int, low: float, high: float) -> None:
        """Call it once for a variable, before any sum reads it."""
        self.lows[variable], self.highs[variable] = low, high
        self.sizes[variable] = _usable(max(-low, high))

    def sum_of(self, form: Affine) -> Sum:
        self.effort.spend(_EFFORT_PER_PASS + 2 * len(form.terms))
        weights = np.zeros(self.variables)
        weights[list(form.terms)] = [nearest_float(w, form.scale) for w in form.terms.values()]
        return Sum(weights, _usable(float(abs(weights) @ self.sizes[: self.variables])))

    def within(self, *limits: tuple[Sum, float, float]) -> "Polytope":
        """The part in which each of these sums lies from a low to a high limit, in new rows."""
        self._spend(3)
        rows = np.array([total.weights for total, _, _ in limits]).reshape(-1, self.variables)
        sizes = np.array([total.size for total, _, _ in limits])
        part = copy(self)
        part.weights = np.concatenate([self.weights, rows])
        part._tableau = np.concatenate([self._tableau, rows @ self._tableau[: self.variables]])
        part.lows = np.append(self.lows, np.maximum([low for _, low, _ in limits], -2 * sizes))
        part.highs = np.append(self.highs, np.minimum([high for *_, high in limits], 2 * sizes))
        part.sizes = np.append(self.sizes, sizes)
        part.corner, part._sides = self.corner.copy(), self._sides.copy()
        return part

    def highest(self, total: Sum, enough: float = -inf) -> float:
        """A sound upper bound, or -inf if the polytope is empty. One below `enough` will do.

        It leaves the best `point` that it has reached, and the `multipliers` of the corner's rows.
        """
        tilted, waived = self._tilted(total), list[int]()
        for _ in range(2 * len(self.sizes)):
            self._spend(1)
            corner, gains = self.corner, self._turned_toward(tilted)
            values = self._tableau @ np.where(
                self._sides > 0, self.highs[corner], self.lows[corner]
            )
            self.point = values[: self.variables]
            outside = np.maximum(self.lows - values, values - self.highs) / self.sizes
            outside[waived] = 0
            row = int(outside.argmax())
            clearly_enough = total.weights @ self.point < enough - 10 * _NEAR * total.size
            if outside[row] <= _NEAR or clearly_enough:
                break
            side = 1 if values[row] > self.highs[row] else -1
            if not self._pivot(row, side, gains):
                if self._is_out_of_reach(row, side):
                    return -inf
                waived.append(row)  # it is all but met, and a limit less is still a bound
        self.multipliers = total.weights @ self._tableau[: self.variables]
        return self._checked(total, self.multipliers, self.corner)

    def highest_term_by_term(self, total: Sum) -> float:
        """A sound upper bound from the ranges of the variables alone."""
        return self._checked(total, total.weights, np.arange(self.variables))

    def _tilted(self, total: Sum) -> Floats:
        """Weights close to those of `total`, scaled to a size of 1, with no ties at this corner."""
        weights = total.weights / total.size
        self._turned_toward(weights)
        tilts = self._sides * self._tilts / self.sizes[self.corner]
        tilted: Floats = weights + tilts @ self.weights[self.corner]
        return tilted

    def _turned_toward(self, weights: Floats) -> Floats:
        """Move the corner's rows to the limits that raise this sum. Return what each gains."""
        gains: Floats = weights @ self._tableau[: self.variables] * self.sizes[self.corner]
        self._sides = np.where(abs(gains) > _TILT, np.sign(gains), self._sides)
        return gains * self._sides

    def _pivot(self, row: int, side: int, gains: Floats) -> bool:
        """Take a row into the corner at its limit, for the one whose leaving costs least."""
        tableau, corner = self._tableau, self.corner
        moves = self._sides * self.sizes[corner] * (self.lows[corner] < self.highs[corner])
        pulls = tableau[row] * moves * (side / self.sizes[row])
        if not len(columns := (pulls > _PIVOT).nonzero()[0]):
            return False
        column = columns[_cheapest(gains[columns], pulls[columns])]
        entering = tableau[:, column] / tableau[row, column]
        changed = entering.nonzero()[0]
        tableau[changed] -= entering[changed, None] * tableau[row]
        self.effort.spend(len(changed) * self.variables / 150)
        tableau[:, column] = entering
        corner[column], self._sides[column] = row, side
        self._wear += pulls[column] + 1 / pulls[column]
        if self._wear > _MOST_WEAR:
            self._refresh()
        return True

    def _refresh(self) -> None:
        self._spend(2 + self.variables / 16)
        scales, sizes = self.sizes[: self.variables], self.sizes[self.corner]
        try:
            inverse = np.linalg.inv(self.weights[self.corner] * scales / sizes[:, None])
            self._tableau = (self.weights * scales) @ inverse / sizes
        except np.linalg.LinAlgError:  # rounding has led to a corner that is none
            self._tableau, self.corner = self.weights.copy(), np.arange(self.variables)
        self._wear = 0

    def _is_out_of_reach(self, row: int, side: int) -> bool:
        """Whether a row surely lies beyond its limit on this side, at every point."""
        toward = Sum(-side * self.weights[row], self.sizes[row])
        needed = -self.highs[row] if side > 0 else self.lows[row]
        return bool(self._checked(toward, -side * self._tableau[row], self.corner) < needed)

    def _checked(self, total: Sum, multipliers: Floats, rows: NDArray[np.intp]) -> float:
        """The bound that these multipliers of these rows prove, with all rounding added."""
        self._spend(1)
        left_over = total.weights - multipliers @ self.weights[rows]
        limits = np.where(multipliers > 0, self.highs[rows], self.lows[rows])
        bound = float(multipliers @ limits + abs(left_over) @ self.sizes[: self.variables])
        size = total.size + float(abs(multipliers) @ self.sizes[rows])
        is_number = size < _LARGEST and abs(bound) < _LARGEST
        return bound + _ROUNDING * size + _SMALLEST if is_number else inf

    def _spend(self, passes: float) -> None:
        self.effort.spend(passes * (_EFFORT_PER_PASS + self._tableau.size / 1000))


def _cheapest(costs: Floats, pulls: Floats) -> int:
    """The strongest pull among those that cost about the least. Weak pivots magnify rounding."""
    least = ((np.maximum(costs, 0) + _TILT / 2) / pulls).min()
    return int(np.where(costs <= least * pulls, pulls, 0).argmax())


def _usable(size: float) -> float:
    if not size < _LARGEST:
        raise Undecided
    return max(size, _SMALLEST)
