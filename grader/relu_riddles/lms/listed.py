"""A student as a roster or a grade sheet lists them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from relu_riddles.lms.sheets import Sheet, SheetLine

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class ListedStudent(NamedTuple):
    """One row. `ids` may be the course's, and `lms_id` is the `system`'s own.

    `group` is None if the sheet says nothing of groups. Each of `teams` is a group only if a
    download names it, and `folder_names` are what a download may call the student. `status` is the
    LMS's word on work that is late or not finished.
    """

    line: SheetLine
    ids: list[str]
    name: str = ""
    system: str = ""
    lms_id: str = ""
    email: str = ""
    group: str | None = None
    teams: Sequence[str] = ()
    folder_names: Sequence[str] = ()
    status: str = ""

    @property
    def key(self) -> str:
        return self.system and f"{self.system}:{self.lms_id}"


def read_id(sheet: Sheet, line: SheetLine, column: int | None) -> str:
    """Read an id, without unseen characters, or the marks that keep it text in a spreadsheet."""
    text = "".join(c for c in line.cell(column) if unicodedata.category(c) != "Cf")
    text = text.strip().removeprefix("'")
    if _ROUNDED.fullmatch(text):
        raise sheet.fault(
            line,
            f"a spreadsheet has rounded the id {text}. Export the file again, or format that "
            "column as text.",
        )
    return re.sub(r'^="(.*)"$|^(\d+)[.,]0+$', r"\1\2", text)


def each_once(sheet: Sheet, students: Iterable[ListedStudent]) -> list[ListedStudent]:
    """Drop the rows that are repeated, and refuse two that disagree about one student."""
    seen: dict[str, ListedStudent] = {}
    for student in students:
        first = seen.setdefault(identifier := student.lms_id or student.ids[0], student)
        if first._replace(line=student.line) != student:
            raise sheet.fault(
                student.line,
                f"the id {identifier!r} is also in line {first.line.number}, with other details. "
                "Keep one of the two lines.",
            )
    return list(seen.values())
