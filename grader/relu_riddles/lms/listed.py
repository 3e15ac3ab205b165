"""A student as a roster or a grade sheet lists them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from relu_riddles.lms.sheets import Row, Sheet

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


class Listed(NamedTuple):
    """One row. `key` is the LMS's own id, such as "canvas:101", and `ids` may be the course's.

    `group` is None if the sheet says nothing of groups.
    """

    row: Row
    key: str
    ids: list[str]
    name: str = ""
    email: str = ""
    group: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.ids[0]


def read_id(sheet: Sheet, row: Row, column: int | None) -> str:
    """Read an id, without the marks by which a spreadsheet keeps it as text."""
    text = row.cell(column).removeprefix("'")
    if _ROUNDED.fullmatch(text):
        raise sheet.fault(
            row,
            f"a spreadsheet has rounded the id {text}. Export the file again, or format that "
            "column as text.",
        )
    return re.sub(r'^="(.*)"$|^(\d+)[.,]0+$', r"\1\2", text)


def each_once(sheet: Sheet, students: Iterable[Listed]) -> list[Listed]:
    """Drop the rows that are repeated, and refuse two that disagree about one student."""
    seen: dict[str, Listed] = {}
    for student in students:
        first = seen.setdefault(student.key or student.ids[0], student)
        if first._replace(row=student.row) != student:
            raise sheet.fault(
                student.row,
                f"the id {(student.key.partition(':')[2] or student.ids[0])!r} is also in line "
                f"{first.row.line}, with other details. Keep one of the two lines.",
            )
    return list(seen.values())
