"""A network as nodes and weighted arrows, or as a row of layers if it is too large for that."""

from collections.abc import Sequence
from typing import Any

from relu_riddles.common.text import counted, number
from relu_riddles.lab.formula import neuron_name
from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.circuit import Circuit
from relu_riddles.views.figures import FAINT, WRONG, YOURS, drawing, figure, png

_MOST_WEIGHTS, _MOST_LAYERS, _MOST_ABREAST = 48, 7, 6
_BOXES = 7
_OUTPUT = -1

Place = tuple[float, float]


@drawing()
def diagram(circuit: Circuit, inputs: Sequence[str]) -> str:
    columns = [list(range(1, circuit.first_neuron)), *circuit.layers, [_OUTPUT]]
    tallest = max(map(len, columns))
    small = circuit.weight_count <= _MOST_WEIGHTS and len(circuit.layers) <= _MOST_LAYERS
    if not small or tallest > _MOST_ABREAST:
        return _summary(circuit, inputs)

    places = {
        index: (float(x), (len(column) - 1) / 2 - row)
        for x, column in enumerate(columns)
        for row, index in enumerate(column)
    }
    forms = {i: circuit.neuron(i).z for layer in circuit.layers for i in layer} | {
        _OUTPUT: circuit.head
    }
    skips = any(places[t][0] - places[s][0] > 1 for t, f in forms.items() for s in f.terms if s)
    room = 1.15 if skips else 0.45
    picture = figure(0.3 + 1.15 * (tallest - 1 + 2 * room))
    axes = picture.add_subplot()
    axes.set(
        xlim=(-0.4, len(columns) - 0.6), ylim=((1 - tallest) / 2 - room, (tallest - 1) / 2 + room)
    )
    axes.axis("off")
    for target, form in forms.items():
        for source in filter(None, form.terms):
            weight = nearest_float(form.coefficient(source))
            _arrow(axes, places[source], places[target], weight, len(columns))
    for index, place in places.items():
        label = inputs[index - 1] if index not in forms else _label(circuit, index, forms[index])
        dead = index in forms and index != _OUTPUT and index not in circuit.connected
        frame = {"boxstyle": "round,pad=0.45", "fc": "white", "ec": FAINT if dead else "#333"}
        axes.text(*place, label, ha="center", va="center", bbox=frame, color=frame["ec"], size=8.5)
    return png(picture)


def _label(circuit: Circuit, index: int, form: Affine) -> str:
    bias = f"bias {_short(nearest_float(form.coefficient(0)))}"
    if index != _OUTPUT:
        leak = circuit.neuron(index).leak
        kind = {0.0: "relu", -1.0: "abs"}.get(leak, f"leaky {_short(leak)}")
        return f"{neuron_name(circuit, index)}: {kind}\n{bias}"
    if (squash := circuit.squash) is None:
        return f"output\n{bias}"
    shift, gain = (nearest_float(squash.coefficient(i)) for i in (0, 1))
    scaled = "" if (shift, gain) == (0, 1) else f"\nthen × {_short(gain)} + {_short(shift)}"
    return f"output: sigmoid\n{bias}{scaled}"


def _arrow(axes: Any, start: Place, end: Place, weight: float, columns: int) -> None:
    """Draw one weight. A skip connection bows around the layers, above and below by turns."""
    (x0, y0), (x1, y1) = start, end
    side = 1 if y0 > 0 or (y0 == 0 and x0 % 2 == 0) else -1
    bow = 0 if x1 - x0 == 1 else side * (0.45 + 0.6 * (x1 - x0 - 1) / (columns - 2))

    def at(share: float) -> Place:
        return x0 + (x1 - x0) * share, y0 + (y1 - y0) * share + 4 * bow * share * (1 - share)

    colour = YOURS if weight > 0 else WRONG
    axes.plot(
        *zip(*(at(step / 40) for step in range(41)), strict=True), color=colour, lw=1.1, zorder=1
    )
    frame = {"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none"}
    # Arrows that cross do so in the middle, so the label of a slanting one goes before it.
    where = at(0.5 if bow or y0 == y1 else 0.38)
    axes.text(*where, _short(weight), ha="center", va="center", color=colour, bbox=frame, size=8.5)


def _summary(circuit: Circuit, inputs: Sequence[str]) -> str:
    boxes = [counted(len(layer), "neuron") for layer in circuit.layers]
    if len(boxes) > _BOXES - 2:
        boxes[2:-2] = [f"{len(boxes) - 4:,} more layers"]
    boxes = [", ".join(inputs), *boxes, "output" if circuit.squash is None else "sigmoid"]
    picture = figure(1.1)
    axes = picture.add_subplot()
    axes.axis("off")
    axes.plot([0, len(boxes) - 1], [0, 0], color=FAINT)
    for x, label in enumerate(boxes):
        frame = {"boxstyle": "round,pad=0.5", "fc": "white", "ec": "#333"}
        axes.text(x, 0, label, ha="center", va="center", bbox=frame)
    size = (
        f"{counted(circuit.neuron_count, 'neuron')} and {counted(circuit.weight_count, 'weight')}"
    )
    axes.set(title=f"{size}: too many to draw one by one", xlim=(-0.5, len(boxes) - 0.5))
    return png(picture)


def _short(value: float) -> str:
    return number(value, 5 if abs(value) >= 100 else 3) if abs(value) < 1e9 else f"{value:.3g}"
