"""Read and write nbgrader's tables in bulk. Its own methods commit after every row."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from relu_riddles.common.errors import InputError
from relu_riddles.course.layout import Course
from relu_riddles.lms.matching import Person
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.scores import GradebookEntry, Mark

NOTEBOOK_NAME = Path(NOTEBOOK).stem
_INIT_AGAIN = "Run `riddles course init` on this course again."

_TABLES = api.Base.metadata.tables
_STUDENT, _SUBMISSION = _TABLES["student"], _TABLES["submitted_assignment"]
_SHEET, _GRADE, _COMMENT = _TABLES["submitted_notebook"], _TABLES["grade"], _TABLES["comment"]
_CELL = _TABLES["base_cell"]

Values = dict[str, Any]


@contextmanager
def explained(url: str) -> Iterator[None]:
    """Turn the database's errors into what to do about them."""
    try:
        yield
    except sql.exc.DBAPIError as error:
        remedies = {
            "locked": "Close whatever has it open, such as a database browser",
            "full": "Free some space on its disk",
            "I/O": "See that its disk has free space",
            "no such": "It has an old schema: back it up, run `nbgrader db upgrade`",
            "readonly": "Get permission to write to it and to its folder",
        }
        cause = str(error.orig)
        remedy = next((r for word, r in remedies.items() if word in cause), "Repair or restore it")
        raise InputError(
            f"The gradebook {sql.make_url(url).database} cannot be used: {cause}. {remedy}, and "
            "run this again. The scores that were already saved are kept."
        ) from error


def require_current_schema(url: str) -> None:
    """Refuse an old gradebook. nbgrader would add tables to it, and so spoil its upgrade."""
    with _connected(url) as connection:
        if sql.inspect(connection).get_table_names():
            for table in _TABLES.values():
                connection.execute(sql.select(table).limit(0))


def sqlite_file(url: str) -> Path | None:
    """The gradebook's file, unless a server keeps it."""
    address = sql.make_url(url)
    return Path(address.database or "") if address.get_backend_name() == "sqlite" else None


@contextmanager
def open_gradebook(course: Course) -> Iterator["Book"]:
    url = course.directory.db_url
    if (path := sqlite_file(url)) and not path.exists():
        raise InputError(f"The gradebook {path} is missing. {_INIT_AGAIN}")
    require_current_schema(url)
    with _connected(url) as connection:
        yield Book(connection, course.assignment)


@contextmanager
def _connected(url: str) -> Iterator[sql.Connection]:
    with explained(url), sql.create_engine(url, poolclass=sql.NullPool).connect() as connection:
        yield connection


