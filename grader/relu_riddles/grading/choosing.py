"""Choose the attempt that counts, and say what became of the others."""

from collections.abc import Sequence

from msgspec.structs import replace

from relu_riddles.common.text import number
from relu_riddles.model.attempt import Attempt
from relu_riddles.model.findings import Finding, unreadable
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.submission.attempts import MOST_VERSIONS, FoundAttempts

Tried = Sequence[tuple[Attempt, Report]]


def best_of(riddle: Riddle, search: FoundAttempts, tried: Tried) -> Report:
    """The report of the first attempt with the highest score."""
    best, report = max(tried, key=lambda pair: _merit(pair[1]))
    untried = [a for a in search.attempts[len(tried) :] if not a.retry] + search.past_the_limit
    others = [pair for pair in tried if pair[0].place != best.place and not pair[0].retry]
    if (others or untried or best.place != tried[0][0].place) and not best.only_imports:
        others = [pair for pair in others if not best.place.startswith(f"{pair[0].place} ")]
        report = replace(report, notes=[_note(riddle, best, others, untried), *report.notes])
    if report.all_passed:
        return report
    if doubt := _doubt(riddle, search, tried, report):
        return _left_open(report, doubt)
    return replace(report, notes=report.notes + ([search.doubt.cause] if search.doubt else []))


def _merit(report: Report) -> tuple[float, bool, bool]:
    """Of two reports with one score, that on a network has more to tell than that on an error."""
    return report.score, report.all_passed, any(c.neurons is not None for c in report.checks)


def _doubt(riddle: Riddle, search: FoundAttempts, tried: Tried, best: Report) -> Finding | None:
    """Why a person must look before the best report's zeros can stand, if they must."""
    for _, report in tried:
        # A draft that cannot be loaded casts no doubt on an attempt that earns points.
        undecided = [c for c in report.checks if c.undecided and not (c.unread and best.score)]
        if (
            report.checks is not best.checks
            and undecided
            and report.score + sum(c.max_score for c in undecided) > best.score
        ):
            return undecided[0].finding
    if search.doubt and not best.score:
        return search.doubt
    seen = {attempt.file for attempt, _ in tried}
    if unseen := [a.file for a in search.past_the_limit if a.file not in seen]:
        return unreadable(
            f"There are more than {MOST_VERSIONS} versions of {riddle.builder}, and the one in "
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
