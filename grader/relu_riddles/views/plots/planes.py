"""Pictures of a network with two inputs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.colors import CenteredNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from relu_riddles.model.circuit import Floats
from relu_riddles.proof import points
from relu_riddles.views.figures import FAINT, TARGET, YOURS, figure
from relu_riddles.views.scene import DRAWABLE, Scene, Window, drawable

_LIGHT_BLUE, _LIGHT_RED = "#a9cdea", "#f3b4b4"


class Plane:
    """A grid of points. It reaches the counterexample, if there is one."""

    def __init__(self, scene: Scene, size: int = 121) -> None:
        self.scene, self.size, self.windows = scene, size, _windows(scene)
        self.mesh = np.meshgrid(*(np.linspace(*window, size) for window in self.windows))
        self.points = np.stack([axis.ravel() for axis in self.mesh], axis=1)

    def square(self, values: Floats) -> Floats:
        return values.reshape(self.size, self.size)

    def paint(self, axes: Any, values: Floats, **colours: Any) -> Any:
        extent = (*self.windows[0], *self.windows[1])
        axes.set(xlabel=self.scene.inputs[0], ylabel=self.scene.inputs[1])
        options = {"origin": "lower", "aspect": "auto", "interpolation": "nearest", **colours}
        return axes.imshow(self.square(values), extent=extent, **options)

    def mark_miss(self, axes: Any, output: int) -> list[Any]:
        miss = self.scene.miss
        if not miss or (miss.output or 0) != output or max(map(abs, miss.input)) >= DRAWABLE:
            return []
        return list(axes.plot(*miss.input, "kX", mec="white", ms=11, label="counterexample"))


def _windows(scene: Scene) -> list[Window]:
    at = scene.miss.input if scene.miss else []
    if all(low <= x <= high for x, (low, high) in zip(at, scene.windows, strict=False)):
        return scene.windows
    reach = min(DRAWABLE, 1.5 * max(map(abs, at)))
    return [(-reach, reach)] * 2


def regions(scene: Scene, whose: str) -> Iterator[Figure]:
    """Where the label is not 0, and where the network says so."""
    plane = Plane(scene, 401)
    for output, name in enumerate(scene.outputs):
        picture, wanted = figure(4), scene.targets(plane.points, output)
        axes = picture.add_subplot(title=name if len(scene.outputs) > 1 else "")
        # Floats would find errors at the ties of a network that is right.
        got = drawable(scene.reading(plane.points, output)).round() if scene.miss else wanted
        kinds = np.where((got == wanted) | np.isnan(wanted), np.nan_to_num(got) != 0, 2.0)
        plane.paint(
            axes, kinds, cmap=ListedColormap(["w", _LIGHT_BLUE, _LIGHT_RED]), vmin=0, vmax=2
        )
        labels = np.unique(wanted[~np.isnan(wanted)])
        axes.contour(*plane.mesh, plane.square(wanted), labels[1:] - 0.5, colors=TARGET)
        fired = f"{'is 1' if set(labels) <= {0, 1} else 'is not 0'}"
        legend: list[Any] = [
            Line2D([], [], color=TARGET, label="the target's edge"),
            Patch(color=_LIGHT_BLUE, label=f"{whose if scene.circuit else 'the label'} {fired}"),
            *[Patch(color=_LIGHT_RED, label="wrong")] * bool((kinds == 2).any()),
            *plane.mark_miss(axes, output),
        ]
        picture.legend(handles=legend, loc="outside lower center", ncols=2)
        yield picture


def surfaces(scene: Scene, whose: str) -> Iterator[Figure]:
    """For each output, its surface over the plane, and a map of its error."""
    plane = Plane(scene)
    for output, name in enumerate(scene.outputs):
        picture, wanted = figure(3.6), scene.targets(plane.points, output)
        solid: Any = picture.add_subplot(projection="3d", computed_zorder=False)
        title = f"{whose} (blue) and the target (orange)" if scene.circuit else "the target"
        title = f"{name}: {title}" if len(scene.outputs) > 1 else title
        solid.set(title=title, xlabel=scene.inputs[0], ylabel=scene.inputs[1])
        solid.set_box_aspect(None, zoom=0.9)
        solid.locator_params(nbins=4)
        if scene.circuit:
            z = plane.square(drawable(scene.circuit(plane.points, output)))
            solid.plot_surface(*plane.mesh, z, color=YOURS, alpha=0.65, rcount=40, ccount=40, lw=0)
        spots = points.spread(scene.claim) if np.isnan(wanted).mean() > 0.9 else None
        if spots is None:
            goal = plane.square(wanted)
            solid.plot_wireframe(*plane.mesh, goal, color=TARGET, rcount=8, ccount=8, linewidth=0.8)
        else:  # the target exists at separate points only
            solid.scatter(*spots.T, scene.targets(spots, output), color=TARGET, depthshade=False)
        yield picture
        if scene.circuit:
            yield _errors(plane, output, spots)


def _errors(plane: Plane, output: int, spots: Floats | None) -> Figure:
    scene, picture, at = plane.scene, figure(3.6), plane.points if spots is None else spots
    assert scene.circuit
    axes = picture.add_subplot(title=f"error: {scene.outputs[output]} − target")
    errors = drawable(scene.circuit(at, output)) - scene.targets(at, output)
    # The scale reaches the tolerance, so that noise does not look like error.
    reach = max(np.nan_to_num(abs(errors)).max(), float(scene.claim.tolerance.absolute), 1e-9)
    colours: dict[str, Any] = {"cmap": "RdBu_r", "norm": CenteredNorm(halfrange=reach)}
    if spots is None:
        drawn = plane.paint(axes, errors, **colours)
    else:
        drawn = axes.scatter(at[:, 0], at[:, 1], c=errors, s=100, ec=FAINT, **colours)
        axes.set(xlabel=scene.inputs[0], ylabel=scene.inputs[1])
    picture.colorbar(drawn, ax=axes)
    if marks := plane.mark_miss(axes, output):
        picture.legend(handles=marks, loc="outside lower center")
    return picture
