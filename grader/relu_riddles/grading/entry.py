"""A submission that is ready to be graded: its answer to each riddle."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from relu_riddles.grading.rules import Rules
from relu_riddles.report import Finding
from relu_riddles.settings import Limits
from relu_riddles.submission.answers import Answer, Contents, NoAnswer, unread
from relu_riddles.submission.files import Submission, Unreadable, read_submission
from relu_riddles.text import printable


@dataclass(frozen=True)
class Entry:
    name: str
    answers: Mapping[str, Answer | NoAnswer]
    files: Mapping[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def fault(error: BaseException | str) -> Finding:
    what = error if isinstance(error, str) else f"{type(error).__name__}: {error}"
    cause = f"The grader failed here, through no fault of this work ({printable(what, 300)})."
    return Finding(cause, "Please tell your instructor.", "grader fault")


def name_of(path: Path) -> str:
    return printable(path.absolute().name or str(path))


def read_entry(
    path: Path, rules: Rules, read: Callable[[Path, Limits], Submission] = read_submission
) -> Entry:
    """Never fails: whatever goes wrong is said in the entry."""
    try:
        return entry_of(name_of(path), read(path, rules.settings.limits), rules)
    except Unreadable as error:
        return without_answers(name_of(path), unread(str(error), advice=""), rules)
    except Exception as error:
        return without_answers(name_of(path), NoAnswer("error", fault(error)), rules)


def entry_of(name: str, submission: Submission, rules: Rules) -> Entry:
    contents = Contents(submission, rules.pack.riddles)
    answers = {riddle.id: contents.answer(riddle) for riddle in rules.pack.riddles}
    return Entry(name, answers, submission.files, contents.damage)


def without_answers(name: str, why: NoAnswer, rules: Rules) -> Entry:
    return Entry(name, {riddle.id: why for riddle in rules.pack.riddles})
