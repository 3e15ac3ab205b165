"""The prover for one or two real inputs, held against Z3."""

import random
from collections import Counter
from fractions import Fraction

import pytest

from relu_riddles.model.claim import Case, Claim, reals
from relu_riddles.model.tolerance import below, within
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import regions
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support import PACK
from support.circuits import CAP, Wiring, is_wrong, output, random_circuit, random_form, z3_miss


def any_span(rng):
    low = rng.randint(-4, 2)
    high = low + rng.choice([0, 1, 3, 6])
    return rng.choice([reals(), reals(low), reals(high=high), *[reals(low, high)] * 4])


def on_the_edge(rng):
    """Any circuit and region, with a tolerance at or next to the error at one of its corners."""
    inputs = rng.choice([1, 2, 2])
    circuit, box = random_circuit(rng, inputs), [any_span(rng) for _ in range(inputs)]
    where = [random_form(rng, 1 + inputs) for _ in range(rng.choice([0, 0, 1, 2]))]
    where += [-form for form in where[: rng.random() < 0.2]]  # then the region is a line
    target = random_form(rng, 1 + inputs)
    case = Case(*box, target=target, where=where)
    if not case.pieces:
        return on_the_edge(rng)
    corners = [[rng.choice(span[:2]) or 0 for span in box] for _ in range(6)]
    edge = max(abs(output(circuit, corner) - target.at(corner)) for corner in corners)
    edge += rng.choice([0, 0, Fraction(1, 1000)])
    tolerances = [within(edge), below(edge), within(edge, rng.randint(0, 30))]
    return circuit, Claim(case, tolerance=rng.choice(tolerances))


def test_it_agrees_with_z3():
    rng, seen, count = random.Random(0), Counter(), 300
    for _ in range(count):
        circuit, claim = on_the_edge(rng)
        wanted = goals(claim.pieces[0], claim.tolerance, None, True)
        miss = regions.find_miss(ScaledCircuit(circuit), wanted, Effort(CAP))
        assert bool(miss) == bool(z3_miss(circuit, wanted)), (circuit, claim.cases[0].box)
        assert miss is None or is_wrong(circuit, claim, miss)
        seen[bool(miss)] += 1
    assert min(seen[True], seen[False]) > count / 4


def wide_min(rng, widths):
    """A right answer to min, plus a little of a random network."""
    w = Wiring(2)
    a, b = layer = w.inputs
    for width in widths:
        sums = [sum(rng.gauss(0, 1) * x for x in layer) + rng.gauss(0, 30) for _ in range(width)]
        layer = list(map(w.relu, sums))
    return w, a - w.relu(a - b) + sum(rng.gauss(0, 1e-9) * h for h in layer)


@pytest.mark.parametrize("widths", [[40], [12, 12], [5, 5, 5, 5]], ids=str)
def test_an_error_planted_at_one_point_of_the_plane_is_found(widths):
    rng, claim = random.Random(0), PACK.riddle("min").checks[-1].claim()
    for _ in range(3):
        w, head = wide_min(rng, widths)
        assert judge(w.circuit(head), claim, CAP).evidence == "proved"
        spot = [rng.uniform(-1, 1) * 10 ** rng.randint(0, 9) for _ in range(2)]
        distance = sum(w.abs(x - centre) for x, centre in zip(w.inputs, spot, strict=True))
        spiked = w.circuit(head + 10**9 * w.relu(1 - 10**20 * distance))
        assert judge(spiked, claim, CAP).miss.point == pytest.approx(spot)


@pytest.mark.slow
@pytest.mark.parametrize("widths", [[256], [64, 64]], ids=str)
def test_a_large_network_is_proved_within_the_cap(widths):
    w, head = wide_min(random.Random(0), widths)
    for check in PACK.riddle("min").checks[::3]:
        assert judge(w.circuit(head), check.claim(), CAP).evidence == "proved"
