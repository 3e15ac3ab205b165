"""The whole cycle, through nbgrader's real commands."""

import json

import nbformat
import pytest

from support import CLASSIC, PACK, SOLVED, run, snapshot, write
from support.courses import append, collect, exported, grade, gradebook, scores

pytestmark = pytest.mark.slow
TWO = ("--riddle", "less_than", "--riddle", "min")


def test_from_hand_out_to_fetched_feedback(tmp_path):
    course, exchange = tmp_path / "Café [2027] 课 100%25?", tmp_path / "exchange"
    run("riddles", "course", "init", course, "--exchange", exchange, *TWO)
    run("nbgrader", "release_assignment", "riddles", cwd=course)
    assert (course / "gradebook.db").exists()

    config = (
        f"c.Exchange.root = {str(exchange)!r}\nc.CourseDirectory.course_id = 'Café-2027-课-100-25'"
    )
    home = write(tmp_path / "home", {"nbgrader_config.py": config})
    run("nbgrader", "fetch_assignment", "riddles", cwd=home)
    work = write(home / "riddles", CLASSIC)
    assert json.loads(run("riddles", "check", "--json", cwd=work, status=1).stdout)["score"] == 45
    assert "Run `riddles submit` there" in run("riddles", "submit", cwd=home, status=2).stderr
    assert "less_than is not in min.py" in run("riddles", "submit", "min.py", cwd=work).stdout
    receipt = run("riddles", "submit", cwd=work).stdout
    assert all(words in receipt for words in ("Handed in", "45/55", "less_than.py"))

    run("nbgrader", "collect", "riddles", cwd=course)
    grade(course, "--pictures", fresh=True)
    assert list(exported(course).values()) == [45]
    run("nbgrader", "generate_feedback", "riddles", cwd=course)
    run("nbgrader", "release_feedback", "riddles", cwd=course)
    run("nbgrader", "fetch_feedback", "riddles", cwd=home)
    (feedback,) = (page.read_text() for page in work.glob("feedback/*/riddles.html"))
    assert "at x = 10, expected 0 but got 0.5" in " ".join(feedback.split())
    assert "data:image/png" in feedback

    public = b"".join([*snapshot(exchange).values(), *snapshot(course / "source").values()])
    seed = (course / ".riddles" / "seed").read_bytes()
    for secret in (seed, b"assert_passes", b"a - torch.relu(a - b)", b"SLOPE"):
        assert secret not in public


def test_the_demo_grades_its_class(tmp_path):
    real = f"c.CourseDirectory.root = c.Exchange.root = {str(tmp_path / 'real')!r}"
    jupyter = write(tmp_path / "jupyter", {"nbgrader_config.py": real})
    said = run("riddles", "demo", cwd=tmp_path, env={"JUPYTER_CONFIG_DIR": str(jupyter)}).stdout
    assert not (tmp_path / "real").exists()
    course = tmp_path / "riddles-demo" / "course"
    found = scores(course)
    assert len(found) == 8
    assert [found[f"sample-{s}"] for s in ("solved", "notebook", "classic")] == [100, 100, 75]
    assert "riddles-demo/course/grades.csv" in said
    assert len(list(course.parent.glob("students/*/riddles/feedback/*/riddles.html"))) == 8


def ordinary_assignment(course):
    cell = nbformat.v4.new_code_cell("assert 1 + 1 == 2")
    cell.metadata.nbgrader = {"grade": True, "grade_id": "sum", "points": 3, "locked": True}
    cell.metadata.nbgrader |= {"solution": False, "task": False, "schema_version": 3}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    text = nbformat.writes(nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel}))
    write(course, {"source/ps1/p.ipynb": text, "submitted/sample/ps1/p.ipynb": text})
    run("nbgrader", "generate_assignment", "ps1", cwd=course)


