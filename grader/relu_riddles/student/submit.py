"""What a student hands in, and the zip that carries it where there is no exchange."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from relu_riddles.common.disk import write_whole, zipped
from relu_riddles.common.errors import InputError
from relu_riddles.grading.config import GradingConfig
from relu_riddles.lms.ids import fit_id
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.question import answer_file
from relu_riddles.model.report import Report
from relu_riddles.model.settings import SETTINGS_FILE
from relu_riddles.packs.handout import Handout
from relu_riddles.student.gathering import gather
from relu_riddles.student.last_hand_in import losses
from relu_riddles.student.self_check import folder_of, self_check
from relu_riddles.student.session import session_file, with_session
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.files import read_submission
from relu_riddles.submission.names import MANIFEST, is_code, is_zip

ZIP_NAME = "riddles-submission.zip"


class NotHandedIn(Exception):
    """The work has neither reached the exchange nor been written as a zip."""


@dataclass(frozen=True)
class HandIn:
    """The files to hand in, their self-check, and what the student should hear first."""

    files: Mapping[str, bytes]
    report: Report
    warnings: list[str]
    assignment: str = ""

    @property
    def hashes(self) -> dict[str, str]:
        return {name: sha256(data).hexdigest() for name, data in sorted(self.files.items())}


def require_one_assignment(folder: Path) -> None:
    """Refuse the folder into which assignments were fetched: it is none of them."""
    fetched = sorted(str(settings.parent) for settings in folder.glob(f"*/{SETTINGS_FILE}"))
    if fetched and not (folder / SETTINGS_FILE).exists():
        raise InputError(
            f"The assignment is in {' or '.join(fetched)}. Run `riddles submit` there."
        )


def prepare_hand_in(path: Path, config: GradingConfig, cells: Sequence[str] = ()) -> HandIn:
    """The saved work at `path`, and the `cells` that a notebook's session has run."""
    saved, notes = gather(path, config.settings.limits, "\n".join(cells))
    checked = []
    for candidate in with_session(saved, cells, config) if cells else [saved]:
        if not any(map(is_code, candidate.files)):
            why = " ".join(saved.damage[:3]) or "Is it the right folder?"
            ran = " No builder has been run in this session either." if cells else ""
            raise InputError(f"{path} holds no .py file and no notebook.{ran} {why}")
        checked.append((candidate, self_check(candidate, config)))
        if checked[-1][1].all_passed:
            break
    submission, report = max(checked, key=lambda pair: pair[1].score)
    if NOTEBOOK in saved.files:
        notes += _unsaved(report, session_file(saved))
    code = SubmittedCode(submission, config.pack.riddles, config.settings.limits)
    missing = [*code.damage, *_left_out(path, code, config)]
    unanswered = _unanswered(report, unsaved_notebook=bool(cells) and NOTEBOOK not in saved.files)
    return HandIn(
        # nbgrader gives no feedback on a submission that lacks the notebook.
        {NOTEBOOK: _blank_notebook(config)} | submission.files,
        replace(report, notes=[*notes, *report.notes]),
        [*losses(folder_of(path), report), *(missing or report.attention), *unanswered],
        config.settings.assignment,
    )


def _blank_notebook(config: GradingConfig) -> bytes:
    handout = Handout(config.pack.riddles, config.settings)
    return handout.files(stubs=False, notebook=True)[NOTEBOOK].encode()


def _unsaved(report: Report, session: str) -> Iterator[str]:
    if unsaved := [riddle for riddle, shown in report.attempts.items() if shown.file == session]:
        yield (
            f"For {' and '.join(unsaved)}, this hand-in has code that you have run, but not saved. "
            "Save the notebook, so that your next hand-in has it too."
        )


def _unanswered(report: Report, unsaved_notebook: bool) -> Iterator[str]:
    for answer in report.written:
        if answer.is_empty and unsaved_notebook:
            yield (
                f"This hand-in has no answer to the question {answer.id}, as submit() cannot see "
                "this notebook's text cells. Put your answer into a code cell, under the first "
                f"line %%writefile {answer_file(answer.id)}. Run that cell, and submit again."
            )
        elif answer.is_empty:
            yield answer.note


def _left_out(path: Path, code: SubmittedCode, config: GradingConfig) -> Iterator[str]:
    """Warn a student who hands in file by file: only the last one would be graded."""
    if path.is_file() and is_code(path.name):
        riddles, limits = config.pack.riddles, config.settings.limits
        beside = SubmittedCode(read_submission(path.parent, limits), riddles, limits)
        for riddle in riddles:
            if beside.search(riddle).attempts and not code.search(riddle).attempts:
                yield (
                    f"Your answer to {riddle.id} is not in {path.name}, and only your last "
                    "hand-in counts. To hand in all your files, run `riddles submit` in their "
                    "folder."
                )


def write_zip(hand_in: HandIn, student: str, path: Path) -> str:
    """Write the zip for upload, and return the time of writing."""
    if not is_zip(path.name):
        raise InputError(f"The name of the zip must end in .zip, and {path} does not.")
    if fit_id(student) != student:
        raise InputError(f"{student!r} cannot be a student id. Give yours with --student.")
    time = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    manifest = {"version": 1, "student": student, "time": time, "score": hand_in.report.score}
    manifest |= {"assignment": hand_in.assignment, "riddles": list(hand_in.report.by_riddle())}
    about = json.dumps(manifest | {"files": hand_in.hashes}, indent=1)
    try:
        if path.exists() and MANIFEST.encode() not in path.read_bytes():
            raise NotHandedIn(f"{path} exists, and `submit` did not write it. Choose another name.")
        write_whole(path, zipped({MANIFEST: about.encode(), **hand_in.files}))
    except OSError as error:
        raise NotHandedIn(f"{path} cannot be written: {error.strerror}.") from error
    return time
