"""Written answers, which a person marks, and a network of one's own."""

import nbformat
import pytest

from support import ROOT, run, write
from support.courses import (
    by_hand,
    collect,
    enrol,
    exported,
    feedback,
    finals,
    grade,
    hand_in,
    in_course,
    pack_with_a_question,
    report,
    take_in,
    worth,
)
from support.lms import CANVAS, canvas_download, export, uploads

pytestmark = pytest.mark.slow
LATER = "2027-01-02 12:00:00.000000 UTC"


def test_a_written_answer_waits_for_its_mark_and_keeps_it_while_it_is_the_same(course, tmp_path):
    enrol(course, CANVAS)
    collect(course, "one", worth(30) | {"min.why.md": "A <b>crease</b>."})
    collect(course, "two", worth(30) | {"min.why.md": "It bends."})
    collect(course, "three", worth(30))
    grade(course)
    assert "34 points" in in_course(course, "init", "--pack", pack_with_a_question(tmp_path))
    assert "one: The answer to min.why is not marked yet" in grade(course).stdout
    assert "Exported 1 grade" in export(course, "canvas", CANVAS, "--column", "hw1")
    assert [exported(course)["one"], report(course)["three"]["min.why"]] == [None, "0"]

    for student in ("one", "two"):
        by_hand(course, student, min_why=3)
    collect(course, "one", worth(25), LATER)
    collect(course, "two", {"min.why.md": "It bends once."}, LATER)
    assert "two: The manual score 3 for min.why" in grade(course, "--force").stdout
    export(course, "canvas", CANVAS, "--column", "hw1")
    assert [(row[3], row[-1]) for row in uploads(course)[0][2:]] == [
        ("one", "16.47"),
        ("three", "17.65"),
    ]
    page = feedback(course, "one")
    assert all(words in page for words in ("28 of 34", "A &lt;b&gt;crease", "Why is one neuron"))


def test_an_essay_cell_in_the_source_is_refused_and_stays(course):
    path = course / "source/riddles/riddles.ipynb"
    source, cell = nbformat.read(path, 4), nbformat.v4.new_markdown_cell("Explain.")
    cell.metadata.nbgrader = {"grade": True, "solution": True, "grade_id": "essay", "points": 3}
    source.cells.append(cell)
    nbformat.write(source, path)
    generating = run("nbgrader", "generate_assignment", "riddles", "--force", cwd=course, status=1)
    for said in (generating.stderr, in_course(course, "init", status=2)):
        assert "'essay'" in said and "Question(" in said
    assert nbformat.read(path, 4) == source


def test_the_network_of_an_id_that_is_not_ones_own_counts_and_asks_for_attention(course):
    in_course(course, "init", "--riddle", "needle")
    enrol(course, CANVAS)
    source = (ROOT / "library/solutions/needle.py").read_text()

    def answer(student):
        return {"needle.py": source.replace('"sample"', repr(student))}

    hand_in(course, "one", answer(" ONE"), "2027-01-01 12:00")
    hand_in(course, "two", answer("one"), "2027-01-01 12:00")
    run("nbgrader", "collect", "riddles", cwd=course)
    take_in(
        course, canvas_download({"three_103_9001": answer("s-3"), "four_104_9002": answer("4")})
    )
    grade(course)
    rows = report(course)
    assert {s for s, row in rows.items() if row["attention"]} == {"two", "four"}
    assert {rows[s]["score"] for s in ("one", "two", "three", "four")} == {rows["one"]["max_score"]}

    given = (course / "release/riddles/needle.given").read_text()
    write(course / "source/riddles", {"needle.given": given[:-8]})
    assert set(finals(course).values()) == {None}
