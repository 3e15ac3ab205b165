"""The depth of a network, and its skip connections."""

from typing import NamedTuple

from relu_riddles.model.circuit import Circuit


class Shape(NamedTuple):
    """What a check's advice may depend on."""

    neurons: int
    depth: int
    has_skips: bool
    has_sigmoid: bool


def of(circuit: Circuit) -> Shape:
    skips = first_skip(circuit) is not None
    return Shape(circuit.neuron_count, depth(circuit), skips, circuit.has_sigmoid)


def depth(circuit: Circuit) -> int:
    """The length of the longest chain of neurons."""
    return max(_levels(circuit).values())


def first_skip(circuit: Circuit) -> tuple[int | None, int] | None:
    """A neuron (or None for an output), and a variable that it reads from too far back."""
    levels = _levels(circuit)
    readers = [(i, levels[i], circuit.neuron(i).z) for i in circuit.neuron_indices if i in levels]
    last = max((levels[i] for i in circuit.connected if i in levels), default=0)
    for reader, level, form in [*readers, *((None, last + 1, head) for head in circuit.heads)]:
        for source in sorted(form.terms):
            if levels.get(source, level) < level - 1:
                return reader, source
    return None


def _levels(circuit: Circuit) -> dict[int, int]:
    """Each variable's layer. A neuron that depends on no input is only a bias, and has none."""
    levels = dict.fromkeys(range(1, circuit.first_neuron), 0)
    for index in circuit.neuron_indices:
        if read := [levels[i] for i in circuit.neuron(index).z.terms if i in levels]:
            levels[index] = 1 + max(read)
    return levels
