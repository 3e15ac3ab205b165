"""Gradescope's results.json."""

from typing import Any

from relu_riddles.model.report import Report


def results(report: Report) -> dict[str, Any]:
    """The scores. Every text is marked as plain, as Gradescope would otherwise render HTML."""
    ask = ["Fix that and submit again, or ask your instructor."] if report.attention else []
    printed = [f"{r} printed:\n{a.printed}" for r, a in report.attempts.items() if a.printed]
    tests = [
        {
            "name": check.id,
            "score": check.score,
            "max_score": check.max_score,
            "status": "passed" if check.status == "passed" else "failed",
            "output": check.message,
            "output_format": "text",
            "visibility": "visible",
        }
        for check in report.checks
    ]
    notes = dict.fromkeys([*report.attention, *ask, *report.notes, *printed])
    return _said("\n\n".join(notes)) | {"score": report.score, "tests": tests}


def fault(cause: str) -> dict[str, Any]:
    """Results with no score, which Gradescope shows as a failure of the autograder, not as 0."""
    return _said(f"The grader failed, so it gave no score. Tell your instructor. {cause}")


def _said(text: str) -> dict[str, Any]:
    return {"output": text, "output_format": "text", "stdout_visibility": "hidden"}
