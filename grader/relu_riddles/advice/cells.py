"""Rules on what a cell keeps in its state."""

from collections.abc import Sequence
from itertools import islice, product

from msgspec.structs import replace

from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.common.text import number
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.automaton import Symbol
from relu_riddles.proof.exact import heads_along, miss_along
from relu_riddles.proof.scaled import scaled_circuit

_LONGEST, _OTHERS = 12, 100  # calls of a counterexample that is followed, and shorter pasts


def state_unused(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    circuit = suspect.network.circuit
    if not suspect.claim.machine or len(suspect.claim.machine.moves) == 1:
        return None
    inputs = range(1, circuit.first_neuron - len(circuit.initial_state))
    state = range(inputs.stop, circuit.first_neuron)
    outputs, new_state = circuit.heads[: circuit.outputs], circuit.heads[circuit.outputs :]
    if replace(circuit, heads=outputs).connected.isdisjoint(state):
        text = "Your output does not depend on `state`, so nothing that the cell remembers is used."
    elif replace(circuit, heads=new_state).connected.isdisjoint(inputs):
        text = "The new state that you return does not depend on x, so the cell learns nothing."
    else:
        return None
    return Advice(text, "state unused")


def state_forgets(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    """Find two pasts that give one state, though the same future needs other outputs."""
    circuit, claim, miss = suspect.network.circuit.on_paper, suspect.claim, suspect.failure.miss
    if not miss or not (machine := claim.machine) or not 1 < len(miss.sequence) <= _LONGEST:
        return None
    scaled, names = scaled_circuit(circuit), inquiry.riddle.input_names(suspect.network.arguments)

    def state(past: Sequence[Symbol]) -> list[float]:
        if not past:
            return list(circuit.initial_state)
        *_, heads = heads_along(scaled, past)
        return list(map(nearest_float, heads[circuit.outputs :]))

    def after(past: Sequence[Symbol]) -> str:
        columns = zip(names, *past, strict=True)
        lists = " and ".join(f"{name} = {', '.join(map(str, row))}" for name, *row in columns)
        return f"after {lists}" if past else "at the start"

    pasts = (past for length in range(4) for past in product(machine.symbols, repeat=length))
    states = {past: state(past) for past in islice(pasts, _OTHERS)}
    for cut in range(1, len(miss.sequence)):
        past, future = miss.sequence[:cut], miss.sequence[cut:]
        held = state(past)
        for other in (other for other in states if states[other] == held):
            if miss_along(scaled, machine, claim.tolerance, [*other, *future]) is None:
                return Advice(
                    f"Your state is {_listed(held)} {after(past)}. It is the same {after(other)}, "
                    "so the cell cannot tell the two apart, and it has to. Look at how you make "
                    "the new state.",
                    "state forgets",
                )
    return None


def _listed(state: list[float]) -> str:
    numbers = ", ".join(map(number, state))
    return numbers if len(state) == 1 else f"({numbers})"
