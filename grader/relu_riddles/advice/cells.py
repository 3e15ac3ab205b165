"""Rules on what a cell keeps in its state."""

from fractions import Fraction
from itertools import islice, product

from msgspec.structs import replace

from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.advice.working import state_text, working
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.proof.scaled import scaled_circuit

_STATES, _FUTURES = 16, 100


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


def states_reached(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    """Visit the states that the cell reaches, to see whether they or the output are at fault."""
    circuit, machine = suspect.network.circuit.on_paper, suspect.claim.machine
    if not machine or not 1 < len(machine.moves) < _STATES // 2:
        return None
    scaled, names = scaled_circuit(circuit), inquiry.riddle.input_names(suspect.network.arguments)

    def after(past: list[Symbol]) -> str:
        columns = zip(names, *past, strict=True)
        lists = " and ".join(f"{name} = {', '.join(map(str, row))}" for name, *row in columns)
        return f"after {lists}" if past else "at the start"

    start = tuple(map(Fraction, circuit.initial_state))
    # For each state, the target's state that it stands for, and the shortest past that gives it.
    states, reached = [start], {start: (0, list[Symbol]())}
    for state in islice(states, _STATES):
        meaning, past = reached[state]
        for symbol, move in machine.moves[meaning].items():
            new = scaled.heads_at((*map(Fraction, symbol), *state))[circuit.outputs :]
            states += [new] * (new not in reached)
            known, other = reached.setdefault(new, (move.state, [*past, symbol]))
            if known != move.state and _differ(machine, other, [*past, symbol]):
                return Advice(
                    f"Your state is {state_text(new)} {after([*past, symbol])}. It is the same "
                    f"{after(other)}, so the cell cannot tell the two apart, and it has to. Look "
                    "at how you make the new state.",
                    "state forgets",
                )
            if known != move.state:
                return None
    if len(states) <= _STATES:
        return Advice(
            "Your state always holds what the cell has to remember. The fault is in how you make "
            f"the output from x and the state. {working(inquiry, suspect)}".strip(),
            "output of the cell",
        )
    runs_away = (
        f"Your state takes more than {_STATES} different values, though the cell has only a few "
        f"cases to tell apart. Make it come back to the same few. {working(inquiry, suspect)}"
    )
    # A decaying state also takes many values. Of several numbers, one may grow, and do no harm.
    early, ever = (max(abs(state[0]) for state in some) for some in (states[:3], states))
    miss = suspect.failure.miss
    is_cause = len(start) == 1 and ever > 2 * early and miss and len(miss.sequence) > 1
    return Advice(runs_away.strip(), "state runs away") if is_cause else None


def _differ(machine: Machine, one: list[Symbol], other: list[Symbol]) -> bool:
    """Whether some short future needs other outputs after these two pasts."""
    return any(
        [*machine.run([*one, *future])][-3:] != [*machine.run([*other, *future])][-3:]
        for future in islice(product(machine.symbols, repeat=3), _FUTURES)
    )
