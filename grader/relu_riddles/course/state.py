"""An assignment as it stands now, from the store and the gradebook. Nothing here writes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256

import msgspec

from relu_riddles.catalogue.generating import stored_variants
from relu_riddles.course.counting import Standing, what_counts
from relu_riddles.course.gradebook import Book
from relu_riddles.course.lateness import Lateness
from relu_riddles.course.layout import Course
from relu_riddles.course.manual import ManualScores, Unconfirmed
from relu_riddles.course.records import Grading, Posted, Received, Tally
from relu_riddles.lms.matching import Person, Roster
from relu_riddles.model.scores import GradebookEntry, Mark

BEFORE_DUE = "collect --before-duedate"


@dataclass(frozen=True)
class Result:
    """One student's scores. `grading` is that of the work that counts, if it is up to date.

    `entry` is for the gradebook. `valid` is the same, less all that is out of date.
    """

    standing: Standing | None
    grading: Grading | None
    entry: GradebookEntry
    valid: GradebookEntry
    unconfirmed: dict[str, Unconfirmed]
    seconds_late: float = 0

    @property
    def tally(self) -> Tally:
        scores = {cell: mark.score for cell, mark in self.valid.marks.items()}
        works = self.standing.works if self.standing else []
        return Tally(scores, None if self.valid.unscored else self.valid.final, works)

    @property
    def graders_reasons(self) -> list[str]:
        """Why the grader asks for attention, unless the missing scores were entered by hand."""
        if not (grading := self.grading):
            return []
        missing = {cell for cell, score in grading.scores.items() if score is None}
        missing -= grading.written.keys()
        return [] if missing and missing.isdisjoint(self.valid.unscored) else grading.attention

    @property
    def unmarked(self) -> list[str]:
        """The cells of the written answers that wait for a person."""
        written = self.grading.written if self.grading else {}
        return [c for c in self.valid.unscored if c in written and c not in self.unconfirmed]


def rules_digest(course: Course) -> str:
    """Digest all that the instructor can change and that decides a score."""
    settings = course.settings
    parts = [course.pack.graded_files(), course.store.seed, settings.all_points, settings.limits]
    parts += course.pack.chosen
    parts += (
        given.text for given in stored_variants(course.pack, course.folder("source")).values()
    )
    return sha256(msgspec.msgpack.encode(parts)).hexdigest()


def roster_of(course: Course, book: Book, hand_ins: Mapping[str, Received]) -> Roster:
    store, people = course.store, book.people()
    stand_ins = {s: people.pop(s) for s in store.stand_ins.all() if s in people}
    sources = (hand_in.source for hand_in in hand_ins.values())
    return Roster(people, store.seats.all(), sources, stand_ins)


class State:
    """`standings` and `results` are by student.

    `stand_ins` have work here and are on no roster. `retired` are those whose work has found its
    owner, so that their entries have gone to that student.
    """

    def __init__(self, course: Course, book: Book) -> None:
        store = course.store
        self.course, self.points, self.rules = course, book.points, rules_digest(course)
        hand_ins = store.hand_ins.all()
        self.roster, self.gradings = roster_of(course, book, hand_ins), store.gradings.all()
        self.in_gradebook, self.posted = book.entries(), store.posted.all()
        self.flagged_by_hand = {
            student
            for student, entry in self.in_gradebook.items()
            if entry.flagged and not self.posted.get(student, Posted()).own_flag
        }
        self.comments, self.listed = book.comments(), store.listed.all()
        until, self._before_due = store.extensions.all(), store.switches.get(BEFORE_DUE)
        self.lateness = Lateness(course, book.due, until, self.in_gradebook, self.posted)
        self.manual = ManualScores(
            book.points, store.manual.all(), store.group_manual.all(), self.gradings
        )
        for student, entry in self.in_gradebook.items():
            group = self.roster.group_of.get(student, "")
            self.manual.notice(student, entry, self.posted.get(student, Posted()), group)

        choices = list(store.choices.all().values())
        graded_for = store.graded_for.all()
        found = what_counts(hand_ins, course.assignment, self.roster, graded_for, choices, self)
        self.standings = {s: st for st in found for s in st.members if s not in course.excluded}
        self.stand_ins: dict[str, Person] = {
            student: hand_in.named.stand_in
            for student, standing in self.standings.items()
            for hand_in in standing.hand_ins
            if hand_in.named.stand_in and not standing.group
        }
        earlier = (s for s, names in store.stand_ins.all().items() if course.assignment in names)
        self.retired = sorted(set(earlier) - self.standings.keys())
        self.entries = {s: e for s, e in self.in_gradebook.items() if s not in self.retired}
        self._hand_over(found)
        everyone = self.roster.people.keys() | self.standings.keys()
        self.results = {s: self._result(s) for s in sorted(everyone - course.excluded)}

    def grading_of(self, work: str) -> Grading | None:
        grading = self.gradings.get(work)
        return grading if grading and grading.rules == self.rules else None

    def worth(self, members: list[str], work: str, time: datetime | None) -> float | None:
        if not (grading := self.grading_of(work)):
            return None
        by_hand = (self.manual.counting(self.manual.own[member], work) for member in members)
        score = max(sum(filter(None, (grading.scores | m).values())) for m in [{}, *by_hand])
        late = self.lateness.seconds_late(members, time)
        return round(score - (self.lateness.penalty(members[0], score, late) or 0), 9)

    def cut_off(self, members: list[str]) -> datetime | None:
        return self.lateness.deadline(members) if self._before_due else None

    def _hand_over(self, standings: list[Standing]) -> None:
        """Give all that was entered by hand for a stand-in to whom the work belongs."""
        by_hand_in = {hand_in.id: s for s in standings for hand_in in s.hand_ins}
        for stand_in in self.retired:
            old = self.in_gradebook.get(stand_in)
            standing = by_hand_in.get(self.posted.get(stand_in, Posted()).hand_in)
            if not (old and standing):
                continue
            heir = next(
                s for s in standing.members if speaks_for(standing, s) or not standing.group
            )
            for cell, given in self.manual.own[stand_in].items():
                if cell not in self.manual.own[heir]:
                    self.manual.give(heir, cell, given, standing.group)
            for member in standing.members:  # extra credit is in each one's own entry
                own = self.entries.get(member, GradebookEntry())
                marks = {cell: Mark(extra=mark.extra) for cell, mark in old.marks.items()}
                marks |= {cell: mark for cell, mark in own.marks.items() if mark.extra}
                self.entries[member] = replace(own, marks=marks)
            self.comments[heir] = self.comments.get(stand_in, {}) | self.comments.get(heir, {})

    def _result(self, student: str) -> Result:
        standing, before = self.standings.get(student), self.entries.get(student)
        if not standing and student not in self.posted:  # these scores, if any, are not ours
            entry = before or GradebookEntry()
            return Result(None, None, entry, entry, {})
        counts = standing.counts if standing else None
        grading = self.grading_of(counts.work) if counts else None
        group, members = (standing.group, standing.members) if standing else ("", [student])
        # A manual score may stand in for work that is missing, but not for work that is waiting.
        work = (counts.work if counts and grading else None) if standing else ""
        speaker = next((m for m in members if standing and speaks_for(standing, m)), student)
        unconfirmed = self.manual.unconfirmed(student, group, members, speaker, work)
        shared = self.manual.counting(self.manual.shared[group], work)
        auto, before = grading.scores | shared if grading else {}, before or GradebookEntry()
        marks, valid = {}, {}
        for cell, points in self.points.items():
            given, extra = self.manual.own[student].get(cell), before.marks.get(cell, Mark()).extra
            mark = Mark(auto.get(cell), given.score if given else None, extra)
            if not points:
                mark = Mark(0 if grading else None, None, extra)
            elif cell in unconfirmed and not given:  # another member's, which held for the group
                mark = mark._replace(auto=None)
            marks[cell] = mark._replace(to_review=cell in unconfirmed or mark.score is None)
            valid[cell] = Mark() if cell in unconfirmed else mark
        time = standing.time_of(standing.shown) if standing else None
        late = self.lateness.seconds_late(members, time)
        penalty = self.lateness.penalty(student, GradebookEntry(valid).raw_score, late)
        extension = self.lateness.extension(student)
        entry = GradebookEntry(marks, time, extension, penalty, before.flagged)
        return Result(standing, grading, entry, replace(entry, marks=valid), unconfirmed, late)


def speaks_for(standing: Standing, student: str) -> bool:
    """Whether this member's manual scores hold for the group: the one who handed in, or any."""
    author = standing.shown.named.student
    return bool(standing.group) and (student == author or author not in standing.members)
