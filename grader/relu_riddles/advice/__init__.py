"""After scoring, work out which mistake was made. Nothing here can change a score."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from relu_riddles.advice import floats, numbers
from relu_riddles.advice.edits import place_to_edit
from relu_riddles.advice.inquiry import Inquiry, Suspect
from relu_riddles.advice.rules import RULES
from relu_riddles.advice.smallest import smallest_failure
from relu_riddles.advice.working import right_by_default
from relu_riddles.judging.judge import Failure
from relu_riddles.judging.networks import Networks
from relu_riddles.model.check import Arguments
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.findings import Finding, Kind, Refusal


def advise(
    networks: Networks, failures: Mapping[CheckId, Failure], replay: Arguments
) -> tuple[dict[CheckId, Failure], list[str]]:
    """Each failure at its smallest and with its advice, and notes on the attempt as a whole."""
    if networks.riddle.is_fixed:
        return numbers.advise(networks, failures)
    inquiry = Inquiry(networks)
    advised = {
        check: _advised(inquiry, failure if replay else smallest_failure(inquiry, failure))
        for check, failure in failures.items()
    }
    return advised, floats.notes(inquiry, [*failures.values(), *advised.values()])


def _advised(inquiry: Inquiry, failure: Failure) -> Failure:
    """The first rule that has something to say gives the advice."""
    if failure.network and failure.rule and failure.claim:
        suspect = Suspect(failure, failure.network, failure.rule, failure.claim)
        for rule in RULES:
            with suppress(Refusal, ArithmeticError, ValueError):  # numbers too large to work with
                if advice := rule(inquiry, suspect):
                    return replace(failure, finding=Finding(failure.finding.cause, *advice))
    elif failure.rule and _may_be_a_slip(finding := failure.finding):
        more = place_to_edit(inquiry, failure, failure.rule)
        more = more or right_by_default(inquiry, failure.rule, failure.arguments)
        text = f"{finding.advice} {more}".strip()
        return replace(failure, finding=Finding(finding.cause, text, finding.label))
    return failure


def _may_be_a_slip(finding: Finding) -> bool:
    """Whether the code has raised an error, and the child has not found its cause."""
    shapes = finding.label in ("tensor shape", "output shape", "index out of bounds")
    return finding.kind is Kind.OTHER and (shapes or finding.label.endswith("Error"))
