"""Why gradient descent got stuck, as far as the trained network shows it."""

from collections.abc import Sequence

from relu_riddles.common.text import counted
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.neuron import Activation


def why_stuck(circuit: Circuit, examples: Floats) -> str:
    """Say which ReLUs bend the function on the examples. The others are dead, or always fire."""
    fires = circuit.trace(examples) > 0
    relus = [i for i in circuit.neuron_indices if circuit.neuron(i).activation is Activation.KINK]
    dead = [index for index in relus if not fires[index].any()]
    for depth, layer in enumerate(circuit.layers, 1):
        if set(layer) <= set(dead):
            return (
                f"All of layer {depth} is dead ({_names(circuit, layer)}): it gives 0 on every "
                "example, so no gradient passes it."
            )
    straight = [index for index in relus if fires[index].all()]
    bending = len(relus) - len(dead) - len(straight)
    facts = [f"{bending} of {counted(len(relus), 'ReLU')} switch on and off among the examples."]
    if dead:
        facts.append(f"Dead, and so without a gradient: {_names(circuit, dead)}.")
    if straight:
        facts.append(f"Always on, and so just a straight line: {_names(circuit, straight)}.")
    return " ".join(facts) if relus else ""


def _names(circuit: Circuit, indices: Sequence[int]) -> str:
    return ", ".join(map(circuit.name, indices[:8])) + ", ..." * (len(indices) > 8)
