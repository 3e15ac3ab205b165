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
