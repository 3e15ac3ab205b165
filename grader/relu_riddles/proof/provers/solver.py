"""Ask Z3 about a circuit, in SMT-LIB text, which it reads much faster than Python builds terms."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from relu_riddles.model.affine import Affine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point
from relu_riddles.model.neuron import Activation
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.scaled import product_cost, scaled_circuit

_EFFORT_TO_START = 10_000
_SHORT_BITS = 8  # on numbers this short, Z3 is some ten times faster


def point_where(circuit: Circuit, condition: str, effort: Effort) -> Point | None:
    """An input at which the condition holds, or None if there is none. Variable i is `v<i>`."""
    weight = _effort_weight(circuit, effort)
    problem = "\n".join([*_declarations(circuit), f"(assert {condition})"])
    effort.spend(_EFFORT_TO_START + len(problem) / 2)
    import z3  # it is slow to import, and few claims need it

    # A context of its own, so that nothing solved before can change the effort counted here.
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    solver.set("rlimit", max(1, int(min(2**31, effort.left / weight))))
    solver.set("ctrl_c", False)
    solver.from_string(problem)
    answer = solver.check()
    effort.spend(min(effort.left, weight * solver.statistics().get_key_value("rlimit count")))
    if answer == z3.unsat:
        return None
    if answer != z3.sat:
        raise Undecided
    model = solver.model()
    names = (z3.Real(f"v{index}", context) for index in range(1, circuit.first_neuron))
    return tuple(_fraction(model.eval(name, model_completion=True).as_string()) for name in names)


def _effort_weight(circuit: Circuit, effort: Effort) -> float:
    """Z3's own count ignores the size of the circuit and of its numbers, so it weighs more."""
    live = [circuit.neuron(i).z for i in circuit.neuron_indices if i in circuit.connected]
    forms, bits = [*live, *circuit.heads], scaled_circuit(circuit).bits
    size = sum(form.weights for form in forms) * product_cost(bits, bits)
    if size > effort.limit / 500:
        raise Undecided
    short = max(form.bits for form in forms) <= _SHORT_BITS
    return (1 / 2 if short else 5) * (1 + size / 50)


def _declarations(circuit: Circuit) -> Iterator[str]:
    yield "(define-fun v0 () Real 1.0)"
    yield from (f"(declare-const v{index} Real)" for index in range(1, circuit.first_neuron))
    for index in filter(circuit.connected.__contains__, circuit.neuron_indices):
        neuron, z, r = circuit.neuron(index), f"z{index}", f"r{index}"
        yield f"(define-fun {z} () Real {total(neuron.z)})"
        if neuron.is_step:
            fires = f"({'>' if neuron.activation is Activation.ABOVE else '>='} {z} 0.0)"
            value = f"(ite {fires} 1.0 0.0)"
        else:  # r is relu(z). Its two lower bounds need no case split, and rule out most cases.
            yield f"(declare-const {r} Real)"
            yield f"(assert (and (>= {r} 0.0) (>= {r} {z}) (or (<= {r} 0.0) (<= {r} {z}))))"
            leak = Fraction(neuron.leak)
            value = f"(+ (* {number(leak)} {z}) (* {number(1 - leak)} {r}))"
        yield f"(define-fun v{index} () Real {value})"


def any_of(conditions: Iterable[str]) -> str:
    return f"(or false {' '.join(conditions)})"


def all_of(conditions: Iterable[str]) -> str:
    return f"(and true {' '.join(conditions)})"


def total(form: Affine, names: Sequence[str] = ()) -> str:
    """The form, with variable i as `names[i]` or else as `v<i>`."""
    terms = (
        f"(* {number(form.coefficient(index))} {names[index] if names else f'v{index}'})"
        for index in sorted(form.terms)
    )
    return f"(+ 0.0 {' '.join(terms)})"


# Decimal converts integers of any length, where str and int stop at 4,300 digits.
def number(value: Fraction | float) -> str:
    numerator, denominator = value.as_integer_ratio()
    size = f"(/ {Decimal(abs(numerator))}.0 {Decimal(denominator)}.0)"
    return f"(- {size})" if numerator < 0 else size


def _fraction(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")
    return Fraction(Decimal(numerator)) / Fraction(Decimal(denominator or 1))
