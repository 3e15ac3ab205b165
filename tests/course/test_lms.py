"""What Canvas and Moodle would misread, drop or give to the wrong student."""

import pytest

from support.courses import enrol, finals, grade, report, submit_zip, take_in, worth
from support.lms import (
    CANVAS,
    GERMAN,
    canvas_download,
    export,
    moodle_download,
    moodle_sheet,
    uploads,
)

pytestmark = pytest.mark.slow
NO_GROUP = "Not a member of any group, so unable to make submissions."


def grades(course, column):
    return {row[1]: row[column] for row in uploads(course)[0][1:]}


def test_a_row_that_canvas_would_drop_is_listed_and_uploads_under_two_names_are_too(course):
    sheet = CANVAS.replace("two,A,8.00,", "two,A,8.00,N/A")
    enrol(course, sheet)
    enrol(course, "id,group\nthree,Team\nfour,Team")
    leads = ["one_101_1", "two_102_2", "three_103_3", "four_104_4"]
    take_in(course, canvas_download(dict.fromkeys(leads, worth(30))))
    grade(course)
    said = export(course, "canvas", sheet, "--column", "hw1")
    assert "Exported 3 grades and 2 feedback files" in said and "Two, Zoë N/A in Canvas" in said
    assert said.count("different uploads under their own names") == 2
    assert set(uploads(course)[1]) == {"one_101_1_min.py", "four_104_4_min.py"}


@pytest.mark.parametrize("language", [{}, {"titles": GERMAN, "prefix": "Teilnehmer/in"}])
def test_a_cell_is_a_group_only_if_a_folder_has_its_name_and_feedback_goes_to_that(
    course, language
):
    cells = {"One": "R&D", "Two": "Team_B", "Three": "R&D", "Four": "Standard-Gruppe"}
    cells |= {"Five": "Standard-Gruppe", "Six": NO_GROUP, "Seven": NO_GROUP}
    rows = [(n, f"Sample {name}", {"group": cells[name]}) for n, name in enumerate(cells, 11)]
    enrol(course, sheet := moodle_sheet(*rows, **language))
    folders = {"Ramp;D_12": worth(30, "of R&D"), "Team B_13": worth(25, "of team b")}
    download = moodle_download(folders | {"Standard-Gruppe": worth(30)})
    said = take_in(course, download, submit_zip("six@example.org", worth(15)))
    assert "has 2 groups" in said and "students without a group" in said
    grade(course)
    assert "Sample Six No feedback file" in export(course, "moodle", sheet)
    assert grades(course, 5) == {
        f"Sample {name}": score
        for name, score in [("One", "30"), ("Two", "25"), ("Three", "30"), ("Six", "15")]
    }
    pages = {name.partition("_assign")[0]: page for name, page in uploads(course)[1].items()}
    assert {name: b"of team b" in page for name, page in pages.items()} == {
        "Ramp;D_12": False,
        "Team B_13": True,
    }


def test_a_groups_number_is_never_taken_for_a_participants(course):
    enrol(course, sheet := moodle_sheet((11, "Sample One", {}), (13, "Sample Li", {})))
    take_in(course, moodle_download({"Linjen_13": worth(30)}))
    assert "Nobody on the roster" in grade(course).stdout
    assert "Exported 0 grades" in export(course, "moodle", sheet)
    rows = [(11, "Sample One", {"group": "Linjen"}), (13, "Sample Li", {"group": "Kurvan"})]
    enrol(course, moodle_sheet(*rows), "--assignment", "riddles")
    assert finals(course) == {"one@example.org": 30, "li@example.org": None}
    enrol(course, sheet, "--assignment", "riddles")  # with no column of groups, there are none
    assert finals(course)["one@example.org"] is None


def test_late_work_drafts_zeros_locked_rows_and_foreign_dates_are_named(course):
    rows = [
        (11, "Sample One", {"status": "Submitted for grading - 3 days 2 hours late -  - "}),
        (12, "Sample Two", {"status": "Draft (not submitted) -  - "}),
        (13, "Sample Three", {"grade": "20.00"}),
    ]
    enrol(course, sheet := moodle_sheet(*rows))
    work = {"Sample One_11": worth(30), "Sample Two_12": worth(30), "Sample Three_13": worth(0)}
    take_in(course, moodle_download(work))
    grade(course)
    one, three, two = (row["attention"] for row in report(course).values())
    assert "2 hours late" in one and "Draft" in two and not three
    said = export(course, "moodle", sheet)
    assert "Sample Three Some versions of Moodle do not store a grade of 0" in said
    assert said.count("2 hours late") == 1 and "To upload grades a second time" in said

    def foreign(no):
        cells = [{"status": "Entwurf -  - "}, {"changeable": no}, {}]
        usual = {"status": "Abgegeben -  - ", "changeable": "Ja", "sent": "Montag, 1. Februar"}
        own = [(n, name, more) for (n, name, _), more in zip(rows, cells, strict=True)]
        return moodle_sheet(*own, titles=GERMAN, graded="Montag, 1. Februar", **usual)

    said = export(course, "moodle", foreign("Nein"))
    assert "Sample Two The grade is locked" in said and "on the first upload too" in said
    assert 'says "Entwurf"' in said and set(grades(course, 4)) == {"Sample One", "Sample Three"}
    assert "If 'nope' says that the grade is locked" in export(course, "moodle", foreign("Nope"))
