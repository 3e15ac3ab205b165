"""What `explain` says: a network as a formula, and one input's way through it."""

from relu_riddles.common.errors import InputError
from relu_riddles.lab.following import followed
from relu_riddles.lab.formula import read_back
from relu_riddles.lab.tensors import layer_by_layer, listing
from relu_riddles.lab.typed_numbers import read_numbers
from relu_riddles.model.circuit import circuit_of
from relu_riddles.model.findings import Refusal
from relu_riddles.model.given import SHOWN_BY
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle


def way_through(riddle: Riddle, at: object) -> str:
    """One input's way through the network that the riddle has given to a student."""
    return followed(circuit_of(riddle.given_network), riddle, {}, read_numbers(at))


def explanation(report: Report, riddle: Riddle, at: object = None) -> str:
    """Explain the network for the default arguments, or for those that were replayed."""
    attempt = report.attempts.get(riddle.id)
    if riddle.takes_a_point:
        raise InputError(f"The answer to {riddle.id} is a point. {SHOWN_BY.format(riddle.id)}")
    if attempt and (numbers := attempt.numbers):
        return listing(riddle, numbers) if at is None else layer_by_layer(riddle, numbers, at)
    if attempt is None or attempt.basic is None:
        raise InputError(f"There is no network to explain. {report.checks[0].message}")
    riddle = riddle.with_given(attempt.given)
    circuit, arguments = attempt.basic.circuit, attempt.basic.arguments
    formula = str(read_back(circuit, riddle, arguments))
    if at is None:
        return formula
    misses = (check.counterexample for check in report.checks)
    refuted = any(miss and miss.arguments == arguments for miss in misses)
    try:
        return f"{formula}\n\n{followed(circuit, riddle, arguments, read_numbers(at), refuted)}"
    except Refusal as refusal:
        raise InputError(refusal.finding.message) from None
