"""Read a class list, which is an LMS's own sheet or a table with ids, or a sheet for grades."""

from collections.abc import Iterator
from pathlib import Path

from relu_riddles.common.errors import InputError
from relu_riddles.lms.ids import fit_id
from relu_riddles.lms.listed import ListedStudent, each_once, read_id
from relu_riddles.lms.protocol import GradeSheet, Lms
from relu_riddles.lms.sheets import Sheet, letters, read_sheet
from relu_riddles.lms.systems import systems

_ID = ("id", "student id")


def read_roster(path: Path) -> list[ListedStudent]:
    sheet = read_sheet(path, lambda sheet: _has_ids(sheet) or bool(_writer_of(sheet)))
    if sheet is None:
        titles = " or ".join(lms.sheet_title for lms in systems().values())
        raise InputError(
            f"{path} has no header with a column `id`, and is not {titles}. A plain roster starts "
            "with the line: id,name,group"
        )
    lms = _writer_of(sheet)
    if not (students := lms.students(sheet) if lms else each_once(sheet, _plain(sheet))):
        raise InputError(f"{path} lists no student.")
    return students


def read_grade_sheet(lms: Lms, path: Path, assignment: str, column: str | None) -> GradeSheet:
    if (sheet := read_sheet(path, lms.is_sheet)) is None:
        raise InputError(f"{path} is not {lms.sheet_title}. {lms.how_to_get_sheet}")
    return lms.grade_sheet(sheet, assignment, column)


def _writer_of(sheet: Sheet) -> Lms | None:
    return next((lms for lms in systems().values() if lms.is_sheet(sheet)), None)


def _has_ids(sheet: Sheet) -> bool:
    return not set(map(letters, _ID)).isdisjoint(map(letters, sheet.header))


def _plain(sheet: Sheet) -> Iterator[ListedStudent]:
    ids, group, email = sheet.column(*_ID), sheet.column("group", "team"), sheet.column("email")
    names = [sheet.column("name", "full name", "last name"), sheet.column("first name")]
    for line in sheet.lines:
        student = read_id(sheet, line, ids)
        if not student:
            raise sheet.fault(line, "the id is missing. Fill it in, or delete the line.")
        if fit_id(student) != student or not letters(student):
            raise sheet.fault(line, f"{student[:80]!r} cannot be an id, which names a folder.")
        name = ", ".join(filter(None, map(line.cell, names)))
        own_group = None if group is None else line.cell(group)
        yield ListedStudent(line, [student], name, email=line.cell(email), group=own_group)
