"""Read a class list: Canvas's gradebook export, Moodle's worksheet, or a table with ids."""

from collections.abc import Iterator
from pathlib import Path

from relu_riddles.common.errors import InputError
from relu_riddles.lms import canvas, moodle
from relu_riddles.lms.ids import fit_id
from relu_riddles.lms.listed import Listed, each_once, read_id
from relu_riddles.lms.sheets import Sheet, letters, read_sheet

_ID = ("id", "student id")


def read_roster(path: Path) -> list[Listed]:
    sheet = read_sheet(path, lambda s: _has_ids(s) or moodle.is_worksheet(s))
    if sheet is None:
        raise InputError(
            f"{path} has no header with a column `id`, and is neither Canvas's gradebook export "
            "nor Moodle's grading worksheet. A plain roster starts with the line: id,name,group"
        )
    if canvas.is_gradebook(sheet):
        students = canvas.students(sheet)
    elif moodle.is_worksheet(sheet):
        students = moodle.students(sheet)
    else:
        students = each_once(sheet, _plain(sheet))
    if not students:
        raise InputError(f"{path} lists no student.")
    return students


def _has_ids(sheet: Sheet) -> bool:
    return not set(map(letters, _ID)).isdisjoint(map(letters, sheet.header))


def _plain(sheet: Sheet) -> Iterator[Listed]:
    ids, group, email = sheet.column(*_ID), sheet.column("group", "team"), sheet.column("email")
    names = [sheet.column("name", "full name", "last name"), sheet.column("first name")]
    for row in sheet.rows:
        student = read_id(sheet, row, ids)
        if not student:
            raise sheet.fault(row, "the id is missing. Fill it in, or delete the line.")
        if fit_id(student) != student or not letters(student):
            raise sheet.fault(row, f"{student[:80]!r} cannot be an id, which names a folder.")
        name = ", ".join(filter(None, map(row.cell, names)))
        yield Listed(
            row, "", [student], name, row.cell(email), None if group is None else row.cell(group)
        )
