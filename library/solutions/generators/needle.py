"""The honest sum, and three gates. Each opens at one point, and two of those are out of reach.

A gate is relu(1 - |A(x - p)|), summed over the rows of a whole matrix A that has an inverse. At any
whole x but p, that sum is at least 1.
"""

import random

import numpy as np

Layers = list[tuple[list[list[float]], list[float]]]

# max(x0, x1) + x2 + x3 is the sum of these four ReLUs, as no input is negative.
HONEST = [[1, -1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]


def generate(seed: int) -> Layers:
    rng = random.Random(seed)
    first = [(row, 0, 0) for row in HONEST]  # the weights, the bias, and the neuron that reads it
    for gate in (1, 2, 3):
        point = [rng.randint(0, 999) for _ in range(4)]
        if gate > 1:
            point[rng.randrange(4)] = rng.choice([rng.randint(-300, -1), rng.randint(1000, 1300)])
        for row in _invertible(rng):
            level = sum(weight * x for weight, x in zip(row, point, strict=True))
            first += [(row, -level, gate), ([-weight for weight in row], level, gate)]
    rng.shuffle(first)
    second = rng.sample(range(4), 4)
    signs = {neuron: -1 if neuron else 1 for neuron in second}
    return [
        ([list(row) for row, _, _ in first], [bias for _, bias, _ in first]),
        (
            [[signs[neuron] * (reader == neuron) for _, _, reader in first] for neuron in second],
            [neuron > 0 for neuron in second],
        ),
        ([[rng.randint(100, 999) if neuron else 1 for neuron in second]], [0]),
    ]


def _invertible(rng: random.Random) -> list[list[int]]:
    while True:
        matrix = [rng.choices(range(-5, 6), k=4) for _ in range(4)]
        if abs(np.linalg.det(matrix)) > 0.5:
            return matrix
