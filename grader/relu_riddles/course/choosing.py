"""List a student's hand-ins with their scores, and let the instructor say which one counts."""

from pathlib import Path
from typing import NamedTuple

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import number
from relu_riddles.course.counting import Owned, each_owner, first_stamp
from relu_riddles.course.enrolling import no_such_student
from relu_riddles.course.grading_run import GradingRun, Options, keep_with_groups
from relu_riddles.course.layout import Course
from relu_riddles.course.records import Choice
from relu_riddles.course.settling import settle
from relu_riddles.course.state import State
from relu_riddles.grading.pool import WorkerPool
from relu_riddles.lms.source import EXCHANGE


class HandInList(NamedTuple):
    """The lines of the list, the folder of the hand-ins' files, and the score that counts."""

    lines: list[tuple[int, str, str, str, str]]
    folder: Path
    final: float | None


def choose(
    course: Course, student: str, chosen: int | None, workers: WorkerPool, unconfined: bool
) -> HandInList:
    """With a number, that hand-in counts. Hand-ins of the same files have one number."""
    course.pack.require_solutions()
    run = GradingRun(course, Options(unconfined=unconfined))
    state = settle(course)
    if student not in state.results:
        raise no_such_student(state, student)
    if not (works := _by_work(state, student)):
        raise InputError(f"{student} has handed in nothing for {course.assignment}.")
    if chosen is not None and not 1 <= chosen <= len(works):
        raise InputError(
            f"{student} has no hand-in {chosen}. The numbers go from 1 to {len(works)}."
        )
    ungraded = {work: student for work in works if not state.grading_of(work)}
    run.grade(state, ungraded, workers, lambda *_: None)
    with course.store.locked():
        if chosen is not None:
            _record(state, student, list(works.values())[chosen - 1])
        keep_with_groups(state := settle(course))
        course.store.commit()
    lines = [_line(state, student, n, same) for n, same in enumerate(works.values(), 1)]
    return HandInList(lines, course.store.work_folder(""), state.results[student].tally.final)


def _by_work(state: State, student: str) -> dict[str, list[Owned]]:
    """The hand-ins of the student's group, and their own that stayed with an earlier one."""
    found: dict[str, list[Owned]] = {}
    hand_ins = [
        hand_in
        for standing in each_owner(state.standings)
        for hand_in in standing.hand_ins
        if student in standing.members
        or (hand_in.named.student == student and not hand_in.named.group)
    ]
    for hand_in in sorted(hand_ins, key=lambda hand_in: hand_in.place):
        found.setdefault(hand_in.work, []).append(hand_in)
    return found


def _record(state: State, student: str, same: list[Owned]) -> None:
    store, standing = state.course.store, state.standings.get(student)
    if not (own := [hand_in for hand_in in same if standing and hand_in in standing.hand_ins]):
        for hand_in in same:
            store.graded_for.drop(hand_in.received.edit_of or hand_in.id)
    best = max(own or same, key=lambda hand_in: (hand_in.owner_is_proved, hand_in.place))
    store.choices.put(str(len(store.choices)), Choice(best.id, len(store.hand_ins)))
    store.commit()


def _line(
    state: State, student: str, place: int, same: list[Owned]
) -> tuple[int, str, str, str, str]:
    work, standing = same[0].work, state.standings.get(student)
    stamp = first_stamp(same, same[0])
    worth = state.worth(standing.members if standing else [student], work, stamp)
    by_hand = state.manual.counting(state.manual.own[student], work)
    is_whole = None not in (state.gradings[work].scores | by_hand).values()
    score = number(worth or 0) + ("" if is_whole else ", and checks with no score")
    counts = standing and standing.counts and standing.counts.work == work
    sources = "; ".join(dict.fromkeys(_described(hand_in) for hand_in in same))
    return place, score, "counts" if counts else "", sources, work


def _described(hand_in: Owned) -> str:
    received, source = hand_in.received, hand_in.received.source
    if received.edit_of:
        return received.label
    parts = ["the exchange" if source.system == EXCHANGE else received.label]
    parts += [f"upload {max(source.attachments)}"] if source.attachments else []
    parts += [f"{received.stamp:%Y-%m-%d %H:%M} UTC"] if received.stamp else []
    parts += [f"dated {source.time:%Y-%m-%d %H:%M}"] if source.time and not received.stamp else []
    parts += [f"id typed by {source.login or 'its sender'}"] if source.typed else []
    parts += [f"by {author}"] if (author := hand_in.named.student) and not source.typed else []
    return ", ".join(parts)
