"""Ways to fill a course and to read its gradebook through nbgrader itself."""

import csv
import itertools
import json
import os
import shutil
import sys
import traceback

from nbgrader.api import Gradebook

from support import PACK, SOLVED, near_miss, run, write, zipped

_MIN = {30: SOLVED["min.py"]}
_MIN |= {25: near_miss("min", "classic"), 15: near_miss("min", "wrong_far_out")}
_MIN |= {0: near_miss("min", "larger")}


def worth(points, note=""):
    """A min.py with this score of 30. The note, in its last line, says whose it is."""
    return {"min.py": f"{_MIN[points]}# {note}\n"}


def copied(pristine, root):
    """A copy of a course, with an exchange of its own."""
    config = shutil.copytree(pristine, root) / "nbgrader_config.py"
    config.write_text(config.read_text().replace(str(pristine), str(root)))
    return root


def collect(course, student, files, time="2027-01-01 12:00:00.000000 UTC", assignment="riddles"):
    """Put work where `nbgrader collect` would."""
    return write(course / "submitted" / student / assignment, files | {"timestamp.txt": time})


def grade(course, *flags, **options):
    return run("riddles", "course", "grade", course, *flags, **options)


def gradebook(course):
    return Gradebook(f"sqlite:///{course / 'gradebook.db'}")


def scores(course, assignment="riddles"):
    with gradebook(course) as book:
        submissions = book.assignment_submissions(assignment)
        return {s.student_id: s.score - s.late_submission_penalty for s in submissions}


def flagged(course):
    with gradebook(course) as book:
        return {n.student.id for n in book.notebook_submissions("riddles", "riddles") if n.flagged}


def exported(course, assignment="riddles"):
    """The scores in the file of `nbgrader export`, with None for an empty cell."""
    run("nbgrader", "export", cwd=course)
    with open(course / "grades.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == assignment]
    return {row["student_id"]: float(row["score"]) if row["score"] else None for row in rows}


def append(path, text):
    path.write_text(f"{path.read_text()}\n{text}\n")


def in_course(course, command, *arguments, **options):
    """Run a `riddles course` command, and give what it said as one line."""
    done = run("riddles", "course", command, course, *arguments, **options)
    return " ".join((done.stdout + done.stderr).split())


def report(course, *flags):
    """The rows of the class CSV, by student."""
    in_course(course, "report", "--csv", course / "class.csv", *flags)
    rows = csv.DictReader((course / "class.csv").read_text("utf-8-sig").splitlines())
    return {row["student_id"]: row for row in rows}


def finals(course, *flags):
    """The final scores in the class CSV, with None for no score."""
    rows = report(course, *flags)
    return {student: float(row["score"]) if row["score"] else None for student, row in rows.items()}


def feedback(course, student, assignment="riddles"):
    run("nbgrader", "generate_feedback", assignment, cwd=course)
    return (course / "feedback" / student / assignment / "riddles.html").read_text()


def saved(course, name, content):
    """Write a file beside the course."""
    return write(course.parent, {name: content}) / name


def take_in(course, *zips, flags=(), **options):
    """Import zips, each given as its bytes or as its files."""
    contents = (data if isinstance(data, bytes) else zipped(data) for data in zips)
    paths = [saved(course, f"download-{n}.zip", data) for n, data in enumerate(contents, 1)]
    return in_course(course, "import", *paths, *flags, **options)


def enrol(course, table, *flags, **options):
    return in_course(course, "roster", saved(course, "roster.csv", table), *flags, **options)


def submit_zip(student, files, time="2027-01-01 12:00", assignment=""):
    said = {"version": 1, "student": student, "time": f"{time}:00 UTC", "assignment": assignment}
    return zipped(files | {"riddles-submission.json": json.dumps(said), "timestamp.txt": "2020"})


def by_hand(course, student, assignment="riddles", **scores):
    """Enter scores as the formgrader does. `min_budget=2` is for the check min.budget."""
    with gradebook(course) as book:
        for grade in book.find_submission_notebook("riddles", assignment, student).grades:
            if (name := grade.name.replace("-", "_")) in scores:
                grade.manual_score = scores[name]
                grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
        book.db.commit()


def lose_a_point_an_hour(course):
    policy = """
from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""
    write(course, {"late.py": policy})
    append(course / "nbgrader_config.py", "c.AssignLatePenalties.plugin_class = 'late.Hourly'")


def hand_in(course, student, files, time, assignment="riddles", zone="UTC"):
    """Put work into the exchange, as `nbgrader submit` would at this time."""
    stamp = f"{time}:00.000000 {zone}"
    folder = course / "exchange" / "course" / "inbound" / f"{student}+{assignment}+{stamp}+a"
    return write(
        folder, files | {"timestamp.txt": stamp, "submission_secret.txt": f"{student} {time}"}
    )


def killed_after(writes, command):
    """Run a command in a child that dies at once after so many of its writes."""
    if child := os.fork():
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
        return
    left = itertools.count(writes, -1)

    def watch(frame, event, function):
        changes = ("commit", "rename", "replace", "mkdir", "unlink")
        owner = getattr(function, "__self__", None)
        is_write = event == "c_return" and function.__name__ in changes
        if is_write and type(owner).__name__ in ("module", "Connection") and not next(left):
            os._exit(0)

    try:
        sys.setprofile(watch)
        command()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def pack_with_a_question(folder):
    """A pack of the riddle `min`, with the question `min.why` for 4 more points."""
    (definition,) = PACK.root.glob("exercises/definitions/*min.py")
    question = """
import dataclasses
from relu_riddles.authoring import Question
RIDDLE = dataclasses.replace(RIDDLE, questions=[Question("why", 4, "Why is one neuron enough?")])
"""
    files = {"exercises/definitions/min.py": definition.read_text() + question}
    return write(folder / "pack", files | {"solutions/min.py": SOLVED["min.py"]})
