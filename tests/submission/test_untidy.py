"""Right answers keep their points however untidy they are, and none is passed over in silence."""

import json
import random
import re

import pytest

from support import SOLVED, STUBS, graded, min_answer, notebook, result, run, write
from support.courses import collect, exported, flagged, grade
from support.saved_work import BASIC, MIN, WRONG_MIN
from support.untidy import CODE, HIDING, SAVING, book, cell, spoiled, tarred, untidy


def said(report):
    return " ".join([*(check.message for check in report.checks), *report.notes])


@pytest.mark.parametrize("way", CODE)
@pytest.mark.parametrize("saving", ["files", "notebook"])
def test_untidy_code_costs_nothing(way, saving):
    sources = spoiled([way])
    assert sources["min.py"] != MIN
    report = graded(SAVING[saving](sources), "min")
    assert (report.score, report.attention) == (30, []), said(report)


@pytest.mark.parametrize("saving", SAVING)
def test_untidy_saving_costs_nothing(tmp_path, saving):
    report = graded(write(tmp_path, SAVING[saving](SOLVED)), *BASIC)
    assert report.all_passed, said(report)


@pytest.mark.parametrize("way", HIDING)
def test_an_answer_that_cannot_be_run_is_named_and_asks_for_attention(tmp_path, way):
    hide, place = HIDING[way]
    report = graded(write(tmp_path, STUBS | hide(MIN)))
    assert result(report, "min.accuracy").undecided
    assert re.search(place, " ".join(report.attention))
    if way not in ("7z", "cut-off tar"):
        assert result(report, "is_even.accuracy").status == "not_attempted"


@pytest.mark.slow
def test_the_self_check_the_grader_and_the_gradebook_agree_on_full_marks(course, tmp_path):
    rng = random.Random(0)
    students = {f"sample-{i}": untidy(rng, way) for i, way in enumerate(SAVING)}
    for work in students.values():
        files = write(tmp_path / work.ways[0], work.files)
        for hidden in (False, True):
            report = graded(files, *BASIC, hidden=hidden)
            assert report.all_passed and not report.attention, (work.ways, said(report))
    few = dict(list(students.items())[1::4])  # all checks, by the commands
    folders = [collect(course, student, work.files) for student, work in few.items()]
    assert json.loads(run("riddles", "grade", folders[0], "--json").stdout)["score"] == 100
    grade(course)
    assert (exported(course), flagged(course)) == (dict.fromkeys(few, 100), set())


def test_the_instructor_is_told_a_cause_once():
    (reason,) = graded({"min.py": "def build_min(:"}, "min").attention
    assert reason.count("min.py, line 1: SyntaxError") == reason.count("build_min") == 1


def test_the_untouched_hand_out_has_no_trace_of_an_attempt(tmp_path):
    run("riddles", "init", tmp_path, "--notebook")
    content = (tmp_path / "riddles.ipynb").read_text()
    write(tmp_path, {"as text.ipynb": content.replace('"code"', '"raw"'), "data.csv": "1"})
    assert {check.status for check in graded(tmp_path).checks} == {"not_attempted"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("1 / 0", "min.py, line 10: ZeroDivisionError"),
        ("while True: pass", "min.py, line 10: Your code was still running"),
        ("import time; time.sleep(99)", "min.py, line 10: Your code was sleeping"),
        ("import os; os._exit(1)", "min.py, line 10: Your code ended its own process"),
        ("!pip list", "min.py, line 10: only Jupyter"),
    ],
)
def test_a_statement_that_is_left_out_is_named(line, note):
    report = graded({"min.py": min_answer(top=line)}, "min", call_seconds=0.5)
    assert report.score == 30
    assert note in " ".join(report.notes)


