"""Bring nbgrader's folders and its gradebook into line with the store.

Each step can be repeated, so the next command finishes what a killed one began.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from relu_riddles.course import folders, submitted
from relu_riddles.course.formgrader import Notebooks
from relu_riddles.course.gradebook import Book, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.privacy import close_to_others
from relu_riddles.course.records import Posted
from relu_riddles.course.state import Result, State, speaks_for
from relu_riddles.course.upgrade import upgrade
from relu_riddles.model.scores import GradebookEntry


@contextmanager
def changing(course: Course) -> Iterator[Book]:
    """Have the course to oneself, in today's format. Commit the store, and then `settle`."""
    with course.store.locked(), open_gradebook(course) as book:
        close_to_others(course)
        book.lock()
        upgrade(course, book)
        yield book


def settle(course: Course) -> State:
    """Take in what nbgrader or a person has changed, and write out what counts now."""
    store = course.store
    with changing(course) as book:
        found = submitted.take_in(course)
        state = State(course, book)
        _keep_what_people_did(state)
        if store.pretends:
            return state
        posted = _post(state, book)
        submitted.put_out(course, state.standings, found)
        _write_notebooks(state, posted)
        store.posted.change(state.posted, posted)
        for stand_in in state.retired:
            store.manual.drop(stand_in)
            if others := _other_assignments(course, stand_in):
                store.stand_ins.put(stand_in, others)
            else:
                store.stand_ins.drop(stand_in)
        store.commit()
    state.posted = posted
    return state


def _keep_what_people_did(state: State) -> None:
    store, manual = state.course.store, state.manual
    for table, scores in ((store.manual, manual.own), (store.group_manual, manual.shared)):
        table.change(table.all(), {holder: cells for holder, cells in scores.items() if cells})
    store.extensions.change(store.extensions.all(), state.lateness.until)
    for stand_in in state.stand_ins:
        assignments = [*_other_assignments(state.course, stand_in), state.course.assignment]
        store.stand_ins.put(stand_in, sorted(assignments))
    store.commit()


def _other_assignments(course: Course, stand_in: str) -> list[str]:
    return [
        name for name in course.store.stand_ins.get(stand_in) or [] if name != course.assignment
    ]


def _post(state: State, book: Book) -> dict[str, Posted]:
    """Write the gradebook. A student gets an entry once there is something to show."""
    posted, entries = {}, {}
    for student, result in state.results.items():
        before = state.posted.get(student)
        if before or (result.standing and (result.grading or student in state.entries)):
            entry, posted[student] = _to_post(state, student, result, before or Posted())
            if entry != state.in_gradebook.get(student):
                entries[student] = entry
    book.enrol(new := {s: p for s, p in state.stand_ins.items() if s not in state.roster.stand_ins})
    book.store(entries)
    if state.retired:
        book.add_comments(state.comments)
        book.withdraw(state.retired)
        book.unenrol([s for s in state.retired if not _other_assignments(state.course, s)])
    if new or entries or state.retired:
        book.commit()
    return {s: p for s, p in state.posted.items() if s in state.course.excluded} | posted


def _to_post(
    state: State, student: str, result: Result, before: Posted
) -> tuple[GradebookEntry, Posted]:
    standing, entry, shown = result.standing, result.entry, before
    if not standing:
        shown = Posted()
    elif result.grading:
        group = standing.group if speaks_for(standing, student) else ""
        shown = Posted(standing.shown.work, standing.shown.id, before.notebook, group)
    is_shown = bool(result.grading or not standing)
    asked = [cell for cell, by in result.unconfirmed.items() if by.student == student and is_shown]
    # A flag that a person has cleared comes back only for other reasons, and theirs stays.
    reasons = [*result.graders_reasons, *(f"{shown.work} {cell}" for cell in asked)]
    by_hand = student in state.flagged_by_hand
    ours = bool(reasons) and (entry.flagged or reasons != before.flagged_for) and not by_hand
    return replace(entry, flagged=by_hand or ours), structs.replace(
        shown,
        asked=asked,
        withheld=[cell for cell in state.manual.own[student] if not state.points.get(cell)],
        flagged_for=reasons,
        own_flag=ours,
        extension=entry.extension,
    )


def _write_notebooks(state: State, posted: dict[str, Posted]) -> None:
    """Without its folder in `autograded/`, the formgrader shows work as not graded."""
    course, notebooks = state.course, Notebooks(state.course)
    for student in (state.posted.keys() | state.standings.keys()) - course.excluded:
        result, before = state.results.get(student), state.posted.get(student, Posted())
        counts = result and result.standing and result.standing.counts
        if before.notebook and not (counts and counts.work == before.work):
            folders.remove(course.folder("feedback", student))
        digest = notebooks.digest(result) if result and result.grading else ""
        if not (result and digest):
            folders.remove(course.folder("autograded", student))
        elif digest != before.notebook or not notebooks.exists(student):
            notebooks.write(student, result)
        if student in posted:
            posted[student] = structs.replace(posted[student], notebook=digest)
