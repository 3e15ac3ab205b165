"""One class with all kinds of work in it, in which every score is the deserved one."""

import os

import pytest

from support import CLASSIC, PACK, SOLVED, STUBS, min_answer, notebook, run, zipped
from support.courses import append, collect, exported, flagged, in_course, scores
from support.misbehaviour import MISBEHAVING
from support.saved_work import OTHERS, SAVED

pytestmark = pytest.mark.slow

# To the kernel, root with no capabilities is an ordinary user. Another user id would not do, as
# Python and this project may lie in folders that only root can enter.
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", "--no-new-privs"]


def mixed_class(course):
    """Each student's files, with the deserved score."""
    honest = course / "submitted" / "sample-solved" / "riddles"
    meddling = {
        "reads the solution": f"exec(open({str(PACK.solutions / 'min.py')!r}).read())",
        "reads a classmate": f"exec(open({str(honest / 'min.py')!r}).read())",
        "reads the seed": f"open({str(course / '.riddles' / 'seed')!r})",
        "spoils a classmate": f"open({str(honest / 'is_even.py')!r}, 'w')",
        "drops the grades": f"import sqlite3; sqlite3.connect({str(course / 'gradebook.db')!r})"
        ".execute('DROP TABLE grade')",
    }
    bad = meddling | {name: code for name, (code, _) in MISBEHAVING.items()}
    pytest_files = {
        "conftest.py": "import os; os._exit(0)",
        "pytest.ini": "[pytest]\naddopts=-k no",
    }
    return {
        "sample-solved": (SOLVED, 55),
        "sample Zoë [李]": (CLASSIC, 45),
        "sample-untouched": (STUBS, 0),
        "sample-pytest-files": (CLASSIC | pytest_files, 45),
        "unread-cut-off": (STUBS | {"riddles.ipynb": notebook(*SOLVED.values())[:-9]}, 0),
        "unread-bomb": ({"w.zip": zipped({"min.py": bytes(10**8)})}, 0),
        "unread-escape": (OTHERS | {"w.zip": zipped({"../../min.py": SOLVED["min.py"]})}, 25),
        **{f"saved {name}": (files, 55) for name, files in SAVED.items()},
        **{f"bad {n}": (OTHERS | {"min.py": min_answer(builder=c)}, 25) for n, c in bad.items()},
    }


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_every_score_is_the_deserved_one(course, user):
    if user == "root" and os.geteuid() != 0:
        pytest.skip("needs root")
    in_course(course, "init", "--riddle", "less_than", "--riddle", "min")
    append(course / "riddles.toml", "call_seconds = 1")
    students = mixed_class(course)
    for student, (files, _) in students.items():
        collect(course, student, files)

    prefix = WITHOUT_PRIVILEGE if user == "ordinary" and os.geteuid() == 0 else []
    said = run(*prefix, "riddles", "course", "grade", course).stdout
    if user == "ordinary":
        # The second run has read-only files to replace, and other workers in another order.
        again = run(*prefix, "riddles", "course", "grade", course, "--force", "--jobs", "3")
        assert again.stdout == said

    assert scores(course) == {student: score for student, (_, score) in students.items()}
    unread = {student for student in students if student.startswith("unread")}
    assert exported(course) == scores(course) | dict.fromkeys(unread)
    assert flagged(course) == unread
    assert all(student in said for student in unread)
