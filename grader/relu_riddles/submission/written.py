"""Find a written answer: in the question's own file, or under the question in a notebook."""

import re
from collections.abc import Iterator, Mapping

from relu_riddles.common.text import printable
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.question import HEADING, PLACEHOLDER, Question, WrittenAnswer
from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.documents import SIDES, StoredCell, stored_cells
from relu_riddles.submission.names import is_notebook

_LONGEST = 20_000  # characters that are shown to the marker
# The hand-out's own Markdown cells that can follow an answer.
_NEXT_PART = re.compile(r"\s*(### Question `|## \w+: .*\(\S+ points?\)|## Before you hand in)")


def written_answer(
    name: CheckId, question: Question, points: float, files: Mapping[str, bytes], damage: str
) -> WrittenAnswer:
    """All that the student wrote for it. `damage` names what could not be read, if anything."""
    found: dict[str, str] = {}
    for path, data in files.items():
        if _is_its_file(name, path):
            text = data.decode("utf-8-sig", "replace")
            if "\ufffd" in text or "\0" in text:
                damage = f"{path} is not in UTF-8, so it may be garbled. Save it as UTF-8."
            found.setdefault(_own_words(text, name, question), path)
        elif is_notebook(path):
            for side in SIDES:
                text = "\n\n".join(_cells_under(name, data, side))
                found.setdefault(_own_words(text, name, question), path)
    found.pop("", None)
    parts = [f"From {path}:\n\n{text}" if len(found) > 1 else text for text, path in found.items()]
    text = printable("\n\n".join(parts), _LONGEST)
    is_whole = bool(text) and "\ufffd" not in text
    return WrittenAnswer(name, points, question.prompt, text, "" if is_whole else damage)


def _is_its_file(name: CheckId, path: str) -> bool:
    """Browsers and learning platforms number a file that comes twice, and Notepad adds `.txt`."""
    pattern = rf"(.*/)?{re.escape(name)}( ?\(\d+\)|-\d+)?(\.md|\.txt|\.md\.txt)"
    return bool(re.fullmatch(pattern, path, re.IGNORECASE))


def _cells_under(name: CheckId, notebook: bytes, side: str) -> Iterator[str]:
    """The question's cell, the answer's cell, and any text that the student has added below."""
    try:
        cells = stored_cells(notebook, side)
    except Damaged:  # it is named as damaged where the code is read
        return
    inside = False
    for cell in cells:
        source = "".join(cell.source)
        if _is_its_cell(name, cell) or source.lstrip().startswith(HEADING.format(name)):
            inside = True
        elif cell.cell_type == "code" or _NEXT_PART.match(source):
            inside = False
        if inside:
            yield source


def _is_its_cell(name: CheckId, cell: StoredCell) -> bool:
    match cell.metadata:
        case {"nbgrader": {"grade_id": grade_id}}:
            return bool(grade_id == name.cell_name)
    return False


def _own_words(text: str, name: CheckId, question: Question) -> str:
    """The text without the heading, the prompt and the placeholder of the hand-out."""
    heading = re.escape(HEADING.format(name)) + r"( \(\S+ points?\))?"
    prompt = r"\s+".join(map(re.escape, question.prompt.split()))
    text = re.sub(rf"{heading}\s*({prompt})?", "", text.replace("\r\n", "\n"))
    return text.replace(PLACEHOLDER, "").strip()
