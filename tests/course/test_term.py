"""A whole term through the commands, with Canvas and with Moodle."""

import json

import nbformat
import pytest

from support import CLASSIC, ROOT, SOLVED, notebook, run, write, zipped
from support.courses import (
    by_hand,
    hand_in,
    in_course,
    lose_a_point_an_hour,
    report,
    scores,
    take_in,
)
from support.lms import CANVAS, MOODLE_HEADER, export, moodle_download, unzipped, uploads, worksheet

pytestmark = pytest.mark.slow
PACK = ROOT / "examples" / "pack"
OWN = {p.name: p.read_text() for p in (PACK / "solutions").glob("*.py") if "test" not in p.name}
HW1, HW2 = ("--assignment", "hw1"), ("--assignment", "hw2")


def test_a_term_with_canvas(tmp_path):
    course = write(tmp_path / "course", {"riddles.hw1.toml": "[points]\nmin.accuracy = 180"})
    in_course(course, "init", *HW1, "--riddle", "min", "--due", "2027-01-31 23:59 UTC")
    lose_a_point_an_hour(course)
    groups = "id,group\n102,Team 7\nthree,team 7\n"
    write(tmp_path, {"canvas.csv": CANVAS, "groups.csv": groups})
    assert "Enrolled 5 students: 5 new" in in_course(course, "roster", tmp_path / "canvas.csv")
    assert "0 new, 2 known. hw1 has 1 group" in in_course(course, "roster", tmp_path / "groups.csv")

    run("riddles", "release", tmp_path / "dist", "--course", course)
    handout = unzipped((tmp_path / "dist" / "hw1.zip").read_bytes())
    assert b"| `min.accuracy` | 180 |" in handout["RIDDLES.md"]
    home = write(tmp_path / "home", handout | CLASSIC)
    assert "195/200" in run("riddles", "submit", "--student", "anyone", cwd=home).stdout
    submit_zip = (home / "riddles-submission.zip").read_bytes()

    said = take_in(
        course,
        {
            "onesample_101_9001_riddles-submission.zip": submit_zip,
            "team7_LATE_103_9002_work.ipynb": notebook(*CLASSIC.values()),
            "foursample_104_link.html": "<a href='elsewhere'>my work</a>",
        },
    )
    assert "Imported 3 attempts" in said
    said = in_course(course, "grade")
    assert "Graded 3 submissions" in said and "four: " in said and "A text or a link" in said
    by_hand(course, "three", "hw1", min_budget=1)
    said = export(course, "canvas", CANVAS)
    assert "five Five, Sample Handed in nothing" in said
    assert "four Four, Sample Some checks have no score" in said
    grades, feedback = uploads(course)
    assert grades == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw1 (72)"],
        ["Points Possible", "", "", "", "", "20.00"],
        ["One, Sample", "101", "s-1", "one", "A", "19.5"],
        ["Two, Zoë", "102", "s-2", "two", "A", "19.1"],
        ["Three, Sample", "103", "s-3", "three", "B", "19.1"],
    ]
    page, shared = feedback.values()
    if b"PK" not in page[:2]:
        page, shared = shared, page
    assert set(feedback) == {
        "onesample_101_9001_riddles-submission.zip",
        "team_103_9002_work.ipynb",
    }
    assert b"hw1: 195 of 200 points" in unzipped(page)["feedback.html"]
    nbformat.validate(json.loads(shared))
    assert b"min.budget: set by hand, 1/5" in shared

    # The other member of the group hands in again, and the first upload is not exported meanwhile.
    take_in(course, {f"team7_102_901{i}_{n}": text for i, (n, text) in enumerate(SOLVED.items())})
    assert export(course, "canvas", CANVAS).count("the new work is not graded yet") == 2
    assert [row[1] for row in uploads(course)[0][2:]] == ["101"]
    assert "Graded 1 submission; 2 unchanged" in in_course(course, "grade")
    assert export(course, "canvas", CANVAS).count("was given to earlier work") == 2
    by_hand(course, "three", "hw1", min_budget=1)
    export(course, "canvas", CANVAS)
    grades, feedback = uploads(course)
    assert [row[-1] for row in grades[2:]] == ["19.5", "19.6", "19.6"]
    compile(feedback["team_102_9012_is_even.py"], "feedback", "exec")

    in_course(course, "init", *HW2, "--pack", PACK, "--due", "2027-02-28 12:00 UTC")
    assert "hw2 has 1 group" in in_course(course, "roster", tmp_path / "groups.csv", *HW2)
    assert "--assignment: hw1, hw2" in in_course(course, "grade", status=2)
    write(tmp_path, {"wrong.zip": submit_zip})
    said = in_course(course, "import", tmp_path / "wrong.zip", *HW2, status=2)
    assert "is for the assignment 'hw1'" in said
    in_course(course, "extend", "two", "--until", "2027-02-28 14:00 UTC", *HW2)
    for student in ("one", "three"):
        hand_in(course, student, OWN, "2027-02-28 15:00", "hw2")
    run("nbgrader", "collect", "hw2", cwd=course)
    run("nbgrader", "autograde", "hw2", cwd=course)
    full = float(report(course, *HW2)["one"]["max_score"])
    assert scores(course, "hw2") == {"one": full - 3, "two": full - 1, "three": full - 1}
    assert "Homework 2 (73)" in export(course, "canvas", CANVAS, *HW2, status=2)
    export(course, "canvas", CANVAS, *HW2, "--column", "homework 2")
    assert uploads(course)[0][3][-1] == f"{round(50 * (full - 1) / full, 2):g}"
    in_course(course, "grade", *HW1, "--force")
    assert scores(course, "hw1") == {"one": 195, "two": 196, "three": 196, "four": 0}


