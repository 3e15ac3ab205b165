"""What pictures and the explorer show of a riddle: its target, and where to look. No drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from relu_riddles.fixed.circuits import signs_of
from relu_riddles.fixed.verdict import judge
from relu_riddles.model.affine import as_written
from relu_riddles.model.check import Arguments
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Claim, integers
from relu_riddles.model.findings import Refusal
from relu_riddles.model.report import Counterexample, Exhibit
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Limits
from relu_riddles.proof import points
from relu_riddles.proof.exact import miss_along, miss_at
from relu_riddles.proof.scaled import scaled_circuit

Window = tuple[float, float]

DRAWABLE = 1e100
_WIDEST = 70  # integers on one axis
_TABLE_ROWS = 16


@dataclass(frozen=True)
class Scene:
    """A claim of a riddle, with the network and its counterexample if there are any."""

    riddle: Riddle
    arguments: Arguments
    check: str
    claim: Claim
    circuit: Circuit | None = None
    miss: Counterexample | None = None

    @classmethod
    def of(cls, riddle: Riddle, exhibit: Exhibit | None) -> "Scene":
        if exhibit is None:
            return cls(riddle, riddle.parameters, riddle.checks[0].name, riddle.basic_claim)
        riddle = riddle.with_given(exhibit.given)
        rule = next(check for check in riddle.checks if check.name == exhibit.check)
        claim = rule.claim(**exhibit.arguments)
        miss = exhibit.counterexample
        return cls(riddle, exhibit.arguments, rule.name, claim, exhibit.circuit, miss)

    @property
    def failing_input(self) -> Any:
        """The counterexample in exact numbers: a point, or a cell's sequence."""
        assert self.miss
        if self.claim.machine:
            return list(map(tuple, self.miss.input))
        return tuple(map(Fraction, self.miss.as_typed))

    @cached_property
    def reading(self) -> Circuit:
        """The network with its fractions as typed, unless the verdict rests on the stored ones."""
        assert self.circuit
        if (typed := self.circuit.typed) is None:
            return self.circuit
        try:
            if self.miss:
                agrees = self._misses(typed, self.failing_input)
            else:
                agrees = not judge(typed, self.claim, Limits().proof_steps, simplify=False).miss
        except Refusal:
            return self.circuit
        return typed if agrees else self.circuit

    def is_wrong_at(self, point: Sequence[float]) -> bool:
        """Whether the grader has refuted the network, and would do so at this point too."""
        return bool(self.miss) and self._misses(self.reading, tuple(map(as_written, point)))

    def _misses(self, circuit: Circuit, given: Any) -> bool:
        claim = self.claim
        if claim.tolerance.kind != "error":
            circuit, claim = signs_of(circuit, claim)
        scaled = scaled_circuit(circuit)
        if claim.machine:
            return bool(miss_along(scaled, claim.machine, claim.tolerance, given))
        return bool(miss_at(scaled, claim, given))

    @property
    def has_network(self) -> bool:
        return self.circuit is not None

    def output_at(self, xs: Floats, output: int) -> Floats:
        assert self.circuit
        return drawable(self.circuit(xs, output))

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
