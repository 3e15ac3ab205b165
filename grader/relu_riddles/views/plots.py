"""A network's function against its target, and what each of its neurons puts out."""

from math import ceil, floor
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from relu_riddles.common.text import assignments
from relu_riddles.lab.formula import neuron_name
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Case, Claim, Cycle
from relu_riddles.model.classroom import Classroom
from relu_riddles.model.report import Exhibit
from relu_riddles.model.riddle import Riddle
from relu_riddles.proof import points
from relu_riddles.views.figures import FAINT, TARGET, WRONG, YOURS, drawing, figure, png

Window = tuple[float, float]

_WIDEST = 70
_GRID = 121
_PANELS = 12
_DRAWABLE = 1e100


@drawing()
def fit_picture(riddle: Riddle, exhibit: Exhibit, whose: str = "your network") -> str:
    claim = next(c for c in riddle.checks if c.name == exhibit.check).claim(**exhibit.arguments)
    picture = figure(3.2 if exhibit.circuit.inputs == 1 else 3.9)
    draw = {1: _curves, 2: _surfaces}.get(exhibit.circuit.inputs, _scatter)
    draw(picture, riddle, exhibit, claim, whose)
    if exhibit.arguments:
        picture.suptitle(f"{riddle.builder}({assignments(exhibit.arguments)})", fontsize=10)
    return png(picture)


@drawing()
def neuron_picture(riddle: Riddle, exhibit: Exhibit) -> str | None:
    """Draw each neuron's output along the first input, or over the plane of two."""
    circuit, windows = exhibit.circuit, _windows(riddle, exhibit)
    rows = [*range(circuit.first_neuron, circuit.first_neuron + len(circuit.neurons))]
    rows += [-1] * (circuit.squash is not None)
    if not (shown := rows[:: ceil(len(rows) / _PANELS) or 1]):
        return None
    if circuit.inputs == 2:
        inputs = _plane(windows)
    else:
        inputs = np.zeros((1201, circuit.inputs))
        inputs[:, 0] = np.linspace(*windows[0], len(inputs))
    values = _drawable(circuit.trace(inputs))
    columns = min(4, max(3, len(shown)))
    picture = figure(0.3 + (2.0 if circuit.inputs == 2 else 1.6) * ceil(len(shown) / columns))
    for place, row in enumerate(shown, 1):
        axes = picture.add_subplot(ceil(len(shown) / columns), columns, place)
        name = "sigmoid (as scaled in the output)" if row == -1 else neuron_name(circuit, row)
        axes.set(title=name + ("" if values[row].any() else " (0 here)"), xlabel=riddle.inputs[0])
        if circuit.inputs == 2:
            _heat(axes, windows, values[row], riddle, cmap="Blues")
        else:
            axes.plot(inputs[:, 0], values[row], color=YOURS)
    remarks = [f"{len(shown)} of {len(rows):,} neurons"] * (len(shown) < len(rows))
    remarks += ["with the other inputs at 0"] * (circuit.inputs > 2)
    if remarks:
        picture.suptitle(", ".join(remarks), fontsize=10)
    return png(picture)


def _windows(riddle: Riddle, exhibit: Exhibit) -> list[Window]:
    """The first check's domain, or its start if it is long. A curve runs on past its ends."""
    cases = riddle.checks[0].claim(**exhibit.arguments).cases
    windows = []
    for spans in zip(*(case.box for case in cases), strict=True):
        edges = [end for span in spans for end in points.ends(span) if np.isfinite(end)]
        low, high = min(edges, default=-10), max(edges, default=10)
        if any(np.isinf(points.ends(span)).any() for span in spans):
            low, high = low - 10, high + 10
        if len(cases[0].box) == 1:
            high = min(high, low + _WIDEST) if spans[0].whole else high
            margin = max(3, min(5, (high - low) / 3))
        else:
            margin = 0.5 if high - low < 5 else 0
        windows.append((low - margin, high + margin))
    return windows


