"""Moodle's grading worksheet, which is filled in for upload, and its zip of feedback.

A worksheet is in the instructor's language, so its columns are found by their places.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import no_formula
from relu_riddles.lms.ids import fit_id
from relu_riddles.lms.listed import Listed, each_once, read_id
from relu_riddles.lms.sheets import Sheet, amount, letters, tidy, written_like

_PARTICIPANT = re.compile(r"([^\W\d]\D*)(\d{1,18})")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_IN_BRACKETS = re.compile(r"[(\uff08].*[)\uff09]")  # "Last modified (grade)"
_GROUP = (
    "Group",
    "Gruppe",
    "Groupe",
    "Grupo",
    "Gruppo",
    "Groep",
    "Grupa",
    "Группа",
    "小组",
    "グループ",
)
_NO_GROUP = ("Default group", "Standardgruppe", "Groupe par défaut", "Grupo por defecto")
_COMMENT = "The feedback file shows each check."


def is_worksheet(sheet: Sheet) -> bool:
    titles = set(map(letters, sheet.header))
    if {"identifier", "grade"} <= titles:
        return True
    first_cells = (row.cell(0) for row in sheet.rows)
    numbered = bool(sheet.rows) and all(map(_PARTICIPANT.fullmatch, first_cells))
    return numbered and bool(_modified_columns(sheet)) and _maximum_column(sheet) is not None


def students(sheet: Sheet) -> list[Listed]:
    listed = each_once(sheet, _students(sheet))
    # Moodle puts all who have no group into one, but they did not work together.
    sizes = Counter(student.group for student in listed)
    return [
        s._replace(group="") if s.group in _NO_GROUP and sizes[s.group] > 1 else s for s in listed
    ]


def _students(sheet: Sheet) -> Iterator[Listed]:
    identifier, group = sheet.column("Identifier") or 0, sheet.column(*_GROUP)
    id_number, name = sheet.column("ID number", "Username"), _name_column(sheet)
    for row in sheet.rows:
        if not (match := _PARTICIPANT.fullmatch(row.cell(identifier))):
            raise sheet.fault(row, f'{row.cell(identifier)!r} is not like "Participant 12".')
        email = next(filter(_EMAIL.fullmatch, map(tidy, row.cells)), "")
        made_up = participant_id(row.cell(name), match[2])
        ids = list(filter(None, [read_id(sheet, row, id_number), email, made_up]))
        own_group = None if group is None else row.cell(group)
        yield Listed(row, f"moodle:{match[2]}", ids, row.cell(name), email, own_group)


def participant_id(name: str, participant: str) -> str:
    """Make an id for a student who has no other. The number means nothing without the name."""
    return fit_id(f"{fit_id(name[:40]) or 'Participant'}_{participant}")


def _name_column(sheet: Sheet) -> int | None:
    """With anonymous marking there is none, and the second column holds a status."""
    if sheet.column("Identifier") is not None:
        return sheet.column("Full name")
    return 1 if (_maximum_column(sheet) or 0) > 3 + (sheet.column(*_GROUP) is not None) else None


def _modified_columns(sheet: Sheet) -> list[int]:
    return [i for i, title in enumerate(sheet.header) if _IN_BRACKETS.search(title)]


def _maximum_column(sheet: Sheet) -> int | None:
    """The last column before the dates that has one and the same number in every row."""
    if (named := sheet.column("Maximum Grade")) is not None:
        return named
    for column in reversed(range(2, min(_modified_columns(sheet), default=0))):
        values = {amount(row.cell(column)) for row in sheet.rows}
        if len(values) == 1 and all(values):
            return column
    return None


class GradeSheet:
    """The worksheet of one assignment."""

    caps_scores = True  # Moodle skips a higher grade in silence

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self.students = sheet, students(sheet)
        column = _maximum_column(sheet)
        maxima = {amount(row.cell(column)) for row in sheet.rows}
        if column is None or len(maxima) != 1 or not all(maxima):
            raise InputError(
                f"{sheet.name} does not give one maximum grade. In Moodle, set the assignment's "
                'grade type to "Point", and download the grading worksheet again.'
            )
        self.maximum, self._example = maxima.pop() or 0, sheet.rows[0].cell(column)
        self._grade = column - 1 if (named := sheet.column("Grade")) is None else named
        self._comment = sheet.column("Feedback comments")
        if named is None and max(_modified_columns(sheet)) == len(sheet.header) - 2:
            self._comment = len(sheet.header) - 1

    def why_closed(self, student: Listed) -> str:
        locked = letters(student.row.cell(self._sheet.column("Grade can be changed"))) == "no"
        return "The grade is locked in Moodle." if locked else ""

    def filled(self, scores: Mapping[int, float]) -> bytes:
        """The worksheet with only these lines. An empty comment would erase one, so none is."""
        rows = [self._sheet.header]
        for row in self._sheet.rows:
            if row.line in scores:
                cells = [cell if cell == "-" else no_formula(cell) for cell in row.cells]
                cells[self._grade] = written_like(self._example, scores[row.line])
                if self._comment is not None:
                    cells[self._comment] = row.cells[self._comment] or _COMMENT
                rows.append(cells)
        return self._sheet.written(rows)


def feedback_name(student: Listed) -> str:
    """Moodle takes what follows the first underscore for the participant's number."""
    name = fit_id(student.name.replace("_", " ")) or "Participant"
    return f"{name}_{student.key.partition(':')[2]}_assignsubmission_file/feedback.html"
