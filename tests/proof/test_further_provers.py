"""The provers for steps, grids, curves, many inputs and cells, against brute force."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product
from math import inf

import pytest

from relu_riddles.authoring import (
    Automaton,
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
from relu_riddles.model.affine import ONE, combine, variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.expression import expression
from relu_riddles.proof import cells
from relu_riddles.proof.budget import StepBudget
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import smt, sums, sweep
from relu_riddles.proof.provers.plain import PlainCircuit
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support.circuits import Wiring, grid, is_wrong, noisy, output, random_circuit, random_form

STEPS = 4_000_000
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


@pytest.mark.parametrize(
    "prover", [sums.find_miss, sweep.find_miss, smt.find_miss, smt.find_miss_goal_by_goal]
)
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
        miss = prover(ScaledCircuit(circuit), goals_of(claim), StepBudget(inf))
        assert bool(miss) == wrong and (not miss or is_wrong(circuit, claim, miss))
        assert judge(circuit, claim, STEPS).evidence == ("refuted" if wrong else "proved")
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
    verdict = judge(circuit, claim, STEPS)
    assert verdict.evidence == ("proved" if ties == (1, 0, 1) else "refuted")
    assert not verdict.miss or is_wrong(circuit, claim, verdict.miss.point)


def test_a_strict_wall_leaves_its_own_points_out():
    (x,) = inputs(1)
    circuit = Wiring().circuit(variable(1))
    for wall, evidence in ((x < 1, "proved"), (x <= 1, "refuted")):
        for span in (reals(0, 2), integers(0, 2)):
            claim = Claim(Case(span, where=wall, target=0), tolerance=below(1))
            assert judge(circuit, claim, STEPS).evidence == evidence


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
            verdict = judge(circuit, claim := Claim(case, tolerance=tolerance), STEPS)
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
        assert judge(circuit, Claim(case, tolerance=within(0.25)), STEPS).evidence == "proved"
        assert set(judge(circuit, Claim(case, tolerance=below(0.25)), STEPS).miss.point) == {0.5}


def test_a_plain_circuit_is_the_same_function_and_its_bounds_hold():
    rng = random.Random(0)
    for _ in range(100):
        circuit = rng.choice([random_circuit, with_steps])(rng, 3)
        claim = Claim(Case(*[reals(-2, 2)] * 3, target=largest(*inputs(3))), tolerance=within(1))
        piece = rng.choice(claim.pieces)
        own = goals(piece, claim.tolerance, None, True)
        plain = PlainCircuit(ScaledCircuit(circuit), own, StepBudget(inf))
        low, high = -plain.highest(-plain.circuit.head), plain.highest(plain.circuit.head)
        for point in filter(piece.holds, product(range(-2, 3), repeat=3)):
            assert low <= output(plain.circuit, point) == output(circuit, point) <= high


@pytest.mark.parametrize("noise", [0, 1e-9, 1e-3])
def test_a_noisy_tournament_is_proved_just_if_it_is_close_enough(noise):
    w = Wiring(8)
    players = w.inputs
    while len(players) > 1:
        players = [b + w.relu(a - b) for a, b in zip(players[::2], players[1::2], strict=True)]
    circuit = noisy(w.circuit(players[0]), random.Random(0), noise)
    claim = Claim(Case(*[reals(-100, 100)] * 8, target=largest(*inputs(8))), tolerance=within(0.01))
    miss = smt.find_miss_goal_by_goal(ScaledCircuit(circuit), goals_of(claim), StepBudget(STEPS))
    assert is_wrong(circuit, claim, miss) if noise > 1e-6 else miss is None


def random_cell(rng):
    """A cell for a random automaton. Its state may drift, and one of its moves may be wrong."""
    size = rng.randint(2, 4)
    table = {(q, x): (rng.randint(0, 1), rng.randrange(size)) for q in range(size) for x in (0, 1)}
    own = table | ({rng.choice(list(table)): (1, 0)} if rng.random() < 0.3 else {})
    w = Wiring(2)
    x, state = w.inputs
    code = state + size * x  # each pair of a state and a symbol has its own whole number
    stairs = [ONE, *(w.step(code - n + 0.5, rng.randint(0, 1)) for n in range(1, 2 * size)), 0]
    pairs = [(own[n % size, n // size], stairs[n] - stairs[n + 1]) for n in range(2 * size)]
    out, new = (combine((move[part], here) for move, here in pairs) for part in (0, 1))
    error = code - combine((n, here) for n, (_, here) in enumerate(pairs))
    new += error * rng.choice([0, 0.5, -0.5, 3]) + x * rng.choice([0, 0.01, 0.2, 0.26])
    claim = Claim(Case(integers(0, 1), target=Automaton(0, lambda q, x: table[q, x])))
    return Circuit(2, tuple(w.neurons), (out, new), initial_state=(0.0,)), claim, table


def shortest_failure(circuit, table, longest):
    pairs = {(0, Fraction(0))}
    for length in range(1, longest + 1):
        calls = [(table[q, x], output(circuit, (x, state))) for q, state in pairs for x in (0, 1)]
        if any(round(got) != wanted for (wanted, _), (got, _) in calls):
            return length
        pairs = {(q, state) for (_, q), (_, state) in calls}
    return None


@pytest.mark.parametrize("first_pairs", [0, 500], ids=["boxes first", "search first"])
def test_a_cell_agrees_with_all_short_sequences(first_pairs, monkeypatch):
    monkeypatch.setattr(cells, "_FIRST_PAIRS", first_pairs)
    rng, seen = random.Random(0), Counter()
    for _ in range(50):
        circuit, claim, table = random_cell(rng)
        verdict, shortest = judge(circuit, claim, STEPS), shortest_failure(circuit, table, 8)
        length = verdict.miss and len(verdict.miss.sequence)
        assert length == shortest or (shortest is None and length > 8)
        seen[verdict.evidence] += 1
    assert min(seen["proved"], seen["refuted"]) > 10 and not seen["tested"]