def _curves(picture: Any, riddle: Riddle, exhibit: Exhibit, claim: Claim, whose: str) -> None:
    windows, miss = _windows(riddle, exhibit), exhibit.counterexample
    if miss and abs(x := miss.input[0]) < _DRAWABLE:
        reach = max(2.5, abs(x) * 1e-9)
        windows.append((x - reach, x + reach))
    widths = [2, 1][: len(windows)]
    (panels,) = picture.subplots(1, len(windows), width_ratios=widths, squeeze=False)
    for axes, window in zip(panels, windows, strict=True):
        _curve(axes, exhibit.circuit, claim, window, whose)
        axes.set_xlabel(riddle.inputs[0])
        if max(map(abs, window)) >= 1000:  # long labels need room
            axes.locator_params(axis="x", nbins=4)
        if miss and window[0] <= miss.input[0] <= window[1]:
            got = _drawable(np.array([miss.got]))
            axes.vlines(miss.input[0], got, miss.expected, color=WRONG, linestyles=":")
            axes.plot(miss.input, got, "X", color=WRONG, markersize=9, label="counterexample")
    if len(panels) > 1:
        panels[1].set_title("around the counterexample")
        panels[1].locator_params(axis="x", nbins=3)
    legend = {h.get_label(): h for axes in panels for h in axes.get_legend_handles_labels()[0]}
    picture.legend(legend.values(), legend, loc="outside lower center", ncols=len(legend))


def _curve(axes: Axes, circuit: Circuit, claim: Claim, window: Window, whose: str) -> None:
    xs = np.linspace(*window, 2001)
    whole = np.unique(np.linspace(ceil(window[0]), floor(window[1]), 200).round())
    xs = np.union1d(xs, whole)
    axes.plot(xs, _drawable(circuit(xs)), color=YOURS, label=whose)
    for case in claim.cases:
        (span,), (low, high) = case.box, points.ends(case.box[0])
        at = points.inside(case, (whole if span.whole else xs)[:, None])
        judged = (at[:, 0] >= low) & (at[:, 0] <= high)
        style: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": 4}
        if not span.whole:
            style = {"linewidth": 5, "alpha": 0.6, "zorder": 1, "solid_capstyle": "butt"}
        axes.plot(
            at[judged], points.targets(case, at[judged]), color=TARGET, label="target", **style
        )
        if isinstance(case.target, Cycle) and len(case.target.labels) > 1 and not judged.all():
            beyond, label = at[~judged], "target, past the range"
            axes.plot(
                beyond, points.targets(case, beyond), color=FAINT, mfc="w", label=label, **style
            )
    edges = [end for case in claim.cases for end in points.ends(case.box[0])]
    for outside in ((window[0], min(edges)), (max(edges), window[1])):
        if outside[0] < outside[1]:
            axes.axvspan(*outside, color="#f0f2f4", zorder=0, label="not judged")
    axes.set_xlim(window)


def _surfaces(picture: Any, riddle: Riddle, exhibit: Exhibit, claim: Claim, whose: str) -> None:
    windows, miss = _windows(riddle, exhibit), exhibit.counterexample
    if miss and any(
        not low <= x <= high for x, (low, high) in zip(miss.input, windows, strict=True)
    ):
        reach = min(_DRAWABLE, 1.5 * max(map(abs, miss.input)))
        windows = [(-reach, reach)] * 2
    inputs = _plane(windows)
    outputs, wanted = _drawable(exhibit.circuit(inputs)), _targets(claim, inputs)
    a, b, z, goal = (v.reshape(_GRID, _GRID) for v in (*inputs.T, outputs, wanted))

    solid = picture.add_subplot(1, 2, 1, projection="3d", computed_zorder=False)
    solid.plot_surface(a, b, z, color=YOURS, alpha=0.65, rcount=40, ccount=40, linewidth=0)
    solid.set(title=f"{whose} (blue) and the target (orange)")
    solid.set(xlabel=riddle.inputs[0], ylabel=riddle.inputs[1])
    flat = picture.add_subplot(1, 2, 2)
    flat.set(title="error: output − target", xlabel=riddle.inputs[0])
    if np.isnan(wanted).mean() < 0.9:
        solid.plot_wireframe(a, b, goal, color=TARGET, rcount=8, ccount=8, linewidth=0.8)
        _heat(flat, windows, outputs - wanted, riddle, **_error_colours(outputs - wanted, claim))
    else:  # the target exists at separate points only
        spots = points.spread(claim)
        errors = _drawable(exhibit.circuit(spots)) - _targets(claim, spots)
        solid.scatter(*spots.T, _targets(claim, spots), color=TARGET, s=40, depthshade=False)
        dots = flat.scatter(*spots.T, c=errors, s=200, ec=FAINT, **_error_colours(errors, claim))
        picture.colorbar(dots, ax=flat)
        flat.set(xlim=windows[0], ylim=windows[1], ylabel=riddle.inputs[1])
    if miss and max(map(abs, miss.input)) < _DRAWABLE:
        flat.plot(*miss.input, "X", color="black", mec="white", ms=11, label="counterexample")
        picture.legend(*flat.get_legend_handles_labels(), loc="outside lower right")


