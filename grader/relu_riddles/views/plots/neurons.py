"""What each neuron of a network puts out."""

from math import ceil

import numpy as np

from relu_riddles.views.figures import YOURS, drawing, figure, png
from relu_riddles.views.plots.planes import Plane
from relu_riddles.views.scene import Scene, drawable

_PANELS = 12


@drawing()
def neuron_picture(scene: Scene) -> str | None:
    """Draw the neurons along one input, over the plane of two, or along a cell's sequence."""
    assert scene.circuit
    circuit, cell = scene.circuit, scene.claim.machine
    every = circuit.neuron_indices
    if not (shown := every[:: ceil(len(every) / _PANELS) or 1]):
        return None
    plane = Plane(scene) if circuit.inputs == 2 and not cell else None
    if cell:
        inputs = circuit.unrolled([scene.sequence()])[0]
    elif plane:
        inputs = plane.points
    elif circuit.inputs == 1:
        inputs = np.linspace(*scene.windows[0], 1201)[:, None]
    else:
        return None
    values, rows = drawable(circuit.trace(inputs)), ceil(len(shown) / 2)
    picture = figure(0.3 + (1.7 if plane else 1.3) * rows)
    for place, index in enumerate(shown, 1):
        name = f"{circuit.name(index)}: {circuit.neuron(index).kind}"
        axes = picture.add_subplot(
            rows, 2, place, title=name + " (0 here)" * (not values[index].any())
        )
        if plane:
            picture.colorbar(plane.paint(axes, values[index], cmap="Blues"), ax=axes)
        elif cell:
            axes.plot(np.arange(1, len(inputs) + 1), values[index], ".-", color=YOURS, lw=0.8)
            axes.set_xlabel("call")
        else:
            axes.plot(inputs[:, 0], values[index], color=YOURS)
            axes.set_xlabel(scene.inputs[0])
        axes.locator_params(axis="x", nbins=3, integer=bool(cell))
    if len(shown) < len(every):
        picture.suptitle(f"{len(shown)} of {len(every):,} neurons", fontsize=10)
    return png(picture)
