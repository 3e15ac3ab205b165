"""A circuit and its claims for the explorer."""

from fractions import Fraction
from itertools import chain
from typing import Any

from relu_riddles.model.affine import Affine
from relu_riddles.model.blueprint import Unit
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.proof import points
from relu_riddles.views.explorer.targets import exact, sample_points, targets_data, weights_of
from relu_riddles.views.scene import DRAWABLE, Scene

_MOST_NEURONS = 64
_MOST_CALLS = 200
_LARGEST = 1e30  # of a weight. float32 ends soon after, and the builder's code would not run.
_KINDS = {
    Unit.RELU: ["relu"],
    Unit.KINKS: ["relu", "abs", "leaky_relu"],
    Unit.STEPS: ["step ≥", "step >"],
    Unit.SIGMOID: ["sigmoid"],
}


def data(scene: Scene) -> dict[str, Any] | None:
    """None if the network is too large, or if no code could hold its numbers."""
    circuit = scene.reading if scene.circuit else _blank(scene)
    forms = [*(neuron.z for neuron in circuit.neurons), *circuit.heads]
    weights = (form.coefficient(index) for form in forms for index in form.terms)
    if circuit.neuron_count > _MOST_NEURONS or not all(map(_fits_in_code, weights)):
        return None
    allowed = (kinds for unit, kinds in _KINDS.items() if unit in scene.riddle.units)
    return {
        "start": {
            "network": _network(circuit, scene),
            "checkName": scene.check,
            "input": _failing_input(scene) or _sample_input(scene),
            "windows": [] if scene.claim.machine else scene.windows,
        },
        "startsAtMiss": bool(_failing_input(scene)),
        "kinds": list(dict.fromkeys(chain.from_iterable(allowed))),
    }


def claim_data(claim: Claim, scene: Scene) -> dict[str, Any]:
    """A claim, with the inputs that the grader would try first."""
    if claim.machine:
        inputs = points.sequences(claim.machine, 4, _MOST_CALLS).astype(int).tolist()
    else:
        inputs = sample_points(claim)
    inputs += filter(None, [_failing_input(scene)])
    return targets_data(claim.tolerance, claim.pieces, claim.machine) | {"points": inputs}


def _fits_in_code(weight: Fraction) -> bool:
    """Whether it is a sum of floats that is divided by one float. See code.js."""
    bottom = weight.denominator
    return abs(weight) <= _LARGEST and bottom < 2**1000 and bottom // (bottom & -bottom) < 2**53


def _blank(scene: Scene) -> Circuit:
    state = (0.0,) * scene.riddle.is_cell
    heads = (Affine({}),) * (len(scene.outputs) + len(state))
    return Circuit(len(scene.inputs) + len(state), (), heads, initial_state=state)


def _failing_input(scene: Scene) -> list[Any] | None:
    """The counterexample, if there is one that the page can show."""
    if not (miss := scene.miss):
        return None
    if scene.claim.machine:
        return miss.input if len(miss.input) <= _MOST_CALLS else None
    point = scene.failing_input
    return exact(point) if max(map(abs, point)) < DRAWABLE else None


def _sample_input(scene: Scene) -> list[Any]:
    if scene.claim.machine:
        return scene.sequence()[:12]
    return [round((low + high) / 2) for low, high in scene.windows]


def _network(circuit: Circuit, scene: Scene) -> dict[str, Any]:
    size = circuit.neuron_indices.stop
    return {
        "inputs": scene.inputs,
        "outputs": scene.outputs,
        # Code holds these two only as floats.
        "initial": exact(map(float, circuit.initial_state)),
        "neurons": [
            {
                "kind": neuron.kind_with_tie,
                "leak": str(Fraction(float(neuron.leak) or 0.5)),
                "sum": weights_of(neuron.z, size),
            }
            for neuron in circuit.neurons
        ],
        "heads": [{"sum": weights_of(head, size)} for head in circuit.heads],
    }
