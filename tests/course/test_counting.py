"""Which work counts: the latest where that is proved, and else what the instructor chooses."""

import os
import pwd
import re
import shutil

import pytest

from relu_riddles.course.stamps import read_stamp
from support import run, snapshot, write
from support.courses import (
    append,
    by_hand,
    collect,
    enrol,
    exported,
    feedback,
    finals,
    grade,
    gradebook,
    hand_in,
    in_course,
    lose_a_point_an_hour,
    report,
    saved,
    scores,
    submit_zip,
    take_in,
    worth,
)
from support.lms import CANVAS, canvas_download, export, moodle_download, moodle_sheet, uploads

pytestmark = pytest.mark.slow
EARLY, LATER, LATE = "2027-01-29 12:00", "2027-01-30 12:00", "2027-01-31 18:59"
THIS, HW2 = ("--assignment", "riddles"), ("--assignment", "hw2")


def test_the_latest_counts_in_any_order_where_the_source_proves_it(course):
    enrol(course, CANVAS)
    enrol(course, "id,group\ntwo,Team A\nthree,Team A")
    group = {"teama_102_9005": worth(25), "teama_103_9002": worth(30)}
    newer = canvas_download(group | {"onesample_101_9011": worth(15)})
    older = canvas_download({"onesample_101_9001": worth(30)})
    moodle = [moodle_download({"Sample Four_14": worth(n)}, t) for n, t in [(0, LATE), (30, EARLY)]]
    assert take_in(course, newer, older, *moodle).count("newer work is there") == 3
    grade(course)
    assert finals(course) == {"one": 15, "two": 25, "three": 25, "four": 0, "five": None}


def test_a_zip_never_lowers_a_score_or_shows_anothers_code_until_the_instructor_chooses(course):
    take_in(
        course,
        submit_zip("a", worth(0, "code of b"), LATER),
        submit_zip("a", worth(30, "code of a"), EARLY),
        submit_zip("c", worth(30, "code of d"), LATER),
        submit_zip("c", worth(25, "code of c"), EARLY),
    )
    assert "riddles course choose . a" in grade(course).stdout
    assert exported(course) == {"a": None, "c": 30}
    assert not any("code of" in feedback(course, student) for student in "ac")

    listed = in_course(course, "choose", "a")
    assert re.search(r"1 0 download-1.zip.* 2 30 download-2.zip.* a has no score", listed)
    assert "from 1 to 2" in in_course(course, "choose", "a", 3, status=2)
    assert "a has the score 30" in in_course(course, "choose", "a", 2)
    assert "code of a" in feedback(course, "a")
    assert "code of a" in (course / "submitted/a/riddles/min.py").read_text()
    assert not report(course)["a"]["attention"]

    assert "the one that you chose counts" in take_in(course, submit_zip("a", worth(15), LATE))
    row = report(course)["a"]
    assert row["score"] == "30" and "arrived since you chose" in row["attention"]


def test_an_id_that_is_not_the_login_proves_nothing_and_gets_nobodys_feedback(course, tmp_path):
    run("nbgrader", "release_assignment", "riddles", cwd=course)
    hand_in(course, "a", worth(30, "code of a"), "2020-01-01 12:00")
    shutil.copy(course / "nbgrader_config.py", home := write(tmp_path / "b", {}))
    run("nbgrader", "fetch_assignment", "riddles", cwd=home)
    run("riddles", "submit", "--student", "a", cwd=write(home / "riddles", worth(0, "code of b")))
    run("nbgrader", "collect", "riddles", cwd=course)
    grade(course)
    assert exported(course) == {"a": None}
    in_course(course, "choose", "a", 1)
    run("nbgrader", "release_feedback", "riddles", cwd=course)
    (released,) = (course / "exchange/course/feedback").iterdir()
    assert "code of a" in released.read_text()
    run("nbgrader", "fetch_feedback", "riddles", cwd=home)
    assert not list(home.glob("riddles/feedback/*/*"))


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give a folder to another user")
def test_the_owner_of_a_hand_ins_folder_says_who_sent_it(course):
    user = pwd.getpwnam("nobody").pw_uid
    for student, points, time in [("nobody", 30, EARLY), ("nobody", 25, LATER), ("a", 0, LATER)]:
        os.chown(hand_in(course, student, worth(points), time), user, -1)
    run("nbgrader", "collect", "riddles", cwd=course)
    assert "handed in by nobody, who typed the id a" in grade(course).stdout
    assert finals(course) == {"nobody": 25, "a": None}


