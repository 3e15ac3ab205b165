"""Branch and bound on many real inputs, held against Z3."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise, product
from math import inf

import numpy as np
import pytest

from relu_riddles.authoring import Case, Claim, inputs, integers, largest, reals, smallest, within
from relu_riddles.model.affine import variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import goals_by_output
from relu_riddles.proof.provers import branching
from relu_riddles.proof.provers.plain import plain
from relu_riddles.proof.provers.relaxation import Relaxation
from relu_riddles.proof.provers.simplex import Polytope
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support.circuits import CAP, Wiring, is_wrong, noisy, output, random_form, z3_miss


def with_near_twins(rng, count):
    w, sums = Wiring(count), []
    for made in range(rng.randint(1, 5)):
        z = random_form(rng, 1 + count + made)
        if sums and rng.random() < 0.5:
            z = rng.choice(sums) * rng.choice([1, -1, -0.3]) + z * rng.choice([0, 1e-9, 1e-4, 0.01])
        sums.append(z)
        w.relu(z, rng.choice([0.0, 0.0, -1.0, 0.1, 2.0]))
    return w.circuit(random_form(rng, 1 + count + len(w.neurons)))


@pytest.mark.parametrize("slight", [0, 0.5], ids=["all triangles", "few triangles"])
def test_it_agrees_with_z3_close_to_the_worst_error(slight, monkeypatch):
    monkeypatch.setattr("relu_riddles.proof.provers.relaxation._MANY_NEURONS", 0)
    monkeypatch.setattr("relu_riddles.proof.provers.relaxation._SLIGHT", slight)
    rng, seen = random.Random(slight), Counter()
    for _ in range(40):
        circuit, xs = with_near_twins(rng, 3), inputs(3)
        target = rng.choice([largest(*xs), smallest(*xs), abs(xs[0]) - xs[1], xs[2]])
        case = Case(*[reals(-2, 3)] * 3, target=target, where=[xs[0] + xs[1]][: rng.randint(0, 1)])
        corners = [(piece, p) for piece in case.pieces for p in product((-2, 0, 3), repeat=3)]
        errors = [abs(output(circuit, p) - own.target.at(p)) for own, p in corners if own.holds(p)]
        edge = max(errors) + Fraction(rng.choice([-1, 1, 1, 10**5]), 10**5)
        claim = Claim(case, tolerance=within(edge))
        (wanted,) = goals_by_output(claim, None)
        miss = branching.find_miss(ScaledCircuit(circuit), wanted, Effort(CAP))
        assert bool(miss) == bool(z3_miss(circuit, wanted)), circuit
        assert miss is None or is_wrong(circuit, claim, miss)
        seen[bool(miss)] += 1
    assert min(seen[True], seen[False]) > 10


def test_the_bound_of_the_whole_polytope_holds_all_values():
    rng = random.Random(1)
    for _ in range(40):
        circuit, effort = with_near_twins(rng, 2), Effort(inf)
        relus = plain(ScaledCircuit(circuit), effort)
        relaxation = Relaxation(relus, (reals(-2, 2),) * 2, relus.neuron_indices.stop, effort)
        head, whole = relaxation.rewritten(relus.head), relaxation.whole
        low, high = -whole.highest(whole.sum_of(-head)), whole.highest(whole.sum_of(head))
        assert all(low <= output(circuit, p) <= high for p in product(range(-2, 3), repeat=2))


def test_a_bound_holds_even_after_poor_pivots():
    """The highest of x + y, where x + 2y <= 1 and both lie from 0 to 1, is 1."""
    polytope, (x, y) = Polytope(3, Effort(inf)), map(variable, (1, 2))
    for index, low in enumerate([1, 0, 0]):
        polytope.set_range(index, low, 1)
    polytope = polytope.within((polytope.sum_of(x + 2 * y), -inf, 1))
    total = polytope.sum_of(x + y)
    assert 1 < polytope.highest(total) < 1 + 1e-9
    for multipliers in np.random.default_rng(0).normal(polytope.multipliers, 0.1, (200, 3)):
        assert polytope._checked(total, multipliers, polytope.corner) > 1
    assert polytope.within((total, 1.001, inf)).highest(total) == -inf
    assert polytope.within((total, 1, inf)).highest(total) > 1


MATCHES = {
    "skips": lambda w, a, b: b + w.relu(a - b),
    "leaky": lambda w, a, b: b + (w.relu(a - b, 0.1) - 0.1 * (a - b)) * (1 / 0.9),
    "no skips": lambda w, a, b: w.relu(a - b) + w.relu(b) - w.relu(-1 * b),
}


def tournament(match, k, noise, chain=False):
    w = Wiring(k)
    players = list(w.inputs)
    while len(players) > 1:
        winner = MATCHES[match](w, players.pop(0), players.pop(0))
        players.insert(0 if chain else len(players), winner)
    claim = Claim(Case(*[reals(-100, 100)] * k, target=largest(*inputs(k))), tolerance=within(0.01))
    return noisy(w.circuit(players[0]), random.Random(0), noise), claim


@pytest.mark.parametrize("noise", [0, 1e-9, 1e-3])
@pytest.mark.parametrize(("match", "chain"), [("skips", 1), ("leaky", 0), ("no skips", 0)])
def test_a_noisy_tournament_is_proved_just_if_it_is_close_enough(match, chain, noise):
    circuit, claim = tournament(match, 16, noise, chain)
    (wanted,) = goals_by_output(claim, None)
    miss = branching.find_miss(ScaledCircuit(circuit), wanted, Effort(CAP / 2))
    assert is_wrong(circuit, claim, miss) if noise > 1e-6 else miss is None


def test_many_ways_to_one_input_are_not_gone_through_one_by_one():
    w, (_, claim) = Wiring(12), tournament("skips", 12, 0)
    players = w.inputs
    while len(players) > 1:
        players = [a + w.relu(b - a) for a, b in pairwise(players)]
    assert judge(w.circuit(players[0]), claim, CAP).evidence == "proved"
    assert judge(w.circuit(players[0] * 1.0002), claim, CAP).evidence == "refuted"


def test_a_tolerance_that_is_met_exactly_is_left_to_z3():
    circuit, claim = tournament("skips", 4, 0)
    assert judge(circuit, Claim(*claim.cases, tolerance=within(0)), CAP).evidence == "proved"


@pytest.mark.parametrize("span", [integers(-10, 10), integers(-(10**6), 10**6), reals(-10, 10)])
@pytest.mark.parametrize("swaps", [5, 4])
def test_four_numbers_are_sorted_on_any_grid_as_on_the_reals(span, swaps):
    w, (a, b, c, d) = Wiring(4), inputs(4)
    values = list(w.inputs)
    for i, j in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)][:swaps]:
        gap = w.relu(values[i] - values[j])
        values[i], values[j] = values[i] - gap, values[j] + gap
    middle = largest(smallest(a, b), smallest(c, d)), smallest(largest(a, b), largest(c, d))
    targets = [smallest(a, b, c, d), smallest(*middle), largest(a, b, c, d)]
    circuit = Circuit(4, tuple(w.neurons), (*values[:2], values[3]))
    claim = Claim(Case(*[span] * 4, target=targets), tolerance=within(0.1))
    assert judge(circuit, claim, CAP).evidence == ("proved" if swaps == 5 else "refuted")