class Book:
    """The assignment's part of the gradebook. Nothing is stored before `commit`."""

    def __init__(self, connection: sql.Connection, name: str) -> None:
        self._run = connection.execute
        self.commit = connection.commit
        assignment, notebook = _TABLES["assignment"], _TABLES["notebook"]
        found = self._run(
            sql.select(assignment.c.id, notebook.c.id, assignment.c.duedate)
            .join_from(assignment, notebook)
            .where(assignment.c.name == name, notebook.c.name == NOTEBOOK_NAME)
        ).first()
        if found is None:
            raise InputError(f"The gradebook has no assignment {name}. {_INIT_AGAIN}")
        self._assignment, self._notebook = found[:2]
        self.due: datetime | None = found[2]
        graded = [*self._cells("grade_cells"), *self._cells("task_cells")]
        self.points: dict[str, float] = {cell.name: cell.max_score for cell in graded}
        self._grade_cells = {cell.name: cell.id for cell in graded}
        answers = [*self._cells("solution_cells"), *self._cells("task_cells")]
        self._answer_cells = {cell.name: cell.id for cell in answers}

    def people(self) -> dict[str, Person]:
        return {
            s.id: Person(s.first_name or "", s.last_name or "", s.lms_user_id, s.email)
            for s in self._run(sql.select(_STUDENT).order_by(_STUDENT.c.id))
        }

    def entries(self) -> dict[str, GradebookEntry]:
        """Read the entry of each student with a submission."""
        marks: dict[str, dict[str, Mark]] = {}
        names = {identifier: name for name, identifier in self._grade_cells.items()}
        scores = (_GRADE.c.auto_score, _GRADE.c.manual_score, _GRADE.c.extra_credit)
        query = self._sheets(_GRADE.c.cell_id, *scores, _GRADE.c.needs_manual_grade).join(_GRADE)
        query = query.where(_GRADE.c.cell_id.in_(names))  # lets it use the table's only index
        for student, cell, *values in self._run(query).all():
            marks.setdefault(student, {})[names[cell]] = Mark(*values)
        times = (_SUBMISSION.c.timestamp, _SUBMISSION.c.extension)
        query = self._sheets(*times, _SHEET.c.late_submission_penalty, _SHEET.c.flagged)
        return {
            s: GradebookEntry(marks.get(s, {}), *values) for s, *values in self._run(query).all()
        }

    def comments(self) -> dict[str, dict[str, str]]:
        """What was written by hand, by student and then by the name of the cell."""
        query = self._sheets(_CELL.c.name, _COMMENT.c.manual_comment)
        query = query.join(_COMMENT).join(_CELL, _CELL.c.id == _COMMENT.c.cell_id)
        found: dict[str, dict[str, str]] = {}
        for student, cell, text in self._run(query.where(_COMMENT.c.manual_comment != "")).all():
            found.setdefault(student, {})[cell] = text
        return found

    def lock(self) -> None:
        """Take the write lock now: fail early, and let nobody write between a read and a write."""
        table = _TABLES["assignment"]
        self._run(sql.update(table).where(table.c.id == self._assignment).values(name=table.c.name))

    def enrol(self, people: Mapping[str, Person], rename: bool = False) -> None:
        """Add students to the gradebook. What it knows stays, except for a name with `rename`."""
        query = sql.select(_STUDENT).where(_STUDENT.c.id.in_(people))
        known = {row.id: row for row in self._run(query).all()}
        rows = []
        for student, person in people.items():
            old, names = known.get(student), (_unquoted(person.first), _unquoted(person.last))
            if old and (old.first_name or old.last_name) and not (rename and person.name):
                names = (old.first_name, old.last_name)
            rows.append(
                {"id": student, "first_name": names[0], "last_name": names[1]}
                | {"lms_user_id": (old and old.lms_user_id) or person.lms_id}
                | {"email": (old and old.email) or _unquoted(person.email or "")}
            )
        self._upsert(_STUDENT, ["id"], rows)

    def store(self, entries: Mapping[str, GradebookEntry]) -> None:
        """Write the entries. Hold the lock since they were read, or a manual score may be lost."""
        self.enrol(dict.fromkeys(entries, Person()))
        submissions = self._upsert(
            _SUBMISSION,
            ["student_id", "assignment_id"],
            [
                {"student_id": student, "assignment_id": self._assignment}
                | {"timestamp": s.timestamp, "extension": s.extension}
                for student, s in entries.items()
            ],
        )
        sheets = self._upsert(
            _SHEET,
            ["assignment_id", "notebook_id"],
            [
                {"assignment_id": submission, "notebook_id": self._notebook}
                | {"late_submission_penalty": s.penalty, "flagged": s.flagged}
                for submission, s in zip(submissions, entries.values(), strict=True)
            ],
        )
        grades = [
            {"notebook_id": sheet, "cell_id": self._grade_cells[name], "auto_score": mark.auto}
            | {"manual_score": mark.manual, "extra_credit": mark.extra}
            | {"needs_manual_grade": mark.to_review}
            for sheet, s in zip(sheets, entries.values(), strict=True)
            for name, mark in s.marks.items()
        ]
        cells = self._answer_cells.values()
        comments = [{"notebook_id": sheet, "cell_id": cell} for sheet in sheets for cell in cells]
        self._upsert(_GRADE, ["notebook_id", "cell_id"], grades)
        self._upsert(_COMMENT, ["notebook_id", "cell_id"], comments)

    def add_comments(self, comments: Mapping[str, Mapping[str, str]]) -> None:
        """Write comments, by student and then by the name of the cell."""
        rows = [
            {"notebook_id": sheet, "cell_id": self._answer_cells[cell], "manual_comment": text}
            for student, sheet in self._run(self._sheets(_SHEET.c.id)).all()
            for cell, text in comments.get(student, {}).items()
        ]
        self._upsert(_COMMENT, ["notebook_id", "cell_id"], rows)

    def withdraw(self, students: Collection[str]) -> None:
        """Delete these students' entries."""
        theirs = (
            _SUBMISSION.c.student_id.in_(students),
            _SUBMISSION.c.assignment_id == self._assignment,
        )
        submissions = sql.select(_SUBMISSION.c.id).where(*theirs)
        sheets = sql.select(_SHEET.c.id).where(_SHEET.c.assignment_id.in_(submissions))
        for table in (_GRADE, _COMMENT):
            self._run(sql.delete(table).where(table.c.notebook_id.in_(sheets)))
        self._run(sql.delete(_SHEET).where(_SHEET.c.assignment_id.in_(submissions)))
        self._run(sql.delete(_SUBMISSION).where(*theirs))

    def unenrol(self, students: Collection[str]) -> None:
        """Delete those of these students who have no entry in any assignment."""
        unused = _STUDENT.c.id.not_in(sql.select(_SUBMISSION.c.student_id))
        self._run(sql.delete(_STUDENT).where(_STUDENT.c.id.in_(students), unused))

    def _cells(self, kind: str) -> list[Any]:
        query = sql.select(_TABLES[kind], _CELL.c.name).join_from(_TABLES[kind], _CELL)
        return list(self._run(query.where(_CELL.c.notebook_id == self._notebook)).all())

    def _sheets(self, *columns: Any) -> Any:
        query = sql.select(_SUBMISSION.c.student_id, *columns).join_from(_SUBMISSION, _SHEET)
        return query.where(_SHEET.c.notebook_id == self._notebook)

    def _upsert(self, table: sql.Table, keys: list[str], rows: list[Values]) -> list[str]:
        """Update rows in place, so that their other columns and their ids stay. Gives the ids."""
        if not rows:
            return []
        # With each key column narrowed, the search can use the table's unique index.
        narrowed = (table.c[key].in_({row[key] for row in rows}) for key in keys)
        found = self._run(sql.select(table.c.id, *table.c[*keys]).where(*narrowed))
        known = {tuple(key): identifier for identifier, *key in found.all()}
        ids, old, new = [], [], []
        for row in rows:
            if identifier := known.get(tuple(row[key] for key in keys)):
                old.append(row | {"known_id": identifier})
            else:
                new.append({"id": api.new_uuid()} | row)
            ids.append(identifier or new[-1]["id"])
        if new:
            self._run(sql.insert(table), new)
        if old:
            self._run(sql.update(table).where(table.c.id == sql.bindparam("known_id")), old)
        return ids


def _unquoted(text: str) -> str | None:
    """Text that is fit for nbgrader's own export, which does not quote: a comma shifts a score."""
    return " ".join(text.replace(",", " ").replace('"', "'").split()).lstrip("=+-@ ")[:128] or None
