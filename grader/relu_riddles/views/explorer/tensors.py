"""A fixed architecture and its claims for the explorer."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from relu_riddles.fixed.finite import positions
from relu_riddles.fixed.inputs import examples
from relu_riddles.lab.panels import Panel, main_ones, output_name, panels, with_scores
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Grids, Part, Sequences
from relu_riddles.model.graph import Pass
from relu_riddles.model.tables import Tabulated
from relu_riddles.views.explorer.targets import exact, sample_points, targets_data
from relu_riddles.views.fixed_scene import FixedScene

_MOST_WEIGHTS, _MOST_NODES = 1000, 20_000
_MOST_CALLS = 64
_MOST_NUMBERS = 3000  # in the inputs that the page tries for one claim
_FEW_VALUES = 4  # that a button can go through


def data(scene: FixedScene) -> dict[str, Any] | None:
    """None if the architecture is too large."""
    graph, weights = with_scores(scene.graph), scene.filled.weights
    if sum(map(len, weights.values())) > _MOST_WEIGHTS or len(graph.nodes) > _MOST_NODES:
        return None
    given = scene.given if _failing_input(scene) else scene.given[:_MOST_CALLS]
    return {
        "start": {
            # The shortest texts that give these very numbers in float32.
            "network": {name: list(map(_shortest, own)) for name, own in weights.items()},
            "checkName": scene.check,
            "input": _failing_input(scene) or exact(np.ravel(given).tolist()),
        },
        "startsAtMiss": bool(_failing_input(scene)),
        "tensors": list(graph.tensors.items()),
        "graph": {
            "nodes": graph.nodes,
            "passes": [_pass(own, scene) for own in graph.passes],
            "initial": graph.initial_state,
        },
        "form": _form(scene),
        "classes": scene.classes,
        "outputName": output_name(scene.riddle, scene.arguments),
    }


def claim_data(claim: Claim, scene: FixedScene) -> dict[str, Any]:
    """A claim, with the inputs to try, the shortest first."""
    cases, longest = claim.cases, 12 if claim.machine else len(claim.cases[0].box)
    pieces = [piece for case in cases if not case.function for piece in case.pieces]
    inputs = [exact(np.ravel(own).tolist()) for own in examples(claim, _MOST_NUMBERS // longest)]
    inputs += sample_points(claim) if not any(c.function or c.machine for c in cases) else []
    inputs += filter(None, [_failing_input(scene)])
    return targets_data(claim.tolerance, pieces, cases[0].machine) | {
        "width": len(cases[0].box),
        "tables": [_table(case.function, scene, claim) for case in cases if case.function],
        "inputs": sorted(inputs, key=len),
    }


def _shortest(number: float) -> str:
    return np.format_float_positional(np.float32(number + 0), trim="-")


def _failing_input(scene: FixedScene) -> list[int | str] | None:
    if scene.miss and len(scene.miss.input) <= _MOST_CALLS:
        return exact(map(Fraction, scene.miss.as_typed))
    return None


def _pass(own: Pass, scene: FixedScene) -> dict[str, Any]:
    """A pass, with its tables. Those of a cell have the one column of one call."""
    graph, is_cell = scene.graph, bool(scene.graph.initial_state)
    length = 1 if is_cell else own.shape[0] * bool(scene.headings)
    layers = [(b.name, b.kind, np.reshape(b.nodes, b.shape)) for b in own.shown]
    output = np.arange(len(own.output.nodes)).reshape(own.output.shape)
    return {
        "size": prod(own.shape),
        "output": own.output.nodes,
        "classes": output.shape[-1] if output.ndim else 1,
        "state": own.state,
        "outputs": _tables(scene.output_panels(output, length)),
        "layers": _tables(panels(graph, layers, length)),
        "main": _tables(panels(graph, main_ones(layers), length)),
    }


def _tables(own: list[Panel]) -> list[dict[str, Any]]:
    return [panel._asdict() | {"cells": panel.cells.tolist()} for panel in own]


def _form(scene: FixedScene) -> dict[str, Any]:
    """An input is made of groups of `width` numbers. The `slots` repeat until each has one."""
    case, claims = scene.claim.cases[0], scene.riddle.claims
    domain, width, lengths = case.domain, 1, [len(case.box)]
    if isinstance(domain, Sequences):
        slots = [_button("a token", range(len(domain.names)), domain.names)]
        lengths = sorted(own.shape[0] for own in scene.graph.passes)
    elif isinstance(domain, Grids):
        slots, width = [_button("a cell", range(domain.values))], domain.width
    elif case.machine:
        spans = zip(scene.inputs, case.box, strict=True)
        slots, width = [_button(name, span.integers) for name, span in spans], len(case.box)
    else:
        slots = [
            {"name": name, "window": window, "whole": span.whole}
            for name, window, span in zip(scene.inputs, scene.windows, case.box, strict=True)
        ]
        domains = [own.cases[0].domain for own in claims]
        for position in range(len(slots) * all(domains)):
            values = {x for own in domains if own for x in own.columns[position].values}
            if len(values) <= _FEW_VALUES:
                slots[position] = _button(scene.inputs[position], sorted(values))
    return {
        "slots": slots,
        "width": width,
        "lengths": list(range(1, _MOST_CALLS + 1)) if scene.graph.initial_state else lengths,
        "isSequence": bool(scene.headings),
        "isBoard": isinstance(domain, Grids),
        "isCurve": scene.is_curve,
    }


def _button(name: str, values: Sequence[Any], names: Sequence[str] = ()) -> dict[str, Any]:
    return {"name": name, "values": exact(values), "names": names or list(map(str, values))}


def _table(function: Tabulated, scene: FixedScene, claim: Claim) -> dict[str, Any]:
    """A Python target as data. For each size of input, it has the first fork for each place."""
    domain, diagram = function.domain, _Diagram(function)
    places: dict[int, list[tuple[int, int]]] = {}
    for shape in dict.fromkeys(part.shape for part in domain.parts):
        output, size = scene.filled.output(shape), prod(shape)
        count = len(output.nodes) // (output.shape[-1] if claim.tolerance.kind == "wins" else 1)
        places[size] = [
            entry for part in domain.parts for entry in diagram.places(part, size, count)
        ]
    columns = [(axis, exact(values)) for axis, values in domain.columns]
    return {"columns": columns, "forks": list(diagram.forks), "places": places}


class _Diagram:
    """A decision diagram. A fork is a label, or an axis and the next fork for each choice along it.

    Equal forks are stored once, so the labels of 100,000 sequences take little room.
    """

    def __init__(self, function: Tabulated) -> None:
        self.forks: dict[Any, int] = {}
        self._function, self._sizes = function, function.domain.sizes
        self._roots: dict[Part, list[int]] = {}

    def places(self, part: Part, size: int, count: int) -> Iterator[tuple[int, int]]:
        """What a part says of an input with `size` numbers and `count` places.

        A position of a sequence is judged by the sequence up to it.
        """
        start = prod(part.shape)
        reached, rest = divmod(count * start, size)
        if start <= size and not rest:
            labels = max(self._function.table(part).answers, key=len)
            is_judged = any(answer != (None,) for answer in self._function.table(part).answers)
            if is_judged and (start == size or len(labels) * start == reached):
                yield from zip(positions(part, labels, reached), self._roots_of(part), strict=True)

    def _roots_of(self, part: Part) -> list[int]:
        if part not in self._roots:
            answers, codes = self._function.table(part)
            self._roots[part] = []
            for position in range(max(map(len, answers))):
                labels = (own[position] if position < len(own) else None for own in answers)
                leaves = [self._number(None if x is None else str(x)) for x in labels]
                self._roots[part].append(self._root([leaves[code] for code in codes], part.axes))
        return self._roots[part]

    def _root(self, level: list[int], axes: Sequence[int]) -> int:
        for axis in reversed(axes):
            size = self._sizes[axis]
            groups = (level[start : start + size] for start in range(0, len(level), size))
            level = [own[0] if len(set(own)) == 1 else self._number((axis, *own)) for own in groups]
        return level[0]

    def _number(self, fork: object) -> int:
        return self.forks.setdefault(fork, len(self.forks))
