"""What an author writes in a claim means what it means in Python, or says what to write."""

import math
import re
from fractions import Fraction
from itertools import product

import pytest

from relu_riddles.authoring import Case, Claim, inputs, integers, largest, smallest, within
from relu_riddles.model.shape import depth, first_skip
from support.circuits import Wiring

BOX = [integers(-4, 4)] * 2
POINTS = list(product(map(Fraction, range(-4, 5)), repeat=2))


def symbolic(text):
    a, b = inputs(2)
    return eval(text, {"a": a, "b": b, "largest": largest, "smallest": smallest, "math": math})


def plain(text, a, b):
    return eval(text, {"a": a, "b": b, "largest": max, "smallest": min})


@pytest.mark.parametrize(
    "text",
    [
        "a / 2 - 3 * b",
        "abs(abs(a - 1) - b) / 3",
        "largest(0, 1 - abs(a), b) + smallest(a, b)",
        "a > 3",
        "(a >= b) * a - (1 < b)",
        "(-1 <= a) & (a < b) | (abs(b) > 3)",
        "(a - 1) ** 2 / 2 + b",
        "-(a * b)",
        "abs(a) * b",
        "(a + 2 * b) % 3",
        "1 - (a + 1) % 2",
    ],
)
def test_a_target_is_what_python_computes(text):
    claim = Claim(Case(*BOX, target=symbolic(text)), tolerance=within(0))
    for point in POINTS:
        found = {piece.target.at(point) for piece in claim.pieces if piece.holds(point)}
        assert found == {plain(text, *point)}


@pytest.mark.parametrize("text", ["a > 3", "a <= b", "(a < 0) | (abs(b) >= 2)"])
def test_a_condition_holds_where_python_says_so(text):
    for where, wanted in ((symbolic(text), True), ([~symbolic(text)], False)):
        claim = Claim(Case(*BOX, where=where, target=0))
        for point in POINTS:
            assert (claim.expected(point) == 0) == (plain(text, *point) == wanted)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max(a, b)", "write largest(a, b)"),
        ("0 <= a <= 3", "(0 <= x) & (x <= 3)"),
        ("a > 0 & b", "in its own brackets"),
        ("a == 3", "(x >= 3) & (x <= 3)"),
        ("a / b", "only by a number"),
        ("1 / a", "may use numbers"),
        ("a // 2", "may use numbers"),
        ("math.sin(a)", "may use numbers"),
        ("a**3", "**2"),
        ("a * a * b", "but no more"),
        ("a * a + b * b", "only one product"),
        ("a * b > 0", "cannot be compared"),
        ("a / 2 % 2", "whole weights"),
        ("largest([a, b])", "largest(*xs)"),
    ],
)
def test_an_expression_with_no_meaning_says_what_to_write(text, words):
    with pytest.raises((TypeError, ValueError), match=re.escape(words)):
        Case(*BOX, target=symbolic(text))


def test_depth_and_skips_follow_the_weights_and_ignore_constant_neurons():
    w = Wiring(2)
    a, b = w.inputs
    first = w.step(a + w.step(1))
    second = w.step(first - 0.5)
    assert (depth(w.circuit(second)), first_skip(w.circuit(second))) == (2, None)
    assert first_skip(w.circuit(second + first)) == (None, 4)
    third = w.step(second + b)
    assert (depth(w.circuit(third)), first_skip(w.circuit(third))) == (3, (6, 2))
