"""Choose the attempt that counts, and say what became of the others."""

from collections.abc import Sequence

from msgspec.structs import replace

from relu_riddles.common.text import number
from relu_riddles.model.findings import Finding, unreadable
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.submission.attempts import Attempt, Attempts

MOST_ATTEMPTS = 4

Tried = Sequence[tuple[Attempt, Report]]


def best_of(riddle: Riddle, attempts: Attempts, tried: Tried) -> Report:
    """The report of the first attempt with the highest score."""
    best, report = max(tried, key=lambda pair: (pair[1].score, pair[1].all_passed))
    untried = [attempt for attempt in attempts.found[len(tried) :] if not attempt.spare]
    others = [pair for pair in tried if pair[0] is not best and not pair[0].spare]
    if (others or untried or best.spare) and best.its_own:
        report = replace(report, notes=[_note(riddle, best, others, untried), *report.notes])
    if report.all_passed:
        return report
    if doubt := _doubt(riddle, attempts, tried, report):
        return _left_open(report, doubt)
    return replace(report, notes=report.notes + ([attempts.doubt.cause] if attempts.doubt else []))


def _doubt(riddle: Riddle, attempts: Attempts, tried: Tried, best: Report) -> Finding | None:
    """Why a person must look before the best report's zeros can stand, if they must."""
    for _, report in tried:
        undecided = [check for check in report.checks if check.undecided]
        if (
            report.checks is not best.checks
            and report.score + sum(c.max_score for c in undecided) > best.score
        ):
            return undecided[0].finding
    if attempts.doubt and not best.score:
        return attempts.doubt
    seen = {attempt.file for attempt, _ in tried}
    if unseen := [a.file for a in attempts.found if a.file not in seen]:
        return unreadable(
            f"There are more than {MOST_ATTEMPTS} versions of {riddle.builder}, and the one in "
            f"{unseen[0]} was not tried.",
            f"Keep the one that should count, and put it into {riddle.filename} at the top.",
        )
    return None


def _left_open(report: Report, why: Finding) -> Report:
    """The report with no score on the checks that did not pass. The first keeps its message too."""
    checks, own = [], True
    for check in report.checks:
        if check.status == "passed":
            checks.append(check)
        else:
            cause = f"{check.message} {why.cause}" if own and check.finding != why else why.cause
            checks.append(CheckResult.unmet(check.id, check.max_score, replace(why, cause=cause)))
            own = False
    return replace(report, checks=checks)


def _note(riddle: Riddle, best: Attempt, others: Tried, untried: list[Attempt]) -> str:
    sentences = [f"{riddle.builder} was taken from {best.place}, as the best attempt counts."]
    for attempt, report in others:
        score = f"{number(report.score)} of {number(report.max_score)}"
        sentences.append(f"The one in {attempt.place} scores {score}.")
    sentences += (f"The one in {attempt.place} was not graded." for attempt in untried[:5])
    return " ".join(sentences)
