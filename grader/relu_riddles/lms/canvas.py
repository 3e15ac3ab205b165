"""Canvas's gradebook export, which is filled in for upload, and its zip of feedback."""

import re
from collections.abc import Iterator, Mapping

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import no_formula
from relu_riddles.lms.listed import Listed, each_once, read_id
from relu_riddles.lms.sheets import Row, Sheet, amount, letters, tidy, written_like

_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_POINTS, _TEST_STUDENT = "pointspossible", "Student, Test"


def is_gradebook(sheet: Sheet) -> bool:
    titles = set(map(letters, sheet.header))
    return {"id", "section"} <= titles and bool({"student", "lastname"} & titles)


def students(sheet: Sheet) -> list[Listed]:
    return each_once(sheet, _students(sheet))


def _students(sheet: Sheet) -> Iterator[Listed]:
    ids = [sheet.column(title) for title in ("SIS Login ID", "SIS User ID", "ID")]
    names = [sheet.column("Student", "LastName"), sheet.column("FirstName")]
    for row in sheet.rows:
        login, sis_id, user_id = (read_id(sheet, row, column) for column in ids)
        name = ", ".join(filter(None, map(row.cell, names)))
        if not (user_id or login or sis_id) or (name == _TEST_STUDENT and not sis_id):
            continue  # the rows of points and of posting rules have no id
        if not user_id.isdecimal():
            raise sheet.fault(row, f"the ID {user_id!r} is not a number, as Canvas's are.")
        yield Listed(row, f"canvas:{user_id}", list(filter(None, [login, sis_id, user_id])), name)


class GradeSheet:
    """One assignment's column in the gradebook export."""

    caps_scores = False

    def __init__(self, sheet: Sheet, title: str) -> None:
        self._sheet, self._column = sheet, _column(sheet, title)
        self.students = students(sheet)
        points = (row for row in sheet.rows if _POINTS in map(letters, row.cells))
        self._points = next(points, Row(0, [""] * len(sheet.header)))
        self.maximum = amount(self._points.cell(self._column)) or 0
        if not self.maximum:
            raise InputError(
                f'{sheet.name} has no number above 0 in the row "Points Possible" for '
                f"{sheet.header[self._column]!r}. Give the assignment its points in Canvas, and "
                "export the gradebook again."
            )

    def why_closed(self, student: Listed) -> str:
        excused = student.row.cell(self._column).upper() == "EX"
        return "Excused in Canvas." if excused else ""

    def filled(self, scores: Mapping[int, float]) -> bytes:
        """The sheet with only these lines and this column: a blank cell would erase a grade."""
        sheet, example = self._sheet, self._points.cell(self._column)
        identity = range((sheet.column("Section") or 0) + 1)
        rows = [
            [row[i] for i in (*identity, self._column)]
            for row in (sheet.header, self._points.cells)
        ]
        for row in sheet.rows:
            if row.line in scores:
                who = [
                    read_id(sheet, row, i) if i == sheet.column("ID") else row.cells[i]
                    for i in identity
                ]
                rows.append([*map(no_formula, who), written_like(example, scores[row.line])])
        return sheet.written(rows)


def _column(sheet: Sheet, title: str) -> int:
    titles = {
        i: m for i, text in enumerate(sheet.header) if (m := _ASSIGNMENT.fullmatch(tidy(text)))
    }
    wanted = tidy(title)
    exact = [i for i, m in titles.items() if wanted in (m[0], m[1])]
    found = exact or [i for i, m in titles.items() if wanted.casefold() == m[1].casefold()]
    if len(found) != 1:
        lead = f"{sheet.name} has {'several columns' if found else 'no column'} {title!r}."
        listed = [f"  {titles[i][0]}" for i in found or titles] or ["  (none)"]
        raise InputError("\n".join([f"{lead} Name one of these with --column:", *listed]))
    return found[0]


def feedback_name(name: str, user_id: str, attachment: int, file: str) -> str:
    """Name a file as in the download. Canvas takes the first two numbers for the ids."""
    lead = "".join(filter(str.isalpha, name.lower()))[:50] or "student"
    who = user_id if user_id.startswith("anon_") else f"{lead}_{user_id}"
    return f"{who}_{attachment}_{file.replace('/', '_')}"
