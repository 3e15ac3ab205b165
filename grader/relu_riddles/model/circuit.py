"""A network as plain data."""

from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.neuron import Activation, Neuron

Floats = NDArray[np.float64]


class _Block(NamedTuple):
    """Neurons of one layer and one activation, as a matrix. `kind` is one of them."""

    rows: list[int]
    sources: slice
    weights: Floats
    leaks: Floats | None
    kind: Neuron


class Circuit(Struct, frozen=True, dict=True):
    """A network. Each neuron reads the inputs and the neurons before it, and so do the `heads`.

    The heads are the outputs. With a `squash` there is one, and the output is
    `squash(sigmoid(head))`, where the sigmoid is variable 1 of `squash`.

    A cell has an `initial_state`. Its last inputs are the state, and its last heads the new state.
    """

    inputs: int
    neurons: tuple[Neuron, ...]
    heads: tuple[Affine, ...]
    squash: Affine | None = None
    initial_state: tuple[float, ...] = ()

    @property
    def head(self) -> Affine:
        """The head of a circuit that has only one."""
        (head,) = self.heads
        return head

    @property
    def outputs(self) -> int:
        return len(self.heads) - len(self.initial_state)

    @property
    def first_neuron(self) -> int:
        """The variable that holds the output of `neurons[0]`."""
        return 1 + self.inputs

    @property
    def neuron_indices(self) -> range:
        return range(self.first_neuron, self.first_neuron + len(self.neurons))

    @property
    def neuron_count(self) -> int:
        return len(self.neurons) + (self.squash is not None)

    @cached_property
    def weight_count(self) -> int:
        return sum(neuron.z.weights for neuron in self.neurons) + sum(h.weights for h in self.heads)

    @cached_property
    def has_steps(self) -> bool:
        return any(neuron.is_step for neuron in self.neurons)

    @cached_property
    def digest(self) -> bytes:
        return sha256(msgspec.json.encode(self)).digest()

    @cached_property
    def layers(self) -> list[list[int]]:
        """The neurons' variables, grouped so that each reads only from earlier groups."""
        depths = [0] * self.first_neuron
        layers: dict[int, list[int]] = {}
        for index, neuron in enumerate(self.neurons, self.first_neuron):
            depths.append(1 + max(map(depths.__getitem__, neuron.z.terms), default=0))
            layers.setdefault(depths[index], []).append(index)
        return list(layers.values())

    @cached_property
    def connected(self) -> set[int]:
        """The variables that have a path to an output, or to the new state."""
        reached = {index for head in self.heads for index in head.terms}
        for index in reversed(self.neuron_indices):
            if index in reached:
                reached.update(self.neuron(index).z.terms)
        return reached

    def __hash__(self) -> int:
        return hash(self.digest)

    def neuron(self, index: int) -> Neuron:
        return self.neurons[index - self.first_neuron]

    def name(self, index: int) -> str:
        """What messages, pictures and formulas all call a neuron."""
        return f"h{index - self.inputs}"

    @property
    def state_names(self) -> list[str]:
        size = len(self.initial_state)
        return ["state"] if size == 1 else [f"state[{position}]" for position in range(size)]

    @cached_property
    def unfolded(self) -> "Circuit":
        """The same network with its sigmoid as a neuron like any other, for showing."""
        if self.squash is None:
            return self
        sigmoid, index = Neuron(self.head, 0, Activation.SIGMOID), self.neuron_indices.stop
        head = Affine({index * i: w for i, w in self.squash.terms.items()}, self.squash.scale)
        return Circuit(self.inputs, (*self.neurons, sigmoid), (head,))

    def only(self, output: int) -> "Circuit":
        """The same network, with one of its outputs."""
        if len(self.heads) == 1:
            return self
        return Circuit(self.inputs, self.neurons, (self.heads[output],))

    def trace(self, points: ArrayLike) -> Floats:
        """Evaluate in float64: a row for each variable and each head, and a column per point."""
        if self.squash is not None:
            return np.delete(self.unfolded.trace(points), -2, axis=0)
        columns = np.asarray(points, dtype=float).reshape(-1, self.inputs).T
        values = np.ones((self.neuron_indices.stop + len(self.heads), columns.shape[1]))
        values[1 : self.first_neuron] = columns
        with np.errstate(all="ignore"):
            for rows, sources, weights, leaks, kind in self._blocks:
                z = weights @ values[sources]
                if kind.is_step:
                    values[rows] = kind.fires(z)
                elif kind.activation is Activation.SIGMOID:
                    values[rows] = 1 / (1 + np.exp(-z))
                elif leaks is None:
                    values[rows] = np.maximum(z, 0)
                else:
                    values[rows] = np.where(z > 0, z, leaks * z)
        return values

    def __call__(self, points: ArrayLike, output: int = 0) -> Floats:
        """One output in float64: good for pictures and guesses, never for a verdict."""
        outputs: Floats = self.trace(points)[self.neuron_indices.stop + output]
        return outputs

    def unrolled(self, sequences: ArrayLike) -> Floats:
        """Run a cell in float64 on sequences of one length. Each row of inputs gets its state."""
        symbols = np.asarray(sequences, dtype=float)
        state, calls = np.tile(self.initial_state, (len(symbols), 1)), []
        for step in range(symbols.shape[1]):
            calls.append(np.hstack([symbols[:, step], state]))
            state = self.trace(calls[-1])[self.neuron_indices.stop + self.outputs :].T
        return np.stack(calls, axis=1)

    @property
    def dense_size(self) -> int:
        """How many multiplications `trace` takes for each point."""
        return sum(block.weights.size for block in self._blocks)

    @cached_property
    def _blocks(self) -> list[_Block]:
        blocks = []
        for layer in self.layers:
            for activation in dict.fromkeys(self.neuron(index).activation for index in layer):
                rows = [index for index in layer if self.neuron(index).activation is activation]
                blocks.append(_block(rows, list(map(self.neuron, rows))))
        heads = [Neuron(head, leak=1.0) for head in self.heads]
        return [*blocks, _block(list(range(-len(heads), 0)), heads)]


def _block(rows: list[int], neurons: list[Neuron]) -> _Block:
    read = {index for neuron in neurons for index in neuron.z.terms} or {0}
    sources = slice(min(read), max(read) + 1)
    weights = np.zeros((len(rows), sources.stop - sources.start))
    for row, neuron in zip(weights, neurons, strict=True):
        z = neuron.z
        # Only the sign of a step's sum matters. A power of two as its scale keeps ties in floats.
        scale = 1 << (z.bits - 1) if neuron.is_step else z.scale
        for index, weight in z.terms.items():
            row[index - sources.start] = nearest_float(weight, scale)
    leaks = [[neuron.leak] for neuron in neurons]
    leaky = any(neuron.leak for neuron in neurons)
    return _Block(rows, sources, weights, np.array(leaks) if leaky else None, neurons[0])