def _scatter(picture: Any, riddle: Riddle, exhibit: Exhibit, claim: Claim, whose: str) -> None:
    basic = riddle.checks[0].claim(**exhibit.arguments)
    spots, (lows, highs) = points.spread(basic), np.array(_windows(riddle, exhibit)).T
    spots = spots[((spots >= lows) & (spots <= highs)).all(axis=1)]
    wanted, axes = _targets(basic, spots), picture.add_subplot()
    axes.plot(wanted, wanted, color=TARGET, linewidth=4, alpha=0.6, label="target")
    axes.plot(
        wanted, _drawable(exhibit.circuit(spots)), ".", color=YOURS, markersize=3, label=whose
    )
    if miss := exhibit.counterexample:
        spot = _drawable(np.array([miss.expected, miss.got], dtype=float))
        axes.plot(*spot, "X", color=WRONG, markersize=9, label="counterexample")
    axes.set(xlabel="target", ylabel="output", title="one dot for each input")
    axes.legend()


def _plane(windows: list[Window]) -> Floats:
    mesh = np.meshgrid(*(np.linspace(*window, _GRID) for window in windows))
    return np.stack([axis.ravel() for axis in mesh], axis=1)


def _heat(axes: Any, windows: list[Window], values: Floats, riddle: Riddle, **colours: Any) -> None:
    extent = (*windows[0], *windows[1])
    image = axes.imshow(values.reshape(_GRID, _GRID), origin="lower", extent=extent, **colours)
    axes.set(ylabel=riddle.inputs[1], aspect="auto")
    axes.figure.colorbar(image, ax=axes)


def _error_colours(errors: Floats, claim: Claim) -> dict[str, Any]:
    """A colour scale that reaches the tolerance, so that noise does not look like error."""
    largest = max(float(np.nan_to_num(abs(errors)).max()), float(claim.tolerance.absolute), 1e-9)
    return {"cmap": "RdBu_r", "norm": CenteredNorm(halfrange=largest)}


def _targets(claim: Claim, inputs: Floats) -> Floats:
    """The target at each input, between the integers too. It is NaN where no case reaches."""
    wanted = np.full(len(inputs), np.nan)
    for case in claim.cases:
        reached = _reaches(case, inputs)
        wanted[reached] = points.targets(case, inputs[reached])
    return wanted


def _reaches(case: Case, inputs: Floats) -> Any:
    lows, highs = np.array([points.ends(span) for span in case.box]).T
    return ((inputs >= lows) & (inputs <= highs)).all(axis=1) & points.meet_conditions(case, inputs)


def _drawable(values: Floats) -> Floats:
    return np.clip(np.nan_to_num(values), -_DRAWABLE, _DRAWABLE)


@drawing()
def score_picture(classroom: Classroom) -> str:
    """How many students have each final score. It is narrow, so that a phone can show it."""
    counts, picture = list(classroom.distribution().values()), figure(2.4, width=4.8)
    axes, band = picture.subplots(), classroom.total / (len(counts) - 1)
    bars = axes.bar(np.arange(len(counts)) + 0.5, counts, width=0.92, color=YOURS)
    bars[-1].set_color(TARGET)
    axes.bar_label(bars, [str(count or "") for count in counts])
    edges = range(0, len(counts) - 1, 2)
    axes.set_xticks([*edges, len(counts) - 0.5], [*(f"{e * band:g}" for e in edges), "full\nmarks"])
    axes.locator_params("y", integer=True, nbins=5)
    axes.set(xlabel="points", ylabel="students", ylim=(0, 1.15 * max(*counts, 1)))
    return png(picture, dots=220)
