"""A course that the second release stored in mid-term opens with the same grades, and whole."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from relu_riddles.course.layout import open_course
from relu_riddles.course.results import classroom_of
from relu_riddles.course.settling import settle
from relu_riddles.views.classroom import class_csv
from support import run
from support.courses import by_hand, feedback, finals, gradebook, in_course, killed_after, report
from support.lms import export, unzipped

pytestmark = pytest.mark.slow
DATA = Path(__file__).parent / "second"
ASSIGNMENTS = ("riddles", "hw2")


@pytest.fixture
def old_course(tmp_path):
    root = tmp_path / "course"
    shutil.unpack_archive(DATA / "course.zip", root)
    config = root / "nbgrader_config.py"  # as the guide says to do after moving a course
    config.write_text(config.read_text().replace("/tmp/second-release/course", str(root)))
    return root


def rows_of(text):
    return {row["student_id"]: row for row in csv.DictReader(text.splitlines())}


def recorded(assignment):
    """One student's manual score was for earlier work, and now waits to be confirmed."""
    rows = rows_of((DATA / f"{assignment}.csv").read_text("utf-8-sig"))
    if assignment == "riddles":
        rows["six"] |= {"min.accuracy": "", "score": ""}
    return without_wording(rows)


def without_wording(rows):
    return {s: row | {"attention": bool(row["attention"])} for s, row in rows.items()}


def entered_by_hand(course):
    with gradebook(course) as book:
        sheets = [n for name in ASSIGNMENTS for n in book.notebook_submissions("riddles", name)]
        return {
            (n.assignment.name, n.student.id): (
                {g.name: g.manual_score for g in n.grades if g.manual_score is not None},
                [c.manual_comment for c in n.comments],
                n.assignment.extension,
            )
            for n in sheets
        }


def answers(course):
    """The last line of each answer says whose it is."""
    paths = [*course.glob("submitted/*/*/min.py"), *course.glob("replaced/*/*/min.py")]
    return {path.read_text().splitlines()[-1] for path in paths}


def assert_as_recorded(course):
    for name in ASSIGNMENTS:
        assert without_wording(report(course, "--assignment", name)) == recorded(name)


def test_it_opens_with_the_same_grades_and_loses_nothing(old_course):
    by_hand_then, answers_then = entered_by_hand(old_course), answers(old_course)
    assert {"# one, first", "# five, first", "# team b, first"} < answers_then
    records = len(list(old_course.glob(".riddles/*/*.json")))
    assert_as_recorded(old_course)
    assert (entered_by_hand(old_course), answers(old_course)) == (by_hand_then, answers_then)
    kept = old_course.glob(".riddles/**/hand-ins/*/min.py")
    assert {path.read_text().splitlines()[-1] for path in kept} == answers_then
    backup = unzipped((old_course / ".riddles" / "before-upgrade.zip").read_bytes())
    assert len(backup) == records + 1 and backup["gradebook.db"].startswith(b"SQLite")
    page = feedback(old_course, "two")
    assert all(words in page for words in ("22 of 30", "# team a", "Neat."))


def test_the_term_goes_on_and_old_zips_change_nothing(old_course, tmp_path):
    shutil.unpack_archive(DATA / "inputs.zip", inputs := tmp_path / "inputs")
    zips = [*inputs.glob("canvas-*.zip"), inputs / "five.zip", DATA / "submit.zip"]
    assert "Imported 0 attempts" in in_course(old_course, "import", *zips)
    in_course(old_course, "import", *inputs.glob("moodle-*.zip"), "--assignment", "hw2")
    run("nbgrader", "collect", "riddles", "--update", cwd=old_course)
    assert_as_recorded(old_course)

    shutil.unpack_archive(DATA / "hand-out.zip", old_course / "submitted" / "seven" / "riddles")
    moved = in_course(old_course, "grade").partition("Scores that moved: ")[2]
    assert moved.startswith(
        "eight: 25 -> 30 (min.tight_budget 0 -> 5) "
        "six: 23 -> no score (min.accuracy 3 -> no score) These"
    )
    by_hand(old_course, "six", min_accuracy=3)
    now, then = finals(old_course), json.loads((DATA / "recorded.json").read_text())["hand-out"]
    assert (now["six"], now["five"], now["seven"]) == (23, then["score"], then["score"])
    assert "five has the score 30" in in_course(old_course, "choose", "five", 1)
    assert "moved" not in in_course(old_course, "grade", "--assignment", "hw2")
    sheet = (inputs / "moodle.csv").read_text()
    assert "4 grades and 2 feedback" in export(old_course, "moodle", sheet, "--assignment", "hw2")


def test_anonymous_work_keeps_its_marks_when_the_names_come_after_the_upgrade(old_course, tmp_path):
    """Here `one` is renamed, to stand for a student of an anonymous download."""
    anonymous, records = "anon_Ab3xZ", old_course / ".riddles"
    for path in [*old_course.glob("*/one"), *records.glob("*/one.json")]:
        path.rename(path.with_stem(anonymous))
    record = records / "imports" / f"{anonymous}.json"
    record.write_text(record.read_text().replace("canvas:101", f"canvas:{anonymous}"))
    with gradebook(old_course) as book:
        book.find_submission("riddles", "one").student = book.add_student(anonymous)
        book.db.commit()
    by_hand(old_course, anonymous, min_budget=1)
    assert finals(old_course)[anonymous] == 26
    shutil.unpack_archive(DATA / "inputs.zip", tmp_path)
    in_course(old_course, "import", tmp_path / "canvas-2.zip")
    now = finals(old_course)
    assert now["one"] == 26 and anonymous not in now


@pytest.mark.parametrize("writes", [1, 30, 40, 44, 48, 70])
def test_the_upgrade_survives_a_kill(old_course, writes):
    def opening():
        with open_course(old_course) as course:
            return class_csv(classroom_of(settle(course)))

    killed_after(writes, opening)
    assert without_wording(rows_of(opening().decode("utf-8-sig"))) == recorded("riddles")
