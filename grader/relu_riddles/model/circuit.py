"""A network as plain data."""

from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.neuron import Activation, Neuron

Floats = NDArray[np.float64]

_KINK = Activation.KINK


class _Block(NamedTuple):
    """Neurons of one layer and one activation, as a matrix. `kind` is one of them."""

    rows: list[int] | slice
    sources: slice
    weights: Floats
    leaks: Floats | None
    kind: Neuron


class Circuit(Struct, frozen=True, dict=True):
    """A network. Each neuron reads the inputs and the neurons before it, and so do the `heads`.

    The heads are the outputs. A cell has an `initial_state`: its last inputs are the state, and its
    last heads the new state.

    A network with steps may have a second reading, `typed`, in which each stored number that stands
    for a small fraction, such as the float next to 1/3, is that fraction.
    """

    inputs: int
    neurons: tuple[Neuron, ...]
    heads: tuple[Affine, ...]
    initial_state: tuple[float, ...] = ()
    typed: "Circuit | None" = None

    @property
    def on_paper(self) -> "Circuit":
        """The network as it was typed."""
        return self.typed or self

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
        return len(self.neurons)

    @cached_property
    def weight_count(self) -> int:
        return sum(neuron.z.weights for neuron in self.neurons) + sum(h.weights for h in self.heads)

    @cached_property
    def has_steps(self) -> bool:
        return any(neuron.is_step for neuron in self.neurons)

    @cached_property
    def has_sigmoid(self) -> bool:
        return any(neuron.activation is Activation.SIGMOID for neuron in self.neurons)

    @property
    def ends_in_sigmoid(self) -> bool:
        """Whether its only sigmoid is its last neuron, and its one output reads nothing else."""
        indexed = enumerate(self.neurons, self.first_neuron)
        sigmoids = [index for index, neuron in indexed if neuron.activation is Activation.SIGMOID]
        is_last = sigmoids == [self.neuron_indices.stop - 1]
        return is_last and len(self.heads) == 1 and self.head.terms.keys() <= {0, *sigmoids}

    @cached_property
    def digest(self) -> bytes:
        return sha256(msgspec.json.encode(self)).digest()

    @cached_property
    def depths(self) -> list[int]:
        """For each variable, the most neurons on a path that ends with it."""
        depths = [0] * self.first_neuron
        for neuron in self.neurons:
            depths.append(1 + max(map(depths.__getitem__, neuron.z.terms), default=0))
        return depths

    @cached_property
    def layers(self) -> list[list[int]]:
        """The neurons' variables, grouped so that each reads only from earlier groups."""
        layers: list[list[int]] = [[] for _ in range(1 + max(self.depths))]
        for index, depth in enumerate(self.depths):
            layers[depth].append(index)
        return layers[1:]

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

    def split_at_sigmoid(self) -> tuple["Circuit", Affine | None]:
        """The network that feeds a final sigmoid, and the output with that sigmoid as variable 1.

        A network without a sigmoid stays whole.
        """
        if not self.has_sigmoid:
            return self, None
        assert self.ends_in_sigmoid
        *before, sigmoid = self.neurons
        ending = Affine({min(index, 1): w for index, w in self.head.terms.items()}, self.head.scale)
        return Circuit(self.inputs, tuple(before), (sigmoid.z,)), ending

    def with_sigmoid(self, ending: Affine | None) -> "Circuit":
        """The reverse of `split_at_sigmoid`."""
        if ending is None:
            return self
        sigmoid, index = Neuron(self.head, 0, Activation.SIGMOID), self.neuron_indices.stop
        head = Affine({index * i: w for i, w in ending.terms.items()}, ending.scale)
        return Circuit(self.inputs, (*self.neurons, sigmoid), (head,))

    def only(self, output: int) -> "Circuit":
        """The same network, with one of its outputs."""
        if len(self.heads) == 1:
            return self
        return Circuit(self.inputs, self.neurons, (self.heads[output],))

    def pruned(self) -> "Circuit":
        """The same network, without the neurons that have no path to an output."""
        kept = [index for index in self.neuron_indices if index in self.connected]
        names = {old: new for new, old in enumerate([*range(self.first_neuron), *kept])}

        def renamed(form: Affine) -> Affine:
            return Affine({names[index]: w for index, w in form.terms.items()}, form.scale)

        neurons = (replace(self.neuron(i), z=renamed(self.neuron(i).z)) for i in kept)
        heads = tuple(map(renamed, self.heads))
        return Circuit(self.inputs, tuple(neurons), heads, self.initial_state)

    def trace(self, points: ArrayLike) -> Floats:
        """Evaluate in float64: a row for each variable and each head, and a column per point."""
        columns = np.asarray(points, dtype=float).reshape(-1, self.inputs).T
        values = np.ones((self.neuron_indices.stop + len(self.heads), columns.shape[1]))
        values[1 : self.first_neuron] = columns
        with np.errstate(all="ignore"):
            for rows, sources, weights, leaks, kind in self._blocks:
                z = weights.dot(values[sources])
                if kind.activation is not _KINK:
                    values[rows] = kind.fires(z) if kind.is_step else 1 / (1 + np.exp(-z))
                elif leaks is None:
                    values[rows] = np.maximum(z, 0.0)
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
        groups: dict[tuple[int, Activation], dict[int, Neuron]] = {}
        for index, neuron in enumerate(self.neurons, self.first_neuron):
            groups.setdefault((self.depths[index], neuron.activation), {})[index] = neuron
        heads = enumerate((Neuron(head, 1.0) for head in self.heads), self.neuron_indices.stop)
        return [*(_block(groups[key]) for key in sorted(groups)), _block(dict(heads))]


def circuit_of(given: GivenNetwork) -> Circuit:
    sums, heads = given.forms()
    return Circuit(given.widths[0], tuple(map(Neuron, sums)), tuple(heads))


def _block(neurons: dict[int, Neuron]) -> _Block:
    rows, read, leaks = list(neurons), set[int](), []
    for neuron in neurons.values():
        read.update(neuron.z.terms)
        leaks.append(neuron.leak)
    first, last = (min(read), max(read)) if read else (0, 0)
    weights = np.zeros((len(rows), last + 1 - first))
    for row, neuron in enumerate(neurons.values()):
        z = neuron.z
        # Only the sign of a step's sum matters. A power of two as its scale keeps ties in floats.
        scale = 1 << (z.bits - 1) if neuron.is_step else z.scale
        for index, weight in z.terms.items():
            weights[row, index - first] = nearest_float(weight, scale)
    together = rows[-1] - rows[0] < len(rows)  # numpy writes a slice much faster
    return _Block(
        slice(rows[0], rows[-1] + 1) if together else rows,
        slice(first, last + 1),
        weights,
        np.array(leaks)[:, None] if any(leaks) else None,
        neuron,
    )
