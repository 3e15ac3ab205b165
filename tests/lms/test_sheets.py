"""Rosters and grade sheets, as an LMS writes them and as a spreadsheet saves them."""

import pytest

from relu_riddles.common.errors import InputError
from relu_riddles.course.exporting import read_grade_sheet
from relu_riddles.lms.matching import Matcher, Person
from relu_riddles.lms.rosters import read_roster
from support import write
from support.lms import CANVAS, table, worksheet

PLAIN = 'id,name,group\n007,"Sample, Zoë",A\nb2,José Sample,\n'
GERMAN = [
    *("ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Gruppe", "Bewertung", "Bestwertung"),
    *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)"),
    *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
]


@pytest.fixture
def saved(tmp_path):
    return lambda content: write(tmp_path, {"table.csv": content}) / "table.csv"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n").encode("cp1252"),
        "ID\tName\tGroup\r007\tSample, Zoë\tA\rb2\tJosé Sample".encode("utf-16"),
        "sep=;\nClass list;;\n\nGroup;Name; Id \nA;Sample, Zoë;'007\n;;\n;José\xa0Sample ;b2;;\n",
        PLAIN + PLAIN,
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(saved, content):
    rows = [(row.ids, row.name, row.group) for row in read_roster(saved(content))]
    assert rows == [(["007"], "Sample, Zoë", "A"), (["b2"], "José Sample", "")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\n1.23457E+11,Sample", "line 2: a spreadsheet has rounded the id"),
        ("id,name\na,One\na,Two", "line 3: the id 'a' is also in line 2"),
        ("id,name\na,Sample, Zoë", "line 2: it has more cells than the header"),
        ("id,name\n,Sample", "line 2: the id is missing"),
        ("id\n../a", "cannot be an id"),
        ("name\nSample", "no header with a column `id`"),
        (b"PK\x03\x04", "Save the table as CSV"),
        ("id\n" + "a\n" * 50_001, "limit of 50,000 rows"),
    ],
    ids=range(8),
)
def test_an_unclear_roster_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(saved(content))


def test_a_canvas_sheet_keeps_its_separator_and_decimal_comma_and_runs_no_formula(saved):
    text = "Student;ID;Section;hw1 (7);hw1 (8)\nPoints Possible;;;1.000,50;5\n=A1;1;A;;\nB;2;A;EX;"
    with pytest.raises(InputError, match="several columns"):
        read_grade_sheet("canvas", saved(text), "hw1")
    sheet = read_grade_sheet("canvas", saved(text), "hw1 (7)")
    assert sheet.maximum == 1000.5
    assert list(map(sheet.why_closed, sheet.students)) == ["", "Excused in Canvas."]
    assert table(saved(sheet.filled({3: 2 / 3})), ";")[2:] == [["'=A1", "1", "A", "0,67"]]


def test_a_worksheet_in_another_language_is_filled_in_by_its_places(saved):
    path = saved(worksheet(11, GERMAN, "Teilnehmer/in", "12,00"))
    assert [(r.key, r.name, r.group) for r in read_roster(path)][1] == (
        "moodle:12",
        "Zoë Two",
        "Team_A",
    )
    sheet = read_grade_sheet("moodle", path, "")
    header, row = table(saved(sheet.filled({2: 4.5})))
    assert (sheet.maximum, header, row[0], row[5:7]) == (
        12,
        GERMAN,
        "Teilnehmer/in11",
        ["4,5", "12,00"],
    )


def test_a_sheet_without_a_maximum_or_from_the_other_system_is_refused(saved):
    with pytest.raises(InputError, match="one maximum grade"):
        read_grade_sheet("moodle", saved(worksheet(11, maximum="")), "")
    with pytest.raises(InputError, match="not Moodle's"):
        read_grade_sheet("moodle", saved(CANVAS), "")


def test_rows_match_by_id_then_by_login_then_by_a_unique_name(saved):
    people = {
        "kept": Person(lms_id="101"),
        "one": Person(),
        "two": Person(),
        "103": Person("Other", "Person"),
        "named": Person(last="Sample Four"),
        "five": Person(lms_id="999"),
    }
    found = Matcher(people, {}, {}).of_rows(read_roster(saved(CANVAS)))
    assert found == ["kept", "two", None, "named", None]
