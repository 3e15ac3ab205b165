"""Gradescope's results.json."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from relu_riddles.model.report import CheckResult, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.variants import plain_id


class _User(Struct):
    email: str | None = None
    sid: str | int | None = None


class _Metadata(Struct):
    users: list[_User] = []


def known_ids(metadata: Path) -> set[str]:
    """What Gradescope calls the student who handed in, or the members of their group."""
    users = (
        msgspec.json.decode(metadata.read_bytes(), type=_Metadata).users
        if metadata.exists()
        else []
    )
    emails = [user.email for user in users if user.email]
    logins = [email.partition("@")[0] for email in emails]
    return set(map(plain_id, [*emails, *logins, *(user.sid for user in users if user.sid)]))


def results(
    report: Report, known: Collection[str] = (), ranked: Sequence[Riddle] = ()
) -> dict[str, Any]:
    """The scores, and a leaderboard of the `ranked` riddles. Written answers get no score here.

    Every text is marked as plain, as Gradescope would otherwise render HTML.
    """
    ask = ["Fix that and submit again, or ask your instructor."] if report.attention else []
    printed = [f"{r} printed:\n{a.printed}" for r, a in report.attempts.items() if a.printed]
    notes = [*report.attention, *ask, *_strange_ids(report, known), *report.notes, *printed]
    scores = {"score": report.score, "tests": list(map(_test, report.checks))}
    board = [
        {
            "name": f"{riddle.id} ({riddle.measure})",
            "value": report.sizes[riddle.id],
            "order": "asc",
        }
        for riddle in ranked
        if riddle.id in report.sizes
    ]
    said = _said("\n\n".join(dict.fromkeys(notes)))
    return said | scores | ({"leaderboard": board} if ranked else {})


def _strange_ids(report: Report, known: Collection[str]) -> Iterator[str]:
    for riddle, student in report.student_ids.items():
        if known and plain_id(student) not in known:
            yield (
                f"For the instructor: {riddle} was solved for the id {student!r}, which is not the "
                "id or the email of anyone who handed this in. The points count."
            )


def _test(check: CheckResult) -> dict[str, Any]:
    shown = {"output": check.message, "output_format": "text", "visibility": "visible"}
    if check.undecided:
        return {"name": check.id, "max_score": check.max_score, **shown}
    status = "passed" if check.status == "passed" else "failed"
    scores = {"score": check.score, "max_score": check.max_score}
    return {"name": check.id, **scores, "status": status, **shown}


def fault(cause: str) -> dict[str, Any]:
    """Results with no score, which Gradescope shows as a failure of the autograder, not as 0."""
    return _said(f"The grader failed, so it gave no score. Tell your instructor. {cause}")


def _said(text: str) -> dict[str, Any]:
    return {"output": text, "output_format": "text", "stdout_visibility": "hidden"}
