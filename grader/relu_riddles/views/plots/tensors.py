"""Pictures of a fixed architecture at one input: what came out, and what happened inside."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from relu_riddles.fixed.following import labels_at
from relu_riddles.fixed.inputs import written
from relu_riddles.lab.panels import Panel, main_ones, panels
from relu_riddles.model.domains import Box, Grids
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.views.figures import TARGET, WRONG, figure
from relu_riddles.views.fixed_scene import FixedScene
from relu_riddles.views.plots import lines
from relu_riddles.views.plots.heat import frame, tables
from relu_riddles.views.scene import drawable

_MOST_PANELS, _MOST_OUTPUTS = 8, 4


def pictures(scene: FixedScene, whose: str) -> Iterator[Figure]:
    domain = scene.claim.cases[0].domain
    if scene.is_curve:
        yield from lines.along_the_line(scene, whose)
    elif scene.graph.initial_state:
        yield lines.over_time(scene, whose)
    else:
        is_table = isinstance(domain, Box) and len(domain.ranges) == 2
        if is_table and len(scene.followed.expected) == 1:
            yield _every_input(scene)
        if scene.has_network:
            yield _outcome(scene)
            yield from _insides(scene)
        else:
            yield _target(scene)


def _board(scene: FixedScene) -> list[Panel]:
    is_board = isinstance(scene.claim.cases[0].domain, Grids)
    return panels(scene.graph, [("input", "layer", np.array(scene.given))], 0) * is_board


def _as_output(scene: FixedScene, values: Any, name: str = "") -> list[Panel]:
    """Lay out something that has the output's shape, and by default its name."""
    own = scene.output_panels(np.reshape(values, scene.followed.outputs.shape), len(scene.headings))
    return [panel._replace(name=name or panel.name) for panel in own]


def _title(scene: FixedScene) -> str:
    if scene.headings or _board(scene):
        return ""
    values = written(scene.claim, scene.given).split()
    if len(values) > 4:
        return f"at the input {' '.join(values)}"
    return "at " + ", ".join(map("{} = {}".format, scene.inputs, values))


def _target(scene: FixedScene) -> Figure:
    expected, name = scene.expected, "target"
    if scene.wins:
        is_it = expected[:, None] == np.arange(scene.followed.outputs.shape[-1])
        expected = np.where(np.isnan(expected)[:, None], np.nan, is_it)
        name = f"the output that must win{', after each token' * bool(scene.headings)}"
    shown = [*_board(scene), *_as_output(scene, expected, name)][:_MOST_PANELS]
    picture, places = tables(shown, scene.headings, _title(scene))
    for text in places[-1].texts if scene.wins else []:
        text.set_text("●" * (text.get_text() == "1"))  # a 1 would look like a token
    return picture


def _outcome(scene: FixedScene) -> Figure:
    """The outputs. A frame marks each class that must win, and each output that is wrong."""
    followed, expected, wins = scene.followed, scene.expected, scene.wins
    wrong = np.array([right is False for right in followed.right])
    frames = np.where(wrong, WRONG, TARGET if wins else "")[:, None]
    if wins:
        frames = np.where(expected[:, None] == np.arange(followed.outputs.shape[-1]), frames, "")
    before = _board(scene) + ([] if wins else _as_output(scene, expected, "target")[:_MOST_OUTPUTS])
    name = "the outputs after each token" * (wins and bool(scene.headings))
    outputs = _as_output(scene, followed.outputs, name)[:_MOST_OUTPUTS]
    picture, places = tables(before + outputs, scene.headings, _title(scene), legend=True)
    for axes, marks in zip(places[len(before) :], _as_output(scene, frames), strict=False):
        frame(axes, marks.cells)
    words = {TARGET: "must win, and does", WRONG: "must win, but does not" if wins else "wrong"}
    if legend := [Patch(fill=False, ec=c, lw=2, label=words[c]) for c in words if c in frames]:
        picture.legend(handles=legend, loc="outside lower center", ncols=2)
    return picture


def _insides(scene: FixedScene) -> Iterator[Figure]:
    shown = panels(scene.graph, main_ones(scene.followed.blocks), len(scene.headings))
    if shown:
        yield tables(shown[:_MOST_PANELS], scene.headings)[0]


def _every_input(scene: FixedScene) -> Figure:
    """The target of two whole inputs. Where the grader has found an error, also all others."""
    ranges = [span.integers[:128] for span in scene.claim.cases[0].box]
    grid = np.array([(a, b) for b in ranges[1] for a in ranges[0]])
    labels = [labels_at(scene.claim, point, 1)[0] for point in grid.tolist()]
    extent = [end for own in ranges for end in (own[0] - 0.5, own[-1] + 0.5)]
    picture, (a, b) = figure(3.6), scene.inputs
    axes = picture.add_subplot(xlabel=a, ylabel=b, title="the target")
    wanted = np.array([np.nan if x is None else float(x) for x in labels])
    style: dict[str, Any] = {"origin": "lower", "extent": extent, "aspect": "auto"}
    picture.colorbar(axes.imshow(wanted.reshape(len(ranges[1]), -1), "Blues", **style), ax=axes)
    if scene.miss:
        judged = zip(
            drawable(scene.sweep(grid)[-1][1]).tolist(), labels, grid.tolist(), strict=True
        )
        wrong = [_seems_wrong(scene.claim.tolerance, *own) for own in judged]
        axes.plot(*grid[wrong].T, ".", color=WRONG, ms=3, label="seems wrong")
        axes.plot(
            *scene.miss.input, "kX", mec="white", ms=11, label="counterexample", clip_on=False
        )
        picture.legend(loc="outside lower center", ncols=2)
    return picture


def _seems_wrong(tolerance: Tolerance, outputs: Any, label: Fraction | None, point: Any) -> bool:
    if label is None:
        return False
    if tolerance.kind == "wins":
        return bool(tolerance.compared(outputs)[int(label)] <= 0)
    return not tolerance.accepts(outputs[0], label, point)
