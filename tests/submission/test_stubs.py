"""A builder is a stub only if its text is the hand-out's. Any other shows its error, or counts."""

import json
import zipfile

import nbformat
import pytest
from nbgrader.utils import compute_checksum

from relu_riddles.catalogue.generating import variants_from
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.question import HEADING, Question
from relu_riddles.model.settings import Limits, Settings
from relu_riddles.model.stub import STUB_LINE
from relu_riddles.packs.handout import Handout
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.files import Submission
from relu_riddles.submission.written import written_answer
from support import PACK, ROOT, STUBS, encoded, graded, min_answer, notebook
from support.saved_work import BLANK_NOTEBOOK, MIN, WRONG_MIN, filled_in

STUB = STUBS["min.py"]
HEAD = STUB.partition(f"    {STUB_LINE}")[0]
NEXT = HEAD.count("\n") + 1  # the number of the line that follows HEAD
NET = min_answer().partition("def build_min")[0]


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> upstream/main\n"


def test_every_riddles_hand_out_is_not_attempted():
    pack = PACK.choose(offer.riddle.id for offer in PACK.on_offer)
    handout = Handout(pack.riddles, Settings(), variants=variants_from(pack, seed=None))
    for stubs in (True, False):
        files = encoded(handout.files(stubs=stubs, notebook=not stubs))
        code = SubmittedCode(Submission(files), pack.riddles, Limits())
        for riddle in pack.riddles:
            search = code.search(riddle)
            assert not search.attempts and "still the stub" in search.doubt.cause, riddle.id


def released_with(line):
    """The notebook as nbgrader releases it for a course whose `code_stub` is this line."""
    book = nbformat.reads(BLANK_NOTEBOOK.replace(STUB_LINE, line), 4)
    for cell in book.cells:
        if "nbgrader" in cell.metadata:
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return nbformat.writes(book)


@pytest.mark.parametrize(
    "files",
    [
        {"min.py": STUB.replace("    ", "\t").replace("\n", " \r\n")},
        {"min.py": f"{STUB}\nprint('below it')\n"},
        {"riddles.ipynb": released_with("pass  # to do")},
        {"a.py": STUB.replace(STUB_LINE, "# YOUR CODE HERE\n    raise NotImplementedError()")},
        {"min.py": "from parts import build_min", "parts.py": STUB},
        {"min.py": STUB, "riddles.ipynb": notebook("from min import build_min")},
        {"min.py": STUB, "a.md": f"```python\n{STUB}```"},
    ],
    ids=[
        "spacing",
        "code below",
        "a course's own",
        "nbgrader's",
        "imported",
        "by a notebook",
        "in a text",
    ],
)
def test_the_hand_outs_text_is_not_attempted(files):
    report = graded(files, "min")
    assert ({check.status for check in report.checks}, report.attention) == ({"not_attempted"}, [])


@pytest.mark.parametrize(
    "course", sorted(ROOT.glob("tests/releases/*/course.zip")), ids=lambda p: p.parent.name
)
def test_what_earlier_releases_handed_out_is_not_attempted(course):
    with zipfile.ZipFile(course) as stored:
        names = [n for n in stored.namelist() if "release/" in n and n.endswith((".py", ".ipynb"))]
        report = graded({name: stored.read(name) for name in names})
    assert {check.status for check in report.checks} == {"not_attempted"}
    assert any("still the stub" in check.message for check in report.checks)


@pytest.mark.parametrize("saved", ["min.py", "riddles.ipynb"])
@pytest.mark.parametrize(
    ("source", "words", "attention"),
    [
        (f"{HEAD}net = 1\nreturn net", f"line {NEXT + 1}: SyntaxError: 'return' outside", True),
        (f"{STUB}net = 1\nreturn net", f"line {NEXT + 2}: SyntaxError: 'return' outside", True),
        ("def build_min():\nnet = 1\nreturn net", "line 1: IndentationError", True),
        (f"{HEAD}    net = (1\n    return net", f"line {NEXT}: SyntaxError", True),
        ("@nope\ndef build_min(): return 1", "line 1: NameError", True),
        (f"{STUB}    return 1", f"line {NEXT}: The builder still raises", False),
        (f"{HEAD}    # return net\n    {STUB_LINE}", f"line {NEXT + 1}: The builder still", False),
        (f"{HEAD}    pass", "returned nothing", False),
    ],
    ids=["indent", "below the stub", "no body", "bracket", "decorator", "raise", "comment", "pass"],
)
def test_any_other_text_shows_its_error(saved, source, words, attention):
    report = graded({saved: source if saved == "min.py" else notebook(source)}, "min")
    check = report.checks[0]
    assert (check.status, bool(report.attention)) == ("failed", attention)
    assert words in check.message and not any(words in note for note in report.notes)


def test_a_cell_that_is_changed_after_its_release_is_no_stub():
    changed = released_with("pass").replace("    pass", "    return 1")
    assert graded({"riddles.ipynb": changed}, "min").checks[0].status == "failed"


def test_a_draft_that_cannot_be_loaded_casts_no_doubt_on_earned_points():
    two_neurons = min_answer("(a + b - (a - b).relu() - (b - a).relu()) / 2")
    report = graded({"min.py": two_neurons, "draft.py": "def build_min(:"}, "min")
    assert (report.score, report.attention) == (25, [])


def in_the_json(ours, theirs):
    """Two versions of a notebook, with a conflict wherever their lines differ."""
    texts = (filled_in(BLANK_NOTEBOOK, {"min.py": source}) for source in (ours, theirs))
    lines = (json.dumps(json.loads(text), indent=1).split("\n") for text in texts)
    return "\n".join(a if a == b else conflict(a, b) for a, b in zip(*lines, strict=True))


@pytest.mark.parametrize(
    "files",
    [
        {"min.py": NET + HEAD + conflict("    return Net()", f"    {STUB_LINE}")},
        {"min.py": conflict(MIN, WRONG_MIN).replace("\n", "\r\n")},
        {"min.py": conflict(f"{WRONG_MIN}\n||||||| base\n{STUB}", MIN)},
        {"riddles.ipynb": in_the_json(WRONG_MIN, MIN)},
        {"riddles.ipynb": notebook(conflict(MIN, WRONG_MIN))},
    ],
    ids=["in the builder", "whole", "with its base", "in a notebook", "in a cell"],
)
def test_the_better_side_of_a_merge_conflict_counts(files):
    report = graded(files, "min")
    assert report.score == 30 and "has a git merge conflict from line" in " ".join(report.notes)


@pytest.mark.parametrize(
    "files",
    [
        {"min.py": conflict(WRONG_MIN, STUB)},
        {"riddles.ipynb": conflict(notebook(MIN)[:-1], "{")},
    ],
)
def test_a_conflict_with_no_side_that_earns_points_asks_for_attention(files):
    assert "merge conflict from line 1" in graded(files, "min").attention[0]


def test_a_written_answer_is_found_on_either_side_of_a_conflict():
    name, question = CheckId("min.why"), Question("why", 2, "Why?")
    sides = (json.dumps(f"{HEADING.format(name)}\n\n{text}") for text in ("", "Because."))
    text = f'{{"cells": [{{"cell_type": "markdown", "source":\n{conflict(*sides)}}}]}}'
    assert written_answer(name, question, 2, {"a.ipynb": text.encode()}, "").text == "Because."
