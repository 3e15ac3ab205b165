"""The provers for steps, grids and curves, against brute force."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product
from math import inf

import pytest

from relu_riddles.authoring import (
    Case,
    Claim,
    Cycle,
    below,
    inputs,
    integers,
    largest,
    reals,
    within,
)
from relu_riddles.model.affine import variable
from relu_riddles.model.expression import expression
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import smt, sums, sweep
from relu_riddles.proof.provers.plain import plain
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support.circuits import CAP, Wiring, grid, is_wrong, output, random_circuit, random_form

TINY = Fraction(1, 10**30)


def goals_of(claim):
    return [goal for piece in claim.pieces for goal in goals(piece, claim.tolerance, None, True)]


def with_steps(rng, count):
    """Ties are common, and some are missed by far less than floats can show."""
    w = Wiring(count)
    for made in range(rng.randint(1, 5)):
        z = random_form(rng, 1 + count + made) * rng.choice([1, 1, 0.1])
        if rng.random() < 0.7:
            w.step(z + rng.choice([0, 0, TINY, -TINY]), rng.randint(0, 1))
        else:
            w.relu(z, rng.choice([0.0, -1.0, 0.3]))
    return w.circuit(random_form(rng, 1 + count + len(w.neurons)))


def at_the_edge(rng, errors):
    edge = max(errors, default=1) + rng.choice([0, 0, TINY, -TINY])
    return rng.choice([within, below])(edge)


@pytest.mark.parametrize("prover", [sums.find_miss, sweep.find_miss, smt.find_miss])
def test_on_a_grid_each_prover_agrees_with_brute_force(prover):
    rng, seen = random.Random(0), Counter()
    for _ in range(120):
        count = rng.randint(1, 4)
        circuit, xs = with_steps(rng, count), inputs(count)
        box = [integers(low := rng.randint(-2, 1), low + rng.randint(1, 2)) for _ in xs]
        labels = [rng.randint(-2, 2) for _ in range(rng.randint(1, 4))]
        target = rng.choice([Cycle(*labels, of=sum(xs) - 3), largest(*xs), abs(xs[0]) > 1])
        case = Case(*box, target=target, where=rng.choice([[], [xs[0] > xs[-1] / 2 - 1]]))
        points = [(piece, p) for piece in case.pieces for p in grid(case) if piece.holds(p)]
        errors = [abs(output(circuit, p) - piece.target.at(p)) for piece, p in points]
        claim = Claim(case, tolerance=at_the_edge(rng, errors))
        wrong = any(is_wrong(circuit, claim, point) for point in grid(case))
        miss = prover(ScaledCircuit(circuit), goals_of(claim), Effort(inf))
        assert bool(miss) == wrong and (not miss or is_wrong(circuit, claim, miss))
        assert judge(circuit, claim, CAP).evidence == ("refuted" if wrong else "proved")
        seen[wrong] += 1
    assert min(seen[True], seen[False]) > 30


@pytest.mark.parametrize("ties", list(product((0, 1), repeat=3)))
def test_each_edge_of_a_region_is_open_or_closed_as_written(ties):
    x, y = inputs(2)
    claim = Claim(Case(reals(), reals(), target=(x >= 0) & (y > 0) & (x + 3 * y <= 1)))
    w = Wiring(2)
    a, b = w.inputs
    sides = [w.step(z, tie) for z, tie in zip((a, b, 1 - a - 3 * b), ties, strict=True)]
    circuit = w.circuit(w.step(sum(sides) - 2.5))
    verdict = judge(circuit, claim, CAP)
    assert verdict.evidence == ("proved" if ties == (1, 0, 1) else "refuted")
    assert not verdict.miss or is_wrong(circuit, claim, verdict.miss.point)


def test_a_strict_wall_leaves_its_own_points_out():
    (x,) = inputs(1)
    circuit = Wiring().circuit(variable(1))
    for wall, evidence in ((x < 1, "proved"), (x <= 1, "refuted")):
        for span in (reals(0, 2), integers(0, 2)):
            claim = Claim(Case(span, where=wall, target=0), tolerance=below(1))
            assert judge(circuit, claim, CAP).evidence == evidence


@pytest.mark.parametrize("count", [1, 2])
def test_a_curve_is_judged_between_the_corners_too(count):
    rng, seen = random.Random(count), Counter()
    ticks = [Fraction(k, 6) for k in range(-12, 13)]
    for _ in range(80):
        circuit = random_circuit(rng, count)
        first, second = (expression(random_form(rng, 1 + count)) for _ in range(2))
        case = Case(*[reals(-2, 2)] * count, target=first * second + 1)
        points = list(product(ticks[::count], repeat=count))
        worst = max(abs(output(circuit, p) - case.pieces[0].target.at(p)) for p in points)
        for tolerance in (below(worst), within(worst), within(worst * 2 + 1)):
            verdict = judge(circuit, claim := Claim(case, tolerance=tolerance), CAP)
            assert verdict.miss or not tolerance.strict
            assert not verdict.miss or is_wrong(circuit, claim, verdict.miss.point)
            seen[verdict.evidence] += 1
    assert seen.keys() == {"proved", "refuted"}


def test_the_chord_of_a_parabola_is_worst_at_its_vertex():
    a, b = inputs(2)
    for circuit, case in [
        (Wiring().circuit(variable(1)), Case(reals(0, 1), target=a**2)),
        (Wiring(2).circuit(0), Case(reals(0, 1), reals(0, 1), where=a + b <= 1, target=a * b)),
    ]:
        assert judge(circuit, Claim(case, tolerance=within(0.25)), CAP).evidence == "proved"
        assert set(judge(circuit, Claim(case, tolerance=below(0.25)), CAP).miss.point) == {0.5}


def test_a_plain_circuit_is_the_same_function():
    rng = random.Random(0)
    for _ in range(100):
        circuit = rng.choice([random_circuit, with_steps])(rng, 2)
        rewritten = plain(ScaledCircuit(circuit), Effort(inf))
        for point in product(range(-2, 3), repeat=2):
            assert output(rewritten, point) == output(circuit, point)
