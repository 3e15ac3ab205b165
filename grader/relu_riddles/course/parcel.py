"""What a student hands in, and the zip that carries it where there is no exchange."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from relu_riddles.course.ids import fit_id
from relu_riddles.disk import write_whole
from relu_riddles.errors import InputError
from relu_riddles.grading.entry import Entry, entry_of, name_of, read_entry
from relu_riddles.grading.rules import Rules
from relu_riddles.grading.scoring import grade
from relu_riddles.handout.files import Handout
from relu_riddles.program import NOTEBOOK
from relu_riddles.report import Report
from relu_riddles.submission.answers import Answer, NoAnswer
from relu_riddles.submission.files import read_submission
from relu_riddles.submission.names import MANIFEST, is_code, is_zip


class NotHandedIn(Exception):
    """The work has neither reached the exchange nor been written as a zip."""


@dataclass(frozen=True)
class Parcel:
    """`report` is the self-check of just these files. `missing` names what is not among them."""

    files: Mapping[str, bytes]
    report: Report
    missing: list[str]

    @property
    def hashes(self) -> dict[str, str]:
        return {name: sha256(data).hexdigest() for name, data in sorted(self.files.items())}


def pack_up(path: Path, rules: Rules) -> Parcel:
    submission = read_submission(path, rules.settings.limits)
    if not any(map(is_code, submission.files)):
        why = " ".join(submission.damage[:3]) or "Is it the right folder?"
        raise InputError(f"{path} holds no .py file and no notebook. {why}")
    entry = entry_of(name_of(path), submission, rules)
    # nbgrader gives no feedback on a submission that lacks the notebook.
    blank = Handout(rules.pack.riddles, rules.settings).files(stubs=False, notebook=True)
    files = {NOTEBOOK: blank[NOTEBOOK].encode()} | submission.files
    return Parcel(files, grade(rules, [entry])[0], [*entry.notes, *_left_out(path, entry, rules)])


def _left_out(path: Path, entry: Entry, rules: Rules) -> Iterator[str]:
    """A student who hands in file by file would be graded on the last one alone."""
    if path.is_file() and is_code(path.name):
        beside = read_entry(path.parent, rules).answers
        for riddle, answer in entry.answers.items():
            if isinstance(answer, NoAnswer) and isinstance(beside[riddle], Answer):
                yield (
                    f"Your answer to {riddle} is not in {path.name}, and only your last hand-in "
                    "counts. To hand in all your files, run `riddles submit` in their folder."
                )


def write_zip(parcel: Parcel, student: str, path: Path) -> str:
    """Gives the time that it was written."""
    if not is_zip(path.name):
        raise InputError(f"The name of the zip must end in .zip, and {path} does not.")
    if fit_id(student) != student:
        raise InputError(f"{student!r} cannot be a student id. Give yours with --student.")
    time = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    manifest = {"version": 1, "student": student, "time": time, "score": parcel.report.score}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest | {"files": parcel.hashes}, indent=1))
        for name, data in parcel.files.items():
            archive.writestr(name, data)
    try:
        if path.exists() and MANIFEST.encode() not in path.read_bytes():
            raise NotHandedIn(f"{path} exists, and `submit` did not write it. Choose another name.")
        write_whole(path, buffer.getvalue())
    except OSError as error:
        raise NotHandedIn(f"{path} cannot be written: {error.strerror}.") from error
    return time
