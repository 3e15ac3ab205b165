"""What pictures and the explorer show of a fixed architecture. No drawing."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.following import Followed, expected_for, follow
from relu_riddles.fixed.inputs import examples
from relu_riddles.fixed.plan import Plan
from relu_riddles.fixed.traces import graph_of
from relu_riddles.lab.panels import Panel, headings, output_name, panels
from relu_riddles.model.check import Arguments
from relu_riddles.model.circuit import Floats
from relu_riddles.model.claim import Claim
from relu_riddles.model.graph import Graph, NodeBlock, Weights
from relu_riddles.model.report import Counterexample, GradedAttempt, Numbers
from relu_riddles.model.riddle import Riddle
from relu_riddles.proof import points
from relu_riddles.views.scene import Scene, Window, drawable


@dataclass(frozen=True)
class FixedScene:
    """A claim of a riddle, with the student's numbers and their counterexample if there are any."""

    riddle: Riddle
    arguments: Arguments
    check: str
    weights: Weights | None = None
    miss: Counterexample | None = None

    @classmethod
    def of(cls, riddle: Riddle, numbers: Numbers | None) -> "FixedScene":
        if numbers is None:
            return cls(riddle, riddle.parameters, riddle.checks[0].name)
        return cls(
            riddle, numbers.arguments, numbers.check, numbers.weights, numbers.counterexample
        )

    @cached_property
    def claim(self) -> Claim:
        rule = next(check for check in self.riddle.checks if check.name == self.check)
        return rule.claim(**self.arguments)

    @property
    def graph(self) -> Graph:
        return graph_of(self.riddle)

    @property
    def has_network(self) -> bool:
        return self.weights is not None

    @cached_property
    def filled(self) -> Filled:
        zeros = {name: [0.0] * prod(shape) for name, shape in self.graph.tensors.items()}
        return Filled(self.graph, self.weights or zeros)

    @cached_property
    def given(self) -> list[Any]:
        """The counterexample, or else a long input whose labels vary."""
        if self.miss:
            return self.miss.input
        return max(examples(self.claim, 40)[-12:], key=self._variety)

    @cached_property
    def followed(self) -> Followed:
        return follow(self.graph, self.filled.weights, self.claim, self.given)

    @property
    def expected(self) -> Floats:
        """The label of each place, or NaN where it has none."""
        return np.array([np.nan if x is None else float(x) for x in self.followed.expected])

    @property
    def headings(self) -> list[str]:
        return headings(self.claim, self.given)

    @property
    def inputs(self) -> list[str]:
        """The names of the numbers of a point, or of one call."""
        count = len(self.claim.cases[0].box)
        numbered = [f"x[{index}]" for index in range(count)] if count > 1 else ["x"]
        return list(self.riddle.input_names(self.arguments) or numbered)

    @property
    def is_curve(self) -> bool:
        """Whether it has one input, along which the targets are lines."""
        case = self.claim.cases[0]
        return len(case.box) == 1 and not (case.function or case.machine or self.wins)

    @property
    def wins(self) -> bool:
        return self.claim.tolerance.kind == "wins"

    @property
    def classes(self) -> list[str]:
        """The names of the classes, if the riddle gives them."""
        names = list(self.riddle.output_names(self.arguments))
        return names if self.wins and len(names) == self.followed.outputs.shape[-1] else []

    def output_panels(self, cells: Any, length: int) -> list[Panel]:
        """Lay out anything that has the shape of the output, for an input of this length."""
        own = panels(self.graph, [("output", "output", cells)], length)
        name = output_name(self.riddle, self.arguments)
        own = [panel._replace(name=panel.name.replace("output", name)) for panel in own]
        is_named = len(own) == 1 and own[0].along and len(own[0].rows) == len(self.classes)
        return [own[0]._replace(rows=self.classes)] if is_named else own

    @cached_property
    def windows(self) -> list[Window]:
        """For each input, the part of its range in which one case gives way to another."""
        claims = [check.claim(**self.arguments) for check in self.riddle.checks]
        boxes = (case.box for claim in claims for case in claim.cases)
        windows = []
        for spans in zip(*boxes, strict=False):
            ends = sorted({end for span in spans for end in points.ends(span)})
            if spans[0].whole:
                windows.append((ends[0], max(ends[-1], ends[0] + 1)))
                continue
            inner = ends[1:-1] or [end for end in ends if np.isfinite(end)] or [0.0]
            margin = (inner[-1] - inner[0]) / (1 if ends[1:-1] else 8) or 5
            windows.append((inner[0] - margin, inner[-1] + margin))
        return windows

    def sweep(self, inputs: Floats) -> list[tuple[NodeBlock, Floats]]:
        """Each tensor at many points, with the output last. A row of numbers for each point."""
        own, columns = self.filled.pass_for(inputs.shape[1:]), dict(enumerate(inputs.T))
        found = []
        for block in (*own.shown, own.output):
            values = Plan(self.filled.wiring, block.nodes).floats(columns)
            found.append((block, np.stack(np.broadcast_arrays(columns[0], *values)[1:], axis=1)))
        return found

    def output_at(self, xs: Floats, output: int) -> Floats:
        return drawable(self.sweep(xs[:, None])[-1][1][:, output])

    def _variety(self, given: list[Any]) -> tuple[int, int]:
        labels = expected_for(self.filled, self.claim, given)
        counts = Counter(label for label in labels if label is not None)
        return counts.total() - max(counts.values(), default=0), len(given)


AnyScene = Scene | FixedScene


def main_scene(riddle: Riddle, attempt: GradedAttempt) -> AnyScene:
    """The network that the first message is about. If there is none, the target alone."""
    if riddle.is_fixed:
        return FixedScene.of(riddle, attempt.numbers)
    return Scene.of(riddle, attempt.failing or attempt.basic)
