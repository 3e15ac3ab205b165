"""What a claim's target and tolerance mean for a free-form network, against brute force."""

import random
from fractions import Fraction
from itertools import product

import pytest

from relu_riddles.authoring import Case, Claim, inputs, integers, largest, points, reals, sequences
from relu_riddles.fixed.verdict import judge
from relu_riddles.model.affine import affine
from support.circuits import Wiring, output

HALF = Fraction(1, 2)
a, b = inputs(2)


@pytest.mark.parametrize("top", [3, 10**6])
@pytest.mark.parametrize(
    ("low", "shift", "evidence"),
    [(0, HALF - Fraction(1, 10**9), "proved"), (0, HALF, "refuted"), (1, -HALF, "refuted")],
)
def test_a_sum_of_integers_is_rounded_to(top, low, shift, evidence):
    w = Wiring(2)
    claim = Claim(Case(integers(low, top), integers(0, 3), target=a + b))
    assert judge(w.circuit(sum(w.inputs) + shift), claim, 10**6).evidence == evidence


@pytest.mark.parametrize(
    ("target", "plain"),
    [
        (2 * a, lambda a, b: 2 * a),
        (a + 1, lambda a, b: a + 1),
        (2 * a + 2 * b + 1, lambda a, b: 2 * a + 2 * b + 1),
        (largest(a, b), max),
        (a * b, lambda a, b: a * b),
        (lambda a, b: None if a == b else a ^ b, lambda a, b: None if a == b else a ^ b),
    ],
)
def test_a_tie_rounds_to_the_even_label(target, plain):
    rng, grid = random.Random(0), list(product(range(-1, 2), range(2)))
    claim = Claim(Case(integers(-1, 1), integers(0, 1), target=target))
    for _ in range(12):
        w, head, odd_one = Wiring(2), affine(0), rng.choice(grid)
        row = 2 * w.inputs[0] + w.inputs[1]
        for index, point in enumerate(grid, -2):
            peak = w.relu(1 - w.abs(row - index))
            head += peak * ((plain(*point) or 0) + rng.choice([-HALF, HALF]) * (point == odd_one))
        circuit = w.circuit(head)
        right = all(plain(*p) in (None, round(output(circuit, p))) for p in grid)
        assert judge(circuit, claim, 10**6).evidence == ("proved" if right else "refuted")


@pytest.mark.parametrize(
    "case", [Case(reals(0, 3), target=a), Case(integers(0, 3), target=a / 2)], ids=["reals", "half"]
)
def test_only_whole_labels_are_rounded_to(case):
    with pytest.raises(ValueError, match="only whole labels"):
        Claim(case)


def test_the_pieces_of_a_python_function_say_just_what_it_says():
    def target(x, y, z):
        return [None if (x * y + z) % 3 == 0 else x * y - z, None if x < 0 else y]

    claim = Claim(Case(integers(-2, 2), integers(3, 5), integers(-1, 1), target=target))
    for point in product(range(-2, 3), range(3, 6), range(-1, 2)):
        assert [claim.expected(point, output) for output in (0, 1)] == target(*point)
    assert claim.expected((3, 3, 0), 1) is None


def test_a_python_function_is_proved_on_a_large_grid():
    w = Wiring(2)
    x, y = w.inputs
    larger = (x + y + w.abs(x - y)) * HALF
    claim = Claim(Case(*[integers(0, 150)] * 2, target=lambda a, b: None if a == b else max(a, b)))
    assert (
        judge(w.circuit(larger + w.step(-w.abs(x - y), tie=1)), claim, 10**6).evidence == "proved"
    )
    assert judge(w.circuit(larger + w.step(x + y - 298)), claim, 10**6).miss.point == (149, 150)


def test_points_and_sequences_of_one_length_serve_a_free_form_network():
    listed = Claim(Case(points([(0.1, 2), (3, 4)]), target=lambda x, y: x > 1))
    assert [listed.expected(p) for p in [(Fraction(1, 10), 2), (3, 4), (3, 2)]] == [0, 1, None]
    assert Claim(Case(sequences(3, 2, shortest=2), target=max)).expected((2, 1)) == 2
    with pytest.raises(ValueError, match="fixed number of inputs"):
        Claim(Case(sequences(3, 2), target=max)).expected((2, 1))
