"""A network as nodes and weighted arrows from the top down, or as its layers if it is large."""

from collections.abc import Callable
from functools import partial
from typing import Any

from relu_riddles.common.text import counted, number
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.neuron import Neuron
from relu_riddles.views.figures import FAINT, WRONG, YOURS, drawing, figure, png
from relu_riddles.views.scene import Scene

_MOST_WEIGHTS, _MOST_LAYERS, _MOST_ABREAST = 30, 7, 5
_BOXES = 5

Place = tuple[float, float]


@drawing()
def diagram(scene: Scene) -> str:
    assert scene.circuit
    circuit = scene.circuit
    names = scene.riddle.variable_names(circuit, scene.arguments)
    names += scene.riddle.head_names(circuit, scene.arguments)
    heads = dict(enumerate(circuit.heads, circuit.neuron_indices.stop))
    rows = [list(range(1, circuit.first_neuron)), *circuit.layers, list(heads)]
    small = circuit.weight_count <= _MOST_WEIGHTS and len(circuit.layers) <= _MOST_LAYERS
    if not small or max(map(len, rows)) > _MOST_ABREAST:
        return _summary(circuit, [[names[index] for index in row] for row in rows])

    places = {
        index: ((column + 0.5) / len(row) * 2 - 1, -float(depth))
        for depth, row in enumerate(rows)
        for column, index in enumerate(row)
    }
    forms = {index: circuit.neuron(index).z for index in circuit.neuron_indices} | heads
    picture = figure(
        0.7 + (1.5 if circuit.weight_count > 4 * len(rows) else 1.05) * (len(rows) - 1)
    )
    axes = picture.add_subplot(xlim=(-1.2, 1.2), ylim=(0.72 - len(rows), 0.2))
    axes.axis("off")
    nodes, labels = list(places.values()), list(places.values())
    for target, form in forms.items():
        for source in filter(None, form.terms):
            weight = nearest_float(form.coefficient(source))
            _arrow(axes, _route(places[source], places[target], nodes), weight, labels)
    for index, place in places.items():
        label, is_neuron = names[index], index in circuit.neuron_indices
        if is_neuron:
            label += f": {_kind(circuit.neuron(index))}"
        if index in forms:
            label += f"\nbias {_short(nearest_float(forms[index].coefficient(0)))}"
        colour = FAINT if is_neuron and index not in circuit.connected else "#333"
        frame = {"boxstyle": "round,pad=0.35", "fc": "white", "ec": colour}
        axes.text(*place, label, ha="center", va="center", bbox=frame, color=colour, size=8.5)
    return png(picture)


def _kind(neuron: Neuron) -> str:
    return f"leaky {_short(neuron.leak)}" if neuron.kind == "leaky_relu" else neuron.kind_with_tie


def _route(start: Place, end: Place, nodes: list[Place]) -> Callable[[float], Place]:
    """A way from one node to another. A skip connection bows around the nodes between them."""
    (x0, y0), (x1, y1) = start, end

    def at(share: float, bow: float) -> Place:
        return x0 + (x1 - x0) * share + 4 * bow * share * (1 - share), y0 + (y1 - y0) * share

    def clearance(bow: float) -> float:
        passed = (abs(at((y - y0) / (y1 - y0), bow)[0] - x) for x, y in nodes if y1 < y < y0)
        return min([0.3 + 0.12 * (y0 - y1), *passed]) - 9 * (abs(at(0.5, bow)[0]) > 1.1)

    side = 1 if x0 > 0 or (x0 == 0 and y0 % 2 == 0) else -1
    bows = [sign * tenths / 10 for tenths in range(12) for sign in (side, -side)]
    return partial(at, bow=max(bows, key=clearance))


def _arrow(axes: Any, at: Callable[[float], Place], weight: float, labels: list[Place]) -> None:
    """Draw one weight, with its label as far as it can be from the `labels` so far."""

    def room(spot: Place) -> float:
        return min(0.4, *(max(abs(spot[0] - x), 2 * abs(spot[1] - y)) for x, y in labels))

    # A negative weight differs in its colour, its dashes and a bold minus sign.
    colour, dashes, bold = (YOURS, "-", "normal") if weight > 0 else (WRONG, "--", "bold")
    line = zip(*(at(part / 40) for part in range(41)), strict=True)
    axes.plot(*line, color=colour, linestyle=dashes, lw=1.1, zorder=1)
    labels.append(max(map(at, (0.5, 0.4, 0.6, 0.3, 0.68)), key=room))
    frame = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": "none" if weight > 0 else WRONG}
    style = {"ha": "center", "va": "center", "color": colour, "weight": bold, "size": 9}
    axes.text(*labels[-1], _short(weight), bbox=frame, **style)


def _summary(circuit: Circuit, rows: list[list[str]]) -> str:
    boxes = [", ".join(row) if len(row) <= 4 else f"{row[0]}, …, {row[-1]}" for row in rows]
    for depth, row in enumerate(rows[1:-1], 1):
        boxes[depth] = f"{counted(len(row), 'neuron')}: {boxes[depth]}"
    if len(boxes) > _BOXES + 2:
        boxes[3:-3] = [f"{len(boxes) - 6:,} more layers"]
    picture = figure(0.5 + 0.45 * len(boxes))
    axes = picture.add_subplot(ylim=(0.5 - len(boxes), 0.5))
    axes.axis("off")
    axes.plot([0, 0], [0, 1 - len(boxes)], color=FAINT)
    for depth, label in enumerate(boxes):
        frame = {"boxstyle": "round,pad=0.4", "fc": "white", "ec": "#333"}
        axes.text(0, -depth, label, ha="center", va="center", bbox=frame)
    size = f"{counted(circuit.neuron_count, 'neuron')}, {counted(circuit.weight_count, 'weight')}"
    axes.set_title(f"{size}: too many to draw")
    return png(picture)


def _short(value: float) -> str:
    text = number(value, 5 if abs(value) >= 100 else 3) if abs(value) < 1e9 else f"{value:.3g}"
    return text.replace("-", "−")
