"""Canvas: its download, its gradebook export, and its zip of feedback.

A download is flat, and names a file `<name>[_LATE]_<user id>_<upload number>_<file>`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from posixpath import basename, dirname
from statistics import median_low

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import no_formula
from relu_riddles.lms.listed import ListedStudent, each_once, read_id
from relu_riddles.lms.protocol import Grade, GradeSheet, Lms, NamedFile
from relu_riddles.lms.sheets import Sheet, SheetLine, amount, letters, tidy, written_like
from relu_riddles.lms.source import Source
from relu_riddles.submission.archive import Member
from relu_riddles.submission.names import TEXT_ENTRY, is_code, is_zip

_ANONYMOUS = re.compile(r"(LATE_)?(anon_[^\W_]+)_(?:(\d{1,15})_)?(.+)")
_ENTRY = re.compile(r"(.*?)(_LATE|_late)?_(\d{1,18})_((?:text|link)\.html)")
_DATE = r"20\d\d_\d\d?_\d\d?(?!\d)"
# A lookahead finds every place where the two numbers could stand.
_NUMBERS = re.compile(rf"(?=_(?!{_DATE})(\d{{1,18}})_(\d{{1,18}})_(.+))")
_RESUBMITTED = re.compile(r"(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})+(?=\.\w+$)")
_UNDECIDED = (
    "has several numbers in its name that could be the Canvas id. Run `riddles course roster` "
    "with Canvas's gradebook export, and import it again"
)
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_POINTS, _TEST_STUDENT = "pointspossible", "Student, Test"
_DROPPED = {
    "EX": "Excused in Canvas.",
    "N/A": "N/A in Canvas, which would drop the grade: the work is not assigned to this student, "
    "or it is anonymous and not posted.",
}
_BEST_ENDINGS = (".zip", ".ipynb", ".html", ".py")


class Canvas(Lms):
    name, lasting_ids, marks_its_names = "canvas", True, False
    sheet_title = "Canvas's gradebook export"
    how_to_get_sheet = "In Canvas, open Grades, and choose Export."

    def read_download(
        self, members: Sequence[Member], known_ids: Container[str]
    ) -> Mapping[str, NamedFile | str]:
        paths = [member.name for member in members]
        readings = {path: found for path in paths if (found := _readings(basename(path)))}
        # A student's or a file's own name may hold numbers too. The roster's ids decide.
        shared = _shared_ids(reading for found in readings.values() for reading in found)
        for path, found in readings.items():
            possible = [reading for reading in found if reading.source.id not in shared] or found
            readings[path] = [r for r in found if r.source.id in known_ids] or possible
        certain = [n for r in readings.values() if len(r) == 1 and (n := r[0].source.order)]
        usual = median_low(certain) if certain else None
        named = {path: _likeliest(found, usual) for path, found in readings.items()}
        return {path: named[path] for path in _not_by_chance(named, paths)}

    def spelling(self, group: str) -> str:
        return letters(group)

    def is_sheet(self, sheet: Sheet) -> bool:
        titles = set(map(letters, sheet.header))
        return {"id", "section"} <= titles and bool({"student", "lastname"} & titles)

    def students(self, sheet: Sheet) -> list[ListedStudent]:
        return each_once(sheet, _students(sheet))

    def grade_sheet(self, sheet: Sheet, assignment: str, column: str | None) -> GradeSheet:
        return _Column(sheet, column or assignment)


LMS = Canvas()


def _readings(base: str) -> list[NamedFile]:
    if match := _ANONYMOUS.fullmatch(base):
        return [_reading("", match[2], bool(match[1]), int(match[3] or 0), match[4])]
    found = []
    for match in _NUMBERS.finditer(base):
        lead = base[: match.start()]
        name = re.sub("_(LATE|late)$", "", lead)
        found.append(_reading(name, match[1], name != lead, int(match[2]), match[3]))
    if match := _ENTRY.fullmatch(base):
        found.append(_reading(match[1], match[3], bool(match[2]), 0, match[4]))
    return [reading for reading in found if reading.source.late] or found


def _reading(name: str, user: str, late: bool, number: int, file: str) -> NamedFile:
    if not number:
        is_entry = file in ("text.html", "link.html")
        return NamedFile(
            Source("canvas", user, name, late=late), [TEXT_ENTRY if is_entry else file]
        )
    source = Source("canvas", user, name, number, late=late, attachments={number: file})
    # Canvas numbers a name that it has seen before. Data is opened by its name, so it keeps both.
    plain = _RESUBMITTED.sub("", file)
    return NamedFile(source, [plain, file] if is_code(file) or is_zip(file) else [file, plain])


def _likeliest(readings: list[NamedFile], usual: float | None) -> NamedFile | str:
    """The uploads of one assignment have similar numbers. Canvas itself takes the first two."""
    if usual:
        return min(readings, key=lambda reading: abs((reading.source.order or 0) - usual))
    may_end_a_name = len(readings) > 1 and len(readings[0].source.id) < 3  # as in "team_12"
    return _UNDECIDED if may_end_a_name else readings[0]


def _shared_ids(readings: Iterable[NamedFile]) -> set[str]:
    """Canvas gives an id one name."""
    names = defaultdict(set)
    for source, _ in readings:
        names[source.id].add(source.name)
    return {user for user, own in names.items() if len(own) > 1}


def _not_by_chance(named: Mapping[str, NamedFile | str], paths: Sequence[str]) -> list[str]:
    """Some names fit by chance. Canvas makes no folders for other files."""
    shared = _shared_ids(own for own in named.values() if isinstance(own, NamedFile))
    others = Counter(dirname(path) for path in paths if path not in named and dirname(path))
    fitting = Counter(map(dirname, named))
    return [
        path
        for path, own in named.items()
        if fitting[dirname(path)] > others[dirname(path)]
        and (isinstance(own, str) or own.source.id not in shared)
    ]


def _students(sheet: Sheet) -> Iterator[ListedStudent]:
    ids = [sheet.column(title) for title in ("SIS Login ID", "SIS User ID", "ID")]
    names = [sheet.column("Student", "LastName"), sheet.column("FirstName")]
    for line in sheet.lines:
        login, sis_id, user_id = (read_id(sheet, line, column) for column in ids)
        name = ", ".join(filter(None, map(line.cell, names)))
        if not (user_id or login or sis_id) or (name == _TEST_STUDENT and not sis_id):
            continue  # the rows of points and of posting rules have no id
        if not user_id.isdecimal():
            raise sheet.fault(line, f"the ID {user_id!r} is not a number, as Canvas's are.")
        yield ListedStudent(
            line, list(filter(None, [login, sis_id, user_id])), name, "canvas", user_id
        )


class _Column(GradeSheet):
    """One assignment's column in the gradebook export."""

    how_to_upload = (
        'In Canvas, upload grades.csv with "Import" in Grades, and feedback.zip with '
        '"Re-Upload Submissions" on the assignment\'s page.'
    )

    def __init__(self, sheet: Sheet, title: str) -> None:
        self._sheet, self._column = sheet, _column(sheet, title)
        self.students = LMS.students(sheet)
        points = (line for line in sheet.lines if _POINTS in map(letters, line.cells))
        self._points = next(points, SheetLine(0, []))
        self.maximum = amount(self._points.cell(self._column)) or 0
        if not self.maximum:
            raise InputError(
                f'{sheet.name} has no number above 0 in the row "Points Possible" for '
                f"{sheet.header[self._column]!r}. Give the assignment its points in Canvas, and "
                "export the gradebook again."
            )

    def why_dropped(self, student: ListedStudent) -> str:
        return _DROPPED.get(student.line.cell(self._column).upper(), "")

    def grade(self, student: ListedStudent, score: float) -> Grade:
        return Grade(score)

    def filled(self, grades: Mapping[int, float]) -> bytes:
        """The sheet with only these lines and this column: a blank cell would erase a grade."""
        sheet, example = self._sheet, self._points.cell(self._column)
        identity, user_id = range((sheet.column("Section") or 0) + 1), sheet.column("ID")
        rows = [
            [cells[i] for i in (*identity, self._column)]
            for cells in (sheet.header, self._points.cells)
        ]
        for line in sheet.lines:
            if line.number in grades:
                cells = sheet.padded(line)
                who = [read_id(sheet, line, i) if i == user_id else cells[i] for i in identity]
                rows.append([*map(no_formula, who), written_like(example, grades[line.number])])
        return sheet.written(rows)

    def feedback_name(
        self, student: ListedStudent | None, uploads: Sequence[Source], team: Source | None
    ) -> str | None:
        """The name of a file of the present upload, in which only the two ids are numbers."""
        upload = max(uploads, key=lambda u: (u.order or 0, bool(u.name)), default=None)
        if not (upload and upload.attachments):
            return None
        number, file = min(upload.attachments.items(), key=_preference)
        lead = "".join(filter(str.isalpha, upload.name))[:50] or "student"
        who = upload.id if upload.id.startswith("anon_") else f"{lead}_{upload.id}"
        return f"{who}_{number}_{file.replace('/', '_')}"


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


def _preference(attachment: tuple[int, str]) -> tuple[list[bool], int]:
    number, file = attachment
    return [not file.lower().endswith(ending) for ending in _BEST_ENDINGS], -number