def test_a_term_with_moodle(course):
    write(course.parent, {"first.csv": worksheet(11), "second.csv": worksheet(12)})
    in_course(course, "roster", course.parent / "first.csv")
    download = {
        "Sample One_11_assignsubmission_file/min.py": SOLVED["min.py"],
        "Team A_14_assignsubmission_file/work.zip": zipped(CLASSIC),  # 14 is also a participant
        "Default group_assignsubmission_file/min.py": SOLVED["min.py"],
    }
    said = take_in(course, download)
    assert "students without a group" in said and "riddles has 1 group" in said
    assert "give the extension in the LMS" in in_course(
        course, "extend", "one@example.org", "--until", "2027-02-02 12:00 UTC"
    )
    assert "Graded 2 submissions" in in_course(course, "grade")
    by_hand(course, "one@example.org", min_accuracy=16)
    said = export(course, "moodle", worksheet(11))
    assert "Sample Four Handed in nothing" in said and "so 12.00 was lowered" in said
    grades, feedback = uploads(course)
    assert grades[0] == MOODLE_HEADER
    assert [(row[0], row[5], row[9]) for row in grades[1:]] == [
        (f"Participant {n}", grade, "-") for n, grade in [(11, "10"), (12, "8.33"), (13, "8.33")]
    ]
    assert grades[2][-1] == "Good start." and all(row[-1] for row in grades)
    assert b"your group, Team_A" in feedback["Team A_14_assignsubmission_file/feedback.html"]
    assert len(feedback) == 2

    # The numbers belong to one assignment: 12 is now another student's.
    in_course(course, "init", *HW2, "--pack", PACK)
    assert "0 new, 4 known" in in_course(course, "roster", course.parent / "second.csv", *HW2)
    files = {f"Sample One_12_assignsubmission_file/{name}": text for name, text in OWN.items()}
    typed = {"Sample Four_15_assignsubmission_onlinetext/onlinetext.html": "<p>def build</p>"}
    take_in(course, files | typed, flags=HW2)
    in_course(course, "grade", *HW2)
    assert "A text or a link" in export(course, "moodle", worksheet(12, maximum="6,00"), *HW2)
    assert [(row[1], row[5]) for row in uploads(course)[0][1:]] == [("Sample One", "6")]
    assert "There is no grade to upload" in export(course, "moodle", worksheet(31), *HW2)

    take_in(course, moodle_download({"Team A_14": {"work.zip": zipped(SOLVED)}}, "2099-01-01"))
    assert "three@example.org: 25 -> 30" in in_course(course, "grade")
    write(course.parent, {"left.csv": "id,group\nthree@example.org,\n"})
    in_course(course, "roster", course.parent / "left.csv", "--assignment", "riddles")
    now = {student[:3]: row["score"] for student, row in report(course).items()}
    assert now == {"one": "36", "two": "30", "thr": "", "fou": ""}


def test_a_second_init_says_what_it_changes_and_leaves_no_old_stub(course):
    said = in_course(course, "init", "--pack", PACK)
    assert "Its riddles were min, and are now" in said and "--assignment NAME" in said
    for step in ("source", "release"):
        assert {path.name for path in (course / step / "riddles").glob("*.py")} == set(OWN)
    assert "cannot be an assignment's name" in in_course(
        course, "init", "--assignment", "../a", status=2
    )
