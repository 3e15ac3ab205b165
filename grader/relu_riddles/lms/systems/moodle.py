"""Moodle: its download, its grading worksheet, and its zip of feedback.

A worksheet is in the instructor's language, so its columns are found by their places. Moodle
writes them in this order, and those in brackets only for some assignments:

    identifier, [name, e-mail and the like], status, [group], [marker], grade, maximum,
    [marking state], can be changed, modified (submission), [text], modified (grade), [comment]
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import no_formula
from relu_riddles.lms.ids import fit_id, numbered_id
from relu_riddles.lms.listed import ListedStudent, each_once, read_id
from relu_riddles.lms.protocol import Grade, GradeSheet, Lms, NamedFile
from relu_riddles.lms.sheets import Sheet, SheetLine, amount, letters, tidy, written_like
from relu_riddles.lms.source import Source
from relu_riddles.submission.archive import Member
from relu_riddles.submission.names import TEXT_ENTRY

_PATH = re.compile(
    r"(?:.*?/)??(?P<name>[^/]*?)(?:_(?P<id>\d+))?"
    r"_assignsubmission_(?P<kind>file|onlinetext)(?:_?/|_)(?P<file>.+)"
)
_NO_GROUP = "is from Moodle's students without a group, so it does not say whose it is"
# A folder's name has lost these. Some were first turned into HTML, as `&` is into `&amp;`.
_LOST = re.compile(r"""amp;|lt;|gt;|[&<>"`|':\\/_\s]""")
_PARTICIPANT = re.compile(r"([^\W\d]\D*)(\d{1,18})")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_IN_BRACKETS = re.compile(r"[(\uff08].*[)\uff09]")
_ENGLISH_DATE = re.compile(r"-?|[A-Z][a-z]+day, .*")
# Nothing in a worksheet's form tells yes from no. Where the word is not here, the export asks.
_NO = re.compile(r"n(o|on|ein|ão|ee|ie|ej|ei|em?|u)|ei|hay.r|tidak|нет|ні|όχι|否|いいえ|아니[오요]")
_COMMENT = "The feedback file shows each check."


class Moodle(Lms):
    name, lasting_ids, marks_its_names = "moodle", False, True
    sheet_title = "Moodle's grading worksheet"
    how_to_get_sheet = (
        "In Moodle, turn on the assignment's offline grading worksheet, and download that."
    )

    def read_download(
        self, members: Sequence[Member], known_ids: Container[str]
    ) -> Mapping[str, NamedFile | str]:
        matches = ((member, _PATH.fullmatch(member.name)) for member in members)
        return {member.name: _named(member, match) for member, match in matches if match}

    def spelling(self, group: str) -> str:
        return _LOST.sub("", unicodedata.normalize("NFC", group)).casefold()

    def is_sheet(self, sheet: Sheet) -> bool:
        if {"identifier", "grade"} <= set(map(letters, sheet.header)):
            return True
        numbered = all(_PARTICIPANT.fullmatch(line.cell(0)) for line in sheet.lines)
        return bool(sheet.lines) and numbered and _maximum_column(sheet) is not None

    def students(self, sheet: Sheet) -> list[ListedStudent]:
        return each_once(sheet, _students(sheet))

    def grade_sheet(self, sheet: Sheet, assignment: str, column: str | None) -> GradeSheet:
        if column:
            raise InputError("A Moodle worksheet has one grade column, so leave --column out.")
        return _Worksheet(sheet)


LMS = Moodle()


def _named(member: Member, match: re.Match[str]) -> NamedFile | str:
    if not match["id"]:
        return _NO_GROUP
    # Moodle dates each file as it packs it, so a later download shows the later state.
    order, time = None, None
    with suppress(ValueError, TypeError):
        if member.time > (1981,):  # 1980 is a zip's way to give no time
            time = datetime(*member.time[:6])  # type: ignore[arg-type]
            order = time.replace(tzinfo=UTC).timestamp()
    is_entry = match["kind"] == "onlinetext" and match["file"].endswith(".html")
    source = Source("moodle", match["id"], match["name"], order, time)
    return NamedFile(source, [TEXT_ENTRY if is_entry else match["file"]])


class _Columns(NamedTuple):
    """Where a worksheet has what. One of `teams` may hold groups. The last date is a grade's."""

    identifier: int
    name: int | None
    status: int | None
    teams: list[int]
    grade: int | None
    maximum: int | None
    changeable: int | None
    dates: list[int]
    comment: int | None


def _columns(sheet: Sheet) -> _Columns:
    dates, maximum, titled = _date_columns(sheet), _maximum_column(sheet), sheet.column
    if (identifier := titled("Identifier")) is not None:
        teams = [] if (group := titled("Group")) is None else [group]
        return _Columns(
            *(identifier, titled("Full name"), titled("Status"), teams, titled("Grade"), maximum),
            *(titled("Grade can be changed"), dates, titled("Feedback comments")),
        )
    assert maximum is not None  # or it would not have passed for a worksheet
    grade, changeable = maximum - 1, dates[0] - 1
    # Names differ from row to row. With anonymous marking, the second column is a status.
    seconds = [line.cell(1) for line in sheet.lines]
    named = grade > 2 and 2 * len(set(seconds)) > len(seconds) and " - " not in "".join(seconds)
    before_grade = range(2 if named else 1, grade)
    status = next((c for c in before_grade if " -" in sheet.lines[0].cell(c)), None)
    may_have_marker = changeable > maximum + 1
    teams = [c for c in before_grade[1:] if c > (status or 0)][-1 - may_have_marker :]
    comment = dates[-1] + 1 if dates[-1] == len(sheet.header) - 2 else None
    return _Columns(
        0, 1 if named else None, status, teams, grade, maximum, changeable, dates, comment
    )


