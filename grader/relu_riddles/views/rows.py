"""A riddle's checks as rows of text, for the terminal and for pages alike."""

from typing import NamedTuple

from relu_riddles.common.text import counted, number
from relu_riddles.model.report import CheckResult
from relu_riddles.model.riddle import Riddle


class Row(NamedTuple):
    name: str
    status: str
    points: str
    evidence: str
    neurons: str
    cause: str
    advice: str


def rows(checks: list[CheckResult]) -> list[Row]:
    """A row for each check. What one check has said, the next does not repeat."""
    said: dict[str, str] = {}
    result = []
    for check in checks:
        cause, advice = check.finding.cause, check.finding.advice
        name = check.id.partition(".")[2]
        if check.status == "passed" and check.evidence != "tested":
            cause = ""
        elif (first := said.setdefault(cause, name)) != name:
            cause = f"The same as for {first}." if check.status == "failed" else ""
        result.append(
            Row(
                name,
                check.status.replace("_", " "),
                f"{number(check.score)}/{number(check.max_score)}",
                check.evidence or "",
                "" if check.neurons is None else counted(check.neurons, "neuron"),
                cause,
                advice if said.setdefault(advice, name) == name else "",
            )
        )
    return result


def takeaway(riddle: Riddle, checks: list[CheckResult]) -> str:
    solved = len(checks) >= len(riddle.checks) and all(c.status == "passed" for c in checks)
    return riddle.takeaway if solved else ""
