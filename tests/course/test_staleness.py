"""No number is out of date without a warning."""

import json
import threading
from base64 import b64encode
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from support import CLASSIC, ROOT, SOLVED, notebook, run, write, zipped
from support.courses import (
    append,
    by_hand,
    collect,
    exported,
    feedback,
    finals,
    flagged,
    grade,
    gradebook,
    hand_in,
    in_course,
    lose_a_point_an_hour,
    report,
    scores,
)

pytestmark = pytest.mark.slow
EARLY, LATE = "2027-01-30 12:00", "2027-01-31 18:59"  # three hours late
MIN = {"min.py": SOLVED["min.py"]}


def statuses(course):
    """What the formgrader's list of submissions says."""
    api = NbGraderAPI(CourseDirectory(root=str(course)))
    return {
        row["student"]: "needs autograding"
        if not row["autograded"]
        else "needs manual grading"
        if row["needs_manual_grade"]
        else "graded"
        for row in api.get_submissions("riddles")
    }


def test_an_extension_lifts_the_penalty_with_no_new_grading(course):
    lose_a_point_an_hour(course)
    for student in ("a", "b"):
        collect(course, student, MIN, f"{LATE}:00 UTC")
    grade(course)
    assert "the score is 3 lower" in feedback(course, "a")
    in_course(course, "extend", "a", "--until", f"{LATE} UTC")
    assert scores(course) == {"a": 30, "b": 27}
    with gradebook(course) as book:
        for student, hours in (("a", 1), ("b", 3)):
            book.find_submission("riddles", student).extension = timedelta(hours=hours)
        book.db.commit()
    assert [(r["score"], r["late"]) for r in report(course).values()] == [
        ("28", "yes"),
        ("30", "no"),
    ]
    assert exported(course) == {"a": 28, "b": 30}
    run("nbgrader", "release_feedback", "riddles", cwd=course)
    released = [page.read_text() for page in course.glob("exchange/course/feedback/*.html")]
    assert sorted("riddles: 30 of 30" in page for page in released) == [False, True]
    said = in_course(course, "extend", "A", "--until", f"{LATE} UTC", status=2)
    assert "Did you mean a?" in said
    assert "before the due date" in in_course(course, "extend", "a", "--until", EARLY, status=2)


def test_the_same_bytes_again_count_from_the_first_time(course):
    lose_a_point_an_hour(course)
    collect(course, "graded", MIN, f"{EARLY}:00 UTC")
    grade(course)
    collect(course, "graded", MIN, f"{LATE}:00 UTC")
    collect(course, "collected", MIN, f"{EARLY}:00 UTC")
    for student, files in (("waiting", MIN), ("changed", MIN | {"notes.txt": "new"})):
        hand_in(course, student, MIN, EARLY)
        hand_in(course, student, files, LATE)
    hand_in(course, "collected", MIN, LATE)
    run("nbgrader", "collect", "riddles", "--update", cwd=course)
    grade(course)
    grade(course, "--force")
    assert scores(course) == {"graded": 30, "collected": 30, "waiting": 30, "changed": 27}
    assert set(statuses(course).values()) == {"graded"}


def test_new_work_has_no_score_until_it_is_graded_and_a_manual_score_until_it_is_confirmed(course):
    for student in "abc":
        collect(course, student, CLASSIC)
    grade(course)
    for student in "abc":
        by_hand(course, student, min_budget=2)
        collect(course, student, SOLVED, f"{EARLY}:00 UTC")
    collect(course, "new", SOLVED)
    assert exported(course) == dict.fromkeys([*"abc", "new"])
    assert set(statuses(course).values()) == {"needs autograding"}
    row = report(course)["a"]
    assert (row["score"], row["min.budget"]) == ("", "") and "not graded yet" in row["attention"]
    page = feedback(course, "a")
    assert "riddles: no score yet" in page and "build_min" not in page

    grade(course)
    assert "2 for min.budget was given to earlier work" in grade(course, "--force").stdout
    assert exported(course) == finals(course) == dict.fromkeys("abc") | {"new": 30}
    assert flagged(course) == set("abc") and "no score yet" in feedback(course, "a")
    by_hand(course, "a", min_budget=None)
    by_hand(course, "b", min_budget=2)  # as the button "Resolve" does
    with gradebook(course) as book:
        book.find_submission_notebook("riddles", "riddles", "c").flagged = False
        book.db.commit()
    assert "attention" not in grade(course, "--force").stdout
    assert (scores(course), flagged(course)) == ({"a": 30, "b": 27, "c": 27, "new": 30}, set())

    append(course / "riddles.toml", "call_seconds = 5")
    assert "settings have changed" in report(course)["a"]["attention"]


