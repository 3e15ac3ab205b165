"""Propose boxes that hold a cell's state, by letting them grow in floats.

`limits[q, side, i]` belongs to the automaton's state q. It bounds `state[matters[i]]` from above
for side 0, and its negative for side 1. In one round, each box grows to where the corners lead.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from relu_riddles.model.affine import nearest_float
from relu_riddles.model.circuit import Floats
from relu_riddles.proof.cells.guesses import Guesses, Indices
from relu_riddles.proof.effort import Effort

_MOST_CORNERS = 64
_MOST_DOUBLINGS = 34
_FAR = 2.0**30  # a side that gets so far is taken to have no limit
# These are shares of a box's width.
_INSIDE = 1e-9  # how far floats stay inside a box, and so off its ties
_NUDGE = 1e-3  # a move that shows a slope
_SETTLED = 1e-13  # growth that counts as none


class _Calls(NamedTuple):
    """One call in each row: from a corner of the box of `qs`, which lies on these `sides`."""

    qs: Indices
    sides: Indices
    symbols: Indices

    def only(self, rows: Indices) -> "_Calls":
        return _Calls(*(column[rows] for column in self))


def grown_limits(guesses: Guesses, slack: float, effort: Effort) -> Floats | None:
    """Boxes that no call seems to leave, with a share of `slack`. None if they hold an error.

    A slow decay takes many rounds, so ever more of them are taken at once, as a matrix's power.
    """
    pairs = guesses.pairs
    limits = np.full((len(pairs.machine.moves), 2, len(pairs.matters)), -np.inf)
    for q, states in pairs.states.items():
        values = np.array([[nearest_float(state[at]) for at in pairs.matters] for state in states])
        limits[q] = values.max(axis=0), -values.min(axis=0)
    with np.errstate(all="ignore"):
        for doublings in range(_MOST_DOUBLINGS if pairs.matters else 0):
            effort.spend(limits.size**2 / 20 + doublings * (20 + limits.size**3 / 5000))
            limits = limits.clip(max=_FAR)
            if (found := _one_round(guesses, limits, effort)) is None:
                return None
            reached, gains = found
            widths = np.maximum(reached, limits).sum(axis=1, keepdims=True)
            reached += slack * widths
            if not ((reached > limits + _SETTLED * widths) & (limits < _FAR)).any():
                break
            growth = np.nan_to_num(reached - limits, posinf=0).clip(min=0) * (limits < _FAR)
            is_pushed = reached >= limits - _INSIDE * widths
            one_round = np.eye(limits.size + 1)
            one_round[:-1] = np.column_stack([gains * is_pushed.reshape(-1, 1), growth.ravel()])
            leap = np.linalg.matrix_power(one_round, 2**doublings)[:-1, -1]
            limits = np.fmax(reached, limits + np.fmax(leap, 0).reshape(limits.shape))
    return np.where(limits < _FAR, limits, np.inf)


def _one_round(guesses: Guesses, limits: Floats, effort: Effort) -> tuple[Floats, Floats] | None:
    """How far the calls from the corners reach, and how that changes with each limit."""
    size, calls = limits.shape[2], _from_corners(limits, len(guesses.symbols), effort)

    def made(calls: _Calls, inward: Floats | float) -> tuple[bool, Indices, Floats]:
        """Whether one is wrong, the automaton's new states, and the cell's on each side."""
        own = limits[calls.qs]
        states = np.zeros((len(own), len(guesses.circuit.initial_state)))
        states[:, guesses.pairs.matters] = own[:, 0] - abs(calls.sides - inward) * own.sum(axis=1)
        wrong, qs, states = guesses.call(calls.qs, calls.symbols, states, effort)
        values = states[:, guesses.pairs.matters]
        return bool(wrong.any()), qs, np.hstack([values, -values])

    wrong, following, values = made(calls, _INSIDE)
    if wrong:
        return None
    reached = np.full((len(limits), 2 * size), -np.inf)
    gains = np.zeros(reached.shape + limits.shape)
    for q in np.unique(following):
        rows = np.flatnonzero(following == q)
        reached[q] = values[rows].max(axis=0)
        furthest = calls.only(rows[values[rows].argmax(axis=0)])  # a call for each side
        for i, nudge in enumerate(_NUDGE * np.eye(size)):
            loss = reached[q] - made(furthest, _INSIDE + nudge)[2].diagonal()
            gain = loss / _NUDGE / limits[furthest.qs, :, i].sum(axis=1)
            gains[q, np.arange(2 * size), furthest.qs, furthest.sides[:, i], i] = gain
    gains = np.nan_to_num(gains, posinf=0).clip(min=0)
    return reached.reshape(limits.shape), gains.reshape(limits.size, -1)


def _from_corners(limits: Floats, symbols: int, effort: Effort) -> _Calls:
    """Each symbol from each corner of each box that has been reached, or from some corners."""
    size = limits.shape[2]
    if 2**size <= _MOST_CORNERS:
        corners = np.array(list(product((0, 1), repeat=size)))
    else:
        corners = np.random.default_rng(0).integers(2, size=(_MOST_CORNERS, size))
    known = np.flatnonzero(np.isfinite(limits).all(axis=(1, 2)))
    effort.spend(len(known) * symbols * corners.size / 4)
    box, corner, symbol = np.indices([len(known), len(corners), symbols]).reshape(3, -1)
    return _Calls(known[box], corners[corner], symbol)
