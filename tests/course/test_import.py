"""`course import` and `course report`."""

import csv
import re

import pytest

from support import CLASSIC, SOLVED, STUBS, run, snapshot, write, zipped
from support.courses import (
    append,
    collect,
    exported,
    finals,
    grade,
    gradebook,
    hand_in,
    report,
    scores,
    submit_zip,
    take_in,
    worth,
)
from support.lms import CANVAS, export

pytestmark = pytest.mark.slow


def test_a_zip_from_submit_is_graded_and_a_new_one_keeps_the_old(course, tmp_path):
    work = write(tmp_path / "work", CLASSIC | {"riddles.toml": 'riddles = ["min"]'})
    said = run("riddles", "submit", "--student", "sample", cwd=work).stdout
    assert "NOT handed in yet" in said
    take_in(course, (work / "riddles-submission.zip").read_bytes())
    grade(course)
    assert scores(course) == {"sample": 25}

    assert "kept" in take_in(course, submit_zip("sample", SOLVED, "2999-01-01 12:00"))
    assert "sample: 25 -> 30" in grade(course).stdout
    kept = {path.read_text() for path in course.glob(".riddles/hand-ins/*/min.py")}
    assert kept == {CLASSIC["min.py"], SOLVED["min.py"]}
    with gradebook(course) as book:
        assert book.find_submission("riddles", "sample").timestamp is None
    run("nbgrader", "generate_feedback", "riddles", cwd=course)
    run("nbgrader", "release_feedback", "riddles", cwd=course)
    assert len(snapshot(course / "exchange" / "course" / "feedback")) == 1


def test_a_canvas_download(course):
    download = zipped(
        {
            "sample_one_101_9001_riddles-submission.zip": submit_zip("102", SOLVED),
            "sampletwo_LATE_102_9002_min.py": STUBS["min.py"],
            "sampletwo_LATE_102_9003_min-1.py": SOLVED["min.py"],
            "示例_late_103_9004_min-0f8fad5b-d9cb-469f-a165-70867728950e.py": CLASSIC["min.py"],
            "LATE_anon_Ab3xZ_9005_min.py": worth(15)["min.py"],
            "stray.py": SOLVED["min.py"],
        }
    )
    said = take_in(course, download)
    assert said.count("marked late") == 3
    assert "stray.py" in said.partition("Could not place")[2]
    before = snapshot(course)
    assert "Imported 0 attempts; 4 unchanged" in take_in(course, download)
    assert snapshot(course) == before
    grade(course)
    assert scores(course) == {"101": 30, "102": 30, "103": 25, "anon_Ab3xZ": 15}


def test_a_moodle_download_and_the_class_report(course):
    with gradebook(course) as book:
        book.add_student("s1", first_name="Sample", last_name="Enrolled")
        book.add_student("absent")
    download = {
        "Sample Enrolled_11_assignsubmission_file/w.zip": submit_zip("absent", CLASSIC),
        "Sample, Jr._12_assignsubmission_file_/sub/min.py": CLASSIC["min.py"],
        "=1+1_13_assignsubmission_file_min.py": SOLVED["min.py"],
        "<b>Zoë_14_assignsubmission_file/min.py": "",
    }
    take_in(course, zipped({"inner.zip": zipped(download)}))
    grade(course)
    with gradebook(course) as book:
        book.find_grade("min-budget", "riddles", "riddles", "s1").extra_credit = 2
        book.db.commit()
    page, table = course / "class.html", course / "class.csv"
    said = run("riddles", "course", "report", course, "--html", page, "--csv", table).stdout
    assert "3 of 5 students have a score" in said
    assert re.search(r"min +1 +1 neuron +11_13", said)
    assert "too many neurons" in said and "min.py is empty" in said
    assert "&lt;b&gt;Zoë" in page.read_text()

    assert table.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert {row["name"]: (row["min.budget"], row["score"]) for row in rows} == {
        "Sample Enrolled": ("7", "27"),
        "Sample, Jr.": ("5", "25"),
        "'=1+1": ("5", "30"),
        "<b>Zoë": ("", ""),
        "": ("", ""),
    }


def test_a_check_with_no_proof_has_no_score_and_a_regrade_lists_it(course):
    take_in(course, {"onesample_101_9001_min.py": SOLVED["min.py"]})
    grade(course)
    append(course / "riddles.toml", "proof_steps = 1")
    assert "101: 30 -> no score (min.accuracy 10 -> no score, " in grade(course).stdout
    assert report(course)["101"]["min.accuracy"] == "" and exported(course) == {"101": None}
    assert "Some checks have no score" in export(course, "canvas", CANVAS, "--column", "hw1")


def test_an_id_cannot_lead_out_of_the_course(course):
    assert "cannot be an id" in take_in(course, submit_zip("../../out", SOLVED), status=2)
    assert not (course / "submitted").exists()


def test_in_a_bundle_of_submit_zips_a_shared_id_is_left_to_the_instructor(course):
    bundle = {
        "a_2027_01_31.zip": submit_zip("a", SOLVED),
        "handed in late.zip": submit_zip("b", SOLVED),
        "c.zip": submit_zip("jovyan", SOLVED),
        "d.zip": submit_zip("jovyan", CLASSIC),
    }
    take_in(course, bundle)
    assert "jovyan: It is not proved which hand-in counts" in grade(course).stdout
    assert finals(course) == {"a": 30, "b": 30, "jovyan": None}


def test_a_canvas_id_does_not_take_the_place_of_another_student(course):
    with gradebook(course) as book:
        book.add_student("101", first_name="Sample", last_name="One")
        book.add_student("102", lms_user_id="7")
        book.add_student("103", first_name="Sam", last_name="Three")
        book.add_student("s4", first_name="Sample", last_name="Four")
    names = ["foursample_101_901_min.py", "five_102_902_min.py", "threesample_103_903_min.py"]
    take_in(course, dict.fromkeys(names, SOLVED["min.py"]))
    assert {path.name for path in (course / "submitted").iterdir()} == {"s4", "canvas_102", "103"}


def test_an_older_canvas_download_does_not_replace_a_newer_one(course):
    take_in(course, zipped({"sample_101_9002_min-1.py": SOLVED["min.py"]}))
    said = take_in(course, zipped({"sample_101_9001_min.py": CLASSIC["min.py"]}))
    assert "newer work is there" in said
    assert (course / "submitted/101/riddles/min.py").read_text() == SOLVED["min.py"]


def test_collect_keeps_imported_work_and_neither_lowers_the_others_score(course):
    take_in(course, *(submit_zip(student, worth(30), "2027-01-10 12:00") for student in "ab"))
    hand_in(course, "a", worth(25), "2027-01-05 12:00")
    hand_in(course, "b", worth(25), "2027-01-15 12:00")
    run("nbgrader", "collect", "riddles", "--update", cwd=course)
    grade(course)
    assert finals(course) == {"a": 30, "b": None}


def test_an_id_stays_text_in_nbgraders_export(course):
    collect(course, "=SUM(1,2)", worth(30))
    grade(course)
    assert exported(course) == {"'=SUM(1,2)": 30}
