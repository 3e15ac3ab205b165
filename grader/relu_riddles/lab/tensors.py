"""What `explain` says of a fixed architecture: its numbers, or one input's way through it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import number
from relu_riddles.fixed.following import Followed, follow
from relu_riddles.fixed.inputs import examples, read_input, written
from relu_riddles.fixed.traces import graph_of
from relu_riddles.lab.following import aligned, demand
from relu_riddles.lab.panels import MASKED, Panel, headings, output_name, panels, with_scores
from relu_riddles.lab.typed_numbers import read_numbers
from relu_riddles.model.circuit import Floats
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Grids
from relu_riddles.model.report import Numbers
from relu_riddles.model.riddle import Riddle

_COLUMNS, _LAST_ROWS = 8, 32
_MOST_VERDICTS = 16
_VERDICTS = {True: "right", False: "WRONG", None: "too close to call"}


def listing(riddle: Riddle, numbers: Numbers) -> str:
    """Each tensor, with its shape and its numbers."""
    graph, lines = graph_of(riddle), []
    for name, shape in graph.tensors.items():
        values = np.reshape(numbers.weights[name], shape)
        lines.append(f"{name}, of the shape {shape}{':' if values.any() else ', is all 0.'}")
        for panel in panels(graph, [(name, "layer", values)], 0) if values.any() else []:
            lines += [*aligned([[number(x) for x in row] for row in panel.cells]), ""]
    claim = riddle.checks[0].claim(**numbers.arguments)
    example = written(claim, examples(claim, 8)[-1])
    return "\n".join(
        [*lines, f'Give an input to follow it through every layer, such as "{example}".']
    )


def layer_by_layer(riddle: Riddle, numbers: Numbers, at: object) -> str:
    """Every layer at one input. It is judged by the first check that fails there, if one does."""
    claim, given, followed = _most_telling(riddle, numbers, at)
    graph, tokens, blocks = with_scores(graph_of(riddle)), headings(claim, given), followed.blocks
    if blocks and np.array_equal(blocks[-1].values, followed.outputs):
        blocks = blocks[:-1]
    name = output_name(riddle, numbers.arguments)
    outputs = panels(graph, [("output", "output", followed.outputs)], len(tokens))
    outputs = [panel._replace(name=panel.name.replace("output", name)) for panel in outputs]
    lines = [f"The input is {written(claim, given)}", ""]
    for panel in panels(graph, blocks, len(tokens)) + outputs:
        lines += _table(panel, tokens, is_cell=bool(graph.initial_state))
    names = riddle.output_names(numbers.arguments)
    return "\n".join([*lines, *_verdicts(claim, given, followed, names, riddle.is_cell)])


def _most_telling(riddle: Riddle, numbers: Numbers, at: object) -> tuple[Claim, Any, Followed]:
    """Checks differ in their inputs and in what they ask. One that cannot read `at` is left out."""
    tried = [check for check in riddle.checks if riddle.tries(check, numbers.arguments)]
    graph, found, errors = with_scores(graph_of(riddle)), [], []
    for claim in (check.claim(**numbers.arguments) for check in tried or riddle.checks):
        try:
            given = read_input(claim, _as_text(at, isinstance(claim.cases[0].domain, Grids)))
            found.append((claim, given, follow(graph, numbers.weights, claim, given)))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[-1]
    return max(found, key=lambda own: (False in own[2].right, own[2].right.count(True)))


def _as_text(at: Any, is_board: bool) -> str:
    at = at.tolist() if hasattr(at, "tolist") else at
    if isinstance(at, list | tuple):
        parts = [_as_text(part, is_board) for part in at]
        return ("/" if is_board and any(" " in part for part in parts) else " ").join(parts)
    return str(read_numbers(at)[0] if isinstance(at, float) else at)


def _table(panel: Panel, tokens: list[str], is_cell: bool) -> Iterator[str]:
    """A sequence runs downwards, as in torch, and only its end is shown. Wide tables are cut up."""
    cells, head, remark = panel.cells, list(map(str, range(panel.cells.shape[1]))), ""
    corner, starts = [""], [[name] for name in panel.rows]
    if panel.square:
        remark = " (each row looks at the positions in the columns)"
    elif panel.along:
        cells, head = cells.T, panel.rows
    if panel.along:
        corner = ["call", "input"] if is_cell else ["position", "token"]
        starts = [[str(position), token] for position, token in enumerate(tokens, is_cell)]
    yield f"{panel.name or 'Inside'}{remark}:"
    for first in range(0, len(head), _COLUMNS):
        part = slice(first, first + _COLUMNS)
        rows = list(zip(starts, cells.tolist(), strict=True))[-_LAST_ROWS * panel.along :]
        body = [[*start, *map(_short, row[part])] for start, row in rows]
        yield from aligned([corner + head[part]] * (panel.along or len(head) > 1) + body)
        yield ""


def _verdicts(
    claim: Claim, given: Sequence[Any], followed: Followed, names: Sequence[str], is_cell: bool
) -> Iterator[str]:
    """A line for each place that is judged. Of many, only those that are not right get one."""
    expected, right = followed.expected, followed.right
    outputs = followed.outputs.reshape(len(expected), -1)
    judged = [(place, label) for place, label in enumerate(expected) if label is not None]
    shown = [own for own in judged if len(judged) <= _MOST_VERDICTS or not right[own[0]]]
    point = tuple(map(Fraction, np.ravel(given[-1] if claim.cases[0].machine else given).tolist()))
    for place, label in shown[:_MOST_VERDICTS]:
        if claim.tolerance.kind == "wins":
            said = _contest(outputs[place], int(label), bool(right[place]), names)
        else:
            name, wanted = (
                names[0] if len(names) == 1 else "output",
                demand(claim.tolerance, label, point),
            )
            said = f"{name} = {number(outputs[place, 0], 9)}, expected {wanted}"
        where = _place(claim, given, place, len(expected), is_cell)
        yield f"{where}{said}: {_VERDICTS[right[place]]}"
    if not judged:
        yield "No check looks at this input."
    elif len(judged) > _MOST_VERDICTS:
        yield f"{right.count(True):,} of {len(judged):,} outputs are right."


def _contest(outputs: Floats, label: int, is_right: bool, names: Sequence[str]) -> str:
    """Floats cannot tell a tie from a tiny lead, so the verdict decides who wins."""
    if len(names) != len(outputs):
        names = [f"output {n}" for n in range(len(outputs))]
    if is_right:
        return f"{names[label]} wins"
    leaders = np.flatnonzero(np.isclose(outputs, outputs.max(), rtol=1e-12, atol=0))
    first, *others = [names[n] for n in leaders.tolist()] or ["no output"]
    return f"{first} {f'ties with {others[0]}' if others else 'wins'}; {names[label]} must win"


def _place(claim: Claim, given: Sequence[Any], place: int, places: int, is_cell: bool) -> str:
    domain, length = claim.cases[0].domain, len(headings(claim, given))
    if isinstance(domain, Grids) and places == domain.rows * domain.width:
        return "Row {}, column {}: ".format(*divmod(place, domain.width))
    if length and places % length == 0:
        position, output = divmod(place, places // length)
        where = f"Call {position + 1}" if is_cell else f"Position {position}"
        return where + f", output {output}" * (places > length) + ": "
    return f"Output {place}: " * (places > 1)


def _short(value: float) -> str:
    """What is far below any digit of the others, such as cos(pi / 2) in floats, is shown as 0."""
    return "-" if value == MASKED else number(round(value, 6), 4)
