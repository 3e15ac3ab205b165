"""What pictures and the explorer show of a riddle: its target, and where to look. No drawing."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Claim, integers
from relu_riddles.model.report import Counterexample, Exhibit
from relu_riddles.model.riddle import Arguments, Riddle
from relu_riddles.proof import points

Window = tuple[float, float]

DRAWABLE = 1e100
_WIDEST = 70  # integers on one axis
_TABLE_ROWS = 16


@dataclass(frozen=True)
class Scene:
    """A claim of a riddle, with the network and its counterexample if there are any."""

    riddle: Riddle
    arguments: Arguments
    claim: Claim
    circuit: Circuit | None = None
    miss: Counterexample | None = None

    @classmethod
    def of(cls, riddle: Riddle, exhibit: Exhibit | None) -> "Scene":
        if exhibit is None:
            return cls(riddle, riddle.parameters, riddle.basic_claim)
        rule = next(check for check in riddle.checks if check.name == exhibit.check)
        claim = rule.claim(**exhibit.arguments)
        return cls(riddle, exhibit.arguments, claim, exhibit.circuit, exhibit.counterexample)

    @property
    def inputs(self) -> list[str]:
        return list(self.riddle.input_names(self.arguments))

    @property
    def outputs(self) -> list[str]:
        return list(self.riddle.output_names(self.arguments))

    @property
    def on_bits(self) -> bool:
        return all(span == integers(0, 1) for case in self.claim.cases for span in case.box)

    @cached_property
    def windows(self) -> list[Window]:
        """For each input, the part of the first check's domain in which the target changes."""
        basic = self.riddle.checks[0].claim(**self.arguments)
        corners, windows = _corners(basic, len(self.inputs)), []
        for axis, spans in enumerate(zip(*(case.box for case in basic.cases), strict=True)):
            ends = [end for span in spans for end in points.ends(span)]
            finite = [end for end in ends if np.isfinite(end)]
            low, high = min(finite, default=-10), max(finite, default=10)
            if len(finite) < len(ends):
                low, high = low - 10, high + 10
            if len(corners) and not spans[0].whole and high - low > 20:
                low, high = corners[:, axis].min(), corners[:, axis].max()
                margin = (high - low) / 2 or 5
            elif len(self.inputs) > 1:
                margin = 0.5 if high - low < 5 else 0
            elif spans[0].whole:
                high = min(high, low + _WIDEST)
                margin = max(3, min(5, (high - low) / 3))
            else:
                margin = (high - low) / 8 or 1
            windows.append((float(low - margin), float(high + margin)))
        return windows

    def targets(self, inputs: Floats, output: int = 0) -> Floats:
        """The target at each input, between the integers too. It is NaN where nothing is asked."""
        wanted = np.full(len(inputs), np.nan)
        for piece in (piece for piece in self.claim.pieces if piece.output == output):
            lows, highs = np.array([points.ends(span) for span in piece.box]).T
            reached = ((inputs >= lows) & (inputs <= highs)).all(axis=1)
            reached &= points.meet_conditions(piece, inputs)
            wanted[reached] = points.targets(piece, inputs[reached])
        return wanted

    def examples(self) -> Floats:
        """A few inputs for a table: all of them if they fit, and the counterexample."""
        if self.on_bits and 2 ** len(self.inputs) <= _TABLE_ROWS:
            return np.array(list(product((0.0, 1.0), repeat=len(self.inputs))))
        rows = [tuple(self.miss.input)] if self.miss else []
        for piece in self.claim.pieces[:_TABLE_ROWS]:
            simple = points.simple_points(piece)
            simple = simple[abs(simple).max(axis=1, initial=0) < 100]
            share = max(1, (_TABLE_ROWS - 4) // len(self.claim.pieces))
            rows += map(tuple, simple[:: max(1, len(simple) // share)][:share])
        return np.array(list(dict.fromkeys(rows)), dtype=float).reshape(-1, len(self.inputs))

    def sequence(self) -> list[list[int]]:
        """For a cell: the failing sequence, or else a sample."""
        assert self.claim.machine
        sample = points.sequences(self.claim.machine, 1, 12)[0].astype(int).tolist()
        return self.miss.input if self.miss else sample


def drawable(values: Floats) -> Floats:
    return np.clip(np.nan_to_num(values), -DRAWABLE, DRAWABLE)


def _corners(claim: Claim, inputs: int) -> Floats:
    """Where the walls between a claim's pieces meet, on a line or in the plane."""
    forms = dict.fromkeys(wall.form for piece in claim.pieces for wall in piece.where)
    rows = [[float(form.coefficient(i)) for i in range(inputs + 1)] for form in list(forms)[:40]]
    systems = map(np.array, combinations(rows, inputs)) if inputs <= 2 else ()
    solvable = (system for system in systems if abs(np.linalg.det(system[:, 1:])) > 1e-9)
    return np.array([np.linalg.solve(system[:, 1:], -system[:, 0]) for system in solvable])
