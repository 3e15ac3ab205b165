"""Typed fractions, short counterexamples, and the reason for no verdict."""

from fractions import Fraction

import numpy as np
import pytest
from msgspec.structs import replace

from relu_riddles.authoring import Case, Claim, inputs, reals, within
from relu_riddles.proof.verdict import judge
from support.circuits import CAP, Wiring, folded, is_wrong, noisy, one_relu_folds, parity

X, Y = inputs(2)
BELOW_LINE = Claim(Case(reals(), reals(), target=X / 4 + Y / 3 <= 1))
THIRD, STORED_THIRD = Fraction(1, 3), Fraction(float(np.float32(1 / 3)))


def below_line(third, spike=0):
    w = Wiring(2)
    x, y = w.inputs
    return w.circuit(w.step(1 - x * 0.25 - y * third, 1) + spike * w.step(x - 77.5))


def test_either_reading_of_a_fraction_may_be_the_right_one():
    right, wrong = below_line(THIRD), below_line(STORED_THIRD)
    assert judge(wrong, BELOW_LINE, CAP).evidence == "refuted"
    assert judge(replace(wrong, typed=right), BELOW_LINE, CAP).evidence == "proved"
    assert judge(replace(right, typed=wrong), BELOW_LINE, CAP).evidence == "proved"


def test_a_network_that_is_wrong_on_paper_too_is_shown_an_input_that_fails_there():
    typed, stored = below_line(THIRD, spike=1), below_line(STORED_THIRD, spike=1)
    point = judge(replace(stored, typed=typed), BELOW_LINE, CAP).miss.point
    assert is_wrong(typed, BELOW_LINE, point) and is_wrong(stored, BELOW_LINE, point)


def test_a_second_reading_counts_only_with_steps_and_if_it_is_no_larger():
    w = Wiring(2)
    one_neuron = w.circuit(w.step(w.inputs[0]))
    assert judge(replace(one_neuron, typed=below_line(THIRD)), BELOW_LINE, CAP).miss
    kinks = replace(folded(one_relu_folds, 3), typed=folded(lambda w, s, n: s, 0))
    assert judge(replace(kinks, heads=(kinks.head + 1,)), parity(1), CAP).miss


def wrong_where_zero(*sums):
    w = Wiring(2)
    zeros = [w.step(z(*w.inputs), 1) - w.step(z(*w.inputs)) for z in sums]
    return w.circuit(w.step(sum(zeros) - len(zeros) + 0.5))


@pytest.mark.parametrize(
    ("sums", "shown"),
    [
        ([lambda x, y: 1000 * x - 123_456, lambda x, y: y], ("123.456", "0")),
        ([lambda x, y: 3 * x - 100, lambda x, y: 10 * y + 7], ("100/3", "-0.7")),
        ([lambda x, y: 377 * x + 233 * y - 10_000], None),
    ],
)
def test_a_counterexample_is_exact_and_short(sums, shown):
    circuit, claim = wrong_where_zero(*sums), Claim(Case(reals(), reals(), target=0))
    point = judge(circuit, claim, CAP).miss.point
    assert is_wrong(circuit, claim, point)
    assert point == tuple(map(Fraction, shown)) if shown else all(x % 1 == 0 for x in point)


def test_a_tenth_is_shown_as_that_decimal_and_not_as_its_float():
    w = Wiring()
    peak = w.relu(1 - 20 * w.abs(w.inputs[0] - 0.1))
    claim = Claim(Case(reals(), target=0), tolerance=within(0.5))
    assert judge(w.circuit(peak), claim, CAP).miss.point == (Fraction(1, 10),)


@pytest.mark.parametrize(
    ("noise", "words"), [(0, "take out each part"), (1e-12, "not round numbers")]
)
def test_no_verdict_comes_with_a_reason(noise, words):
    circuit = noisy(folded(one_relu_folds, 20), np.random.default_rng(0), noise)
    verdict = judge(circuit, parity(20), cap=100)
    assert "20 neurons in 20 layers" in verdict.reason and words in verdict.reason
    assert not judge(circuit, parity(20), CAP).reason
