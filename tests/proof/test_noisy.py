"""The prover for folds with noisy weights, held against brute force."""

import math
import random
from collections import Counter
from fractions import Fraction

import pytest

from relu_riddles.authoring import Case, Claim, Cycle, below, integers, within
from relu_riddles.model.affine import variable
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import noisy as noisy_prover
from relu_riddles.proof.provers.stretches import Line
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support.circuits import (
    CAP,
    FOLDINGS,
    Wiring,
    grid,
    is_wrong,
    noisy,
    output,
    parity,
    scaled_folds,
)


def leaky_folds(w, s, n):
    for k in reversed(range(n)):
        s = s - Fraction(8, 3) * (w.relu(s - 2**k, 0.25) - 0.25 * (s - 2**k))
    return s


def shaken_folds(rng):
    """Folds or the mean of two, with noise of any size, and with each integer's exact error."""
    n, start = rng.randint(2, 7), 2 * rng.randint(-9, 9)
    w = Wiring()
    styles = rng.choices([*FOLDINGS, leaky_folds], k=rng.choice([1, 1, 2]))
    head = sum(style(w, w.inputs[0] - start, n) for style in styles) * Fraction(1, len(styles))
    circuit = noisy(w.circuit(head), rng, 10 ** rng.uniform(-7, -2))
    labels = rng.choice([Cycle(0, 1), Cycle(0, 1), Cycle(0, 1, 0, 1.001)])
    case = Case(integers(start + rng.randint(0, 1), start + 2**n - 1), target=labels)
    return circuit, case, [abs(output(circuit, p) - labels.at(p)) for p in grid(case)]


def test_the_bound_is_never_below_the_worst_error_and_mostly_close_to_it():
    rng, close, count = random.Random(0), 0, 100
    for _ in range(count):
        circuit, case, errors = shaken_folds(rng)
        (goal,) = goals(*case.pieces, within(0), None, True)
        scaled = ScaledCircuit(circuit)
        bounds = noisy_prover.bounds_for(
            scaled, goal, noisy_prover._members(scaled), Effort(math.inf)
        )
        shortfall = noisy_prover.shortfall(bounds, Line([int(case.box[0].low)], [1], len(errors)))
        assert shortfall >= max(errors)
        close += shortfall <= 4 * max(errors)
    assert close > count / 2


@pytest.mark.parametrize("worth", [0, 0.01, 8], ids=["bounds", "both", "points"])
def test_it_agrees_with_brute_force_at_the_very_edge(worth, monkeypatch):
    monkeypatch.setattr(noisy_prover, "_BOUNDS_PER_LINE", worth)
    rng, seen = random.Random(worth), Counter()
    for _ in range(16):
        circuit, case, errors = shaken_folds(rng)
        claim = Claim(case, tolerance=rng.choice([within, below])(max(errors)))
        wanted = goals(*case.pieces, claim.tolerance, None, True)
        miss = noisy_prover.find_miss(ScaledCircuit(circuit), wanted, Effort(math.inf))
        assert bool(miss) == claim.tolerance.strict
        assert miss is None or is_wrong(circuit, claim, miss)
        seen[bool(miss)] += 1
    assert len(seen) == 2


@pytest.mark.parametrize("scale", [1 / 3, 0.1, math.sqrt(2), math.pi])
@pytest.mark.parametrize("ending", [None, variable(1)], ids=["plain", "sigmoid"])
def test_sixteen_million_integers_are_proved_and_one_wrong_one_is_found(scale, ending):
    w, spot = Wiring(), random.Random(scale).randrange(2**24)
    (x,) = w.inputs
    head = scaled_folds(w, x, 24, scale)
    spike = (-1) ** spot * w.relu(1 - w.abs(x - spot))

    def verdict(head):
        return judge(w.circuit(20 * (head - 0.5) if ending else head, ending), parity(24), CAP)

    assert verdict(head + 0.49 * spike).evidence == "proved"
    assert verdict(head + 0.51 * spike).miss.point == (spot,)


def steep_bits(n, scale):
    """Each ramp ends on the integers, so there it multiplies any noise by its own height."""
    w = Wiring()
    (x,) = w.inputs
    for k in reversed(range(1, n)):
        ramp = w.relu(scale * x - scale * (2**k - 1)) - w.relu(scale * x - scale * 2**k)
        x = x - (2**k / scale) * ramp
    return w.circuit(x)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [0.1, 1 / 3])
@pytest.mark.parametrize(("n", "evidence"), [(17, "proved"), (20, "refuted"), (24, "refuted")])
def test_noise_that_only_a_few_points_multiply_is_followed(scale, n, evidence):
    circuit = steep_bits(n, scale)
    verdict = judge(circuit, parity(n), CAP)
    assert verdict.evidence == evidence
    assert verdict.miss is None or is_wrong(circuit, parity(n), verdict.miss.point)


def test_past_the_cap_the_search_looks_beside_the_kinks():
    assert judge(steep_bits(24, 0.1), parity(24), cap=100).evidence == "refuted"
