"""No number is out of date without a warning."""

import json
import threading
from base64 import b64encode
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support import CLASSIC, ROOT, SOLVED, notebook, run, write, zipped
from support.courses import (
    append,
    by_hand,
    collect,
    exported,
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


def feedback(course, student):
    run("nbgrader", "generate_feedback", "riddles", cwd=course)
    return (course / "feedback" / student / "riddles" / "riddles.html").read_text()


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
    assert sorted("riddles: 30 of 100" in page for page in released) == [False, True]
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


def test_new_work_has_no_score_until_it_is_graded_and_a_manual_score_is_then_flagged(course):
    for student in ("a", "b"):
        collect(course, student, CLASSIC)
    grade(course)
    for student in ("a", "b"):
        by_hand(course, student, min_budget=2)
        collect(course, student, SOLVED)
    row = report(course)["a"]
    assert (row["score"], row["min.budget"]) == ("", "") and "not graded yet" in row["attention"]
    page = feedback(course, "a")
    assert "riddles: no score yet" in page and "which does not count" in page

    grade(course)
    assert "min.budget was given to earlier work" in grade(course, "--force").stdout
    assert (scores(course), flagged(course)) == ({"a": 97, "b": 97}, {"a", "b"})
    assert "set this score for earlier work of yours" in feedback(course, "a")
    by_hand(course, "a", min_budget=None)
    with gradebook(course) as book:
        book.find_submission_notebook("riddles", "riddles", "b").flagged = False
        book.db.commit()
    assert "attention" not in grade(course, "--force").stdout
    assert (scores(course), flagged(course)) == ({"a": 100, "b": 97}, set())

    append(course / "riddles.toml", "call_seconds = 5")
    assert "settings have changed" in report(course)["a"]["attention"]


def test_scores_by_hand_settle_a_cut_off_notebook_and_ids_that_clash_are_named(course):
    write(course, {"roster.csv": "id,name\nAB1,Sample One\n"})
    in_course(course, "roster", course / "roster.csv")
    collect(course, "ab1", MIN)
    collect(course, "cut", {"riddles.ipynb": notebook(*SOLVED.values())[:-99]})
    assert "AB1 and ab1 differ only in case" in grade(course).stdout
    assert "enter the missing scores" in report(course)["cut"]["attention"]
    with gradebook(course) as book:
        for check in book.find_submission_notebook("riddles", "riddles", "cut").grades:
            check.manual_score = 1
        book.db.commit()
    rows = report(course)
    assert (rows["cut"]["score"], rows["cut"]["attention"]) == ("13", "")
    run("sh", "-c", rows["AB1"]["attention"].split("`")[1], cwd=course)
    assert "attention" not in grade(course, "--force").stdout
    assert not flagged(course)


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
        configure = f"import ngshare_exchange\nngshare_exchange.configureExchange(c, {address!r})"
        append(course / "nbgrader_config.py", configure)
        yield handed_in
        server.shutdown()


def test_collecting_through_ngshare_keeps_imported_work(course, ngshare):
    env = {"PYTHONPATH": str(ROOT / ".venv" / "ngshare"), "USER": "teacher", "no_proxy": "*"}
    download = zipped({f"sample_{n}_90{n}_min.py": SOLVED["min.py"] for n in (1, 2, 3)})
    in_course(course, "import", write(course, {"all.zip": download}) / "all.zip", env=env)
    ngshare |= {"1": "2020-01-01 12:00:00.000000 UTC", "2": "2999-01-01 12:00:00.000000 UTC"}
    for _ in range(2):
        run("nbgrader", "collect", "riddles", "--update", cwd=course, env=env)
    kept = {
        path.relative_to(course).parts[:3]: path.read_text() == SOLVED["min.py"]
        for folder in ("submitted", "replaced")
        for path in course.glob(f"{folder}/*/*/min.py")
    }
    assert kept == {
        ("submitted", "1", "riddles"): True,
        ("replaced", "1", "2"): False,
        ("submitted", "2", "riddles"): False,
        ("replaced", "2", "1"): True,
        ("submitted", "3", "riddles"): True,
    }
