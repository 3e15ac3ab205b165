"""The ranges of variables, and the parts of a network that are bounded and taken out."""

import random
from fractions import Fraction
from itertools import product
from math import inf

import pytest

from relu_riddles.authoring import Case, Claim, integers, reals, within
from relu_riddles.model.affine import variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import goals_by_output
from relu_riddles.proof.provers.bends import ONE, Ranges
from relu_riddles.proof.provers.sweep import Sweep
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support import PACK
from support.circuits import (
    CAP,
    FOLDINGS,
    Wiring,
    noisy,
    one_relu_folds,
    output,
    parity,
    random_form,
)

MIN = PACK.riddle("min").checks[-1].claim()


def bent(rng):
    """Each sum is mostly a function of the one before, as in a fold."""
    w = Wiring(2)
    z = random_form(rng, 3)
    for _ in range(rng.randint(1, 4)):
        sums = [z * rng.choice([1, -1, 2]) + rng.randint(-2, 2) for _ in range(rng.randint(1, 2))]
        kinks = [w.relu(own, rng.choice([0.0, 0.0, -1.0, 0.25, 2.0])) for own in sums]
        z = sum(rng.randint(-2, 2) * term for term in [z, *kinks]) + rng.choice([0, 0, w.inputs[1]])
    return w, w.relu(z)


def test_each_value_lies_within_its_ceilings():
    rng = random.Random(0)
    spans = [reals(), reals(2), reals(high=-1), reals(-3, 1), reals(1, 7)]
    ticks = [-1000, -7, -3, -1, Fraction(-1, 2), 0, 1, Fraction(3, 2), 2, 7, 1000]
    for _ in range(150):
        (w, last), box = bent(rng), tuple(rng.choices(spans, k=2))
        circuit = w.circuit(last)
        above, below = Ranges(ScaledCircuit(circuit), [box], Effort(inf)).ceilings[max(last.terms)]
        for point in product(*(filter(span.holds, ticks) for span in box)):
            value, size = output(circuit, point) * ONE, sum(map(abs, point))
            assert -below.level - below.growth * size <= value <= above.level + above.growth * size


@pytest.mark.parametrize("style", FOLDINGS[:4])
def test_a_sweep_bounds_its_rounding_through_folds_closely(style):
    w, rng = Wiring(), random.Random(0)
    circuit = noisy(
        w.circuit(style(w, w.inputs[0] * 0.999, 24)), rng, 1e-9 * (style is one_relu_folds)
    )
    ((goal,),) = goals_by_output(parity(24), None)
    sweep, last = Sweep(ScaledCircuit(circuit), goal, Effort(inf)), circuit.neuron_indices[-1]
    assert sweep.is_sharp
    inner = Circuit(1, circuit.neurons, (variable(last),))
    for x in rng.sample(range(2**24), 20):
        assert abs(Fraction(inner([x])[0]) - output(inner, [x])) <= sweep.errors[last]


def tents(w, z):
    t = w.relu(z) - w.relu(z - 1)
    for _ in range(40):
        t = 1.9 * t - 3.8 * w.relu(t - 0.5)
    return t


def endless_folds(w, z):
    for k in range(40):
        z = w.abs(z) - 0.7**k
    return z


@pytest.mark.parametrize("decoy", [tents, endless_folds])
@pytest.mark.parametrize("height", [0, 100])
def test_decoys_hide_neither_a_proof_nor_a_spike(decoy, height):
    w = Wiring(2)
    a, b = w.inputs
    head = a - w.relu(a - b) + 1e-9 * decoy(w, (a + b + 500) * 0.001) + 1e-9 * decoy(w, a - 3 * b)
    spike = w.relu(1 - 100 * w.abs(a - 137.25) - 100 * w.abs(b - 21.5))
    verdict = judge(w.circuit(head + height * spike), MIN, CAP)
    assert verdict.miss.point == (137.25, 21.5) if height else verdict.evidence == "proved"


@pytest.mark.parametrize("ending", [None, variable(1)], ids=["plain", "sigmoid"])
def test_decoys_beside_a_fold_are_taken_out(ending):
    w = Wiring()
    head = one_relu_folds(w, w.inputs[0], 24) + 1e-9 * tents(w, w.inputs[0] * 2**-24)
    circuit = w.circuit(20 * (head - 0.5) if ending else head, ending)
    assert judge(circuit, parity(24), CAP).evidence == "proved"


@pytest.mark.parametrize("span", [reals(0, 1), integers(0, 1)])
@pytest.mark.parametrize("sign", [1, -1])
def test_what_is_taken_out_still_counts_against_the_tolerance(span, sign):
    w = Wiring()
    (x,) = w.inputs
    small = sum(w.relu(x - Fraction(k, 100)) for k in range(20)) * Fraction(1, 10**6)
    circuit = w.circuit(sign * (1 + small))
    worst = abs(output(circuit, [1]))
    for tolerance, evidence in ((worst, "proved"), (worst - Fraction(1, 10**9), "refuted")):
        claim = Claim(Case(span, target=0), tolerance=within(tolerance))
        assert judge(circuit, claim, CAP).evidence == evidence
