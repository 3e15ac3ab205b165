"""Read the files to hand in. A folder may hold much else: Colab's has sample data and a drive."""

import re
from contextlib import suppress
from pathlib import Path

from relu_riddles.common.errors import InputError
from relu_riddles.model.settings import SETTINGS_FILE, Limits
from relu_riddles.submission.files import Submission, read_submission
from relu_riddles.submission.names import is_code, is_python

_SMALL_BYTES = 100_000


def gather(path: Path, limits: Limits, ran: str) -> tuple[Submission, list[str]]:
    """All at `path`, or else as much as the limits allow, with a note on what was left out.

    What the code names is kept longest. `ran` is code that is not saved.
    """
    whole = read_submission(path, limits, lambda entry: not _is_our_wheel(entry))
    if not whole.unreadable:
        return whole, []
    code = {file: _text(file) for file in path.glob("*") if is_code(file.name)}
    words = set(re.findall(r"[\w-]+", " ".join([ran, *code.values()])))

    def named(entry: Path) -> bool:
        return set(re.findall(r"[\w-]+", entry.stem)) <= words or entry.name == SETTINGS_FILE

    def likely(entry: Path) -> bool:
        small = entry.is_file() and entry.stat().st_size < _SMALL_BYTES
        return entry.parent != path or small or is_code(entry.name) or named(entry)

    def sure(entry: Path) -> bool:
        return named(entry) or is_python(entry.name) or "build_" in code.get(entry, "")

    for wanted in (likely, sure):
        if not (part := read_submission(path, limits, wanted)).unreadable:
            kept = {name.partition("/")[0] for name in part.files}
            rest = sorted(entry.name for entry in path.glob("[!._]*") if entry.name not in kept)
            examples = f", such as {', '.join(rest[:5])}" if rest else ""
            return part, [
                f"The whole folder is too large to hand in. Files that your code does not name "
                f"were left out{examples}."
            ]
    raise InputError(whole.unreadable)


def _is_our_wheel(entry: Path) -> bool:
    return entry.match("relu_riddles*.whl")


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text("utf-8", "replace") if file.is_file() else ""
    return ""
