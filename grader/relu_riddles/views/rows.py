"""A riddle's checks as rows of text, for the terminal and for pages alike."""

from typing import NamedTuple

from relu_riddles.report import CheckResult
from relu_riddles.riddle import Riddle
from relu_riddles.text import counted, number


class Row(NamedTuple):
    name: str
    status: str
    points: str
    evidence: str
    neurons: str
    cause: str
    advice: str


def rows(checks: list[CheckResult]) -> list[Row]:
    """What one check has said, the next does not repeat."""
    said: set[str] = set()
    result = []
    for check in checks:
        cause, advice = check.finding.cause, check.finding.advice
        plain = check.status == "passed" and check.evidence != "tested"
        result.append(
            Row(
                check.id.partition(".")[2],
                check.status.replace("_", " "),
                f"{number(check.score)}/{number(check.max_score)}",
                check.evidence or "",
                "" if check.neurons is None else counted(check.neurons, "neuron"),
                "" if plain or cause in said else cause,
                "" if advice in said else advice,
            )
        )
        said |= {cause, advice}
    return result


def takeaway(riddle: Riddle, checks: list[CheckResult]) -> str:
    solved = len(checks) >= len(riddle.checks) and all(c.status == "passed" for c in checks)
    return riddle.takeaway if solved else ""
