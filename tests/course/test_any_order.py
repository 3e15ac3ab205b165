"""Any order of commands and kills ends in the grades of a simple model, and leaks no code."""

import itertools
import os
import random
import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from relu_riddles.course import choosing, enrolling, hook
from relu_riddles.course.exchange import exchange_step
from relu_riddles.course.feedback import feedback_for
from relu_riddles.course.gradebook import open_gradebook
from relu_riddles.course.grading_run import Options, grade_course
from relu_riddles.course.importing import import_zips
from relu_riddles.course.layout import open_course
from relu_riddles.course.results import classroom_of
from relu_riddles.course.settling import settle
from relu_riddles.grading.pool import grade_batch
from relu_riddles.lms.rosters import read_roster
from support import zipped
from support.courses import (
    by_hand,
    copied,
    hand_in,
    killed_after,
    lose_a_point_an_hour,
    saved,
    submit_zip,
    worth,
)
from support.lms import canvas_download, moodle_download

pytestmark = pytest.mark.slow
STUDENTS = "abc"
DUE = datetime(2027, 1, 31, 15, 59)
TERMS, COMMANDS = int(os.environ.get("RIDDLES_TEST_TERMS", 4)), 36


class Sent(NamedTuple):
    """Work that a student sent by one `way`, some hours after the due date."""

    student: str
    way: str
    hour: int
    points: int

    @property
    def note(self):
        return f"code-{self.student}-{self.way}-{self.hour}-{self.points}"

    @property
    def time(self):
        return f"{DUE + timedelta(hours=self.hour):%Y-%m-%d %H:%M}"


def everything_sent():
    """Each has its own hour. The test delivers some of them, in any order."""
    ways = itertools.product(["exchange", "canvas", "exchange", "moodle", "zip"] * 2, STUDENTS)
    points = itertools.cycle([30, 15, 0, 25, 30, 25, 15])
    return [Sent(s, way, hour, next(points)) for hour, (way, s) in enumerate(ways, -13)]


class Model:
    def __init__(self):
        self.sent, self.graded, self.graded_for = [], set(), {}
        self.group, self.until, self.chosen = {}, {}, []
        self.own_manual, self.group_manual = {}, {}

    def owner(self, sent):
        stays_with = self.graded_for.get(sent)
        return stays_with if stays_with in self.group.values() else self.owner_of(sent.student)

    def owner_of(self, student):
        return self.group.get(student, student)

    def members(self, student):
        return [s for s in STUDENTS if self.owner_of(s) == self.owner_of(student)]

    def own(self, student):
        return [sent for sent in self.sent if self.owner(sent) == self.owner_of(student)]

    def contenders(self, student):
        own = self.own(student)
        if chosen := [sent for sent in self.chosen if sent in own]:
            return chosen[-1:]
        last = {way: max(s.hour for s in own if s.way == way) for way in {s.way for s in own}}
        return [sent for sent in own if sent.way == "zip" or sent.hour == last[sent.way]]

    def less_penalty(self, student, sent, points):
        until = max(self.until.get(member, 0) for member in self.members(student))
        return max(0, points - max(0, sent.hour - until) * (sent.way == "exchange"))

    def counts(self, student):
        contenders = self.contenders(student)
        if not contenders or not self.graded.issuperset(contenders):
            return None
        score = {sent: self.less_penalty(student, sent, sent.points) for sent in contenders}
        newest = max((sent.hour for sent in contenders if sent.way != "canvas"), default=None)
        if any(
            score[s] < max(score.values()) for s in score if s.way == "canvas" or s.hour == newest
        ):
            return None
        return max(score, key=lambda s: (score[s], s.way != "zip", s.way != "canvas", s.hour))

    def final(self, student):
        """Manual scores are all 0, for `min.accuracy`, whose 10 points all but the worst earn."""
        if not (sent := self.counts(student)):
            return None
        group = self.group.get(student)
        given = [
            work
            for s, (work, shared) in self.own_manual.items()
            if s in self.members(student) and shared and shared == group
        ]
        if not given and group in self.group_manual:  # its holder has left the group
            given = [self.group_manual[group]]
        if student in self.own_manual:
            given = [self.own_manual[student][0]]
        if any(work != sent for work in given):
            return None
        is_marked = student in self.own_manual or self.group_manual.get(group) == sent
        return self.less_penalty(student, sent, max(0, sent.points - 10 * is_marked))

    def mark(self, student, is_given):
        sent, group, before = (
            self.counts(student),
            self.group.get(student),
            self.own_manual.get(student),
        )
        if (before and before[0] == sent) if is_given else not before:
            return
        self.own_manual.pop(student, None)
        speaks = sent.student == student or sent.student not in self.members(student)
        shared = group if speaks or (before and before[1] == group) else None
        self.group_manual.pop(shared, None)
        if is_given:
            self.own_manual[student] = sent, shared
            self.group_manual |= {shared: sent} if shared else {}

    def grade(self, works):
        self.graded.update(works)
        for student, group in self.group.items():
            if self.graded.intersection(self.contenders(student)):
                self.graded_for |= dict.fromkeys(self.own(student), group)


class Workers:
    """Grades in this process. All courses here have one seed, so a report can be used again."""

    def __init__(self):
        self.reports = {}

    def grade(self, config, paths):
        for path in paths:
            source = (path / "min.py").read_text()
            *code, note = source.splitlines()
            if tuple(code) not in self.reports:
                self.reports[tuple(code)] = note, grade_batch(config, [path])[0]
            yield with_note(*self.reports[tuple(code)], note)


