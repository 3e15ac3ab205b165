"""Pictures that list single inputs: a truth table, and the trace of a cell."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from relu_riddles.common.text import number
from relu_riddles.views.figures import TARGET, WRONG, YOURS, figure
from relu_riddles.views.scene import Scene, drawable

_CALLS = 48
_STATE_LINES = 4


def truth_table(scene: Scene, whose: str) -> Iterator[Figure]:
    examples, names, miss = scene.examples(), scene.inputs, scene.miss
    joined = len(names) > 4
    heading = [f"{names[0]} … {names[-1]}"] if joined else list(names)
    for name in scene.outputs:
        heading += ["target", name if len(scene.outputs) > 1 else whose][: 1 + bool(scene.circuit)]
    rows, wrong = [], []
    for point in examples:
        cells = [number(x, 3) for x in point]
        rows.append([("" if scene.on_bits else ", ").join(cells)] if joined else cells)
        wrong.append(bool(miss and list(point) == miss.input) or scene.is_wrong_at(point))
        for output in range(len(scene.outputs)):
            (wanted,) = scene.targets(point[None], output)
            rows[-1].append("" if np.isnan(wanted) else number(wanted, 3))
            if scene.circuit:
                (got,) = drawable(scene.reading(point, output))
                rows[-1].append(number(got, 3))
    picture = figure(0.7 + 0.2 * (len(rows) + 1))
    axes = picture.add_subplot()
    axes.axis("off")
    whole = scene.on_bits and len(rows) == 2 ** len(names)
    axes.set_title(("every input" if whole else "some inputs") + ", wrong ones in red" * any(wrong))
    widths = [4.0 + max(len(row[i]) for row in [heading, *rows]) for i in range(len(heading))]
    table = axes.table([heading, *rows], colWidths=widths, cellLoc="center", bbox=(0, 0, 1, 1))  # type: ignore[arg-type]
    for (row, _), cell in table.get_celld().items():
        cell.set(edgecolor="#e1e5e9", facecolor="#fbe0e0" if row and wrong[row - 1] else "white")
        cell.set_text_props(weight="normal" if row else "bold")
    yield picture


def trace(scene: Scene, whose: str) -> Iterator[Figure]:
    """A cell's inputs, outputs and state, call by call. Of a long sequence, the end is shown."""
    assert scene.claim.machine
    circuit, sequence = scene.circuit, scene.sequence()
    calls = np.arange(1, len(sequence) + 1)[-_CALLS:]
    wanted = np.array(list(scene.claim.machine.run(list(map(tuple, sequence)))), float)[-_CALLS:]
    heights = [0.22 * len(scene.inputs) + 0.1, *[1.2] * len(scene.outputs)]
    heights += [1.2] * bool(circuit and circuit.initial_state)
    picture = figure(sum(heights) + 1)
    top, *panels = picture.subplots(len(heights), sharex=True, height_ratios=heights)
    for row, values in enumerate(np.array(sequence)[-_CALLS:].T):
        for call, value in zip(calls, values, strict=True):
            top.text(call, -row, value, ha="center", va="center", size=min(9, 300 / len(calls)))
    top.set_yticks(-np.arange(len(scene.inputs)), scene.inputs)
    top.set(ylim=(0.5 - len(scene.inputs), 0.5), xlim=(calls[0] - 0.7, calls[-1] + 0.7))
    top.set_frame_on(False)
    top.tick_params(length=0)
    for axes, name, targets in zip(panels, scene.outputs, wanted.T, strict=False):
        axes.plot(calls, targets, "o", color=TARGET, ms=8, alpha=0.6, label="target")
        axes.set_ylabel(name)
        axes.margins(y=0.15)
    if circuit:
        values = drawable(circuit.trace(circuit.unrolled([sequence])[0][-_CALLS:]))
        heads = values[circuit.neuron_indices.stop :]
        for axes, got in zip(panels, heads[: circuit.outputs], strict=False):
            axes.plot(calls, got, ".-", color=YOURS, linewidth=0.8, label=whose)
        for name, state in list(zip(circuit.state_names, heads[circuit.outputs :], strict=True))[
            :_STATE_LINES
        ]:
            panels[-1].plot(calls, state, ".-", linewidth=0.8, label=name)
            panels[-1].set_ylabel("new state")
        if len(circuit.initial_state) > 1:
            panels[-1].legend(
                fontsize=7, ncols=_STATE_LINES, loc="upper center", bbox_to_anchor=(0.5, 1.25)
            )
    if miss := scene.miss:
        got = drawable(np.array([miss.got]))
        panels[miss.output or 0].plot(calls[-1], got, "X", color=WRONG, ms=9, label="wrong")
    panels[-1].set_xlabel("call")
    panels[-1].locator_params("x", integer=True, min_n_ticks=1)
    picture.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    yield picture
