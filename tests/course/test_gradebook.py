"""The gradebook loses nothing."""

import re
import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta

import psutil
import pytest

from support import (
    CLASSIC,
    PACK,
    SOLVED,
    STUBS,
    environment,
    eventually,
    min_answer,
    run,
    snapshot,
    write,
)
from support.courses import (
    append,
    by_hand,
    collect,
    finals,
    flagged,
    grade,
    gradebook,
    lose_a_point_an_hour,
    scores,
)

pytestmark = pytest.mark.slow


def test_a_regrade_redoes_changed_work_and_keeps_all_that_was_entered_by_hand(course):
    collect(course, "sample-a", CLASSIC)
    collect(course, "sample-b", CLASSIC)
    grade(course)
    where = ("riddles", "riddles", "sample-a")
    with gradebook(course) as book:
        book.find_grade("min-budget", *where).manual_score = 2
        book.find_grade("min-accuracy", *where).extra_credit = 1.5
        book.find_comment("min_answer", *where).manual_comment = "Neat."
        book.find_submission("riddles", "sample-a").extension = timedelta(days=2)
        book.db.commit()
    assert "Graded 0 submissions; 2 unchanged" in grade(course).stdout

    collect(course, "sample-a", SOLVED)
    before = snapshot(course)
    said = grade(course, "--dry-run").stdout
    assert "sample-a: 23.5 -> no score (min.budget 2 -> no score, min.tight_budget 0 -> 5)" in said
    assert snapshot(course) == before
    assert "Graded 1 submission; 1 unchanged" in grade(course).stdout
    assert "Graded 2 submissions" in grade(course, "--force").stdout
    assert scores(course) == {"sample-a": 28.5, "sample-b": 25}
    with gradebook(course) as book:
        assert book.find_comment("min_answer", *where).comment == "Neat."
        assert book.find_submission("riddles", "sample-a").extension == timedelta(days=2)


def test_late_penalties_follow_the_courses_own_policy_and_extensions(course):
    lose_a_point_an_hour(course)
    collect(course, "sample-on-time", SOLVED, "2027-01-31 15:59:00 UTC")
    collect(course, "sample-late", SOLVED, "2027-01-31 18:59:00 UTC")
    grade(course)
    assert scores(course) == {"sample-on-time": 30, "sample-late": 27}
    with gradebook(course) as book:
        book.find_submission("riddles", "sample-late").extension = timedelta(hours=2)
        book.db.commit()
    assert "sample-late: 27 -> 29 (late penalty)" in grade(course).stdout


def test_unread_work_is_flagged_and_has_no_score_until_it_is_mended(course):
    collect(course, "sample-empty", SOLVED | {"min.py": ""})
    collect(course, "sample-stubs", STUBS)
    assert "sample-empty: " in grade(course).stdout.partition("attention")[2]
    assert flagged(course) == {"sample-empty"}
    with gradebook(course) as book:
        assert (
            book.find_grade("min-budget", "riddles", "riddles", "sample-empty").auto_score is None
        )
        assert book.find_grade("min-budget", "riddles", "riddles", "sample-stubs").auto_score == 0
    collect(course, "sample-empty", SOLVED)
    grade(course)
    assert not flagged(course)


def test_a_changed_check_regrades_and_a_fault_in_it_takes_no_points(course):
    for part in ("exercises", "solutions"):
        shutil.copytree(PACK.root / part, course / "pack" / part)
    run("riddles", "course", "init", course, "--pack", course / "pack", "--riddle", "min")
    collect(course, "sample", SOLVED)
    grade(course)
    append(course / "pack" / "solutions" / "test_min.py", "    1 / 0")
    said, log = grade(course, status=3).stdout, course / ".riddles" / "faults" / "sample.log"
    assert "ZeroDivisionError" in said and str(log.parent) in said
    assert "in test_generalization" in log.read_text()
    assert (scores(course), flagged(course)) == ({"sample": 30}, {"sample"})

    collect(course, "sample", CLASSIC)  # the old score says nothing about this new work
    grade(course, status=3)
    with gradebook(course) as book:
        lost = book.find_grade("min-generalization", "riddles", "riddles", "sample")
        assert (lost.auto_score, lost.needs_manual_grade) == (None, True)


def test_damaged_files_of_the_store_are_rebuilt_or_named_and_no_score_is_lost(course):
    store = course / ".riddles"
    collect(course, "a", CLASSIC)
    collect(course, "b", SOLVED)
    grade(course)
    by_hand(course, "a", min_tight_budget=2)
    (store / "lock").unlink()
    (store / "lock").mkdir()
    write(store, {"seed": b"\xff\0"})
    shutil.rmtree(store / "hand-ins")
    assert "a new seed was drawn" in grade(course).stdout
    assert finals(course) == {"a": 27, "b": 30}

    write(store, {"course.db": b"\xff" * 5000})
    assert re.search("course.db cannot be used.* move it away", grade(course, status=2).stderr)
    (store / "course.db").unlink()
    assert "The manual score 2 for min.tight_budget" in grade(course).stdout
    assert scores(course) == {"a": 27, "b": 30}
    with closing(sqlite3.connect(store / "course.db")) as newer:
        newer.execute("PRAGMA user_version = 99")
    assert "a newer relu-riddles" in grade(course, status=2).stderr


def test_a_locked_gradebook_is_explained_and_the_next_run_goes_on(course):
    collect(course, "sample", SOLVED)
    with closing(sqlite3.connect(course / "gradebook.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "Close whatever has it open" in grade(course, status=2).stderr
    grade(course)
    assert scores(course) == {"sample": 30}


def test_an_old_schema_is_left_untouched(course):
    collect(course, "sample", SOLVED)
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        database.execute("ALTER TABLE grade DROP COLUMN extra_credit")
    before = (course / "gradebook.db").read_bytes()
    assert "nbgrader db upgrade" in grade(course, status=2).stderr
    assert (course / "gradebook.db").read_bytes() == before


def test_a_gradebook_that_cannot_grow_stays_whole(course):
    for number in range(30):
        collect(course, f"sample-{number}", {"min.py": SOLVED["min.py"]})
    size = (course / "gradebook.db").stat().st_size
    full = grade(
        course, status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    )
    assert "free" in full.stderr.lower()
    grade(course)
    assert list(scores(course).values()) == [30] * 30


def has_a_grading(course):
    with closing(sqlite3.connect(course / ".riddles" / "course.db", timeout=60)) as store:
        return store.execute("SELECT 1 FROM record WHERE kind = 'grading'").fetchone()


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_killed_run_leaves_no_child_and_the_next_goes_on(course, stop):
    slow = min_answer(builder="import time; time.sleep(0.5)")
    for number in range(4):
        collect(course, f"sample-{number}", {"min.py": f"{slow}# {number}"})
    command = ["riddles", "course", "grade", course, "--jobs", "1"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.DEVNULL) as process:
        eventually(lambda: has_a_grading(course))
        family = psutil.Process(process.pid).children(recursive=True)
        getattr(process, stop)()

    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert family
    eventually(lambda: not any(map(alive, family)))
    assert set(finals(course).values()) == {30, None}
    assert "; 0 unchanged" not in grade(course).stdout
    assert list(scores(course).values()) == [30] * 4
