"""The messages between the grader and a child: a length, then JSON. No reply is trusted."""

import math
import socket
import struct

import msgspec
from msgspec import Struct

from relu_riddles.circuit import Circuit
from relu_riddles.program import Program
from relu_riddles.report import Finding
from relu_riddles.settings import Limits

HEADER = struct.Struct("!I")
# Exact arithmetic takes as long as its numbers are: one weight, and all on a path together.
WEIGHT_BITS = 4096
PATH_BITS = 2**17


class Start(Struct, frozen=True):
    """With `readable` None the child is not confined."""

    program: Program
    builder: str
    defaults: dict[str, int]
    inputs: int
    limits: Limits
    scratch: str
    readable: list[str] | None
    listable: list[str]


class Request(Struct, frozen=True):
    """Build one network, and run torch's own forward pass on `points`.

    The last three fields serve advice only.
    """

    arguments: dict[str, int]
    points: list[list[float]]
    seconds: float = 0
    seed: int = 0
    transpose: bool = False
    fingerprint: bool = False


class Loading(Struct, frozen=True, tag=True):
    """The child is about to run this step of the script, or with None has run them all."""

    step: int | None


class Built(Struct, frozen=True, tag=True):
    circuit: Circuit
    outputs: list[float | None]
    trained: bool = False
    drew_while_loading: bool = False
    fingerprints: dict[str, str] = {}
    notes: list[str] = []
    printed: str = ""


class Refused(Struct, frozen=True, tag=True):
    """After a `fatal` refusal the child is not asked again."""

    finding: Finding
    fatal: bool = False
    notes: list[str] = []
    printed: str = ""


class Refusal(Exception):
    """There is no network to judge, and the student is told why."""

    def __init__(self, cause: str, advice: str = "", kind: str = "") -> None:
        super().__init__(cause)
        self.finding = Finding(cause, advice, kind)


Reply = Loading | Built | Refused
_decode = msgspec.json.Decoder(Reply).decode


def send(channel: socket.socket, message: Struct) -> None:
    channel.sendall(framed(message))


def framed(message: Struct) -> bytes:
    body = msgspec.json.encode(message)
    return HEADER.pack(len(body)) + body


def largest_reply(limits: Limits) -> int:
    return 2**20 + 64 * limits.weights + 16_000 * limits.output_kb


def forged(why: str) -> Refusal:
    return Refusal(
        f"Your code sent the grader a forged or damaged reply ({why}).",
        "Return the network from the builder, and write to no file descriptor of the grader's.",
        "forged reply",
    )


def decode_reply(body: bytes, inputs: int, limits: Limits) -> Reply:
    try:
        reply: Reply = _decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise forged("it is not in the grader's format") from error
    if isinstance(reply, Built):
        _check_circuit(reply.circuit, inputs, limits)
    return reply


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


def _check_circuit(circuit: Circuit, inputs: int, limits: Limits) -> None:
    """Hold a circuit to all that the provers assume of it."""
    if circuit.inputs != inputs:
        raise forged("it has the wrong number of inputs")
    check_size(circuit.neuron_count, circuit.weight_count, limits)
    forms = [*(neuron.z for neuron in circuit.neurons), circuit.head]
    checked = list(enumerate(forms, circuit.first_neuron))
    for known, form in checked + ([(2, circuit.squash)] if circuit.squash else []):
        terms = form.terms
        if form.scale <= 0 or (terms and not 0 <= min(terms) <= max(terms) < known):
            raise forged("it is not a network")
        if not all(terms.values()):
            raise forged("it lists a weight of zero")
        if form.bits > WEIGHT_BITS:
            raise too_precise()
    if not all(math.isfinite(neuron.leak) for neuron in circuit.neurons):
        raise forged("a weight is not finite")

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
