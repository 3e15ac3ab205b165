"""Sample files in the formats of Canvas and Moodle. All students are samples."""

import csv
import io
import zipfile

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


def table(path, delimiter=","):
    text = io.StringIO(path.read_text("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=delimiter))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