def test_another_assignments_download_is_refused_but_one_students_wrong_zip_is_not(course):
    def download(first, *assignments):
        zips = [submit_zip("x", worth(0), assignment=name) for name in assignments]
        return {f"s_{100 + n}_{first + n}_work.zip": data for n, data in enumerate(zips, 1)}

    enrol(course, moodle_sheet((11, "Sample One", {}), (12, "Sample Two", {})))
    before = snapshot(course)
    assert "is for the assignment 'hw2'" in take_in(course, download(900, "hw2", "hw2"), status=2)
    other = moodle_download({"Sample One_12": worth(0), "Sample Two_13": worth(0)})
    assert "has other numbers for 2 students" in take_in(course, other, status=2)
    assert snapshot(course) == before
    take_in(course, download(900, "riddles", "hw2"))
    grade(course)
    rows = report(course)
    assert (rows["101"]["score"], rows["102"]["score"]) == ("0", "")
    assert "for the assignment 'hw2'" in rows["102"]["attention"]


def test_groups_belong_to_one_assignment_and_work_belongs_to_its_group(course):
    teams = "id,group\na,Team 1\nb,Team 1\nc,Team 2\nd,Team 2"
    enrol(course, teams)
    collect(course, "a", worth(30, "code of team 1"))
    collect(course, "c", worth(15, "code of team 2"))
    grade(course)
    by_hand(course, "a", min_budget=1)
    next_week = "id,group\na,Team 2\nb,Team 1\nc,Team 2\nd,Team 1"
    assert "riddles has graded work, so it keeps its groups" in enrol(course, next_week)

    in_course(course, "init", *HW2, "--riddle", "min")
    enrol(course, teams)  # the first assignment's own roster once more
    collect(course, "a", worth(25), assignment="hw2")
    assert "hw2 has 1 submission to grade too" in grade(course).stdout
    grade(course, *HW2)
    assert finals(course, *HW2) == {"a": 25, "b": None, "c": None, "d": None}
    assert finals(course) == {"a": 26, "b": 26, "c": 15, "d": 15}

    enrol(course, "id,group\na,Team 2", *THIS)
    by_hand(course, "a", min_budget=None)
    assert finals(course) == {"a": 15, "b": 26, "c": 15, "d": 15}
    assert "code of team 1" not in feedback(course, "a")

    enrol(course, "id,group\na,", *THIS)
    assert "stays with the group Team 1" in report(course)["a"]["attention"]
    assert not (course / "submitted" / "a" / "riddles").exists()
    assert "a has the score 30" in in_course(course, "choose", "a", 1)


def test_a_groups_manual_score_waits_for_a_remaining_member_once_its_holder_has_left(course):
    enrol(course, "id,group\na,Team 1\nb,Team 1\nc,Team 1")
    collect(course, "a", worth(30))
    grade(course)
    by_hand(course, "a", min_budget=1)
    enrol(course, "id,group\na,", *THIS)
    collect(course, "b", worth(30, "newer"), time="2027-01-02 12:00:00.000000 UTC")
    grade(course)
    assert finals(course) == {"a": None, "b": None, "c": None}
    assert "open the work of b, and enter that score" in report(course)["c"]["attention"]

    sheet = saved(
        course,
        "sheet.csv",
        "Student,ID,SIS Login ID,Section,riddles (5)\n"
        "Points Possible,,,,30\nSample A,1,a,S,\nSample B,2,b,S,\n",
    )
    in_course(course, "export", "--to", "canvas", "--sheet", sheet, "--out", course / "up")
    assert "Sample" not in (course / "up" / "grades.csv").read_text()

    by_hand(course, "b", min_budget=2)
    assert finals(course) == {"a": None, "b": 27, "c": 27}


