import os

import pytest

from support import SOLVED, STUBS, graded, min_answer, notebook, result, write, zipped
from support.saved_work import BASIC, MIN, OTHERS, SAVED, in_cells


@pytest.mark.parametrize("name", SAVED)
def test_work_as_it_is_really_saved_gets_the_score_of_a_clean_copy(tmp_path, name):
    report = graded(write(tmp_path / "Zoë [李]", SAVED[name]), *BASIC)
    assert report.all_passed, [check.message for check in report.checks]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("copy beside the stub", "taken from min copy.py"),
        ("an older attempt", "min_old.py was not"),
    ],
)
def test_a_choice_between_files_is_noted(tmp_path, name, note):
    assert note in " ".join(graded(write(tmp_path, SAVED[name])).notes)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"min.py": ""}, "min.py is empty"),
        ({"min.py": MIN.encode("utf-16")}, "save it as UTF-8"),
        ({"riddles.ipynb": notebook(MIN)[:-20], "min.py": STUBS["min.py"]}, "cut off"),
        ({"min.zip": zipped({"min.py": MIN})[:-30]}, "cut off"),
        ({"min.zip": zipped({"../min.py": MIN})}, "outside its folder"),
    ],
)
def test_what_cannot_be_read_is_named_and_is_no_earned_zero(tmp_path, files, cause):
    report = graded(write(tmp_path, OTHERS | files))
    assert report.score == 70
    assert result(report, "min.accuracy").unread
    assert cause in " ".join(report.attention)


def test_a_stub_or_a_missing_file_is_not_attempted(tmp_path):
    report = graded(write(tmp_path, {"min.py": STUBS["min.py"]}))
    assert {check.status for check in report.checks} == {"not_attempted"}
    assert not report.attention


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"min.py": min_answer("(a")}, "min.py, line 6: SyntaxError"),
        (in_cells("x = 1", min_answer("a % 2")), "riddles.ipynb, cell 2, line 6"),
        (in_cells("\nK = 1 / 0", min_answer("a * K")), "cell 1, line 2: ZeroDivisionError"),
        (in_cells("x = 1", min_answer("(a")), "cell 2, line 6: SyntaxError"),
    ],
)
def test_an_error_cites_its_place(tmp_path, files, place):
    report = graded(write(tmp_path, OTHERS | files))
    assert report.score == 70
    assert place in result(report, "min.accuracy").message


def test_links_and_pipes_are_not_followed(tmp_path):
    classmate = write(tmp_path / "classmate", SOLVED)
    work = write(tmp_path / "work", OTHERS)
    (work / "min.py").symlink_to(classmate / "min.py")
    (work / "more").symlink_to(classmate)
    os.mkfifo(work / "pipe.py")
    report = graded(work)
    assert report.score == 70
    assert "min.py is a symbolic link" in " ".join(report.attention)


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        ({"bomb.zip": zipped({"zeros": bytes(21 * 10**6)})}, "20 MB"),
        ({"a.bin": bytes(11 * 10**6), "b.bin": bytes(11 * 10**6)}, "20 MB"),
        ({f"{number}.txt": "" for number in range(198)}, "200 files"),
    ],
)
def test_a_submission_past_a_limit_is_flagged_until_the_limit_is_raised(tmp_path, files, limit):
    work = write(tmp_path, SOLVED | files)
    report = graded(work)
    assert report.unreadable and limit in report.attention[0]
    assert graded(work, submission_mb=30, files=300).score == 100


def test_a_name_that_is_set_again_below_the_builder_costs_nothing(tmp_path):
    report = graded(write(tmp_path, in_cells(MIN, "class Min: pass")))
    assert report.score == 100
    assert "cell 1 with the code above it" in " ".join(report.notes)


def test_a_parameter_of_the_students_own_is_not_taken_for_one_of_ours(tmp_path):
    own = "def build_is_even(n=4, gain=1):\n    assert gain == 1\n    return Parity(n, 0)"
    report = graded(write(tmp_path, SOLVED | {"is_even.py": SOLVED["is_even.py"] + own}))
    assert report.score == 95
    assert "no parameter `start`" in result(report, "is_even.window").message
