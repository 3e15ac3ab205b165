"""`course import` and `course report`."""

import csv
import json

import pytest

from support import CLASSIC, SOLVED, STUBS, run, snapshot, write, zipped
from support.courses import append, grade, gradebook, scores

pytestmark = pytest.mark.slow


def submit_zip(student, files):
    manifest = json.dumps({"version": 1, "student": student})
    return zipped(files | {"riddles-submission.json": manifest, "timestamp.txt": "2020-01-01"})


def take_in(course, files, **options):
    path = write(course.parent, {"download.zip": files}) / "download.zip"
    return run("riddles", "course", "import", course, path, **options).stdout


def test_a_zip_from_submit_is_graded_and_a_new_one_keeps_the_old(course, tmp_path):
    work = write(tmp_path / "work", CLASSIC)
    said = run("riddles", "submit", "--student", "sample", cwd=work).stdout
    assert "NOT handed in yet" in said
    take_in(course, (work / "riddles-submission.zip").read_bytes())
    grade(course)
    assert scores(course) == {"sample": 75}

    assert "replaces the attempt" in take_in(course, submit_zip("sample", SOLVED))
    assert (course / "replaced" / "sample" / "1" / "min.py").read_text() == CLASSIC["min.py"]
    assert "sample: 75 -> 100" in grade(course).stdout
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
            "示例_late_103_9004_is_even-0f8fad5b-d9cb-469f-a165-70867728950e.py": SOLVED[
                "is_even.py"
            ],
            "LATE_anon_Ab3xZ_9005_less_than.py": SOLVED["less_than.py"],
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
    assert scores(course) == {"101": 100, "102": 30, "103": 45, "anon_Ab3xZ": 25}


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
    assert "too many neurons" in said and "min.py is empty" in said
    assert "&lt;b&gt;Zoë" in page.read_text()

    assert table.read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert {row["name"]: (row["min.budget"], row["score"]) for row in rows} == {
        "Sample Enrolled": ("7", "77"),
        "Sample, Jr.": ("5", "25"),
        "'=1+1": ("5", "30"),
        "<b>Zoë": ("", ""),
        "": ("", ""),
    }


def test_the_class_report_lists_what_was_only_tested(course):
    append(course / "riddles.toml", "proof_steps = 1000")
    take_in(course, submit_zip("sample", {"is_even.py": SOLVED["is_even.py"]}))
    grade(course)
    listed = run("riddles", "course", "report", course).stdout.partition("Tested, not proved")[2]
    assert "sample" in listed and "is_even.generalization" in listed
    assert scores(course) == {"sample": 45}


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
    assert take_in(course, zipped(bundle)).count("shares its id") == 2
    assert {path.name for path in (course / "submitted").iterdir()} == {"a", "b"}


def test_a_canvas_id_does_not_take_the_place_of_another_student(course):
    with gradebook(course) as book:
        book.add_student("101", first_name="Sample", last_name="One")
        book.add_student("102", lms_user_id="7")
        book.add_student("103", first_name="Sam", last_name="Three")
        book.add_student("s4", first_name="Sample", last_name="Four")
    names = ["foursample_101_901_min.py", "five_102_902_min.py", "threesample_103_903_min.py"]
    said = take_in(course, zipped(dict.fromkeys(names, SOLVED["min.py"])))
    assert "five in download.zip has the id 102" in said
    assert {path.name for path in (course / "submitted").iterdir()} == {"s4", "103"}


def test_an_older_canvas_download_does_not_replace_a_newer_one(course):
    take_in(course, zipped({"sample_101_9002_min-1.py": SOLVED["min.py"]}))
    said = take_in(course, zipped({"sample_101_9001_min.py": CLASSIC["min.py"]}))
    assert "newer work is there" in said
    assert (course / "submitted/101/riddles/min.py").read_text() == SOLVED["min.py"]


def test_collect_keeps_imported_work_unless_the_exchange_has_later_work(course):
    def collect_from(year):
        name = f"sample+riddles+{year}-01-01 12:00:00.000000 UTC+a"
        write(course / "exchange" / "course" / "inbound" / name, CLASSIC)
        run("nbgrader", "collect", "riddles", "--update", cwd=course)
        return (course / "submitted/sample/riddles/min.py").read_text()

    take_in(course, submit_zip("sample", SOLVED))
    assert collect_from(2020) == SOLVED["min.py"]
    assert collect_from(2999) == CLASSIC["min.py"]
    assert (course / "replaced/sample/1/min.py").read_text() == SOLVED["min.py"]
