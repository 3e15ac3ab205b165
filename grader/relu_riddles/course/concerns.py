"""Why the instructor must look at a student, and what to do about it."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from relu_riddles.common.text import number
from relu_riddles.course.counting import Standing, each_owner
from relu_riddles.course.manual import Unconfirmed
from relu_riddles.course.state import Result, State
from relu_riddles.lms.matching import Person, Seat
from relu_riddles.lms.sheets import letters
from relu_riddles.lms.systems import systems
from relu_riddles.model.classroom import Concern
from relu_riddles.model.variants import plain_id
from relu_riddles.packs.cells import check_id
from relu_riddles.submission.names import TEXT_ENTRY, TIMESTAMP

_MUST_CHOOSE = "It is not proved which hand-in counts."
_RESOLVE = 'press "Resolve" beside that score, or change or delete it'
_ENTER_AGAIN = "enter that score or another, as it stood with a member who has left the group"


def why_waiting(state: State, student: str) -> str:
    """Why a student's work has no score yet, in words that are for the student too."""
    result, posted = state.results[student], state.posted.get(student)
    if not result.standing or result.grading:
        return ""
    works = result.standing.works
    if all(map(state.grading_of, works)):
        return _MUST_CHOOSE
    if all(work in state.gradings for work in works):
        return "The checks or the settings have changed since this work was graded."
    if posted and posted.work:
        return "Handed in again, and the new work is not graded yet."
    return "Handed in, but not graded yet."


class Concerns:
    def __init__(self, state: State) -> None:
        self._state, self._course = state, state.course
        self._grade = f"Run `{state.course.command('grade')}`."
        self._spellings, self._left_behind = defaultdict(list), dict[str, str]()
        for student in state.results:
            self._spellings[student.casefold()].append(student)
        for standing in each_owner(state.standings):
            self._left_behind |= {h.named.student: standing.group for h in standing.hand_ins}

    def of(self, student: str) -> Iterator[Concern]:
        state = self._state
        result = state.results[student]
        if len(spellings := self._spellings[student.casefold()]) > 1:
            yield self._clash(spellings)
        if state.stand_ins.get(student, Person()).name and state.listed:
            # With the name, as the roster may have to give groups to graded work.
            which = shlex.join(["--assignment", self._course.assignment])
            step = f"Run `riddles course roster . FILE {which}` with the LMS's newest sheet."
            yield Concern("Nobody on the roster has the id or the name of this upload.", step)
        if not result.standing:
            yield from self._without_work(student, result)
        elif why := why_waiting(state, student):
            yield self._waiting(student, result.standing, why)
            return
        else:
            yield from self._about_the_hand_in(student, result.standing)
        yield from self._about_the_scores(student, result)
        if student in state.flagged_by_hand:
            step = "To clear the flag, open the work there, and press Ctrl+Shift+F."
            yield Concern("Flagged in the formgrader.", step)

    def _choose(self, student: str, lead: str = "To see the hand-ins and choose one") -> str:
        return f"{lead}, run `{self._course.command('choose', student)}`."

    def _without_work(self, student: str, result: Result) -> Iterator[Concern]:
        if group := self._left_behind.get(student):
            why = f"This student's hand-in stays with the group {group}, which they have left."
            yield Concern(why, self._choose(student, "If it was never that group's"))
        elif result.entry.final is not None and student not in self._state.posted:
            why = "No work is in submitted/, so the scores in the gradebook stay as they are."
            yield Concern(why, "Put the work back, so that it can be graded again.")

    def _waiting(self, student: str, standing: Standing, why: str) -> Concern:
        if why != _MUST_CHOOSE:
            return Concern(why, self._grade)
        causes = dict.fromkeys(h.objection for h in standing.contenders if h.objection)
        cause = " ".join(causes) or "One whose order or owner is not proved would lower the score."
        return Concern(f"{why} {cause}", self._choose(student))

    def _about_the_hand_in(self, student: str, standing: Standing) -> Iterator[Concern]:
        if standing.since_choice:
            why = "Other work has arrived since you chose the hand-in that counts."
            yield Concern(why, self._choose(student, "To change or confirm your choice"))
        if not standing.chosen:
            for why in _doubts(standing):
                yield Concern(why, self._choose(student, "To confirm the hand-in, or take another"))
        source, seat = standing.shown.received.source, self._state.roster.seats.get(student, Seat())
        if source.late:
            why = "Marked late by the LMS, which gives no time, so there is no penalty."
            yield Concern(why, "Apply your late policy in the LMS.")
        if seat.status and seat.key.startswith(f"{source.system}:"):
            yield status_concern(seat.status)

    def _about_the_scores(self, student: str, result: Result) -> Iterator[Concern]:
        if reasons := result.graders_reasons:
            folder = self._course.folder("submitted", student)
            if folder.is_relative_to(self._course.root):
                folder = folder.relative_to(self._course.root)
            step = (
                f"Fix the files in {folder} and grade again, or enter the missing scores in the "
                "formgrader."
                if result.valid.unscored
                else f"The earlier scores of this work stay. Mend the check. {self._grade}"
            )
            yield Concern(" ".join(reasons), step)
        if result.unmarked:
            why = f"The answer to {', '.join(map(check_id, result.unmarked))} is not marked yet."
            yield Concern(why, "Read it in the formgrader, and enter its score there.")
        if result.standing and result.grading and result.grading.student_ids:
            own = set(map(plain_id, self._ids(result.standing)))
            if others := [i for i in result.grading.student_ids if plain_id(i) not in own]:
                yield Concern(
                    f"The work answers for the network of {others[0][:80]!r}, which is no id that "
                    "the course knows for this student. The score counts.",
                    "If the answer is another student's, set the score by hand.",
                )
        for orphaned in (False, True) if result.standing else ():
            if waiting := {c: u for c, u in result.unconfirmed.items() if u.orphaned is orphaned}:
                yield _to_confirm(waiting, _ENTER_AGAIN if orphaned else _RESOLVE)

    def _ids(self, standing: Standing) -> Iterator[str]:
        """All that the members of a group may have taken for their ids."""
        state = self._state
        yield from (hand_in.received.source.id for hand_in in standing.hand_ins)
        for member in standing.members:
            person = state.roster.people.get(member, Person())
            number = state.roster.seats.get(member, Seat()).key.partition(":")[2]
            for known in (
                member,
                person.lms_id,
                person.email,
                number,
                *state.listed.get(member, []),
            ):
                yield from (known, known.partition("@")[0]) if known else ()

    def _clash(self, spellings: list[str]) -> Concern:
        people = self._state.roster.people
        *others, kept = sorted(spellings, key=lambda student: student in self._state.standings)
        commands = [shlex.join(["nbgrader", "db", "student", "remove", other]) for other in others]
        for lms_id in filter(None, (people.get(s, Person()).lms_id for s in others)):
            add = ["nbgrader", "db", "student", "add", kept, f"--lms-user-id={lms_id}"]
            commands.append(shlex.join(add))
        return Concern(
            f"The ids {' and '.join(spellings)} differ only in case, and count as two students.",
            f"If they are one, write {kept} in your roster, and run `{' && '.join(commands)}`.",
        )


