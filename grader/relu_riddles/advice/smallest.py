"""Find the smallest network that a check fails on, as that is the easiest to follow."""

from contextlib import suppress

from relu_riddles.advice.inquiry import Inquiry
from relu_riddles.judging.judge import Failure, judge_rule, not_built
from relu_riddles.model.findings import Finding, Kind, Refusal
from relu_riddles.sandbox.host.builder import Purpose

_SEARCHED_RANGE = 64
_COSTLY = (Kind.TIME_LIMIT, Kind.MEMORY_LIMIT, Kind.DISK_LIMIT)


def smallest_failure(inquiry: Inquiry, failure: Failure) -> Failure:
    networks, arguments, rule = inquiry.networks, failure.arguments, failure.rule
    if rule is None or failure.finding.kind in _COSTLY or not _is_zero(failure.finding):
        return failure
    short = {name: values for name, values in rule.ranges.items() if len(values) <= _SEARCHED_RANGE}
    candidates = (
        {**arguments, name: value}
        for name, values in short.items()
        for value in values
        if value < arguments[name]
    )
    with suppress(Refusal):  # the effort for advice is spent
        for smaller in candidates:
            built = inquiry.build(smaller)
            if isinstance(built, Finding):
                return not_built(networks, smaller, rule, built) if _is_zero(built) else failure
            outcome = built and judge_rule(networks, built, rule, Purpose.ADVICE)
            if isinstance(outcome, Failure):
                return outcome
    return failure


def _is_zero(finding: Finding) -> bool:
    """Whether it is a plain failure. Only then may one stand for another."""
    return not finding.undecided and finding.kind is not Kind.NOT_ATTEMPTED
