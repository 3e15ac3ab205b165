"""The limits on the size of a network, which capture and the grader both enforce."""

import math

from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

# Exact arithmetic takes as long as its numbers are: one weight, and all on a path together.
WEIGHT_BITS = 4096
PATH_BITS = 2**17


def check_size(neurons: int, weights: int, limits: Limits) -> None:
    if neurons > limits.neurons:
        cause = f"The network passes the limit of {limits.neurons:,} neurons."
    elif weights > limits.weights:
        cause = f"The network passes the limit of {limits.weights:,} non-zero weights."
    else:
        return
    raise Refusal(cause, "Look for a construction that grows more slowly.", "network too large")


def too_precise() -> Refusal:
    return Refusal(
        "Multiplied out exactly, the network's weights pass the limit on their length "
        f"({WEIGHT_BITS:,} bits each, {PATH_BITS:,} along a path).",
        "Use fewer layers in a row, or simpler weights.",
        "network too large",
    )


def check_path_length(circuit: Circuit) -> None:
    # The provers' common denominator divides the product of each layer's.
    bits = 0
    for layer in circuit.layers:
        neurons = [circuit.neuron(index) for index in layer]
        bits += max(n.z.bits + int(abs(n.leak)).bit_length() for n in neurons)
        common = 1
        for neuron in neurons:
            common = math.lcm(common, neuron.z.scale * neuron.leak.as_integer_ratio()[1])
            if bits + common.bit_length() > 2 * PATH_BITS:
                raise too_precise()
        bits += common.bit_length()