def test_stock_autograde_uses_our_grader_and_an_existing_course_is_left_as_it_was(tmp_path):
    settings = "c = get_config()\nc.CourseDirectory.course_id = 'old'  # no newline after this"
    course = write(tmp_path, {"nbgrader_config.py": settings})
    ordinary_assignment(course)
    before = snapshot(course / "source" / "ps1") | snapshot(course / "release" / "ps1")
    run("riddles", "course", "init", course, "--riddle", "min")
    assert (course / "nbgrader_config.py").read_text().startswith(settings)
    assert before.items() <= snapshot(course).items()

    collect(course, "sample", CLASSIC)
    collect(course, "sample-cut-off", SOLVED | {"riddles.ipynb": "{"})
    run("nbgrader", "autograde", "riddles", cwd=course)
    run("nbgrader", "autograde", "ps1", cwd=course)
    assert scores(course) == {"sample": 25, "sample-cut-off": 30}
    assert scores(course, "ps1") == {"sample": 3}
    assert "2 unchanged" in grade(course).stdout


def test_without_the_hook_stock_autograde_runs_no_student_code(course, tmp_path):
    run("nbgrader", "generate_assignment", "riddles", "--force", cwd=course)
    notebook = nbformat.read(course / "release" / "riddles" / "riddles.ipynb", 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(f"open({str(tmp_path / 'ran')!r}, 'w')"))
    collect(course, "sample", {"riddles.ipynb": nbformat.writes(notebook)})
    (course / "nbgrader_config.py").write_text("")
    said = run("nbgrader", "autograde", "riddles", cwd=course, status=1).stderr
    assert "No such kernel named use-riddles-course-grade" in said
    assert not (tmp_path / "ran").exists()


def test_collect_does_not_follow_a_link_to_the_solutions(course):
    inbound = course / "exchange" / "course" / "inbound"
    parcel = write(inbound / "sample+riddles+2027-01-01 12:00:00.000000 UTC+a", {"x.py": "x = 1"})
    (parcel / "min.py").symlink_to(PACK.solutions / "min.py")
    run("nbgrader", "collect", "riddles", "--ExchangeCollect.check_owner=False", cwd=course)
    assert "symbolic link" in grade(course).stdout
    assert exported(course) == {"sample": None}


def test_points_are_set_per_course_even_after_grading(course):
    collect(course, "sample", CLASSIC)
    grade(course)
    settings = course / "riddles.toml"
    settings.write_text(settings.read_text().replace("[points]", "[points]\nmin.accuracy = 20"))
    assert "course init" in grade(course, status=2).stderr
    assert "40 points" in run("riddles", "course", "init", course).stdout
    assert "sample: 25 -> 35 (min.accuracy 10 -> 20)" in grade(course).stdout
    with gradebook(course) as book:
        assert str(book.find_assignment("riddles").duedate) == "2027-01-31 15:59:00"


def test_submit_fails_loudly_where_the_exchange_would_drop_a_file(course):
    run("nbgrader", "release_assignment", "riddles", cwd=course)
    append(course / "nbgrader_config.py", "c.CourseDirectory.include = ['*.ipynb']")
    work = write(course / "riddles", SOLVED)
    assert "would leave out is_even.py" in run("riddles", "submit", cwd=work, status=1).stderr
    assert not snapshot(course / "exchange" / "course" / "inbound")


def test_settings_that_point_away_from_the_course_are_named(course, tmp_path):
    moved = course.rename(tmp_path / "moved")
    assert "If the course has moved" in run("riddles", "course", "init", moved, status=2).stderr
    append(moved / "nbgrader_config.py", f"c.CourseDirectory.root = {str(course)!r}")
    assert f"CourseDirectory.root to {course}" in grade(moved, status=2).stderr
    assert not course.exists()


def test_another_layout_has_no_students_but_its_folders_and_work_that_is_gone_comes_back(course):
    layout = "{nbgrader_step}/{assignment_id}/{student_id}"
    append(course / "nbgrader_config.py", f"c.CourseDirectory.directory_structure = {layout!r}")
    run("riddles", "course", "init", course)
    files = {"sample/min.py": SOLVED["min.py"], "notes.txt": "", ".ipynb_checkpoints/a": ""}
    submitted = write(course / "submitted" / "riddles", files)
    grade(course)
    (submitted / "sample").rename(course / "elsewhere")
    assert "1 unchanged" in grade(course).stdout and (submitted / "sample/min.py").exists()
    assert scores(course) == {"sample": 30}
