"""Cells, held against all short sequences, and against sums whose limits are known."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import mpmath
import pytest

from relu_riddles.authoring import Automaton, Case, Claim, integers
from relu_riddles.model.affine import ONE, affine, combine
from relu_riddles.model.circuit import Circuit
from relu_riddles.proof import cells
from relu_riddles.proof.exact import heads_along, miss_along
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.verdict import judge
from support.circuits import CAP, Wiring, output, random_circuit, random_form

ODD_ONES = Claim(Case(integers(0, 1), target=Automaton(0, lambda odd, bit: (odd ^ bit,) * 2)))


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
    for _ in range(36):
        circuit, claim, table = random_cell(rng)
        verdict, shortest = judge(circuit, claim, CAP), shortest_failure(circuit, table, 8)
        length = verdict.miss and len(verdict.miss.sequence)
        assert length == shortest or (shortest is None and length > 8)
        seen[verdict.evidence] += 1
    assert min(seen["proved"], seen["refuted"]) > 7 and not seen["tested"]


def cell(w, heads, start):
    return Circuit(len(w.inputs), tuple(w.neurons), tuple(map(affine, heads)), tuple(start))


def exclusive_or(w, a, b):
    return w.step(a + b - 0.5) - w.step(a + b - 1.5)


def with_memory(rate, share):
    """A running mean of the bits leaks into the parity. After n ones it is 1 - rate**n."""
    w = Wiring(3)
    bit, odd, mean = w.inputs
    new = exclusive_or(w, bit, odd + share * mean)
    return cell(w, [new, new, rate * mean + (1 - Fraction(rate)) * bit], [0.0, 0.0])


@pytest.mark.parametrize("rate", [0.5, 0.9, 0.999])
@pytest.mark.parametrize("share", [0.499, 0.6])
def test_a_state_that_decays_is_proved_just_if_its_limit_is_safe(rate, share):
    verdict = judge(with_memory(rate, share), ODD_ONES, CAP)
    if share < 0.5:
        assert verdict.evidence == "proved"
    else:
        ones = int(mpmath.ceil(mpmath.log(1 - 0.5 / share, rate)))
        assert ones < len(verdict.miss.sequence) <= ones + 2


def test_a_state_that_fades_is_refuted_after_thousands_of_calls():
    w = Wiring(3)
    bit, even, odd = w.inputs
    gates = [w.relu(own + x - 1) for own, x in product((even, odd), (1 - bit, bit))]
    new = [0.9999 * (gates[0] + gates[3]), 0.9999 * (gates[1] + gates[2])]
    verdict = judge(cell(w, [new[1], *new], [1.0, 0.0]), ODD_ONES, CAP)
    assert len(verdict.miss.sequence) == 6932  # 0.9999**n falls below a half


def test_two_numbers_that_drift_together_are_proved():
    w = Wiring(3)
    bit, first, second = w.inputs
    new, drift = exclusive_or(w, bit, first - second), 0.75 * second + bit
    assert judge(cell(w, [new, drift + new, drift], [0.0, 0.0]), ODD_ONES, CAP).evidence == "proved"


def test_one_wrong_sequence_among_thousands_is_found():
    w = Wiring(3)
    bit, odd, number = w.inputs
    new, number = exclusive_or(w, bit, odd), 2 * number + bit
    trap = w.step(number - 0b11010011100101, 1) - w.step(number - 0b11010011100101)
    miss = judge(cell(w, [new + trap, new, number], [0.0, 0.0]), ODD_ONES, CAP).miss
    assert "".join(str(bit) for (bit,) in miss.sequence) == "11010011100101"


def test_a_cell_that_is_not_decided_is_told_why():
    verdict = judge(with_memory(1 - 1e-7, 0.6), ODD_ONES, CAP / 10)
    assert verdict.evidence == "tested" and "state keeps taking new values" in verdict.reason


def test_long_states_are_followed_to_64_bits():
    rng = random.Random(0)
    for _ in range(20):
        inner = random_circuit(rng, 2)
        new = inner.head * 0.1 + random_form(rng, 3) * 0.07
        circuit, state = Circuit(2, inner.neurons, (inner.head, new), (0.3,)), Fraction(0.3)
        sequence = [(rng.randint(0, 1),) for _ in range(30)]
        for symbol, heads in zip(
            sequence, heads_along(ScaledCircuit(circuit), sequence), strict=True
        ):
            exact = output(circuit, (*symbol, state))
            assert all(abs(a - b) * 2**63 <= abs(b) for a, b in zip(heads, exact, strict=True))
            state = exact[1]


@pytest.mark.parametrize("tie", [0, 1])
def test_a_tie_of_long_numbers_is_still_decided_exactly(tie):
    """Two states are always equal, but far too long to be kept whole."""
    w = Wiring(3)
    bit, first, second = w.inputs
    late = w.step(w.step(first - second, tie) + w.step(first - 9.9) - 1.5)
    circuit = cell(w, [late, 0.9 * first + bit, 0.9 * second + bit], [0.0, 0.0])
    never = Claim(Case(integers(0, 1), target=Automaton(0, lambda q, bit: (0, q))))
    miss = miss_along(ScaledCircuit(circuit), never.machine, never.tolerance, [(1,)] * 60)
    assert len(miss.sequence) == 45 if tie else miss is None