def _date_columns(sheet: Sheet) -> list[int]:
    return [i for i, title in enumerate(sheet.header) if _IN_BRACKETS.search(title)][-2:]


def _maximum_column(sheet: Sheet) -> int | None:
    """The last column before the dates that has one and the same number in every row."""
    if (named := sheet.column("Maximum Grade")) is not None:
        return named
    for column in reversed(range(2, min(_date_columns(sheet), default=0))):
        values = {amount(line.cell(column)) for line in sheet.lines}
        if len(values) == 1 and all(values):
            return column
    return None


def _students(sheet: Sheet) -> Iterator[ListedStudent]:
    columns, id_number = _columns(sheet), sheet.column("ID number", "Username")
    remarkable = _remarkable_statuses(sheet, columns)
    for line in sheet.lines:
        identifier, name = line.cell(columns.identifier), line.cell(columns.name)
        if not (match := _PARTICIPANT.fullmatch(identifier)):
            raise sheet.fault(line, f'{identifier!r} is not like "Participant 12".')
        email = next(filter(_EMAIL.fullmatch, map(tidy, line.cells)), "")
        ids = [read_id(sheet, line, id_number), email, numbered_id(name, match[2])]
        status = line.cell(columns.status)
        yield ListedStudent(
            *(line, list(filter(None, ids)), name, "moodle", match[2], email),
            group="",
            teams=list(filter(None, map(line.cell, columns.teams))),
            folder_names=list(filter(None, [name, match[1]])),
            status=status.strip(" -") if status in remarkable else "",
        )


def _remarkable_statuses(sheet: Sheet, columns: _Columns) -> set[str]:
    """Those that may tell of late work or a draft, such as "Submitted - 2 hours late - - "."""
    statuses = [line.cell(columns.status) for line in sheet.lines]
    if sheet.column("Identifier") is not None:
        return {s for s in statuses if re.search(r"(?i)\b(late|draft|reopened)\b", s)}
    # In any language, lateness is a number, and a draft is not the commonest state of an upload.
    uploaded = (line for line in sheet.lines if line.cell(columns.dates[0]) != "-")
    states = Counter(line.cell(columns.status).partition(" -")[0] for line in uploaded)
    usual = [state for state, count in states.items() if 2 * count > states.total()]
    odd = states.keys() - usual
    return {s for s in statuses if re.search(r"\d", s) or s.partition(" -")[0] in odd}


class _Worksheet(GradeSheet):
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._columns, self.students = sheet, _columns(sheet), LMS.students(sheet)
        maxima = {amount(line.cell(self._columns.maximum)) for line in sheet.lines}
        if len(maxima) != 1 or not all(maxima):
            raise InputError(
                f"{sheet.name} does not give one maximum grade. In Moodle, set the assignment's "
                'grade type to "Point", and download the grading worksheet again.'
            )
        self.maximum = maxima.pop() or 0
        self._answers = Counter(map(self._can_be_changed, sheet.lines))
        graded = (line.cell(date) for line in sheet.lines for date in self._columns.dates[-1:])
        when = (
            "To upload grades a second time"
            if all(map(_ENGLISH_DATE.fullmatch, graded))
            else "Moodle cannot read this sheet's dates, so on the first upload too"
        )
        self.how_to_upload = (
            'In Moodle, first upload grades.csv with "Upload grading worksheet", and then '
            'feedback.zip with "Upload multiple feedback files in a zip", which needs the '
            f'feedback type "Feedback files". {when}, tick the box that allows updating newer '
            "records."
        )

    def why_dropped(self, student: ListedStudent) -> str:
        locked = _NO.fullmatch(self._can_be_changed(student.line))
        return "The grade is locked in Moodle." if locked else ""

    def grade(self, student: ListedStudent, score: float) -> Grade:
        warnings, answer = [], self._can_be_changed(student.line)
        if round(score, 2) > self.maximum:
            warnings.append(
                f"Moodle accepts no grade above the maximum, so {score:.2f} was lowered to it."
            )
        if not round(score, 2):
            warnings.append("Some versions of Moodle do not store a grade of 0. Check it there.")
        is_rare = 2 * self._answers[answer] <= self._answers.total()
        if is_rare and not any(map(_NO.fullmatch, self._answers)):
            warnings.append(f"If {answer!r} says that the grade is locked, Moodle will skip it.")
        return Grade(min(score, self.maximum), warnings)

    def filled(self, grades: Mapping[int, float]) -> bytes:
        """The worksheet with only these lines. An empty comment would erase one, so none is."""
        sheet, columns, rows = self._sheet, self._columns, [self._sheet.header]
        for line in sheet.lines:
            if line.number in grades:
                cells = [cell if cell == "-" else no_formula(cell) for cell in sheet.padded(line)]
                example = line.cell(columns.maximum)
                cells[columns.grade or 0] = written_like(example, grades[line.number])
                if columns.comment is not None:
                    cells[columns.comment] = sheet.padded(line)[columns.comment] or _COMMENT
                rows.append(cells)
        return sheet.written(rows)

    def feedback_name(
        self, student: ListedStudent | None, uploads: Sequence[Source], team: Source | None
    ) -> str | None:
        """Moodle reads the number after the first underscore. For teams it must be a group's."""
        if team:
            name, number = team.name, team.id
        elif student and (uploads or not student.teams):
            name, number = student.name, student.lms_id
        else:
            return None
        name = fit_id(name.replace("_", " ")) or "Participant"
        return f"{name}_{number}_assignsubmission_file/feedback.html"

    def _can_be_changed(self, line: SheetLine) -> str:
        return line.cell(self._columns.changeable).casefold()
