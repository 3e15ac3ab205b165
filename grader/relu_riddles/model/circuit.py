"""A network as plain data."""

from functools import cached_property
from hashlib import sha256

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from relu_riddles.model.affine import Affine, nearest_float

Floats = NDArray[np.float64]


class Neuron(Struct, frozen=True, array_like=True):
    """One neuron: `z if z > 0 else leak * z`. The leak is 0 for a ReLU and -1 for `abs`."""

    z: Affine
    leak: float = 0.0


class Circuit(Struct, frozen=True, dict=True):
    """A network. Each neuron reads the inputs and the neurons before it, and so does `head`.

    The output is `head`. With a `squash` it is `squash(sigmoid(head))`, where the sigmoid is
    variable 1 of `squash`.
    """

    inputs: int
    neurons: tuple[Neuron, ...]
    head: Affine
    squash: Affine | None = None

    @property
    def first_neuron(self) -> int:
        """The variable that holds the output of `neurons[0]`."""
        return 1 + self.inputs

    @property
    def neuron_count(self) -> int:
        return len(self.neurons) + (self.squash is not None)

    @cached_property
    def weight_count(self) -> int:
        return sum(neuron.z.weights for neuron in self.neurons) + self.head.weights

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
        """The variables that have a path to the output."""
        reached = set(self.head.terms)
        for index in reversed(range(self.first_neuron, self.first_neuron + len(self.neurons))):
            if index in reached:
                reached.update(self.neuron(index).z.terms)
        return reached

    def __hash__(self) -> int:
        return hash(self.digest)

    def neuron(self, index: int) -> Neuron:
        return self.neurons[index - self.first_neuron]

    def trace(self, points: ArrayLike) -> Floats:
        """Evaluate in float64: a row for each variable, then the output, and a column per point."""
        columns = np.asarray(points, dtype=float).reshape(-1, self.inputs).T
        values = np.ones((self.first_neuron + len(self.neurons) + 1, columns.shape[1]))
        values[1 : self.first_neuron] = columns
        with np.errstate(all="ignore"):
            for rows, sources, weights, leaks in self._matrices:
                z = weights @ values[sources]
                values[rows] = np.maximum(z, 0) if leaks is None else np.where(z > 0, z, leaks * z)
            if self.squash is not None:
                shift, gain = (nearest_float(self.squash.coefficient(i)) for i in (0, 1))
                values[-1] = gain / (1 + np.exp(-values[-1])) + shift
        return values

    def __call__(self, points: ArrayLike) -> Floats:
        """The outputs in float64: good for pictures and guesses, never for a verdict."""
        outputs: Floats = self.trace(points)[-1]
        return outputs

    @property
    def dense_size(self) -> int:
        """How many multiplications `trace` takes for each point."""
        return sum(weights.size for _, _, weights, _ in self._matrices)

    @cached_property
    def _matrices(self) -> list[tuple[list[int], slice, Floats, Floats | None]]:
        groups = [(rows, [self.neuron(index) for index in rows]) for rows in self.layers]
        matrices = []
        for rows, neurons in [*groups, ([-1], [Neuron(self.head, leak=1.0)])]:
            read = {index for neuron in neurons for index in neuron.z.terms} or {0}
            sources = slice(min(read), max(read) + 1)
            weights = np.zeros((len(rows), sources.stop - sources.start))
            for row, neuron in zip(weights, neurons, strict=True):
                for index, weight in neuron.z.terms.items():
                    row[index - sources.start] = nearest_float(weight, neuron.z.scale)
            leaks = [[neuron.leak] for neuron in neurons]
            leaky = any(neuron.leak for neuron in neurons)
            matrices.append((rows, sources, weights, np.array(leaks) if leaky else None))
        return matrices
