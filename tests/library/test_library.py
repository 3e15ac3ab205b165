"""The riddles of the library, on model-written answers of many kinds."""

import json
import re
from functools import cache

import pytest

from relu_riddles.lab.explaining import explanation
from relu_riddles.model.settings import Settings
from relu_riddles.packs.handout import Handout
from relu_riddles.packs.verify import solutions
from relu_riddles.views.pages import report_page
from relu_riddles.views.prompt import Shell
from support import PACK, ROOT, graded, run
from support.library import ANSWERS, LIBRARY, Answer

pytestmark = pytest.mark.slow


@cache
def report_on(answer):
    return graded(answer.files, answer.riddle, pack=LIBRARY)


def named(name):
    return next(answer for answer in ANSWERS if answer.name == name)


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda answer: f"{answer.riddle}, {answer.name}")
def test_each_pass_is_proved_and_each_wrong_network_has_its_input(answer):
    for check in report_on(answer).checks:
        name = check.id.partition(".")[2]
        if name in answer.passes:
            assert (check.status, check.evidence) == ("passed", "proved"), check.message
        elif name == "budget":
            assert check.status in ("failed", "blocked")
        else:
            assert (check.status, check.evidence) == ("failed", "refuted"), check.message


@pytest.mark.parametrize("name", ["the fortieth bit", "forty ones"])
def test_a_cell_is_refuted_by_its_shortest_failing_sequence(name):
    (check, _) = report_on(named(name)).published()["checks"]
    assert len(json.loads(json.dumps(check))["counterexample"]["input"]) == 40


def test_the_one_wrong_input_among_a_million_is_found():
    shown = report_on(named("one input")).checks[-1].counterexample
    assert (shown.arguments, shown.input) == ({"k": 20}, [1, 0, 0, 1, 1] * 4)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer("distance", "", "", "return F.leaky_relu(x)"), "may add values, scale them by"),
        (Answer("bump", "", "", "return x.sigmoid()"), "`sigmoid` is not allowed"),
        (Answer("zigzag", "", "", "return 1.0 * (x > 1)"), "`>` (gt) is not allowed"),
        (Answer("in_triangle", "", "", "return x.relu()[:, 0]"), "take steps such as"),
        (Answer("sort_two", "", "", "return x[:, 0], x[:, 1]"), "torch.stack([first, second]"),
        (Answer("sort_two", "", "", "return x[:, 0]"), "must be (3, 2)."),
        (Answer("add_bits", "", "", "return x[:, 0], s"), "`initial_state` is missing"),
        (Answer("add_bits", "", "", "return x[:, 0]", state="[0.0]"), "output, new_state"),
        (Answer("add_bits", "", "", "return x[:, 0], s", state="[[0.0]]"), "must be 1-D"),
        (Answer("add_bits", "", "", "return x[:, 0], s", state="[0.0] * 17"), "limit is 16"),
        (Answer("add_bits", "", "", "return x[:, 0], x", state="[0.0]"), "has 1 number, so"),
    ],
)
def test_a_part_that_the_riddle_lacks_or_a_wrong_shape_is_named(answer, words):
    (check,) = graded(answer.files, f"{answer.riddle}.accuracy", pack=LIBRARY).checks
    assert words in check.message


def test_the_solutions_and_near_misses_earn_what_they_declare():
    said = run("riddles", "verify", "--pack", ROOT / "library").stdout
    for riddle in LIBRARY.riddles:
        assert len(re.findall(f"ok +near miss {riddle.id}/", said)) >= 2
        assert len(riddle.hints) == 3 and riddle.takeaway and (riddle.mistakes or riddle.given)


def test_each_riddle_has_pictures_and_reads_back():
    report = graded(solutions(LIBRARY).files, hidden=False, pack=LIBRARY)
    assert (report.score, report.notes) == (230, [])
    sections = report_page(report, LIBRARY.riddles, Shell()).split("<h2>")[1:]
    for riddle, section in zip(LIBRARY.riddles, sections, strict=True):
        assert section.count("<img") >= (1 if riddle.is_fixed or riddle.given else 2)
    assert explanation(report, LIBRARY.riddle("add_bits")).splitlines()[:4] == [
        "state starts at 0",
        "h1 = step(a + b + state − 2 ≥ 0)",
        "output = a + b + state − 2·h1",
        "new state = h1",
    ]
    assert "larger = b + h1" in explanation(report, LIBRARY.riddle("sort_two"))


@pytest.mark.parametrize(
    ("riddles", "parts"),
    [
        (["min", "is_even"], []),
        (["min", "sort_two"], ["Riddles with their own rules", "Several outputs"]),
        (["add_bits"], ["Riddles with their own rules", "Steps", "Cells"]),
    ],
)
def test_the_primer_teaches_only_the_parts_that_are_used(riddles, parts):
    text = Handout(PACK.choose(riddles).riddles, Settings()).files(True, False)["RIDDLES.md"]
    assert re.findall(r"(?m)^## ([A-Z].*)", text)[3:] == parts
