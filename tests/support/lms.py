"""Sample files in the formats of Canvas and Moodle. All students are samples."""

import csv
import io
import zipfile
from datetime import datetime

from support.courses import in_course, saved

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (71),hw1 (72),Homework 2 (73),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,50.00,(read only)
"One, Sample",101,s-1,one,A,7.00,,,70
"Two, Zoë",102,s-2,two,A,8.00,,,80
"Three, Sample",103,s-3,three,B,,,,
"Four, Sample",104,s-4,four,B,9.00,12.00,,90
"Five, Sample",105,s-5,five,B,,,,
"Student, Test",199,,0f8fad5bd9cb469f,A,,,,
"""
MOODLE_HEADER = [
    *("Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum Grade"),
    *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
    "Feedback comments",
]
GERMAN = [
    *("ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Gruppe", "Bewertung", "Bestwertung"),
    *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)"),
    *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
]
_MOODLE_CLASS = [
    ("Sample One", "one", "Default group", ""),
    ("Zoë Two", "two", "Team_A", "Good start."),
    ("Sample Three", "three", "Team_A", ""),
    ("Sample Four", "four", "Default group", ""),
]


def worksheet(first, header=MOODLE_HEADER, prefix="Participant ", maximum="10.00"):
    """A worksheet whose participants are numbered from `first`."""
    text = io.StringIO()
    csv.writer(text).writerow(header)
    for number, (name, login, group, comment) in enumerate(_MOODLE_CLASS, first):
        who = [f"{prefix}{number}", name, f"{login}@example.org", "Submitted", group]
        csv.writer(text).writerow([*who, "", maximum, "Yes", "-", "-", comment])
    return text.getvalue()


def moodle_sheet(*rows, titles=MOODLE_HEADER, prefix="Participant ", **same):
    """A worksheet. A row is a number, a name, and the cells that are not as usual."""
    usual = {"status": "Submitted for grading -  - ", "group": None, "grade": "", "most": "30.00"}
    usual |= {"changeable": "Yes", "sent": "-", "graded": "-", "comment": ""} | same
    text, has_groups = io.StringIO(), any("group" in own for _, _, own in rows)
    csv.writer(text).writerow(titles if has_groups else [*titles[:4], *titles[5:]])
    for number, name, own in rows:
        cells = [cell for cell in (usual | own).values() if cell is not None]
        email = f"{name.split()[-1].lower()}@example.org"
        csv.writer(text).writerow([f"{prefix}{number}", name, email, *cells])
    return text.getvalue()


def moodle_download(folders, time="2027-02-01 12:00"):
    """Moodle's zip of these files by their folders' names, packed at this time."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for folder, files in folders.items():
            for name, data in files.items():
                path = f"{folder}_assignsubmission_file/{name}"
                archive.writestr(
                    zipfile.ZipInfo(path, datetime.fromisoformat(time).timetuple()[:6]), data
                )
    return buffer.getvalue()


def canvas_download(uploads):
    """The files of Canvas's zip, from each upload's files by the start of their names."""
    return {
        f"{lead}_{name}": data for lead, files in uploads.items() for name, data in files.items()
    }


def export(course, system, sheet, *flags, **options):
    arguments = ("--sheet", saved(course, "sheet.csv", sheet), "--out", course.parent / "out")
    return in_course(course, "export", "--to", system, *arguments, *flags, **options)


def uploads(course):
    """The rows and the feedback files of the last export."""
    out = course.parent / "out"
    return table(out / "grades.csv"), unzipped((out / "feedback.zip").read_bytes())


def table(path, delimiter=","):
    text = io.StringIO(path.read_text("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=delimiter))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
