"""Hold the function in a notebook's session against the saved files, which the grader reads."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.text import number
from relu_riddles.grading.config import GradingConfig
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.report import Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.student.self_check import read_own_files, self_check
from relu_riddles.student.session import session_statements
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.statements import Statement


def as_graded(live: Report, riddle: Riddle, config: GradingConfig, cells: Sequence[str]) -> Report:
    """The report to show for a live function. `cells` are those that the session has run.

    If the saved files score differently, and hold all that was run, theirs is the score that
    counts. Otherwise the live report stands, with a note on what the saved files would get.
    """
    pack = config.pack
    submission = read_own_files(Path.cwd(), config.settings.limits)
    code = SubmittedCode(submission, pack.riddles, config.settings.limits)
    ran = session_statements(cells)
    attempts = code.search(riddle).attempts
    has_notebook = Path(NOTEBOOK).exists() or any(document.notebook for document in code.documents)
    if not attempts and not has_notebook:
        return _noted(live, *_shared_names(ran, riddle, pack) if not live.all_passed else ())
    saved = self_check(submission, config)
    if saved.score == live.score:
        return live
    if not _is_saved(riddle, ran, code):
        advice = "Save this notebook, and check again."
        if saved.score > live.score:
            advice = (
                "That is more than the function that you last ran. If you have changed its cell "
                "since then, run the cell, and check again. If not, bring the better version back "
                "before you save."
            )
        note = (
            f"The grader reads your saved files, and those score {_score(saved)} for {riddle.id}."
        )
        return _noted(live, f"{note} {advice}", *saved.attention)
    failure = next((f" {c.message}" for c in live.checks if c.status == "failed"), "")
    return _noted(
        saved,
        f"This is the score of your saved files, which the grader reads. The best attempt in them "
        f"counts. The function that is now in this session scores {_score(live)}.{failure}",
    )


def _is_saved(riddle: Riddle, ran: list[Statement], code: SubmittedCode) -> bool:
    """Whether a saved notebook has the latest statement for each name that the builder leans on."""
    saved = {
        item.text
        for document in code.documents
        if document.notebook
        for item in code.outline(document).statements
    }
    latest = {n: item for item in ran for n in item.binds}
    return riddle.builder in latest and all(
        latest[name].text in saved for name in _leans_on(riddle.builder, latest)
    )


def _shared_names(ran: list[Statement], riddle: Riddle, pack: Pack) -> list[str]:
    """A note for each name of this builder's that another riddle's cell has since replaced."""
    latest = {name: item for item in ran for name in item.binds}
    others = {other.builder for other in pack.riddles} - {riddle.builder}
    theirs = {item.cell for item in ran if item.binds & others}
    return [
        f"`{name}` was last defined in the cell of another riddle, and {riddle.builder} now uses "
        "that one. Run this riddle's cell again, or give each its own name."
        for name in sorted(_leans_on(riddle.builder, latest))
        if latest[name].cell in theirs
        and latest[name].cell > latest[riddle.builder].cell
        and latest[name].kind != "import"
    ]


def _leans_on(builder: str, latest: dict[str, Statement]) -> set[str]:
    found, pending = set(), [builder]
    while pending:
        if (name := pending.pop()) in latest and name not in found:
            found.add(name)
            pending += latest[name].uses
    return found


def _noted(report: Report, *notes: str) -> Report:
    return replace(report, notes=[*notes, *report.notes])


def _score(report: Report) -> str:
    return f"{number(report.score)} of {number(report.max_score)}"
