"""A few true kinks, each split over several neurons, among neurons that cancel or never bend."""

import random

NEURONS = 30

Layers = list[tuple[list[list[float]], list[float]]]


def generate(seed: int) -> Layers:
    rng = random.Random(seed)
    places = rng.sample(range(-9, 10), 19)
    true, false = places[: (count := rng.randint(3, 5))], places[count:]
    terms = []  # the direction of a ReLU, its kink, and its weight in the output
    for kink in true:
        direction, change = rng.choice([1, -1]), rng.choice([-3, -2, -1, 1, 2, 3])
        terms += [(direction, kink, part) for part in _parts(rng, change, rng.randint(1, 3))]
    for direction in (1, -1):  # these two give 0 on the whole range
        terms.append((direction, direction * rng.randint(21, 30), rng.choice([-2, -1, 1, 2])))
    while left := NEURONS - len(terms):
        size = left if left <= 3 else rng.randint(2, min(3, left - 2))
        direction, kink = rng.choice([1, -1]), false.pop()
        terms += [(direction, kink, part) for part in _parts(rng, 0, size)]
    rng.shuffle(terms)
    # Powers of two lose nothing in float32. Any other scale would leave tiny false kinks.
    scaled = [(rng.choice([0.5, 1, 2, 4]), *term) for term in terms]
    return [
        ([[s * d] for s, d, _, _ in scaled], [-s * d * kink for s, d, kink, _ in scaled]),
        ([[weight / s for s, _, _, weight in scaled]], [rng.randint(-9, 9)]),
    ]


def _parts(rng: random.Random, total: int, count: int) -> list[int]:
    """Whole numbers that add up to the total. None of them is 0."""
    while True:
        parts = [rng.randint(-4, 4) for _ in range(count - 1)]
        if all(parts := [*parts, total - sum(parts)]):
            return parts
