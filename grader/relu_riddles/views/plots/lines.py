"""Pictures of a fixed architecture along its one input, or along the calls of a cell."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from relu_riddles.lab.panels import output_name
from relu_riddles.model.circuit import Floats
from relu_riddles.views.figures import FAINT, TARGET, WRONG, YOURS, figure
from relu_riddles.views.fixed_scene import FixedScene
from relu_riddles.views.plots import curves
from relu_riddles.views.scene import drawable

_MOST_PLOTS, _MOST_LINES = 8, 6
_CALLS = 32  # the last ones are shown
_BESIDE: dict[str, Any] = {"rotation": 0, "ha": "right", "va": "center"}


def along_the_line(scene: FixedScene, whose: str) -> Iterator[Figure]:
    (window,), count = scene.windows, scene.followed.outputs.size
    for output in range(min(count, _MOST_PLOTS)):
        yield curves.curve(scene, output, window, whose, f"output {output}" * (count > 1))
    if (miss := scene.miss) and not window[0] <= miss.input[0] <= window[1]:
        yield curves.around_the_miss(scene, window, whose)
    xs = np.linspace(*window, 801)
    swept = [(b, values) for b, values in scene.sweep(xs[:, None]) if b.kind == "activation"][:3]
    if scene.has_network and swept:
        picture = figure(3.1)
        places = picture.subplots(len(swept), sharex=True, squeeze=False)[:, 0]
        for axes, (block, values) in zip(places, swept, strict=True):
            _lines(axes, xs, values, "-")
            axes.set(title=f"what each {block.name} gives", xlabel=scene.inputs[0])
        yield picture


def over_time(scene: FixedScene, whose: str) -> Figure:
    """A cell's output, its gates and its state, call by call."""
    inputs, calls = scene.headings[-_CALLS:], np.arange(1, len(scene.headings) + 1)[-_CALLS:]
    blocks = scene.followed.blocks[:_MOST_PLOTS] * scene.has_network
    picture, heights = figure(2.1 + 0.52 * len(blocks)), [2.4] + [1] * len(blocks)
    places = picture.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    _outputs(places[0], scene, calls, whose)
    has_one_owner = len({block.name.partition(".")[0] for block in blocks}) == 1
    size = min(9, 420 / len("  ".join(inputs)))
    places[0].secondary_xaxis("top", xlabel="input").set_xticks(calls, inputs, size=size)
    for axes, (name, kind, values) in zip(places[1:], blocks, strict=True):
        _lines(axes, calls, _by_call(scene, values), ".-")
        axes.set_ylabel(name.rpartition(".")[2] if has_one_owner else name, size=8, **_BESIDE)
        axes.margins(y=0.15)
        if kind == "gate":
            axes.set_ylim(-1.2 if values.min() < 0 else -0.15, 1.2)
    places[-1].set(xlabel="call", xlim=(calls[0] - 0.5, calls[-1] + 0.5))
    places[-1].locator_params("x", integer=True, min_n_ticks=1, nbins=6)
    handles, labels = places[0].get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    picture.legend(legend.values(), legend, loc="outside lower center", ncols=3)
    return picture


def _outputs(axes: Any, scene: FixedScene, calls: Any, whose: str) -> None:
    outputs, expected = (
        drawable(_by_call(scene, scene.followed.outputs)),
        _by_call(scene, scene.expected),
    )
    if scene.wins:
        outputs = outputs.reshape(*expected.shape, -1).argmax(axis=2)
    if scene.claim.tolerance.kind == "sign" and expected.shape[1] == 1:
        reach = 1.2 * abs(outputs).max() or 1
        sides = np.where(expected > 0, reach, np.where(np.isnan(expected), 0, -reach))[:, 0]
        axes.bar(calls, sides, width=1, color=TARGET, alpha=0.3, label="the right side of 0")
        axes.axhline(0, color=FAINT, lw=0.8)
    else:
        axes.plot(calls, expected, "o", color=TARGET, ms=8, alpha=0.6, label="target")
    if scene.has_network:
        axes.plot(calls, outputs, ".-", color=YOURS, lw=0.8, label=whose)
        wrong = np.nonzero(_by_call(scene, [right is False for right in scene.followed.right]))
        if len(wrong[0]):
            axes.plot(calls[wrong[0]], outputs[wrong], "X", color=WRONG, ms=9, label="wrong")
    axes.set_ylabel(
        "winner" if scene.wins else output_name(scene.riddle, scene.arguments), **_BESIDE
    )
    axes.margins(y=0.15)


def _by_call(scene: FixedScene, values: Any) -> Any:
    return np.reshape(values, (len(scene.given), -1))[-_CALLS:]


def _lines(axes: Any, xs: Any, values: Floats, style: str) -> None:
    """A line for each column."""
    for column, ys in enumerate(drawable(values).T[:_MOST_LINES]):
        axes.plot(xs, ys, style, lw=1.2, label=str(column))
    if values.shape[1] > 1:
        axes.legend(fontsize=7, loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=0.1)
