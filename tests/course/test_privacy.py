"""Another user of the machine reaches the exchange, and nothing else of a course."""

import getpass
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import notebook, run, write
from support.courses import append, copied, enrol, exported, grade, hand_in, in_course, worth
from support.lms import CANVAS, export

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become another user"),
]


@pytest.fixture
def place():
    """A folder that every user can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def readable(login, folder):
    """The files that this user can read, even if they know the names."""
    user, paths = pwd.getpwnam(login), [str(p) for p in folder.rglob("*") if p.is_file()]
    script = 'for f; do if head -c 1 "$f" > /dev/null 2>&1; then echo "$f"; fi; done'
    as_them = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": "/"}
    said = subprocess.check_output(["sh", "-c", script, "sh", *paths], text=True, **as_them)
    return {str(Path(line).relative_to(folder)) for line in said.splitlines()}


def test_all_but_the_exchange_is_closed_and_a_member_gets_the_groups_feedback(
    place, pristine_small_course
):
    course, me = copied(pristine_small_course, place / "course"), getpass.getuser()
    run("nbgrader", "release_assignment", "riddles", cwd=course)
    enrol(course, f"id,group\nsample,Team\nnobody,Team\n{me},Team\nno-such-login,Team")
    hand_in(course, "sample", worth(30) | {"scratch.ipynb": notebook("1")}, "2027-01-01 12:00")
    run("nbgrader", "collect", "riddles", cwd=course)
    grade(course)
    in_course(course, "report", "--html", place / "class.html", "--csv", place / "class.csv")
    export(course, "canvas", CANVAS, "--column", "hw1")
    said = run("nbgrader", "release_feedback", "riddles", cwd=course).stderr
    assert "no-such-login made no hand-in" in said and "nobody made no" not in said
    exported(course)

    outside = {name for name in readable("daemon", place) if "/exchange/" not in name}
    assert outside == {"roster.csv", "sheet.csv"}  # the test's own
    exchange = course / "exchange" / "course"
    assert "outbound/riddles/min.py" in readable("daemon", exchange)
    for_member = readable("nobody", exchange) - readable("daemon", exchange)
    assert for_member == {"feedback/nobody+riddles.html"}

    home = write(place / "home", {})
    shutil.copy(course / "nbgrader_config.py", home)
    run("nbgrader", "fetch_feedback", "riddles", cwd=home)
    assert "30 of 30" in (home / "riddles/feedback/group/riddles.html").read_text()


def test_a_course_of_an_earlier_release_is_closed_and_a_shared_one_keeps_its_group(place):
    course = place / "course"
    shutil.unpack_archive(Path(__file__).parents[1] / "releases/second/course.zip", course)
    config = course / "nbgrader_config.py"
    config.write_text(config.read_text().replace("/tmp/second-release/course", str(place / "far")))
    assert "gradebook.db" in readable("nobody", course)
    append(config, "c.CourseDirectory.groupshared = True")
    course.chmod(0o775)
    in_course(course, "report")
    assert not readable("nobody", course) and course.stat().st_mode & 0o777 == 0o770
