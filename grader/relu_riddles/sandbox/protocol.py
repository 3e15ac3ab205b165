"""The messages between the grader and a child: a length, then JSON. No reply is trusted."""

import math
import os
import socket
import struct
from array import array
from collections.abc import Callable
from typing import BinaryIO, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from relu_riddles.model.blueprint import MOST_STATE, Blueprint, Tensors
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Finding, Kind, Refusal, too_precise
from relu_riddles.model.graph import Weights
from relu_riddles.model.program import Program
from relu_riddles.model.settings import Limits
from relu_riddles.model.size import WEIGHT_BITS, check_size
from relu_riddles.model.trial import Observations, Trial

T = TypeVar("T")

HEADER = struct.Struct("!I")
NO_CIRCUIT = Circuit(0, (), ())


class Confinement(NamedTuple):
    """The paths that a confined child may read whole, and the folders that it may only list.

    Where Landlock is missing, root can run the child as another `user`, whom the permissions of
    the files then keep out.
    """

    readable: list[str]
    listable: list[str]
    user: int | None = None


class Start(Struct, frozen=True):
    """The first message to a child. Without a `confinement`, it runs with no guards.

    It is timed `by_the_clock` where the system does not show whether a process sleeps.
    """

    limits: Limits
    scratch: str
    confinement: Confinement | None
    by_the_clock: bool


class Load(Struct, frozen=True, tag=True):
    """Forget any earlier program. The requests from now on are for this one's `builder`."""

    program: Program
    builder: str
    defaults: dict[str, int]


class Request(Struct, frozen=True, tag=True):
    """Build one network, and run torch's own forward pass on `points`.

    A `thorough` build tries many sizes of batch. The last two fields serve advice only.
    """

    arguments: dict[str, int]
    blueprint: Blueprint
    points: list[list[float]]
    seconds: float = 0
    thorough: bool = False
    seed: int = 0
    trial: Trial = Trial()


class LoadingReply(Struct, frozen=True, tag=True):
    """The child is about to run this statement of this passage, or with None has run them all.

    The last one says whether the program is `tame`: it can leave nothing behind in the process.
    """

    passage: int | None
    statement: int | None = None
    line: int = 0
    tame: bool = False


class NetworkReply(Struct, frozen=True, tag=True):
    """The network for one request, and torch's own `outputs` at its points.

    For a fixed architecture, it has only the `weights`.
    """

    circuit: Circuit
    outputs: list[list[float | None]]
    seen: Observations = Observations()
    student: str = ""
    ids_asked: list[str] = []
    weights: Weights = {}
    notes: list[str] = []
    printed: str = ""


class RefusalReply(Struct, frozen=True, tag=True):
    """Why there is no network. After a `fatal` one, the child is not asked again."""

    finding: Finding
    fatal: bool = False
    notes: list[str] = []
    printed: str = ""


Order = Load | Request
Reply = LoadingReply | NetworkReply | RefusalReply
_decode = msgspec.json.Decoder(Reply).decode
decode_start: Callable[[bytes], Start] = msgspec.json.Decoder(Start).decode
decode_order: Callable[[bytes], Order] = msgspec.json.Decoder(Order).decode


def send(channel: socket.socket, message: object) -> None:
    channel.sendall(framed(message))


def receive(inbox: BinaryIO, decode: Callable[[bytes], T]) -> T:
    """Read the grader's next message, or end this child if the grader has gone."""
    if len(header := inbox.read(HEADER.size)) < HEADER.size:
        os._exit(0)
    return decode(inbox.read(HEADER.unpack(header)[0]))


def framed(message: object) -> bytes:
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


def crash(how: str) -> Refusal:
    advice = "Look for ctypes, signals or a very deep recursion."
    return Refusal(f"Your code crashed the Python process: {how}.", advice, "crash")


def out_of_memory(limits: Limits) -> Refusal:
    cause = f"Your code passed the memory limit of {limits.memory_mib:,} MiB."
    return Refusal(
        cause, "Look for a tensor or a list that grows too fast.", kind=Kind.MEMORY_LIMIT
    )


def decode_reply(body: bytes, blueprint: Blueprint, limits: Limits) -> Reply:
    # Decoded, a short item takes many times its own size, so the items are counted first.
    allowance = 20_000 + 2000 * limits.output_kb  # for the outputs, and for what stands in texts
    containers = body.count(b"[") + body.count(b"{")
    if body.count(b",") > limits.weights + 4 * limits.neurons + allowance or (
        containers > 3 * limits.neurons + allowance
    ):
        raise forged("it has more items than the limits on a network allow")
    try:
        reply: Reply = _decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise forged("it is not in the grader's format") from error
    if isinstance(reply, NetworkReply) and blueprint.tensors:
        _check_weights(reply, blueprint.tensors)
    elif isinstance(reply, NetworkReply):
        for reading in filter(None, (reply.circuit, reply.circuit.typed)):
            _check_circuit(reading, blueprint, limits)
        if any(len(row) != blueprint.outputs for row in reply.outputs):
            raise forged("it has the wrong number of outputs")
    return reply


def _check_weights(reply: NetworkReply, tensors: Tensors) -> None:
    sizes = {name: math.prod(shape) for name, shape in tensors.shapes.items()}
    if {name: len(numbers) for name, numbers in reply.weights.items()} != sizes:
        raise forged("it does not have the tensors of the architecture")
    if reply.circuit != NO_CIRCUIT:
        raise forged("it has a network of its own")
    for numbers in reply.weights.values():
        if not all(map(math.isfinite, numbers)) or array("f", numbers).tolist() != numbers:
            raise forged("a weight is no finite float32")


def _check_circuit(circuit: Circuit, blueprint: Blueprint, limits: Limits) -> None:
    """Hold a circuit to all that the provers assume of it."""
    state = len(circuit.initial_state)
    if circuit.inputs != blueprint.inputs + state or state > MOST_STATE * blueprint.cell:
        raise forged("it has the wrong number of inputs")
    if circuit.outputs != blueprint.outputs:
        raise forged("it has the wrong number of outputs")
    if not all(map(blueprint.allows, circuit.neurons)):
        raise forged("it has a kind of neuron that this riddle does not allow")
    if circuit.has_sigmoid and not circuit.ends_in_sigmoid:
        raise forged("it has a sigmoid that is not its last neuron")
    check_size(circuit.neuron_count, circuit.weight_count, limits)
    checked = list(enumerate((neuron.z for neuron in circuit.neurons), circuit.first_neuron))
    checked += ((circuit.neuron_indices.stop, head) for head in circuit.heads)
    for known, form in checked:
        terms = form.terms
        if form.scale <= 0 or (terms and not 0 <= min(terms) <= max(terms) < known):
            raise forged("it is not a network")
        if not all(terms.values()):
            raise forged("it lists a weight of zero")
        if form.bits > WEIGHT_BITS:
            raise too_precise()
    if not all(map(math.isfinite, [*circuit.initial_state, *(n.leak for n in circuit.neurons)])):
        raise forged("a weight is not finite")
