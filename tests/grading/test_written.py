"""A written answer is found wherever the student has put it, and gives no points by itself."""

import json

import pytest

from relu_riddles.catalogue.pack import Pack
from relu_riddles.lms import gradescope
from relu_riddles.model.question import PLACEHOLDER
from relu_riddles.model.settings import Limits, Settings
from relu_riddles.packs.handout import Handout
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.files import Submission
from support import CLASSIC, PACK, SOLVED, encoded, graded, min_answer, write

QUESTIONS = """
from dataclasses import replace
from relu_riddles.authoring import Question
asked = [Question("why", 3, "Why is *one* neuron enough?"), Question("how", 2, "And for three?")]
RIDDLE = replace(RIDDLE, questions=asked)
"""
ANSWER = "There is one crease. <b>Größe</b> & $x$"


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    definition = PACK.offer("min").definition.read_text() + QUESTIONS
    files = {"exercises/definitions/min.py": definition, "solutions/min.py": SOLVED["min.py"]}
    return Pack(write(tmp_path_factory.mktemp("pack"), files))


@pytest.fixture(scope="module")
def handout(pack):
    return Handout(pack.riddles, Settings()).files(stubs=True, notebook=True)


def answers(pack, files):
    code = SubmittedCode(Submission(encoded(files)), pack.riddles, Limits())
    return list(code.written_answers(pack.riddles[0], Settings()))


def edited(handout, change):
    notebook = json.loads(handout["riddles.ipynb"])
    cells = notebook["cells"]
    change(cells, next(n for n, cell in enumerate(cells) if cell["id"] == "min-why"))
    return handout | {"riddles.ipynb": json.dumps(notebook)}


def text_cell(source=ANSWER, kind="markdown"):
    return {"cell_type": kind, "metadata": {}, "source": source}


def without_metadata(cells, at):
    cells[at]["source"] = ANSWER
    for cell in cells:
        cell["metadata"] = {}


IN_THE_NOTEBOOK = {
    "its cell": lambda cells, at: cells[at].update(source=ANSWER),
    "under the placeholder": lambda cells, at: cells[at]["source"].append(f"\n{ANSWER}"),
    "turned into code": lambda cells, at: cells[at].update(source=ANSWER, cell_type="code"),
    "a new cell": lambda cells, at: cells.insert(at + 1, text_cell()),
    "in place of its cell": lambda cells, at: cells.__setitem__(at, text_cell(kind="raw")),
    "the question's cell": lambda cells, at: cells[at - 1]["source"].append(f"\n\n{ANSWER}"),
    "no metadata": without_metadata,
    "writefile": lambda cells, at: cells.append(
        text_cell(f"%%writefile min.why.md\n{ANSWER}", "code")
    ),
}


def test_the_hand_out_has_empty_answers(pack, handout):
    assert [(a.id, a.max_score, a.is_empty) for a in answers(pack, handout)] == [
        ("min.why", 3, True),
        ("min.how", 2, True),
    ]
    assert "(35 points)" in handout["RIDDLES.md"] and "`min.why.md`" in handout["RIDDLES.md"]


@pytest.mark.parametrize("way", IN_THE_NOTEBOOK)
def test_an_answer_in_the_notebook(pack, handout, way):
    files = edited(handout, IN_THE_NOTEBOOK[way])
    if way == "writefile":
        del files["min.why.md"]
    assert [answer.text for answer in answers(pack, files)] == [ANSWER, ""]


@pytest.mark.parametrize(
    "name", ["min.why.md", "hw/Min.Why.md.txt", "min.why-1.md", "min.why (2).md"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_answer_in_its_file(pack, handout, name, encoding):
    text = handout["min.why.md"].replace(PLACEHOLDER, ANSWER).replace("\n", "\r\n")
    why, how = answers(pack, handout | {name: text.encode(encoding)})
    assert (why.text, why.doubt, how.is_empty) == (ANSWER, "", True)


def test_two_different_answers_are_both_shown(pack, handout):
    files = edited(handout, IN_THE_NOTEBOOK["its cell"]) | {"min.why.md": "Another."}
    text = answers(pack, files)[0].text
    assert "From min.why.md:\n\nAnother." in text and f"From riddles.ipynb:\n\n{ANSWER}" in text


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("riddles.ipynb", b'{"cells": [', "riddles.ipynb is cut off"),
        ("min.why.md", ANSWER.encode("utf-16"), "not in UTF-8"),
        ("min.why.md", ANSWER.encode("cp1252"), "not in UTF-8"),
    ],
)
def test_an_answer_that_cannot_be_read_is_not_empty(pack, handout, name, data, words):
    why = answers(pack, handout | {name: data})[0]
    assert not why.is_empty and words in why.doubt


def test_a_report_names_each_question_and_leaves_its_points_to_a_person(pack):
    report = graded({"min.py": SOLVED["min.py"], "min.why.md": ANSWER}, pack=pack)
    assert (report.score, report.max_score, report.attention) == (30, 30, [])
    assert report.published()["written"][0] == {"id": "min.why", "max_score": 3, "text": ANSWER}
    results = gradescope.results(report)
    assert sum(test["max_score"] for test in results["tests"]) == 30
    assert "min.why (3 points) is marked by a person" in results["output"]
    assert "min.how (2 points) has no answer" in results["output"]


def test_only_proved_answers_are_ranked_and_only_if_that_is_asked_for():
    report = graded(CLASSIC)
    assert report.sizes == {"min": 2}  # it is over one budget, and the others are wrong somewhere
    assert "leaderboard" not in gradescope.results(report)
    assert gradescope.results(report, ranked=PACK.riddles)["leaderboard"] == [
        {"name": "min (neurons)", "value": 2, "order": "asc"}
    ]
    assert graded(SOLVED).sizes == {"less_than": 1, "min": 1, "is_even": 4}
    assert graded({"min.py": min_answer("a")}).sizes == {}
