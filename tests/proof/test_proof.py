import random
from collections import Counter
from fractions import Fraction

import pytest

from relu_riddles.authoring import Case, Claim, Cycle, below, integers, reals, within
from relu_riddles.judging.probes import samples
from relu_riddles.model.affine import ONE, variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import stretches
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support import PACK
from support.circuits import (
    CAP,
    FOLDINGS,
    Wiring,
    folded,
    grid,
    is_wrong,
    one_relu_folds,
    output,
    parity,
    random_circuit,
    random_form,
    z3_miss,
)

SIGMOID = variable(1)


def claim_of(check_id):
    riddle, name = check_id.split(".")
    riddle = PACK.riddle(riddle)
    return next(c for c in riddle.checks if c.name == name).claim(**riddle.parameters)


def nearly_folding(rng):
    """A folding answer, which half the time has one number nudged."""
    n, start = rng.randint(1, 5), 2 * rng.randint(-4, 4)
    w = Wiring()
    head = rng.choice(FOLDINGS)(w, w.inputs[0] - start, n)
    nudge = Fraction(rng.choice([-1, 1]), rng.choice([1, 2, 3, 16, 64]))
    if w.neurons and rng.random() < 0.5:
        index = rng.randrange(len(w.neurons))
        neuron = w.neurons[index]
        w.neurons[index] = type(neuron)(neuron.z + nudge * variable(rng.randint(0, 1)), neuron.leak)
    if rng.random() < 0.3:
        circuit = w.circuit(rng.choice([1, 4]) * (head - rng.choice([0, 0.5, 1])), SIGMOID)
    else:
        circuit = w.circuit(head + rng.choice([0, 0, nudge]))
    low = start + rng.choice([0, 0, 1, -1])
    box = integers(low, max(low, start + 2**n - 1 + rng.choice([0, 0, 1, 2])))
    return circuit, Claim(Case(box, target=Cycle(0, 1)))


