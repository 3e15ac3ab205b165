"""Enrol a class from a roster, and give a student an extension."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import counted
from relu_riddles.course.layout import Course
from relu_riddles.course.settling import changing, settle
from relu_riddles.course.stamps import in_utc
from relu_riddles.course.state import State, roster_of
from relu_riddles.lms.ids import fit_id
from relu_riddles.lms.listed import ListedStudent
from relu_riddles.lms.matching import Person, Roster, Seat, has_lasting_ids
from relu_riddles.lms.sheets import letters
from relu_riddles.lms.systems import systems
from relu_riddles.model.settings import DEFAULT_ASSIGNMENT


@dataclass
class Enrolment:
    new: int
    known: int
    remarks: list[str] = field(default_factory=list)


def enrol(course: Course, rows: Sequence[ListedStudent], named: bool) -> Enrolment:
    """Enrol the students in the course. Groups and an LMS's numbers go to one assignment.

    Unless the one that is open was `named`, that is the one which `_meant` finds.
    """
    everywhere = [course, *course.others()]
    with course.store.locked():
        # Work in submitted/ may name students that the gradebook does not have yet.
        states = {state.course.assignment: state for state in _settled(course, everywhere)}
        meant = course if named else _meant(list(states.values()), rows)
        with changing(course) as book:
            target = meant or course
            roster = roster_of(target, book, target.store.hand_ins.all())
            handed_in = {s for state in states.values() for s in state.standings}
            people = dict.fromkeys(handed_in - roster.stand_ins.keys(), Person())
            people |= roster.people
            students = _identified(Roster(people, roster.seats), rows, by_key=bool(meant))
            book.enrol({student: _person(row) for student, row in students.items()}, rename=True)
            book.commit()
            for student, row in students.items():
                course.store.stand_ins.drop(student)
                ids = {*(course.store.listed.get(student) or []), *row.ids}
                course.store.listed.put(student, sorted(ids))
            course.store.commit()
        done = Enrolment(len(students.keys() - people), len(students.keys() & people))
        if meant:
            state = states[meant.assignment]
            done.remarks += _seat(state, students, may_regroup=named or not state.gradings)
        elif any(row.group is not None for row in rows):
            done.remarks.append(
                "No assignment took the groups or the LMS's numbers of this roster. Name the one "
                f"that they are for with --assignment: {', '.join(states)}."
            )
        for state in _settled(course, everywhere):
            done.remarks += _about_groups(state, rows) if state.course is meant else []
    done.remarks += _about_ids(sorted({*people, *students}), students)
    return done


def _settled(course: Course, everywhere: list[Course]) -> Iterator[State]:
    """A fault in another assignment is told when that one is used."""
    for each in everywhere:
        with suppress(*([] if each is course else [InputError])):
            yield settle(each)


def _meant(states: list[State], rows: Sequence[ListedStudent]) -> Course | None:
    """The only assignment, or the only one with no graded work, or the default one."""
    fresh = [state for state in states if not state.gradings]
    listed = {(row.ids[0], row.group) for row in rows if row.group}
    for state in states:  # its own roster, read again, is not one for the next assignment
        keys = {seat.key for seat in state.roster.seats.values()}
        same_groups = listed and listed >= state.roster.group_of.items() and state.roster.groups
        if state.gradings and (same_groups or any(row.key in keys for row in rows if row.key)):
            return state.course
    for few in (states, fresh, [s for s in fresh if s.course.assignment == DEFAULT_ASSIGNMENT]):
        if len(few) == 1:
            return few[0].course
    return None


def _identified(
    roster: Roster, rows: Sequence[ListedStudent], by_key: bool
) -> dict[str, ListedStudent]:
    """The rows by the ids of their students, who are new if the course does not know them."""
    known = roster.students_of(rows, by_key)
    found = {student: row for student, row in zip(known, rows, strict=True) if student}
    for row in (row for student, row in zip(known, rows, strict=True) if not student):
        free = (i for i in row.ids if fit_id(i) == i and i not in roster.people and i not in found)
        if (student := next(free, None)) is None:
            raise InputError(
                f"Line {row.line.number} has the id {row.ids[0]}, which another student of the "
                "course has. Is this another course's or assignment's roster? Nobody was enrolled."
            )
        found[student] = row
    return found


def _person(row: ListedStudent) -> Person:
    last, _, first = row.name.partition(",")
    return Person(
        first.strip(), last, row.lms_id if has_lasting_ids(row.system) else None, row.email
    )


def _seat(state: State, students: Mapping[str, ListedStudent], may_regroup: bool) -> Iterator[str]:
    """Write what the roster says for one assignment, and tell what it may not change."""
    course, roster, before = state.course, state.roster, state.course.store.seats.all()
    # Spellings of a group's name that differ only in case or in spaces are one group.
    names = {"".join(group.casefold().split()): group for group in roster.groups}
    numbered = {s: _numbered(before.get(s, Seat()), row) for s, row in students.items()}
    seats = {s: _grouped(numbered[s], row, names) for s, row in students.items()}
    if not may_regroup:
        # A sheet that numbers the students in another way is another assignment's.
        is_own = not any(roster.numbers_otherwise(s, row) for s, row in students.items())
        wanted, seats = seats, numbered if is_own else {}
        if seats != wanted:
            yield (
                f"{course.assignment} has graded work, so it keeps its groups. To change them, run "
                f"this with --assignment {course.assignment}."
            )
    # The number of one who is not on a new sheet may now be another student's.
    taken = {seat.key for seat in seats.values() if seat.key}
    losers = {
        s: Seat(roster.group_of.get(s, "")) for s, seat in before.items() if seat.key in taken
    }
    course.store.seats.change(before, before | losers | seats)
    course.store.commit()


def _numbered(seat: Seat, row: ListedStudent) -> Seat:
    if not row.system or has_lasting_ids(row.system):
        return seat
    return replace(seat, key=row.key, folder_names=[*row.folder_names], status=row.status)


def _grouped(seat: Seat, row: ListedStudent, names: dict[str, str]) -> Seat:
    if row.group is None:
        return seat
    key = "".join(row.group.casefold().split()) if letters(row.group) else ""
    return replace(seat, group=key and names.setdefault(key, row.group), teams=[*row.teams])


def _about_groups(state: State, rows: Sequence[ListedStudent]) -> list[str]:
    if groups := state.roster.groups:
        return [f"{state.course.assignment} has {counted(len(groups), 'group')}."]
    waits = "A group of this sheet counts once an imported download has its folder."
    return [waits] if any(row.teams for row in rows) and not state.standings else []


def _about_ids(everyone: list[str], listed: Mapping[str, ListedStudent]) -> Iterator[str]:
    if absent := [student for student in everyone if student not in listed]:
        yield f"Not on this roster, and still in the course: {', '.join(absent)}."
    spellings: dict[str, str] = {}
    for student in everyone:
        if (first := spellings.setdefault(student.casefold(), student)) != student:
            yield (
                f"Warning: the ids {first} and {student} differ only in case, and count as two "
                "students. The class report says how to make them one."
            )


def extend(course: Course, student: str, until: datetime) -> list[str]:
    """Let a student hand in until this time. Returns what the instructor should also know."""
    with course.store.locked():
        state = settle(course)
        if (due := state.lateness.due) is None:
            raise InputError(
                f"{course.assignment} has no due date, so no work is late. Set one with "
                f"`{course.command('init', '--due', 'TIME')}`."
            )
        if in_utc(until) < due:
            raise InputError(
                f"That is before the due date, {due} UTC. To take an extension back, give the due "
                "date itself."
            )
        remarks = []
        if student not in state.results:
            # Without a roster, it may be the id of a student who is still to come.
            is_an_id = student and fit_id(student) == student
            if state.listed or _alike(state, student) or not is_an_id:
                raise no_such_student(state, student)
            remarks.append(
                f"Warning: {student} is not in the course yet. Spell it as the login is."
            )
        course.store.extensions.put(student, in_utc(until))
        course.store.commit()
        settle(course)
    if group := state.roster.group_of.get(student):
        remarks.append(f"It applies to everyone in the group {group}.")
    if (
        standing := state.standings.get(student)
    ) and standing.shown.received.source.system in systems():
        remarks.append("This student's work was imported, so also give the extension in the LMS.")
    return remarks


def no_such_student(state: State, student: str) -> InputError:
    alike = _alike(state, student)
    guess = f"Did you mean {alike}?" if alike else "The class report lists the ids."
    return InputError(f"This course has no student {student!r}. {guess}")


def _alike(state: State, student: str) -> str:
    return next((other for other in state.results if other.casefold() == student.casefold()), "")
