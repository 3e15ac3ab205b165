"""Decide a claim about any network: choose the prover for its architecture and its domain."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from math import prod

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.fixed import exact, margins, wording
from relu_riddles.fixed.boxes import Boxes
from relu_riddles.fixed.cells import FINE, ROUGH, SHORT, Cell
from relu_riddles.fixed.circuits import as_circuit, as_filled, signs_of
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.finite import Tables, Wrong
from relu_riddles.fixed.leaks import find_leak
from relu_riddles.fixed.margins import Margins
from relu_riddles.fixed.plan import Plan
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Case, Claim
from relu_riddles.model.domains import Box
from relu_riddles.model.graph import Graph
from relu_riddles.model.tables import MOST_ROWS, Tabulated
from relu_riddles.proof import verdict as provers
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.exact import Miss, heads_along
from relu_riddles.proof.scaled import scaled_circuit
from relu_riddles.proof.verdict import Verdict

_LONG = 300  # calls of a cell that are searched if there is no proof
_FOR_TABLES = 3 / 4  # of the cap. The rest is for the inputs that they leave open.
_FEW_WEIGHTS = 20_000  # a larger circuit is left to its own provers, also on a finite domain
_EFFORT_PER_NODE = 60  # to fill in the weights


def judge(network: Circuit | Filled, claim: Claim, cap: int, simplify: bool = True) -> Verdict:
    """A cell that leaks is "refuted" with no `miss`, and the `reason` says how it fails."""
    if isinstance(network, Filled):
        return _judge_readings(network, network.on_paper, claim, Effort(cap), simplify)
    if not all(case.function for case in claim.cases) or network.weight_count > _FEW_WEIGHTS:
        return _judge_circuit(network, claim, cap, simplify)
    stored = typed = as_filled(network, claim)
    if reading := provers.second_reading(network):
        typed = as_filled(reading, claim)
    return _judge_readings(stored, typed, claim, Effort(cap), simplify)


def _judge_readings(
    stored: Filled, typed: Filled, claim: Claim, effort: Effort, simplify: bool
) -> Verdict:
    verdict = _judge_filled(stored, claim, effort, simplify)
    if verdict.evidence != "proved" and typed is not stored:
        again = _judge_filled(typed, claim, effort, simplify)
        if again.evidence in ("proved", verdict.evidence):
            verdict = again
    return verdict._replace(effort=effort.spent + _EFFORT_PER_NODE * len(stored.graph.nodes))


def require_provable(graph: Graph, claim: Claim, cap: int) -> None:
    """Raise an InputError if the claim does not fit the graph, or is too large for some weights."""
    draw = np.random.default_rng(0).standard_normal
    filled = Filled(graph, {name: draw(prod(s)).tolist() for name, s in graph.tensors.items()})
    try:
        filled.broken(claim)
    except Exception as error:
        raise InputError(f"A condition raises {type(error).__name__}: {error}") from error
    for case in claim.cases:
        if case.machine:
            Cell(filled, case.machine, claim.tolerance)
        elif _circuit(filled, claim, case) is None:
            for prover in _provers(filled, claim, case):
                if isinstance(prover, Tables):
                    prover.require_small(_FOR_TABLES * cap)


def _judge_circuit(circuit: Circuit, claim: Claim, cap: int, simplify: bool) -> Verdict:
    if claim.tolerance.kind == "error":
        return provers.judge(circuit, claim, cap, simplify)
    verdict = provers.judge(*signs_of(circuit, claim), cap, simplify)
    if (miss := verdict.miss) is None:
        return verdict
    *_, heads = heads_along(scaled_circuit(circuit), miss.sequence or [miss.point])
    outputs, wins = (
        list(map(nearest_float, heads[: circuit.outputs])),
        claim.tolerance.kind == "wins",
    )
    position = 0 if wins else miss.output
    if machine := claim.cases[0].machine:
        label = list(machine.run(miss.sequence))[-1][position]
    else:
        pieces = (p for case in claim.cases for p in case.pieces if p.output == position)
        label = next(piece.target.at(miss.point) for piece in pieces if piece.holds(miss.point))
    got = margins.got(claim.tolerance, outputs[position:], label)
    return verdict._replace(miss=miss._replace(expected=label, got=got, output=position))


def _judge_filled(filled: Filled, claim: Claim, effort: Effort, simplify: bool) -> Verdict:
    """The first case that is refuted decides, and else the first that is not proved."""
    result = Verdict("proved", None, 0)
    for case in claim.cases:
        if circuit := _circuit(filled, claim, case):
            verdict = _judge_circuit(circuit, _alone(claim, case), int(effort.left), simplify)
            effort.spend(min(verdict.effort, effort.left))
        elif case.machine:
            verdict = _judge_cell(filled, claim, case.machine, effort)
        else:
            verdict = _judge_case(filled, claim, case, effort)
        if verdict.evidence == "refuted":
            return verdict
        result = verdict if result.evidence == "proved" else result
    return result


def _circuit(filled: Filled, claim: Claim, case: Case) -> Circuit | None:
    """The network as a circuit, if it is one and the target is one for the provers of circuits."""
    if case.function:
        return None
    if filled.graph.initial_state and not case.machine:
        raise InputError("A cell needs an Automaton as its target, or sequences(...).")
    places = Margins(filled.wiring, claim.tolerance).places(
        filled.pass_for((len(case.box),)).output
    )
    if case.outputs != len(places) or (claim.tolerance.kind == "wins" and len(places) > 1):
        raise InputError(f"A Case has {case.outputs} targets, but there are {len(places)} outputs.")
    if claim.tolerance.kind == "wins" and claim.classes > len(places[0]):
        raise InputError(
            f"A target is {claim.classes - 1}, but there are {len(places[0])} classes."
        )
    return as_circuit(filled, len(case.box))


@lru_cache(maxsize=256)
def _alone(claim: Claim, case: Case) -> Claim:
    return Claim(case, tolerance=claim.tolerance)


def _provers(filled: Filled, claim: Claim, case: Case) -> Iterator[Tables | Boxes]:
    if function := tabulated(case):
        yield Tables(filled, claim, function)
    else:
        yield from (Boxes(filled, claim.tolerance, piece) for piece in case.pieces)


@lru_cache(maxsize=256)
def tabulated(case: Case) -> Tabulated | None:
    """The target as a function on a finite domain, if it is one or its box has few points."""
    if case.function or case.machine or not all(span.whole for span in case.box):
        return case.function
    ranges = tuple(span.integers for span in case.box)
    if prod(values.stop - values.start for values in ranges) > MOST_ROWS:
        return None
    return Tabulated(Box(ranges), lambda *point: case.labels_at(point))


def _judge_case(filled: Filled, claim: Claim, case: Case, effort: Effort) -> Verdict:
    verdict, own = Verdict("proved", None, 0), list(_provers(filled, claim, case))
    for done, prover in enumerate(own):
        try:
            if wrong := prover.find_wrong(effort.part(1 / min(2, len(own) - done))):
                return Verdict("refuted", _miss(filled, claim, wrong), 0)
        except Undecided:
            verdict = Verdict("tested", None, 0, wording.TOO_CLOSE)
    return verdict


def _miss(filled: Filled, claim: Claim, wrong: Wrong) -> Miss:
    places = Margins(filled.wiring, claim.tolerance).places(filled.output(wrong.part.shape))
    point = tuple(Fraction(x) for x in wrong.numbers)
    outputs = Plan(filled.wiring, places[wrong.position]).nearly(point)
    got = margins.got(claim.tolerance, outputs, wrong.label)
    return Miss(point, wrong.label, got, wrong.position)


def _judge_cell(filled: Filled, claim: Claim, machine: Machine, effort: Effort) -> Verdict:
    cell = Cell(filled, machine, claim.tolerance)
    searched = cell.failing_sequences(effort.part(1 / 2))
    if not (sequence := _first(searched, SHORT)):
        if cell.is_proved(ROUGH, effort.part(1 / 8)):
            return Verdict("proved", None, 0)
        sequence = _first(searched, _LONG - SHORT)
    if sequence:
        return Verdict("refuted", _miss_of_cell(cell, claim, sequence), 0)
    if leak := find_leak(cell, effort.part(1 / 3)):
        return Verdict("refuted", None, 0, wording.leak(leak))
    if cell.is_proved(FINE, effort):
        return Verdict("proved", None, 0)
    return Verdict("tested", None, 0, wording.UNSETTLED)


def _first(sequences: Iterator[list[Symbol] | None], lengths: int) -> list[Symbol] | None:
    with suppress(Undecided):
        return next(filter(None, islice(sequences, lengths)), None)
    return None


def _miss_of_cell(cell: Cell, claim: Claim, sequence: Sequence[Symbol]) -> Miss:
    *_, call = cell.calls(sequence, Effort(np.inf))
    position = call.right.index(False)
    label = list(cell.machine.run(sequence))[-1][position]
    got = margins.got(claim.tolerance, list(map(exact.nearly, call.outputs[position])), label)
    return Miss(tuple(map(Fraction, sequence[-1])), label, got, position, sequence)
