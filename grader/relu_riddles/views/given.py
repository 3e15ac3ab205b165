"""The weights of a given network, as tables and pictures."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from relu_riddles.common.text import number
from relu_riddles.model.circuit import Floats, circuit_of
from relu_riddles.model.riddle import Riddle
from relu_riddles.views.figures import drawing, figure, png
from relu_riddles.views.html import render
from relu_riddles.views.tables import Table

_MOST_LABELS = 40


class _Grid(NamedTuple):
    """One layer. It stands upright, so that a table of it has few columns."""

    title: str
    rows: list[str]
    columns: list[str]
    numbers: Floats


def weight_tables(riddle: Riddle) -> Iterator[Table]:
    for title, rows, columns, numbers in _grids(riddle):
        lines = [
            [row, *(number(x, 7) for x in own)] for row, own in zip(rows, numbers, strict=True)
        ]
        yield Table(title, ["", *columns], lines)


@drawing()
def weight_pictures(riddle: Riddle) -> list[str]:
    return list(map(_picture, _grids(riddle)))


def given_page(riddle: Riddle, student: str, inline: bool = False) -> str:
    return render(
        "given.html",
        title=f"{riddle.id}: the network of {student}",
        inline=inline,
        pictures=[("The weights", weight_pictures(riddle))],
        tables=weight_tables(riddle),
    )


def _grids(riddle: Riddle) -> Iterator[_Grid]:
    network = riddle.given_network
    circuit = circuit_of(network)
    names = [*riddle.variable_names(circuit)[1:], *riddle.head_names(circuit)]
    for index, (weight, bias) in enumerate(network.layers):
        read, names = names[: len(weight[0])], names[len(weight[0]) :]
        made, numbers = names[: len(bias)], np.column_stack([weight, bias]).astype(float)
        layer = f"network[{2 * index}]"
        if len(made) >= len(read):
            yield _Grid(f"{layer}: each row is one sum", made, [*read, "bias"], numbers)
        else:
            yield _Grid(f"{layer}: each column is one sum", [*read, "bias"], made, numbers.T)


def _picture(grid: _Grid) -> str:
    """Biases are often far larger than weights, so they are shaded on a scale of their own."""
    is_bias = np.logical_or.outer(np.equal(grid.rows, "bias"), np.equal(grid.columns, "bias"))
    shades = grid.numbers.copy()
    for part in (is_bias, ~is_bias):
        shades[part] /= abs(shades[part]).max() or 1
    picture = figure(1 + 0.15 * min(len(grid.rows), _MOST_LABELS))
    axes = picture.add_subplot(title=grid.title, xlabel="blue is above 0, and red is below")
    axes.imshow(np.sign(shades) * abs(shades) ** 0.5, cmap="RdBu", vmin=-1, vmax=1, aspect="auto")
    for axis, labels in ((axes.xaxis, grid.columns), (axes.yaxis, grid.rows)):
        stride = -(-len(labels) // _MOST_LABELS)
        axis.set_ticks(range(0, len(labels), stride), labels[::stride])
    return png(picture)
