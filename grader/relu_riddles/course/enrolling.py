"""Enrol a class from a roster, and give a student an extension."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted
from relu_riddles.course.adjusting import adjust_gradebook
from relu_riddles.course.collected import in_utc
from relu_riddles.course.gradebook import open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.store import Enrolled, Store, Timing, assignments
from relu_riddles.lms.ids import fit_id
from relu_riddles.lms.listed import Listed
from relu_riddles.lms.matching import Matcher, Person
from relu_riddles.lms.sheets import letters


@dataclass
class Enrolment:
    new: int
    known: int
    remarks: list[str] = field(default_factory=list)


def enrol(course: Course, rows: Sequence[Listed], named: bool, is_default: bool) -> Enrolment:
    """Enrol the students in the course. Groups and Moodle's numbers belong to an assignment.

    Unless it was `named`, the groups also go to the other assignments that have no work yet.
    """
    numbered = any(row.key.startswith("moodle:") for row in rows)
    if numbered and not (named or is_default):
        raise InputError(
            "A Moodle worksheet belongs to one assignment. Name it with --assignment: "
            f"{', '.join(assignments(course.root))}."
        )
    with course.store.exclusively(), open_gradebook(course) as book:
        book.lock()
        people = book.people()
        students = _identified(course, people, rows)
        book.enrol({student: _person(row) for student, row in students.items()}, rename=True)
        book.commit()
        done = Enrolment(len(students.keys() - people), len(students.keys() & people))
        for name in [course.assignment] if named else assignments(course.root):
            other = Course(course.app, course.directory, name)
            chosen = name == course.assignment and (named or is_default)
            if chosen or not other.students("submitted"):
                done.remarks += _keep(other, students, with_keys=chosen)
            elif any(row.group is not None for row in rows):
                done.remarks.append(
                    f"{name} has work already, so it keeps its groups. To change them, run this "
                    f"with --assignment {name}."
                )
    everyone = sorted({*people, *students, *course.students("submitted")})
    if absent := [student for student in everyone if student not in students]:
        done.remarks.append(f"Not on this roster, and still in the course: {', '.join(absent)}.")
    spellings: dict[str, str] = {}
    for student in everyone:
        if (first := spellings.setdefault(student.casefold(), student)) != student:
            done.remarks.append(
                f"Warning: the ids {first} and {student} differ only in case, and count as two "
                "students. The class report says how to make them one."
            )
    return done


def _identified(
    course: Course, people: Mapping[str, Person], rows: Sequence[Listed]
) -> dict[str, Listed]:
    """The rows by the ids of their students, who are new if the course does not know them."""
    everyone = dict.fromkeys(course.students("submitted"), Person()) | dict(people)
    # A new worksheet replaces the numbers of an earlier one, but not those of imported work.
    keys, imports = {row.key for row in rows}, course.store.imported.all()
    kept = {k: s for k, s in course.store.lms_keys().items() if k in keys or s in imports}
    known = Matcher(everyone, kept, {}).of_rows(rows)
    found = {student: row for student, row in zip(known, rows, strict=True) if student}
    for row in (row for student, row in zip(known, rows, strict=True) if not student):
        free = (i for i in row.ids if fit_id(i) == i and i not in everyone and i not in found)
        if (student := next(free, None)) is None:
            raise InputError(
                f"Line {row.row.line} has the id {row.ids[0]}, which another student of the course "
                "has. Is this the roster of another course or assignment? Nobody was enrolled."
            )
        found[student] = row
    return found


def _person(row: Listed) -> Person:
    last, _, first = row.name.partition(",")
    system, _, number = row.key.partition(":")
    return Person(first.strip(), last, number if system == "canvas" else None, row.email)


def _keep(course: Course, students: Mapping[str, Listed], with_keys: bool) -> list[str]:
    records = course.store.enrolled
    # Spellings of a group's name that differ only in case or in spaces are one group.
    names: dict[str, str] = {}
    for student, row in students.items():
        record = records.get(student) or Enrolled()
        if row.group is not None:
            key = "".join(row.group.casefold().split()) if letters(row.group) else ""
            record = replace(record, group=key and names.setdefault(key, row.group))
        if with_keys and row.key.startswith("moodle:"):
            record = replace(record, lms_key=row.key)
        records.put(student, record)
    groups = course.store.groups()
    return [f"{course.assignment} has {counted(len(groups), 'group')}."] if groups else []


def inherit_groups(course: Course) -> list[str]:
    """Give a new assignment the class and the groups of the roster that was read last."""
    stores = {name: Store(course.root, name).enrolled for name in assignments(course.root)}
    times = {n: r.folder.stat().st_mtime for n, r in stores.items() if r.folder.is_dir()}
    if not times:
        return []
    for student, record in stores[source := max(times, key=times.__getitem__)].all().items():
        course.store.enrolled.put(student, Enrolled(record.group))
    if not (groups := course.store.groups()):
        return []
    return [
        f"It has the {counted(len(groups), 'group')} of {source}. For other groups, or for none, "
        f"fill in or empty a roster's group column, and run `{course.command('roster', 'FILE')}`."
    ]


def extend(course: Course, student: str, until: datetime) -> list[str]:
    """Let a student hand in until this time. Returns what the instructor should also know."""
    with course.store.exclusively():
        with open_gradebook(course) as book:
            due, known = book.due, {*book.people(), *course.students("submitted")}
        if due is None:
            raise InputError(
                f"{course.assignment} has no due date, so no work is late. Set one with "
                f"`{course.command('init', '--due', 'TIME')}`."
            )
        if in_utc(until) < due:
            raise InputError(
                f"That is before the due date, {due} UTC. To take an extension back, give the due "
                "date itself."
            )
        remarks = [] if student in known else [_unknown(course, student, known)]
        timing = course.store.timing.get(student) or Timing()
        course.store.timing.put(student, replace(timing, until=in_utc(until), written=None))
        adjust_gradebook(course)
    for group, members in course.store.groups().items():
        remarks += [f"It applies to everyone in the group {group}."] if student in members else []
    if (origin := course.store.imported.get(student)) and origin.work:
        remarks.append("This student's work was imported, so also give the extension in the LMS.")
    return remarks


def _unknown(course: Course, student: str, known: set[str]) -> str:
    """Refuse an id that must be a slip. Without a roster, it may be one that is still to come."""
    alike = sorted(other for other in known if other.casefold() == student.casefold())
    if alike or course.store.enrolled.all() or not student or fit_id(student) != student:
        guess = f"Did you mean {alike[0]}?" if alike else "The class report lists the ids."
        raise InputError(f"This course has no student {student!r}. {guess}")
    return f"Warning: {student} is not in the course yet. The id must be spelled as the login is."
