"""Gather a class's results for the reports, the feedback and the exports."""

from dataclasses import replace

from relu_riddles.common.text import one_line
from relu_riddles.course.concerns import Concerns, why_waiting
from relu_riddles.course.state import Result, State, speaks_for
from relu_riddles.grading.checks import declared_checks
from relu_riddles.lms.matching import Person
from relu_riddles.lms.sheets import letters
from relu_riddles.model.classroom import Classroom, StoredReport, Student
from relu_riddles.packs.cells import answer_id, check_id, grade_id


def classroom_of(state: State) -> Classroom:
    course, concerns = state.course, Concerns(state)
    riddles = course.pack.riddles
    names = [name for r in riddles for name in [*declared_checks([r]), *r.question_ids]]
    order = {grade_id(name): place for place, name in enumerate(names)}
    cells = sorted(state.points, key=lambda cell: (order.get(cell, len(order)), cell))
    points = {check_id(cell): state.points[cell] for cell in cells}
    students = [_student(state, s, result, concerns) for s, result in state.results.items()]
    questions = {str(name) for riddle in riddles for name in riddle.question_ids}
    measures = {riddle.id: riddle.measure for riddle in riddles}
    name = course.directory.course_id
    return Classroom(name, course.assignment, points, students, questions, measures)


def _student(state: State, student: str, result: Result, concerns: Concerns) -> Student:
    standing, marks = result.standing, result.valid.marks
    work = standing.shown.work if standing and result.grading else ""
    written = _comments(state, student, result) if work or not standing else {}
    about = {answer_id(riddle.id): riddle.id for riddle in state.course.pack.riddles}
    return Student(
        id=one_line(student),
        name=_name(state, student, result),
        group=state.roster.group_of.get(student, ""),
        handed_in=bool(standing),
        entry=replace(result.valid, marks={check_id(cell): mark for cell, mark in marks.items()}),
        late=result.seconds_late > 0 or bool(standing and standing.shown.received.source.late),
        waiting=why_waiting(state, student),
        work="" if standing and standing.may_be_anothers else work,
        attention=list(concerns.of(student)),
        report=state.course.store.reports.get(work) or StoredReport([]),
        unconfirmed=sorted(map(check_id, result.unconfirmed)),
        comments={about.get(cell) or check_id(cell): text for cell, text in written.items()},
    )


def _name(state: State, student: str, result: Result) -> str:
    """The gradebook's name, but with the commas that a download had and it cannot hold."""
    known = state.stand_ins.get(student) or state.roster.people.get(student, Person())
    written = result.standing.shown.received.source.name if result.standing else ""
    is_same = letters(written) == letters(known.name) and student not in state.listed
    return written if is_same and written else known.name


def _comments(state: State, student: str, result: Result) -> dict[str, str]:
    """Comments go to the group as manual scores do."""
    standing, found = result.standing, dict[str, str]()
    speakers = [s for s in standing.members if speaks_for(standing, s)] if standing else []
    for writer in [*speakers, student]:
        found |= state.comments.get(writer, {})
    return found