def on_the_edge(rng):
    """Any circuit, with a tolerance at, just under or just over its worst error."""
    inputs = rng.choice([1, 1, 2])
    circuit = random_circuit(rng, inputs)
    lows = [rng.randint(-9, 3) for _ in range(inputs)]
    box = [integers(low, low + rng.randint(0, 20 // inputs**2)) for low in lows]
    labels = [rng.randint(-3, 3) for _ in range(rng.randint(1, 4))]
    target = rng.choice([Cycle(*labels), random_form(rng, 1 + inputs)])
    case = Case(*box, target=target, where=[random_form(rng, 1 + inputs)][: rng.randint(0, 1)])
    if not case.pieces:
        return on_the_edge(rng)
    (piece,) = case.pieces
    errors = [abs(output(circuit, p) - piece.target.at(p)) for p in grid(piece) if piece.holds(p)]
    edge = max(errors, default=1) + rng.choice([0, 0, 0, Fraction(1, 1000), Fraction(-1, 1000)])
    return circuit, Claim(
        case, tolerance=rng.choice([within(edge), below(edge), within(0, edge / 9)])
    )


@pytest.mark.parametrize("make", [nearly_folding, on_the_edge])
def test_the_integer_prover_agrees_with_brute_force_and_z3(make):
    rng, seen, count = random.Random(0), Counter(), 200
    for _ in range(count):
        circuit, claim = make(rng)
        (case,) = claim.pieces
        wrong = any(is_wrong(circuit, claim, point) for point in grid(case))
        wanted = goals(case, claim.tolerance, circuit.split_at_sigmoid()[1], True)
        ours = stretches.find_miss(ScaledCircuit(circuit), wanted, Effort(CAP))
        verdict, z3s = judge(circuit, claim, CAP), z3_miss(circuit, wanted)

        assert bool(ours) == bool(z3s) == wrong, (circuit, claim)
        assert verdict.evidence == ("refuted" if wrong else "proved")
        for point in filter(None, [ours, z3s, verdict.miss and verdict.miss.point]):
            assert is_wrong(circuit, claim, point)
        seen[wrong] += 1
    assert min(seen[True], seen[False]) > count / 4


def test_on_the_reals_the_verdict_agrees_with_a_fine_grid():
    rng, seen = random.Random(1), Counter()
    for _ in range(300):
        circuit = random_circuit(rng, 1)
        case = Case(reals(-3, 3), target=random_form(rng, 2))
        claim = Claim(case, tolerance=within(rng.randint(0, 40)))
        verdict = judge(circuit, claim, CAP)
        if verdict.miss:
            assert is_wrong(circuit, claim, verdict.miss.point)
        else:
            assert not any(is_wrong(circuit, claim, (Fraction(k, 12),)) for k in range(-36, 37))
        seen[verdict.evidence] += 1
    assert seen.keys() == {"proved", "refuted"}


@pytest.mark.parametrize("style", FOLDINGS)
@pytest.mark.parametrize("n", [2, 24, 52])
def test_every_style_of_folding_is_proved(style, n):
    assert judge(folded(style, n), parity(n), CAP).evidence == "proved"


@pytest.mark.parametrize("style", FOLDINGS)
def test_the_steps_grow_polynomially(style):
    def steps(n):
        effort, claim = Effort(CAP), parity(n)
        (goal,) = goals(claim.pieces[0], claim.tolerance, None, True)
        assert not stretches.find_miss(ScaledCircuit(folded(style, n)), [goal], effort)
        return CAP - effort.left

    assert steps(48) < 2**5 * steps(24)  # one more power for the length of the numbers


@pytest.mark.parametrize("spot", [0, 11_184_811, 2**24 - 1])
def test_one_wrong_integer_among_millions_is_found(spot):
    w = Wiring()
    (x,) = w.inputs
    spike = w.relu(1 - w.abs(x - spot))
    verdict = judge(w.circuit(one_relu_folds(w, x, 24) + 3 * spike), parity(24), CAP)
    assert verdict.miss.point == (spot,)


def test_a_sliver_of_the_plane_is_found():
    w = Wiring(2)
    a, b = w.inputs
    across = 3 * a - 7 * b - Fraction("12.3456")
    ridge = w.relu(Fraction("0.00005") - w.abs(across))
    circuit = w.circuit(a - w.relu(a - b) + 10**4 * ridge)
    verdict = judge(circuit, claim_of("min.generalization"), CAP)
    assert abs(across.at(verdict.miss.point)) < Fraction("0.00005")


def test_an_error_only_far_out_is_found():
    w = Wiring(2)
    a, b = w.inputs
    circuit = w.circuit(a - w.relu(a - b) + w.relu(a - 10**12))
    assert judge(circuit, claim_of("min.generalization"), CAP).miss.point[0] > 10**12


def test_an_exact_half_rounds_to_zero_and_the_counterexample_is_simple():
    classic = Wiring().circuit(100 * (10 - variable(1)), SIGMOID)
    assert judge(classic, claim_of("less_than.accuracy"), CAP).evidence == "proved"
    assert judge(classic, claim_of("less_than.sharpness"), CAP).miss[:3] == ((10,), 0, 0.5)

    half_at_nine = Wiring().circuit(100 * (9 - variable(1)), SIGMOID)
    assert judge(half_at_nine, claim_of("less_than.accuracy"), CAP).miss.point == (9,)


@pytest.mark.parametrize(
    ("slope", "evidence"), [("18.3804794", "refuted"), ("18.3804795", "proved")]
)
def test_the_sigmoids_bound_is_sharp(slope, evidence):
    """The least slope is 4 ln(99) = 18.38047940..."""
    circuit = Wiring().circuit(Fraction(slope) * (9.75 - variable(1)), SIGMOID)
    assert judge(circuit, claim_of("less_than.sharpness"), CAP).evidence == evidence


def test_a_sigmoid_scaled_by_a_negative_number_is_proved():
    circuit = Wiring().circuit(64 * (variable(1) - 9.75), ONE - SIGMOID)
    assert judge(circuit, claim_of("less_than.sharpness"), CAP).evidence == "proved"


def test_a_sigmoid_cannot_follow_min_everywhere():
    circuit = Circuit(2, (), (variable(1) * Fraction(1, 1000),)).with_sigmoid(4000 * SIGMOID - 2000)
    assert judge(circuit, claim_of("min.generalization"), CAP).evidence == "refuted"


def test_past_the_cap_a_right_network_is_tested_and_a_wrong_one_still_refuted():
    assert judge(folded(one_relu_folds, 20), parity(20), cap=100).evidence == "tested"
    assert judge(folded(one_relu_folds, 19), parity(20), cap=100).evidence == "refuted"


@pytest.mark.parametrize("cap", [CAP, 3000])
@pytest.mark.parametrize("ending", [None, 8 * SIGMOID - 4], ids=["plain", "sigmoid"])
def test_a_condition_keeps_a_point_that_floats_would_drop(ending, cap):
    """In floats, 3/10 - 3 * (1/10) is below 0."""
    w = Wiring()
    (x,) = w.inputs
    circuit = w.circuit(x * Fraction(1, 2) + 50 * w.relu(x - 2), ending)
    case = Case(integers(0, 5), where=[Fraction(3, 10) - x * Fraction(1, 10)], target=x * 0.75)
    assert judge(circuit, Claim(case, tolerance=within(1)), cap).miss.point == (3,)


@pytest.mark.parametrize("low", [2**53, 2**70])
@pytest.mark.parametrize("ending", [None, 8 * SIGMOID - 4], ids=["plain", "sigmoid"])
def test_integers_that_floats_cannot_hold_are_judged(ending, low):
    w = Wiring()
    (x,) = w.inputs
    circuit = w.circuit(50 * w.relu(1 - w.abs(x - low - 1)), ending)
    claim = Claim(Case(integers(low, low + 2), target=(x - low) * 0.25), tolerance=within(1))
    assert judge(circuit, claim, CAP).miss.point == (low + 1,)
    assert samples(claim)


def test_long_numbers_count_for_more_steps():
    def steps(weight):
        w = Wiring(2)
        a, b = w.inputs
        junk = a
        for _ in range(6):
            junk = w.relu(weight * junk + b - 1)
        circuit = w.circuit(a - w.relu(a - b) + Fraction(1, 10**9) * junk)
        verdict = judge(circuit, claim_of("min.generalization"), CAP)
        assert verdict.evidence == "proved"
        return verdict.effort

    assert steps(1e-300) > 20 * steps(0.5)
