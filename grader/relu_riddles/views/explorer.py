"""The explorer's data: a network, and what the checks ask of it. Its script is in templates/."""

import json
from typing import Any

from relu_riddles.common.text import assignments
from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.blueprint import Unit
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim, Piece, Span
from relu_riddles.model.riddle import Arguments, Check, Riddle
from relu_riddles.model.targets import Cycle, Product, Target
from relu_riddles.views.html import render
from relu_riddles.views.scene import Scene

SCRIPTS = [
    f"explorer/{name}.js"
    for name in (
        "network",
        "claims",
        "code",
        "elements",
        "diagram",
        "plots",
        "controls",
        "explorer",
    )
]
_MOST_NEURONS = 64
_MOST_CALLS = 200
_LARGEST = 1e30  # of a weight. float32 ends soon after, and the builder's code would not run.
_KINDS = {
    Unit.RELU: ["relu"],
    Unit.KINKS: ["relu", "abs", "leaky_relu"],
    Unit.STEPS: ["step ≥", "step >"],
    Unit.SIGMOID: ["sigmoid"],
}


def play_page(riddle: Riddle, inline: bool = False) -> str:
    """The explorer on a blank network."""
    scene = explorer_data(Scene.of(riddle, None), inline)
    title = f"{riddle.id}: {riddle.title}"
    return render("play.html", SCRIPTS, title=title, inline=inline, riddle=riddle, scene=scene)


def explorer_data(scene: Scene, in_notebook: bool) -> str:
    """The scene as JSON, or "" if its network is too large for the explorer."""
    riddle, circuit = scene.riddle, scene.circuit or _blank(scene)
    start = _start(scene)
    if circuit.neuron_count > _MOST_NEURONS or len(start) > _MOST_CALLS:
        return ""
    network = _network(circuit.unfolded, scene)
    weights = (weight for unit in network["neurons"] + network["heads"] for weight in unit["sum"])
    if max(map(abs, weights)) > _LARGEST:
        return ""
    data = {
        "network": network,
        "claim": _claim(scene.claim),
        "windows": [] if riddle.is_cell else scene.windows,
        "input": start,
        "kinds": list(dict.fromkeys(k for u in _KINDS if u in riddle.units for k in _KINDS[u])),
        "checks": [_check(check, scene) for check in riddle.checks],
        "signature": f"{riddle.builder}({assignments(riddle.parameters).replace(' = ', '=')})",
        "prover": f"check({riddle.builder})" if in_notebook else "“riddles check”",
        "remark": _remark(scene),
    }
    return json.dumps(data, separators=(",", ":"))


def _remark(scene: Scene) -> str:
    if not scene.arguments:
        return ""
    return (
        f"This is one fixed network, for {assignments(scene.arguments)}. For the checks that try "
        "other values, change the copied code so that it works out its weights from the arguments."
    )


def _blank(scene: Scene) -> Circuit:
    state = (0.0,) * scene.riddle.is_cell
    heads = (Affine({}),) * (len(scene.outputs) + len(state))
    return Circuit(len(scene.inputs) + len(state), (), heads, initial_state=state)


def _start(scene: Scene) -> list[Any]:
    """The counterexample, or else an input in the middle of the picture."""
    if scene.claim.machine:
        return scene.sequence()
    if scene.miss:
        return scene.miss.input
    return [round((low + high) / 2) for low, high in scene.windows]


def _network(circuit: Circuit, scene: Scene) -> dict[str, Any]:
    size = circuit.neuron_indices.stop
    return {
        "inputs": scene.inputs,
        "outputs": scene.outputs,
        "initial": circuit.initial_state,
        "neurons": [
            {"kind": neuron.kind_with_tie, "leak": neuron.leak or 0.5, "sum": _sum(neuron.z, size)}
            for neuron in circuit.neurons
        ],
        "heads": [{"sum": _sum(head, size)} for head in circuit.heads],
    }


def _sum(form: Affine, size: int) -> list[float]:
    return [nearest_float(form.coefficient(index)) or 0 for index in range(size)]


def _check(check: Check, scene: Scene) -> dict[str, Any]:
    """A check, on the scene's arguments, on its examples and at the ends of its ranges."""
    riddle = scene.riddle
    ends = [{name: values[end] for name, values in check.ranges.items()} for end in (0, -1)]
    given = [*[scene.arguments] * riddle.tries(check, scene.arguments), *check.examples]
    given += ends if check.ranges else []
    distinct = {str(whole): whole for whole in ({**riddle.parameters, **own} for own in given)}
    instances = [_instance(check, arguments, scene) for arguments in distinct.values()]
    return {"name": check.name, "needs": check.needs, "skips": check.skips, "instances": instances}


def _instance(check: Check, arguments: Arguments, scene: Scene) -> dict[str, Any]:
    fits = scene.riddle.blueprint(arguments) == scene.riddle.blueprint(scene.arguments)
    return {
        "setting": "" if arguments == scene.arguments else assignments(arguments),
        "claim": _claim(check.claim(**arguments)) if fits else None,
        "neurons": check.neurons_allowed(arguments),
        "depth": check.depth_allowed(arguments),
    }


def _claim(claim: Claim) -> dict[str, Any]:
    absolute, relative, strict, rounding = claim.tolerance
    tolerance = {
        "absolute": float(absolute),
        "relative": float(relative),
        "strict": strict,
        "rounding": rounding,
    }
    moves = claim.machine and [
        [
            {"symbol": symbol, "outputs": list(map(float, move.outputs)), "state": move.state}
            for symbol, move in row.items()
        ]
        for row in claim.machine.moves
    ]
    boxes = [list(map(_span, box)) for box in dict.fromkeys(case.box for case in claim.cases)]
    return {
        "tolerance": tolerance,
        "boxes": boxes,
        "pieces": list(map(_piece, claim.pieces)),
        "moves": moves,
    }


def _span(span: Span) -> dict[str, Any]:
    low, high = (None if end is None else float(end) for end in (span.low, span.high))
    return {"low": low, "high": high, "whole": span.whole}


def _piece(piece: Piece) -> dict[str, Any]:
    size = 1 + len(piece.box)
    # In whole numbers, so that floats do not move a point off its wall.
    walls = [
        {"sum": _sum(Affine(wall.form.terms), size), "strict": wall.strict} for wall in piece.where
    ]
    box, target = list(map(_span, piece.box)), _target(piece.target, size)
    return {"output": piece.output, "box": box, "walls": walls, "target": target}


def _target(target: Target, size: int) -> dict[str, Any]:
    if isinstance(target, Cycle):
        return {"sum": _sum(target.of, size), "labels": list(map(float, target.labels))}
    if isinstance(target, Product):
        return {
            "sum": _sum(target.rest, size),
            "factors": [_sum(form, size) for form in target[:2]],
        }
    return {"sum": _sum(target, size)}
