"""Pictures of a network with one input, and of one with too many to draw."""

from collections.abc import Iterator
from math import ceil, floor
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from relu_riddles.model.targets import Cycle, Product
from relu_riddles.proof import points
from relu_riddles.views.figures import FAINT, TARGET, WRONG, YOURS, figure
from relu_riddles.views.fixed_scene import AnyScene
from relu_riddles.views.scene import DRAWABLE, Scene, Window, drawable

_CROSS: dict[str, Any] = {"color": WRONG, "markersize": 9, "label": "counterexample"}


def along_the_line(scene: Scene, whose: str) -> Iterator[Figure]:
    miss, (window,) = scene.miss, scene.windows
    for output, name in enumerate(scene.outputs):
        yield curve(scene, output, window, whose, name if len(scene.outputs) > 1 else "")
    curved = any(isinstance(piece.target, Product) for piece in scene.claim.pieces)
    if miss and abs(x := miss.input[0]) < DRAWABLE and not (curved and window[0] < x < window[1]):
        yield around_the_miss(scene, window, whose)
    if scene.circuit and curved:
        yield _errors(scene, window)


def around_the_miss(scene: AnyScene, window: Window, whose: str) -> Figure:
    assert scene.miss
    (x,), output = scene.miss.input, scene.miss.output or 0
    reach = max(min(2.5, (window[1] - window[0]) / 8), abs(x) * 1e-9)
    return curve(scene, output, (x - reach, x + reach), whose, "around the counterexample")


def curve(scene: AnyScene, output: int, window: Window, whose: str, title: str) -> Figure:
    picture, miss = figure(3.1), scene.miss
    axes = picture.add_subplot(title=title, xlabel=scene.inputs[0], xlim=window)
    whole = np.unique(np.linspace(ceil(window[0]), floor(window[1]), 200).round())
    xs = np.union1d(np.linspace(*window, 2001), whole)
    if scene.has_network:
        axes.plot(xs, scene.output_at(xs, output), color=YOURS, label=whose)
    pieces = [piece for piece in scene.claim.pieces if piece.output == output]
    for piece in pieces:
        (span,), (low, high) = piece.box, points.ends(piece.box[0])
        at = points.inside(piece, (whole if span.whole else xs)[:, None])
        judged = (at[:, 0] >= low) & (at[:, 0] <= high)
        style: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": 3.5}
        if not span.whole:
            style = {"linewidth": 5, "alpha": 0.6, "zorder": 1, "solid_capstyle": "butt"}
        wanted = points.targets(piece, at)
        axes.plot(at[judged], wanted[judged], color=TARGET, label="target", **style)
        if isinstance(piece.target, Cycle) and len(piece.target.labels) > 1:
            axes.plot(at[~judged], wanted[~judged], color=FAINT, mfc="w", **style)
    edges = [end for piece in pieces for end in points.ends(piece.box[0])]
    for outside in ((window[0], min(edges)), (max(edges), window[1])):
        if outside[0] < outside[1]:
            axes.axvspan(*outside, color="#f0f2f4", zorder=0, label="not judged")
    if miss and (miss.output or 0) == output and window[0] <= miss.input[0] <= window[1]:
        got = drawable(np.array([miss.got]))
        axes.vlines(miss.input[0], got, miss.expected, color=WRONG, linestyles=":")
        axes.plot(miss.input, got, "X", **_CROSS)
    axes.locator_params(axis="x", nbins=3 if max(map(abs, window)) >= 1000 else 6)
    handles, labels = axes.get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    picture.legend(legend.values(), legend, loc="outside lower center", ncols=2)
    return picture


def _errors(scene: Scene, window: Window) -> Figure:
    assert scene.circuit
    picture, xs, tolerance = figure(3.1), np.linspace(*window, 4001), scene.claim.tolerance
    axes = picture.add_subplot(title="error: output − target", xlabel=scene.inputs[0])
    allowed = float(tolerance.absolute) + float(tolerance.relative) * abs(xs)
    axes.fill_between(xs, -allowed, allowed, color=TARGET, alpha=0.2, lw=0, label="allowed")
    for output in range(len(scene.outputs)):
        errors = drawable(scene.circuit(xs, output)) - scene.targets(xs[:, None], output)
        axes.plot(xs, errors, color=YOURS, linewidth=1)
    axes.locator_params(axis="x", nbins=6)
    picture.legend(loc="outside lower center")
    return picture


def against_the_target(scene: Scene, whose: str) -> Iterator[Figure]:
    assert scene.circuit
    spots = points.spread(scene.riddle.checks[0].claim(**scene.arguments))
    lows, highs = np.array(scene.windows).T
    spots = spots[((spots >= lows) & (spots <= highs)).all(axis=1)]
    spots, miss = spots[:: 1 + len(spots) // 5000], scene.miss
    for output, name in enumerate(scene.outputs):
        picture, wanted = figure(3.4), scene.targets(spots, output)
        axes = picture.add_subplot(xlabel="target", ylabel=name, title="one dot for each input")
        axes.plot(wanted, wanted, color=TARGET, linewidth=4, alpha=0.6, label="target")
        got = drawable(scene.circuit(spots, output))
        axes.plot(wanted, got, ".", color=YOURS, markersize=3, label=whose)
        if miss and (miss.output or 0) == output:
            axes.plot(*drawable(np.array([miss.expected, miss.got], dtype=float)), "X", **_CROSS)
        axes.legend()
        yield picture
