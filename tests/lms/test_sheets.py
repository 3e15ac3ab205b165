"""Rosters and grade sheets, as an LMS writes them and as a spreadsheet saves them."""

import pytest

from relu_riddles.common.errors import InputError
from relu_riddles.lms.matching import Person, Roster
from relu_riddles.lms.rosters import read_grade_sheet, read_roster
from relu_riddles.lms.systems import systems
from support import write
from support.lms import CANVAS, GERMAN, table, worksheet

MOODLE = systems()["moodle"]
PLAIN = 'id,name,group\n007,"Sample, Zoë",A\nb2,José Sample,\n'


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
        ("id" + "," * 16_383 + "\na" * 45_000, "limit of 2,000 columns"),
    ],
    ids=range(9),
)
def test_an_unclear_roster_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(saved(content))


def test_a_canvas_sheet_keeps_its_separator_and_decimal_comma_and_runs_no_formula(saved):
    text = "Student;ID;Section;hw1 (7);hw1 (8)\nPoints Possible;;;1.000,50;5\n=A1;1;A;;\nB;2;A;EX;"
    with pytest.raises(InputError, match="several columns"):
        read_grade_sheet(systems()["canvas"], saved(text), "hw1", None)
    sheet = read_grade_sheet(systems()["canvas"], saved(text), "hw1", "hw1 (7)")
    assert sheet.maximum == 1000.5
    assert list(map(sheet.why_dropped, sheet.students)) == ["", "Excused in Canvas."]
    assert table(saved(sheet.filled({3: 2 / 3})), ";")[2:] == [["'=A1", "1", "A", "0,67"]]


def test_a_worksheet_in_another_language_is_filled_in_by_its_places(saved):
    path = saved(worksheet(11, GERMAN, "Teilnehmer/in", "12,00"))
    assert [(r.key, r.name, r.teams) for r in read_roster(path)][1] == (
        "moodle:12",
        "Zoë Two",
        ["Team_A"],
    )
    sheet = read_grade_sheet(MOODLE, path, "hw1", None)
    header, row = table(saved(sheet.filled({2: 4.5})))
    assert (sheet.maximum, header, row[0], row[5:7]) == (
        12,
        GERMAN,
        "Teilnehmer/in11",
        ["4,5", "12,00"],
    )


def test_a_sheet_without_a_maximum_or_from_the_other_system_is_refused(saved):
    with pytest.raises(InputError, match="one maximum grade"):
        read_grade_sheet(MOODLE, saved(worksheet(11, maximum="")), "hw1", None)
    with pytest.raises(InputError, match="not Moodle's"):
        read_grade_sheet(MOODLE, saved(CANVAS), "hw1", None)


def test_rows_match_by_id_then_by_login_then_by_a_unique_name(saved):
    people = {
        "kept": Person(lms_id="101"),
        "one": Person(),
        "two": Person(),
        "103": Person("Other", "Person"),
        "named": Person(last="Sample Four"),
        "five": Person(lms_id="999"),
    }
    found = Roster(people, {}).students_of(read_roster(saved(CANVAS)))
    assert found == ["kept", "two", None, "named", None]


@pytest.mark.parametrize("unseen", ["\u200b", "\u200e", "\u00ad"])
def test_utf8_is_read_as_utf8_and_an_id_has_no_unseen_character(saved, unseen):
    assert [row.ids for row in read_roster(saved(f"id\nab{unseen}1\n"))] == [["ab1"]]


def test_a_long_cell_is_read(saved):
    assert read_roster(saved(f"id,notes\na,{'x' * 140_000}"))[0].ids == ["a"]


@pytest.mark.parametrize(
    ("header", "cells", "name", "teams"),
    [
        (
            "Namn,E-post,Läge,Grupp,Betyg,Max",
            "{name},{mail},Inlämnad,Lag 1,,10",
            "Sample 0",
            ["Lag 1"],
        ),
        ("Namn,E-post,Läge,Betyg,Max", "{name},{mail},Inlämnad -  - ,,10", "Sample 0", []),
        ("Läge,Grupp,Betyg,Max", "Inlämnad -  - ,Lag 1,,10", "", ["Lag 1"]),
        (
            "Namn,Läge,Grupp,Rättare,Betyg,Max,Steg",
            "{name},Klar - ,Lag 1,Lärare,,10,Ny",
            "Sample 0",
            ["Lag 1", "Lärare"],
        ),
    ],
)
def test_a_worksheets_names_and_groups_are_found_by_their_places(saved, header, cells, name, teams):
    lines = [f"Id,{header},Kan ändras,Ändrad (inlämning),Ändrad (betyg)"]
    for n in range(3):
        own = cells.format(name=f"Sample {n}", mail=f"s{n}@example.org")
        lines.append(f"Deltagare {n},{own},Ja,-,-")
    first = read_roster(saved("\n".join(lines)))[0]
    assert (first.name, first.teams) == (name, teams)


def test_each_system_has_the_name_of_its_file():
    assert [(name, lms.name) for name, lms in systems().items()] == [
        ("canvas",) * 2,
        ("moodle",) * 2,
    ]