def test_a_manual_score_on_a_check_without_points_does_not_count_and_is_kept(course):
    collect(course, "a", MIN)
    grade(course)
    by_hand(course, "a", min_budget=2)
    settings = (course / "riddles.toml").read_text()
    for points, score in [(0, 25), (5, 27)]:
        write(
            course,
            {"riddles.toml": settings.replace("[points]", f"[points]\nmin.budget = {points}")},
        )
        in_course(course, "init")
        grade(course)
        assert scores(course) == exported(course) == {"a": score}


def test_scores_by_hand_settle_a_cut_off_notebook_and_ids_that_clash_are_named(course):
    write(course, {"roster.csv": "id,name\nAB1,Sample One\n"})
    in_course(course, "roster", course / "roster.csv")
    collect(course, "ab1", MIN)
    collect(course, "cut", {"riddles.ipynb": notebook(*SOLVED.values())[:-99]})
    assert "AB1 and ab1 differ only in case" in grade(course).stdout
    assert "enter the missing scores" in report(course)["cut"]["attention"]
    with gradebook(course) as book:
        for check in book.find_submission_notebook("riddles", "riddles", "cut").grades:
            check.manual_score, check.needs_manual_grade = 1, False
        book.db.commit()
    rows = report(course)
    assert (rows["cut"]["score"], rows["cut"]["attention"]) == ("4", "")
    run("sh", "-c", rows["AB1"]["attention"].split("`")[1], cwd=course)
    assert "attention" not in grade(course, "--force").stdout
    assert not flagged(course) and exported(course) == {"ab1": 30, "cut": 4}
    assert statuses(course)["cut"] == "graded"


@pytest.fixture
def ngshare(course):
    """A local server with the two requests of ngshare that its real client needs to collect."""
    handed_in = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            listed = [{"student_id": s, "timestamp": time} for s, time in handed_in.items()]
            files = [
                {"path": n, "content": b64encode(t.encode()).decode()} for n, t in CLASSIC.items()
            ]
            time = handed_in.get(self.path.rpartition("/")[2])
            body = {"success": True, "submissions": listed, "timestamp": time, "files": files}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        configure = [
            f"import sys; sys.path.append({str(ROOT / '.venv' / 'ngshare')!r})",
            f"import ngshare_exchange; ngshare_exchange.configureExchange(c, {address!r})",
        ]
        append(course / "nbgrader_config.py", "\n".join(configure))
        yield handed_in
        server.shutdown()


def test_collecting_through_ngshare_keeps_imported_work(course, ngshare):
    env = {"USER": "teacher", "no_proxy": "*"}
    download = zipped({f"sample_{n}_90{n}_min.py": SOLVED["min.py"] for n in (1, 2, 3)})
    in_course(course, "import", write(course, {"all.zip": download}) / "all.zip", env=env)
    ngshare |= {"1": "2020-01-01 12:00:00.000000 UTC", "2": "2999-01-01 12:00:00.000000 UTC"}
    for _ in range(2):
        run("nbgrader", "collect", "riddles", "--update", cwd=course, env=env)
    said = grade(course, env=env).stdout
    assert said.count("not proved which hand-in counts") == 2 and scores(course)["3"] == 30
    kept = [path.read_text() for path in course.glob(".riddles/hand-ins/*/min.py")]
    assert sorted(kept) == sorted([SOLVED["min.py"], CLASSIC["min.py"]])
