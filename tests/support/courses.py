"""Ways to fill a course and to read its gradebook through nbgrader itself."""

import csv

from nbgrader.api import Gradebook

from support import run, write


def collect(course, student, files, time="2027-01-01 12:00:00.000000 UTC"):
    """Put work where `nbgrader collect` would."""
    return write(course / "submitted" / student / "riddles", files | {"timestamp.txt": time})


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


def exported(course):
    run("nbgrader", "export", cwd=course)
    with open(course / "grades.csv", encoding="utf-8") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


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


def by_hand(course, student, assignment="riddles", **scores):
    """Enter scores as the formgrader does. `min_budget=2` is for the check min.budget."""
    with gradebook(course) as book:
        for grade in book.find_submission_notebook("riddles", assignment, student).grades:
            grade.manual_score = scores.get(grade.name.replace("-", "_"), grade.manual_score)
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


def hand_in(course, student, files, time, assignment="riddles"):
    """Put work into the exchange, as `nbgrader submit` would at this time."""
    stamp = f"{time}:00.000000 UTC"
    folder = course / "exchange" / "course" / "inbound" / f"{student}+{assignment}+{stamp}+a"
    write(folder, files | {"timestamp.txt": stamp, "submission_secret.txt": f"{student} {time}"})