def test_marks_for_anonymous_work_go_to_its_owner_when_the_names_arrive(course):
    enrol(course, CANVAS)
    take_in(course, canvas_download({"anon_Ab3xZ_9001": worth(25), "anon_Cd4yW_9002": worth(30)}))
    grade(course)
    by_hand(course, "anon_Ab3xZ", min_tight_budget=3)
    with gradebook(course) as book:
        book.find_comment("min_answer", "riddles", "riddles", "anon_Ab3xZ").manual_comment = "Neat."
        book.find_grade("min-budget", "riddles", "riddles", "anon_Cd4yW").extra_credit = 1
        book.db.commit()
    assert "This work is anonymous" in export(course, "canvas", CANVAS, "--column", "hw1")
    assert set(uploads(course)[1]) == {"anon_Ab3xZ_9001_min.py", "anon_Cd4yW_9002_min.py"}

    take_in(course, canvas_download({"one_101_9001": worth(25), "two_102_9002": worth(30)}))
    assert exported(course) == {"one": 28, "two": 31, "three": 0, "four": 0, "five": 0}
    assert "Neat." in feedback(course, "one")
    assert not list(course.glob("*/anon_*"))


def test_a_roster_after_the_import_gives_the_same_class(course):
    take_in(course, canvas_download({"onesample_101_9001": worth(25)}))
    grade(course)
    by_hand(course, "101", min_tight_budget=2)
    enrol(course, CANVAS)
    assert finals(course) == dict.fromkeys(["two", "three", "four", "five"]) | {"one": 27}


def test_a_person_can_mend_work_in_submitted_and_nothing_there_is_ever_lost(course):
    download = {"Sample One_11": {"min.py": "", "notes.txt": "as uploaded"}}
    take_in(course, moodle_download(download, EARLY), submit_zip("b", worth(30)))
    write(course / "submitted/Sample One_11/riddles", worth(25))
    shutil.rmtree(course / "submitted/b/riddles")
    write(course / "submitted/b/riddles", worth(15))
    take_in(course, moodle_download(download, LATE))
    grade(course)
    assert finals(course) == {"Sample One_11": 25, "b": None}
    shutil.rmtree(course / "submitted")
    assert "b has the score 15" in in_course(course, "choose", "b", 2)
    assert (course / "submitted/Sample One_11/riddles/notes.txt").read_text() == "as uploaded"


def test_collect_keeps_the_meaning_of_its_flags(course):
    hand_in(course, "a", worth(15), EARLY)
    run("nbgrader", "collect", "riddles", cwd=course)
    hand_in(course, "a", worth(25), LATER)
    hand_in(course, "a", worth(30), LATE)
    for flags, points in [([], 15), (["--before-duedate"], 25), (["--update"], 30)]:
        run("nbgrader", "collect", "riddles", *flags, cwd=course)
        assert (course / "submitted/a/riddles/min.py").read_text() == worth(points)["min.py"]


def test_the_later_of_an_extension_and_the_due_date_holds_in_any_time_zone(course):
    lose_a_point_an_hour(course)
    append(course / "nbgrader_config.py", "c.Exchange.timezone = 'Asia/Tokyo'")
    in_course(course, "extend", "a", "--until", "2027-02-03 12:00 UTC")
    for student, time in [("a", "02-05 12:00"), ("b", "02-07 19:00"), ("c", "02-07 23:00")]:
        hand_in(course, student, worth(30), f"2027-{time}", zone="JST")
    run("nbgrader", "collect", "riddles", cwd=course)
    grade(course)
    with gradebook(course) as book:
        book.update_or_create_assignment("riddles", duedate="2027-02-07 12:00:00 UTC")
    assert exported(course) == scores(course) == {"a": 30, "b": 30, "c": 28}


@pytest.mark.parametrize(
    ("stamp", "zone", "utc"),
    [
        ("12:00:00.000000 JST", "UTC", "03:00"),
        ("12:00:00.000000 +03", "UTC", "09:00"),
        ("12:00:00 +0530", "UTC", "06:30"),
        ("12:00:00 CST", "Asia/Shanghai", "04:00"),
        ("12:00:00 CST", "America/Chicago", "18:00"),
        ("12:00:00 CST", "UTC", None),
        ("12:00:00", "Asia/Tokyo", "12:00"),
        ("noon or so", "UTC", None),
    ],
)
def test_a_stamp_is_the_right_instant_or_none(stamp, zone, utc):
    time = read_stamp(f"2027-01-31 {stamp}", zone)
    assert (time and f"{time:%H:%M}") == utc
