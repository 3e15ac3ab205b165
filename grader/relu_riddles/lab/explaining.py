"""What `explain` says: a network as a formula, and one input's way through it."""

from relu_riddles.common.errors import InputError
from relu_riddles.lab.following import followed, read_numbers
from relu_riddles.lab.formula import read_back
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle


def explanation(report: Report, riddle: Riddle, at: object = None) -> str:
    """Explain the network for the default arguments, or for those that were replayed."""
    attempt = report.attempts.get(riddle.id)
    if attempt is None or attempt.basic is None:
        raise InputError(f"There is no network to explain. {report.checks[0].message}")
    circuit, arguments = attempt.basic.circuit, attempt.basic.arguments
    formula = str(read_back(circuit, riddle, arguments))
    if at is None:
        return formula
    return f"{formula}\n\n{followed(circuit, riddle, arguments, read_numbers(at))}"
