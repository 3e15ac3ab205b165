"""Make the files in this folder: a course in mid-term, as commit 10278e1 stored it.

They were made once, and are never edited. Every later version must open them whole. All the
students are samples, and their answers are model-written. To see how they came about, install
that commit, activate its environment, and run:

    python make.py CHECKOUT_OF_THAT_COMMIT OUTPUT_FOLDER
"""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from nbgrader.api import Gradebook

CHECKOUT, OUTPUT = (Path(argument).resolve() for argument in sys.argv[1:])
WORK = Path("/tmp/second-release")  # a course stores the path of its exchange
COURSE, INPUTS = WORK / "course", WORK / "inputs"
FIRST, SECOND = ("--assignment", "riddles"), ("--assignment", "hw2")
LOGINS = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
LATE_POLICY = """
from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""


def run(*command, cwd=WORK):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def course(command, *arguments):
    return run("riddles", "course", command, COURSE, *arguments)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def keep(folder):
    for cache in list(folder.rglob("__pycache__")):
        shutil.rmtree(cache)
    shutil.make_archive(OUTPUT / folder.name, "zip", folder)


def answer(note, near_miss=None):
    """The solution to `min`, or a near miss. The note tells one hand-in from another."""
    name = f"near_misses/min/{near_miss}" if near_miss else "min"
    return (CHECKOUT / "solutions" / f"{name}.py").read_text() + f"# {note}\n"


def take_in(name, files, assignment):
    with zipfile.ZipFile(INPUTS / name, "w") as download:
        for file, text in files.items():
            download.writestr(file, text)
    course("import", INPUTS / name, *assignment)


def by_hand(student, assignment, check, score, comment=None):
    with Gradebook(f"sqlite:///{COURSE / 'gradebook.db'}") as book:
        grade = book.find_grade(check, "riddles", assignment, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("min_answer", "riddles", assignment, student).manual_comment = comment
        book.db.commit()


def make_sheets():
    canvas = ["Student,ID,SIS User ID,SIS Login ID,Section,riddles (71)", "Points Possible,,,,,30"]
    moodle = [
        "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
        "Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments"
    ]
    for number, login in enumerate(LOGINS, 1):
        name, team = login.title(), f"Team {'BCDE'[(number - 1) % 4]}"
        canvas.append(f'"{name}, Sample",{100 + number},s-{number},{login},A,')
        moodle.append(
            f"Participant {10 + number},Sample {name},{login}@example.org,Submitted for grading,"
            f"{team},,30.00,Yes,-,-,"
        )
    sheets = {"canvas.csv": canvas, "moodle.csv": moodle}
    sheets["groups.csv"] = ["id,group", "two,Team A", "three,Team A"]
    write(INPUTS, {name: "\n".join(lines) + "\n" for name, lines in sheets.items()})


def make_hand_out_and_submit_zip():
    run("riddles", "release", WORK / "dist", "--course", COURSE, *FIRST)
    folder = WORK / "hand-out"
    shutil.unpack_archive(WORK / "dist" / "riddles.zip", folder)
    write(folder, {"min.py": answer("five, second", "classic")})
    run("riddles", "submit", folder, "--student", "five", "--zip", OUTPUT / "submit.zip")
    keep(folder)
    return json.loads(run("riddles", "grade", folder, "--riddle", "min", "--json"))


def fill_the_first_assignment():
    """It takes work from Canvas, from the exchange, and as zips."""
    course("roster", INPUTS / "canvas.csv")
    course("roster", INPUTS / "groups.csv")
    run("nbgrader", "release_assignment", "riddles", cwd=COURSE)
    for student, note, time in [("four", "first", "19 12:00"), ("four", "second", "20 17:00")]:
        stamp = f"2026-12-{time}:00.000000 UTC"
        files = {"min.py": answer(f"{student}, {note}"), "timestamp.txt": stamp}
        files["submission_secret.txt"] = f"sample-secret-{note}"
        write(COURSE / "exchange/course/inbound" / f"{student}+riddles+{stamp}+a", files)
    run("nbgrader", "collect", "riddles", cwd=COURSE)
    course("extend", "four", "--until", "2026-12-20 14:00 UTC")
    download = {
        "onesample_101_9001_min.py": answer("one, first", "larger"),
        "teama_LATE_103_9002_min.py": answer("team a", "classic"),
        "sixsample_106_9003_min.py": answer("six, first", "larger"),
        "eightsample_108_9004_min.py": answer("eight, first", "classic"),
    }
    take_in("canvas-1.zip", download, FIRST)
    manifest = json.dumps({"version": 1, "student": "five"})
    first_zip = {"riddles-submission.json": manifest, "min.py": answer("five, first")}
    take_in("five.zip", first_zip, FIRST)
    course("grade", *FIRST)
    by_hand("three", "riddles", "min-budget", 2, "Neat.")
    by_hand("six", "riddles", "min-accuracy", 3)
    again = {
        "onesample_101_9011_min-1.py": answer("one, second"),
        "sixsample_106_9013_min-1.py": answer("six, second"),
    }
    take_in("canvas-2.zip", again, FIRST)
    course("import", OUTPUT / "submit.zip", *FIRST)
    course("grade", *FIRST)
    run("nbgrader", "generate_feedback", "riddles", cwd=COURSE)
    take_in("canvas-3.zip", {"eightsample_108_9024_min-1.py": answer("eight, second")}, FIRST)


def fill_the_second_assignment():
    """It takes the work of Moodle's teams."""
    course("init", *SECOND, "--riddle", "min")
    course("roster", INPUTS / "moodle.csv", *SECOND)
    team_b, team_c = (f"Team {team}_assignsubmission_file/min.py" for team in ("B_12", "C_13"))
    download = {team_b: answer("team b, first", "larger"), team_c: answer("team c", "classic")}
    take_in("moodle-1.zip", download, SECOND)
    take_in("moodle-2.zip", download | {team_b: answer("team b, second")}, SECOND)
    course("grade", *SECOND)
    by_hand("two", "hw2", "min-accuracy", 7)  # not the member who holds the team's work
    course("grade", *SECOND)


WORK.mkdir()
policy = "c.AssignLatePenalties.plugin_class = 'late.Hourly'\n"
write(COURSE, {"late.py": LATE_POLICY, "nbgrader_config.py": policy})
course("init", "--riddle", "min", "--due", "2026-12-20 12:00 UTC")
make_sheets()
recorded = {
    "hand-out": make_hand_out_and_submit_zip(),
    "interface": json.loads(
        run(sys.executable, Path(__file__).resolve().parents[1] / "interface.py")
    ),
}
fill_the_first_assignment()
fill_the_second_assignment()
for name in ("riddles", "hw2"):
    course("report", "--assignment", name, "--csv", OUTPUT / f"{name}.csv")
keep(COURSE)
keep(INPUTS)
(OUTPUT / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")
shutil.rmtree(WORK)
