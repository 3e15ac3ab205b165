"""Say what a tolerance asks as one more node of the graph: a margin, which must not be negative."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.fixed import exact
from relu_riddles.fixed.bounds import Bounds
from relu_riddles.fixed.exact import Exact
from relu_riddles.fixed.plan import Plan
from relu_riddles.fixed.wiring import Wiring
from relu_riddles.model.affine import Number
from relu_riddles.model.graph import NodeBlock
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.effort import Effort, Undecided

_EFFORT_PER_INPUT = 200

Place = tuple[int, ...]  # the nodes that one label is about: one output, or a row of classes


class Margins:
    def __init__(self, wiring: Wiring, tolerance: Tolerance) -> None:
        self.wiring, self.tolerance = wiring, tolerance
        self._plans: dict[tuple[Place, Fraction], Plan] = {}

    def places(self, output: NodeBlock) -> list[Place]:
        size = (output.shape or (1,))[-1] if self.tolerance.kind == "wins" else 1
        if self.tolerance.kind == "wins" and size < 2:
            raise InputError("With WINS, the last axis of the output needs 2 classes or more.")
        return [output.nodes[start : start + size] for start in range(0, len(output.nodes), size)]

    def require_classes(self, place: Place, labels: Sequence[Fraction]) -> None:
        if self.tolerance.kind == "wins" and max(labels) >= len(place):
            raise InputError(f"A target is {max(labels)}, but there are only {len(place)} classes.")

    def node(self, place: Place, label: int, inputs: int) -> int:
        """The margin for the target in the node `label`, in a network with so many inputs."""
        wiring, tolerance = self.wiring, self.tolerance
        if tolerance.kind == "wins":
            rivals = (wiring.apply("max", *place[:i], *place[i + 1 :]) for i in range(len(place)))
            leads = (wiring.sum((1, a), (-1, b)) for a, b in zip(place, rivals, strict=True))
            return wiring.apply("pick", label, *leads)
        (output,) = place
        if tolerance.kind == "sign":
            side = wiring.sum((2, wiring.apply("step", label)), (-1, wiring.one))
            return wiring.apply("dot", side, output)
        sizes = (wiring.abs(wiring.leaf("input", i)) for i in range(inputs) if tolerance.relative)
        allowed = [(tolerance.absolute, wiring.one), *((tolerance.relative, x) for x in sizes)]
        return wiring.sum(*allowed, (-1, wiring.abs(wiring.sum((1, output), (-1, label)))))

    def sure(self, margin: Bounds) -> tuple[Any, Any]:
        """Where it is surely right, and where it is surely wrong."""
        ties = {self._tie_passes(Fraction(label)) for label in (0, 1)}
        right = margin.low >= 0 if all(ties) else margin.low > 0
        return right, (margin.high < 0 if any(ties) else margin.high <= 0)

    def passes(self, margin: Exact, label: Fraction) -> bool | None:
        return exact.is_positive(margin, or_zero=self._tie_passes(label))

    def is_right(
        self, place: Place, label: Fraction, numbers: Sequence[Number], effort: Effort
    ) -> bool | None:
        """Judge one input exactly. None if that is too close to call, or too much work."""
        if (place, label) not in self._plans:
            margin = self.node(place, self.wiring.number(label), len(numbers))
            self._plans[place, label] = Plan(self.wiring, [margin])
        with suppress(Undecided):
            effort.spend(min(effort.left, _EFFORT_PER_INPUT))
            inputs = {i: Fraction(x) for i, x in enumerate(numbers)}
            return self.passes(self._plans[place, label].exactly(inputs, effort)[0], label)
        return None

    def _tie_passes(self, label: Fraction) -> bool:
        return self.tolerance.kind == "error" and not self.tolerance.strict_for(label)


def got(tolerance: Tolerance, outputs: Sequence[float], label: Fraction) -> float:
    """What a failure shows: the output, or with WINS the strongest of the wrong classes."""
    if tolerance.kind != "wins":
        return float(np.nan_to_num(outputs[0]))
    return max((c for c in range(len(outputs)) if c != label), key=outputs.__getitem__)