def _to_confirm(waiting: dict[str, Unconfirmed], how: str) -> Concern:
    scores = (f"{number(given.score)} for {check_id(cell)}" for cell, given in waiting.items())
    holders = sorted({given.student for given in waiting.values()})
    return Concern(
        f"The manual score {', '.join(scores)} was given to earlier work or for other points, so "
        "there is no score until you confirm it.",
        f"In the formgrader, open the work of {' and '.join(holders)}, and {how}.",
    )


def status_concern(status: str) -> Concern:
    return Concern(
        f'The LMS says "{status}", so the work may be late, or only a draft. There is no penalty.',
        "Apply your policy in the LMS.",
    )


def _doubts(standing: Standing) -> Iterator[str]:
    """What is odd about work that counts all the same."""
    received = standing.shown.received
    if standing.may_be_anothers:
        yield (
            "The best of several hand-ins counts, but only a typed id says whose it is. So the "
            "feedback shows the scores, and no code."
        )
    if received.bad_stamp:
        yield f"{TIMESTAMP} held no clear time, so it is not known whether this was late."
    if received.has_text_entry:
        yield f"A text or a link was handed in, which is not graded: see {TEXT_ENTRY}."
    uploads = (
        h.received.source for h in standing.hand_ins if h.named.student and not h.named.group
    )
    if (
        len({letters(u.name) for u in uploads if u.name and u.system in systems()}) > 1
        and standing.group
    ):
        yield (
            "Members of this group have different uploads under their own names, so the LMS may "
            "not treat them as a group. The newest counts for all of them."
        )