@pytest.mark.parametrize(
    ("files", "score"),
    [
        ({"min.py": min_answer("a - K * (a - b).relu()", top="K = 5\nglobals().update(K=1)")}, 30),
        ({"min.py": min_answer(top="torch.relu = torch.abs")}, 0),
        ({"min.py": MIN + WRONG_MIN}, 0),
        ({"min.py": f"from __future__ import annotations\n{min_answer(top='x: Nope = 1')}"}, 30),
        ({"min.py": "from nets import build_min", "nets.py": f"import nope\n{MIN}\n1 / 0"}, 30),
        (
            {
                "min.py": f"try:\n    import fast\nexcept ImportError:\n    fast = None\n"
                f"{min_answer(builder='assert fast is None')}",
                "fast.py": "import nope",
            },
            30,
        ),
        ({"min.py": min_answer(builder="assert False")}, 0),
    ],
)
def test_a_script_still_runs_from_top_to_bottom(files, score):
    assert graded(files, "min").score == score


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "cause"),
    [
        ("import nope as K", "line 10: ModuleNotFoundError"),
        ("1 / 0\nJ = [][0]\nK = J", "line 11: IndexError"),
        ("K = (1", "line 10: SyntaxError"),
        ("K = __import__('time').sleep(99)", "line 10: Your code was sleeping"),
    ],
)
def test_a_needed_statement_that_fails_is_the_cause(top, cause):
    report = graded({"min.py": min_answer("a * K", top=top)}, "min.accuracy", call_seconds=0.5)
    assert cause in report.checks[0].message


@pytest.mark.parametrize(
    "lines",
    [
        "top = x.max().item()\nprint(top)",
        "print(big := x.max().item() > 99)\nx = x + big",
        "seen = []\nprint(seen.append(x.max().item()))\nx = x + len(seen)",
        "if x.isnan().any(): print('odd')",
        "x = x + 0 * x.sin()",
        "assert (x := x.floor()) is not None",
    ],
)
def test_what_can_reach_the_output_is_judged_as_strictly(lines):
    body = lines.replace("\n", "\n        ")
    source = min_answer().replace("        a, b =", f"        {body}\n        a, b =")
    assert graded({"min.py": source}, "min").score == 0


def test_the_best_attempt_counts_whole_and_a_note_names_the_others():
    two_neurons = min_answer("(a + b - (a - b).relu() - (b - a).relu()) / 2")
    only_near = min_answer("a - (a - b).relu() + (a - 99).relu() * 0.5 + 0 * a.relu()")
    files = {"min.py": only_near, "riddles.ipynb": notebook(two_neurons, WRONG_MIN)}
    report = graded(files, "min")
    assert (report.score, report.attempts["min"].file) == (25, "riddles.ipynb")
    assert report.notes[0] == (
        "build_min was taken from riddles.ipynb, cell 1, as the best attempt counts. The one in "
        "min.py scores 10 of 30. The one in riddles.ipynb, cell 2 scores 0 of 30."
    )


def test_at_most_four_attempts_are_tried():
    wrong = [min_answer(f"a + {number}") for number in range(4)]
    assert graded({"riddles.ipynb": notebook(MIN, *wrong[:3])}, "min").score == 30
    report = graded({"riddles.ipynb": notebook(MIN, *wrong)}, "min")
    assert report.score == 0 and "cell 1 was not graded" in report.notes[0]

    files = {f"{number}.py": source for number, source in enumerate([*wrong, MIN])}
    assert "the one in 4.py was not tried" in graded(files, "min").attention[0]


def test_a_wrong_attempt_does_not_hide_one_that_cannot_be_run():
    report = graded(book([cell(MIN, "markdown")]) | {"min.py": WRONG_MIN}, "min")
    assert "cell 1" in report.attention[0]
    assert "expected" in report.checks[0].message
    assert not graded({"min.py": WRONG_MIN, "report.html": WRONG_MIN}, "min").attention


def test_a_builder_that_is_begun_is_not_called_not_attempted():
    begun = "def build_min():\n    layer = 1\n    raise NotImplementedError"
    check = graded({"min.py": begun}, "min").checks[0]
    assert check.status == "failed" and "min.py, line 3" in check.message


def test_typeset_signs_are_read_as_plain_ones_but_not_inside_strings():
    source = min_answer("a \u2212 torch.relu(a\xa0- b)", builder="word = 'it\u2019s'")
    assert graded({"min.py": source}, "min").score == 30


def test_a_tar_file_of_data_costs_nothing():
    data = tarred({f"{number}.txt": "" for number in range(300)})
    report = graded(SOLVED | {"data.tar.gz": data}, "min")
    assert report.score == 30 and "data.tar.gz was not opened" in report.notes[0]


def test_a_name_with_a_newline_stays_on_its_line(tmp_path):
    work = write(tmp_path / "a\nb\x1b[2J", {"x\nmin  30 of 30.py": WRONG_MIN, "y\r\n.py": ""})
    report = graded(work, "min")
    shown = [report.submission, report.attempts["min"].file, *report.notes, said(report)]
    assert not re.search("[\n\r\x1b]", "".join(shown))
