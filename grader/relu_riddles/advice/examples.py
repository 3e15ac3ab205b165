"""Inputs with their right outputs, on which a guess is tried in floats before it is proved."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from relu_riddles.judging.probes import probe, some_pieces
from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Claim
from relu_riddles.model.trial import Probe
from relu_riddles.proof import points
from relu_riddles.proof.exact import Miss

Examples = list[list[Probe]]  # for a cell, sequences of one length; for others, one probe each

_POINTS, _WALLS, _SEQUENCES, _CALLS = 160, 16, 16, 8


@lru_cache(maxsize=64)
def examples(claim: Claim, calls: int = _CALLS) -> Examples:
    """Each point is one that float32 holds, so that torch and the prover see the same."""
    if claim.tolerance.kind != "error":  # a probe knows only a band around its target
        return []
    if machine := claim.machine:
        drawn = points.sequences(machine, _SEQUENCES, calls).astype(int).tolist()
        sequences = [*([symbol] * calls for symbol in machine.symbols), *drawn]
        return [run for symbols in sequences for run in _along(claim, machine, symbols)]
    found, share = [], max(2, _POINTS // 2 // len(claim.pieces))
    for piece in some_pieces(claim):
        chosen = [points.simple_points(piece)[:share], next(points.samples(piece))[:share]]
        if len(claim.pieces) * len(piece.where) <= _WALLS:
            chosen += (_on_wall(wall.form, len(piece.box)) for wall in piece.where)
        exact = map(points.exactly, np.concatenate(chosen).clip(-1e30, 1e30).astype(np.float32))
        found += [[probe(claim, piece, point)] for point in exact if piece.holds(point)]
    return found


def _on_wall(wall: Affine, inputs: int) -> Floats:
    """Points with short numbers that lie on the wall, or next to it. That is where ties are."""
    bias, *weights = (nearest_float(wall.coefficient(i)) for i in range(1 + inputs))
    spots, column = np.outer(np.arange(33.0) / 8, np.ones(inputs)), np.argmax(np.abs(weights))
    spots[:, column] -= (spots @ np.array(weights) + bias) / (weights[column] or 1)
    return np.round(spots * 1024) / 1024


def at_miss(claim: Claim, miss: Miss) -> Examples:
    """The counterexample. For a cell, it is cut or filled to the length of the other examples."""
    if machine := claim.machine:
        padded = [*miss.sequence, *[machine.symbols[0]] * _CALLS][:_CALLS]
        return _along(claim, machine, padded)
    piece = next(p for p in claim.pieces if p.output == miss.output and p.holds(miss.point))
    return [[probe(claim, piece, miss.point)]]


def _along(claim: Claim, machine: Machine, sequence: list[Symbol]) -> Examples:
    """A sequence of probes for each of the cell's outputs."""
    symbols, tolerance = list(map(tuple, sequence)), claim.tolerance

    def wanted(symbol: Symbol, output: int, target: Fraction) -> Probe:
        allowed, strict = nearest_float(tolerance.at(symbol)), tolerance.strict_for(target)
        return Probe(list(map(float, symbol)), nearest_float(target), allowed, strict, output)

    columns = zip(*machine.run(symbols), strict=True)
    return [
        [wanted(symbol, output, target) for symbol, target in zip(symbols, column, strict=True)]
        for output, column in enumerate(columns)
    ]


def outputs_on(circuit: Circuit, chosen: Examples) -> Floats:
    """The circuit's output for each probe of each example, in float64."""
    inputs = np.array([[spot.point for spot in example] for example in chosen])
    heads = circuit.trace(circuit.unrolled(inputs) if circuit.initial_state else inputs)
    rows = [circuit.neuron_indices.stop + spot.output for example in chosen for spot in example]
    outputs: Floats = heads[rows, np.arange(len(rows))]
    return outputs
