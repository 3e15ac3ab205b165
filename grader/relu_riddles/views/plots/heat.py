"""Tables of numbers, with each cell coloured by its value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from relu_riddles.lab.panels import Panel
from relu_riddles.views.figures import figure
from relu_riddles.views.scene import DRAWABLE

# Red and orange are kept for what is wrong, and for targets. Grey is no number.
_COLOURS = LinearSegmentedColormap.from_list("", ["#b9a0d8", "white", "#6fb0e6"]).with_extremes(
    bad="#eceff2"
)
_GREY = "#5b6670"
_ROW = 0.24  # inches
_NARROW = 8  # columns of a table that can stand beside another
_MOST_NUMBERED = 16  # rows or columns


def tables(
    panels: Sequence[Panel], headings: Sequence[str], title: str = "", legend: bool = False
) -> tuple[Figure, list[Any]]:
    """A picture, and the axes of each table. Narrow ones stand in pairs.

    A table that runs along a sequence has the `headings` over its columns.
    """
    rows: list[list[Panel]] = []
    for panel in panels:
        if rows and len(rows[-1]) == 1 and _is_narrow(rows[-1][0]) and _is_narrow(panel):
            rows[-1].append(panel)
        else:
            rows.append([panel])
    heights = [_ROW * min(max(len(p.cells) for p in row), _MOST_NUMBERED) for row in rows]
    labelled = sum(any(panel.along for panel in row) for row in rows)
    picture = figure(sum(heights) + 0.6 * len(rows) + 0.35 * (bool(title) + legend + labelled))
    grid, places = picture.add_gridspec(len(rows), 2, height_ratios=heights), []
    for number, row in enumerate(rows):
        for column, panel in enumerate(row):
            places.append(picture.add_subplot(grid[number, column] if row[1:] else grid[number, :]))
            _draw(places[-1], panel, headings, room=(_NARROW - 1) // len(row))
    if title:
        picture.suptitle(title, size=10)
    return picture, places


def frame(axes: Any, colours: Any) -> None:
    """Put a frame around each cell that has a colour."""
    for row, column in np.argwhere(colours != ""):
        style = {"fill": False, "ec": colours[row, column], "lw": 2.2, "clip_on": False}
        axes.add_patch(Rectangle((column - 0.46, row - 0.46), 0.92, 0.92, **style))


def _is_narrow(panel: Panel) -> bool:
    is_square = panel.square or not panel.along
    return len(panel.cells.T) <= (_NARROW if is_square else _NARROW / 2)


def _draw(axes: Any, panel: Panel, headings: Sequence[str], room: int) -> None:
    """There is `room` for so many wide columns."""
    cells = np.clip(panel.cells.astype(float), -DRAWABLE, DRAWABLE)
    is_attention, (rows, columns) = panel.kind == "attention", cells.shape
    reach = 1 if is_attention else np.nan_to_num(abs(cells)).max() or 1
    axes.imshow(cells, _COLOURS, vmin=-reach, vmax=reach, aspect="auto")
    side = "left" if columns < room else "center"  # few columns do not fill the room
    axes.set_xlim(-0.5, max(columns, room) - 0.5)
    axes.set_title(panel.name, size=9.5, loc=side)
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelsize=8.5 if panel.along else 7)
    axes.spines[:].set_visible(False)
    edges = {"color": "#dde2e7", "lw": 0.6, "clip_on": False}
    axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, **edges)
    axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, **edges)
    for axis, count in ((axes.xaxis, columns), (axes.yaxis, rows)):
        axis.set_ticks(range(0, count * (count > 1), 1 + count // 20))
    if panel.along:
        axes.set_xticks(range(columns), headings, weight="bold")
        names = (
            [f"{n}:  {token}" for n, token in enumerate(headings)] if panel.square else panel.rows
        )
        axes.set_yticks(range(rows), names)
        positions = axes.secondary_xaxis("bottom")
        positions.set_xticks(range(columns))
        positions.tick_params(length=0, labelsize=7, colors=_GREY)
        positions.spines[:].set_visible(False)
        positions.set_xlabel(
            "looks at this position" if panel.square else "position", size=8, loc=side
        )
        axes.set_ylabel("position: token" * panel.square, size=8)
    if max(rows, columns) <= _MOST_NUMBERED:
        _write_numbers(axes, cells, is_attention, is_tight=columns > room + 1)


def _write_numbers(axes: Any, cells: Any, is_attention: bool, is_tight: bool) -> None:
    """A large table that is mostly 0 is easier to read without its zeros."""
    is_sparse = cells.size >= 24 and np.count_nonzero(np.nan_to_num(cells)) < 0.6 * cells.size
    for (row, column), value in np.ndenumerate(cells):
        if is_attention:
            text = "" if value < 0.005 else "1" if value >= 0.995 else f"{value:.2f}"[1:]
        elif np.isnan(value) or (value == 0 and is_sparse):
            text = ""
        else:
            text = _brief(value, 2 if is_tight else 3)
        if text:
            size = 6.5 if is_tight else 8.5
            axes.text(column, row, text, ha="center", va="center", size=size, in_layout=False)


def _brief(value: float, digits: int) -> str:
    """What is small but not 0 keeps its sign."""
    if 0 < abs(value) < 0.005:
        return "+0" if value > 0 else "−0"
    if abs(value) >= 1000:
        text = f"{value:.0e}".replace("e+0", "e").replace("e+", "e")
    elif abs(value) >= 10**digits - 0.5:
        text = f"{value:.0f}"
    else:
        text = f"{round(value, 2) + 0:.{digits}g}"
    return text.replace("-", "−")
