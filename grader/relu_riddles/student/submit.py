"""What a student hands in, and the zip that carries it where there is no exchange."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from relu_riddles.common.disk import write_whole, zipped
from relu_riddles.common.errors import InputError
from relu_riddles.grading.config import GradingConfig
from relu_riddles.lms.ids import fit_id
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.report import Report
from relu_riddles.packs.handout import Handout
from relu_riddles.student.self_check import self_check
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.files import read_submission
from relu_riddles.submission.names import MANIFEST, is_code, is_zip

ZIP_NAME = "riddles-submission.zip"


class NotHandedIn(Exception):
    """The work has neither reached the exchange nor been written as a zip."""


@dataclass(frozen=True)
class HandIn:
    """The files to hand in, and their self-check. `missing` names what is not among them."""

    files: Mapping[str, bytes]
    report: Report
    missing: list[str]
    assignment: str = ""

    @property
    def hashes(self) -> dict[str, str]:
        return {name: sha256(data).hexdigest() for name, data in sorted(self.files.items())}


def prepare_hand_in(path: Path, config: GradingConfig) -> HandIn:
    submission = read_submission(path, config.settings.limits)
    if submission.unreadable:
        raise InputError(submission.unreadable)
    if not any(map(is_code, submission.files)):
        why = " ".join(submission.damage[:3]) or "Is it the right folder?"
        raise InputError(f"{path} holds no .py file and no notebook. {why}")
    code = SubmittedCode(submission, config.pack.riddles, config.settings.limits)
    # nbgrader gives no feedback on a submission that lacks the notebook.
    blank = Handout(config.pack.riddles, config.settings).files(stubs=False, notebook=True)
    files = {NOTEBOOK: blank[NOTEBOOK].encode()} | submission.files
    missing = [*code.damage, *_left_out(path, code, config)]
    return HandIn(files, self_check(submission, config), missing, config.settings.made_for)


def _left_out(path: Path, code: SubmittedCode, config: GradingConfig) -> Iterator[str]:
    """Warn a student who hands in file by file: only the last one would be graded."""
    if path.is_file() and is_code(path.name):
        riddles, limits = config.pack.riddles, config.settings.limits
        beside = SubmittedCode(read_submission(path.parent, limits), riddles, limits)
        for riddle in riddles:
            if beside.attempts(riddle).found and not code.attempts(riddle).found:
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
    manifest["assignment"] = hand_in.assignment
    about = json.dumps(manifest | {"files": hand_in.hashes}, indent=1)
    try:
        if path.exists() and MANIFEST.encode() not in path.read_bytes():
            raise NotHandedIn(f"{path} exists, and `submit` did not write it. Choose another name.")
        write_whole(path, zipped({MANIFEST: about.encode(), **hand_in.files}))
    except OSError as error:
        raise NotHandedIn(f"{path} cannot be written: {error.strerror}.") from error
    return time
