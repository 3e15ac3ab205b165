"""What a report says about a riddle, for the terminal and for pages alike."""

from collections.abc import Sequence
from typing import NamedTuple

from relu_riddles.common.text import counted, number, printable
from relu_riddles.model.findings import Kind
from relu_riddles.model.report import CheckResult, GradedAttempt, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.views.prompt import Prompt

_FIRST_LINES, _LAST_LINES, _LINE_LENGTH = 6, 3, 200


class CheckRow(NamedTuple):
    """One check. Its message is `folded` away if an earlier failure should be fixed first."""

    name: str
    status: str
    points: str
    evidence: str
    neurons: str
    cause: str
    advice: str
    replay: str
    folded: bool


def rows(riddle: Riddle, checks: list[CheckResult], prompt: Prompt) -> list[CheckRow]:
    """A row for each check. What one check has said, the next does not repeat."""
    said: dict[str, str] = {}
    result, failed_before = [], False
    for check in checks:
        cause, advice = check.finding.cause, check.finding.advice
        name = check.id.name
        replay = prompt.replay(riddle, check.counterexample) if check.counterexample else ""
        if check.status == "passed" and check.evidence != "tested":
            cause = ""
        elif (first := said.setdefault(cause, name)) != name:
            cause, replay = f"The same as for {first}." if check.status == "failed" else "", ""
        result.append(
            CheckRow(
                name,
                status_of(check),
                f"{'-' if check.undecided else number(check.score)}/{number(check.max_score)}",
                check.evidence or "",
                "" if check.neurons is None else counted(check.neurons, "neuron"),
                cause,
                advice if said.setdefault(advice, name) == name else "",
                replay,
                folded=failed_before and status_of(check) in ("failed", "blocked"),
            )
        )
        failed_before |= status_of(check) == "failed"
    return result


def status_of(check: CheckResult) -> str:
    """A check that was not decided has not failed."""
    if check.undecided and check.status == "failed":
        return "no score"
    return check.status.replace("_", " ")


def score_of(checks: Sequence[CheckResult], form: str = "{}/{}") -> str:
    """The points of some checks. `form` is filled with those earned and with all there are."""
    if checks and all(check.undecided for check in checks):
        return "no score"
    earned, most = sum(c.score for c in checks), sum(c.max_score for c in checks)
    text = form.format(number(earned), number(most))
    if undecided := sum(check.undecided for check in checks):
        return f"{text} so far, and no score for {counted(undecided, 'check')}"
    return text


def is_untouched(checks: list[CheckResult]) -> bool:
    return all(check.status == "not_attempted" for check in checks)


def takeaway(riddle: Riddle, checks: list[CheckResult]) -> str:
    solved = len(checks) >= len(riddle.checks) and all(c.status == "passed" for c in checks)
    return riddle.takeaway if solved else ""


def next_action(report: Report, riddles: Sequence[Riddle], prompt: Prompt) -> str:
    """The one thing to do next. Work that is begun comes before work that is not."""
    if report.faulty:
        return "tell your instructor that the grader failed. It is not your fault."
    by_id = {riddle.id: riddle for riddle in riddles}
    for check in report.checks:
        if check.status == "failed":
            if check.finding.kind is Kind.UNPROVED:
                return (
                    f"change your network so that {check.id} can be proved. Its message says how."
                )
            has_numbers = report.attempts.get(check.riddle, GradedAttempt()).numbers
            if check.neurons is None and not has_numbers:  # a hint is about a network
                return f"fix the problem that is shown under {check.id}."
            if not by_id[check.riddle].hints:
                return f"fix {check.id}."
            return f"fix {check.id}. For a hint, run `{prompt.hint(check.id)}`."
    for check in report.checks:
        if check.status == "not_attempted":
            riddle = by_id[check.riddle]
            write = f"write {riddle.builder}. ({check.finding.cause})"
            play = f"To try out ideas with sliders first, run `{prompt.play(riddle)}`."
            return write if riddle.given else f"{write} {play}"
    return prompt.when_passed


def extract(printed: str) -> str:
    """The start and the end of what a builder printed."""
    lines = printed.rstrip().splitlines()
    if len(lines) > _FIRST_LINES + _LAST_LINES + 1:
        lines[_FIRST_LINES:-_LAST_LINES] = ["[more lines are left out]"]
    return "\n".join(printable(line, _LINE_LENGTH) for line in lines)