def with_note(first, report, note):
    """The report of the same code, under another last line."""
    attempt = report.attempts["min"]
    listings = [
        replace(shown, source=shown.source.replace(first, note)) for shown in attempt.listings
    ]
    return replace(report, attempts={"min": replace(attempt, listings=listings)})


class Term:
    """A course and its model. Each command draws its own arguments, and prints them."""

    def __init__(self, root, workers, seed):
        self.root, self.workers, self.model, self.draw = root, workers, Model(), random.Random(seed)
        lose_a_point_an_hour(root)
        rows = [f"Sample {s}{s},{n},{s},A" for n, s in enumerate(STUDENTS, 101)]
        self.enrol("\n".join(["Student,ID,SIS Login ID,Section", *rows]))

    def do(self, command):
        """One command in four is killed, and the instructor then runs it again."""

        def whole():
            with open_course(self.root) as course:
                command(course)

        if self.draw.random() < 0.25:
            print("killed after", writes := self.draw.randrange(20))
            killed_after(writes, whole)
        whole()

    def enrol(self, table, named=False):
        rows = read_roster(saved(self.root, "roster.csv", table))
        self.do(lambda course: enrolling.enrol(course, rows, named))

    def deliver(self):
        print(sent := self.draw.choice(everything_sent()))
        files, name = worth(sent.points, sent.note), f"Sample {sent.student * 2}"
        number = 101 + STUDENTS.index(sent.student)
        if sent.way == "exchange":
            hand_in(self.root, sent.student, files, sent.time)
            self.do(lambda c: exchange_step(c.app, "riddles", "Collect", update=True).start())
        else:
            data = {
                "zip": submit_zip(sent.student, files, sent.time),
                "canvas": zipped(canvas_download({f"s_{number}_{9000 + sent.hour}": files})),
                "moodle": moodle_download({f"{name}_{number}": files}, sent.time),
            }
            path = saved(self.root, "download.zip", data[sent.way])
            self.do(lambda course: import_zips(course, [path]))
        self.model.sent += [sent] * (sent not in self.model.sent)

    def grade(self):
        print(options := Options(force=self.draw.random() < 0.3))
        self.do(lambda course: grade_course(course, self.workers, options))
        self.model.grade([sent for s in STUDENTS for sent in self.model.contenders(s)])

    def regroup(self):
        groups = {s: self.draw.choice(["", "X", "X", "Y"]) for s in self.draw.sample(STUDENTS, 2)}
        print(groups, named := self.draw.random() < 0.8)
        self.enrol("\n".join(["id,group", *map(",".join, groups.items())]), named)
        if named or not self.model.graded:
            self.model.group = {s: g for s, g in (self.model.group | groups).items() if g}

    def extend(self):
        print("extend", student := self.draw.choice(STUDENTS), hours := self.draw.randrange(20))
        until = (DUE + timedelta(hours=hours)).replace(tzinfo=UTC)
        self.do(lambda course: enrolling.extend(course, student, until))
        self.model.until[student] = hours

    def mark(self):
        if self.model.counts(student := self.draw.choice(STUDENTS)):
            print("mark", student, score := self.draw.choice([0, 0, None]))
            by_hand(self.root, student, min_accuracy=score)
            self.model.mark(student, is_given=score is not None)

    def choose(self):
        model, student = self.model, self.draw.choice(STUDENTS)
        if len(own := model.own(student)) > 1:
            print("choose for", student, sent := self.draw.choice(own))
            listed = [s for s in model.sent if s in own or s.student == student]
            number = listed.index(sent) + 1
            self.do(lambda course: choosing.choose(course, student, number, self.workers, False))
            model.chosen.append(sent)
            model.grade(listed)

    def has_the_models_grades_and_shows_only_own_code(self):
        with open_course(self.root) as course:
            classroom = classroom_of(settle(course))
            with open_gradebook(course) as book:
                entries = book.entries()
            assert [student.id for student in classroom.students] == list(STUDENTS)
            for student in classroom.students:
                final = self.model.final(student.id)
                assert (student.final if student.is_whole else None) == final
                entry = entries.get(student.id)
                is_final = entry and not any(mark.to_review for mark in entry.marks.values())
                assert (entry.final if is_final else None) == final
                shown = feedback_for(course, classroom, student).text()
                for path in self.root.glob(f"autograded/{student.id}/riddles/*.ipynb"):
                    shown += path.read_text()
                counts = self.model.counts(student.id)
                assert set(re.findall(r"code-[\w-]+", shown)) == (
                    {counts.note} if counts else set()
                )
        kept = {
            path.read_text().split()[-1] for path in self.root.glob(".riddles/hand-ins/[!.]*/*.py")
        }
        assert kept == {sent.note for sent in self.model.sent}


@pytest.fixture(scope="module")
def workers(pristine_small_course, tmp_path_factory):
    """With each kind of answer graded, so that a child that will be killed starts no process."""
    hook.install()
    warm = Workers()
    with open_course(
        copied(pristine_small_course, tmp_path_factory.mktemp("w") / "course")
    ) as course:
        for points in (0, 15, 25, 30):
            hand_in(course.root, f"s{points}", worth(points, "note"), "2027-01-01 12:00")
        exchange_step(course.app, "riddles", "Collect").start()
        grade_course(course, warm, Options())
    return warm


@pytest.mark.parametrize("seed", range(TERMS))
def test_any_order_of_commands_and_kills_ends_in_the_models_grades(course, workers, seed):
    term = Term(course, workers, seed)
    often = {term.deliver: 6, term.grade: 4, term.mark: 4, term.regroup: 3}
    often |= {term.extend: 1, term.choose: 1}
    for command in term.draw.choices(list(often), list(often.values()), k=COMMANDS):
        command()
        term.has_the_models_grades_and_shows_only_own_code()
