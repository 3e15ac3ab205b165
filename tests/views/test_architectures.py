"""Pictures, `explain` and the explorer for fixed architectures: ours, and other authors' too."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver.support.ui import Select

from relu_riddles.catalogue.pack import open_pack
from relu_riddles.common.errors import InputError
from relu_riddles.fixed.following import follow
from relu_riddles.fixed.inputs import examples
from relu_riddles.fixed.traces import graph_of
from relu_riddles.lab.explaining import explanation
from relu_riddles.views.explorer import play_page
from relu_riddles.views.fixed_scene import FixedScene, main_scene
from relu_riddles.views.pages import report_page
from relu_riddles.views.plots import fit_pictures
from relu_riddles.views.prompt import Shell
from support import graded
from support.architectures import filled, solution
from support.browser import (
    as_a_phone,
    copied_code,
    fits_the_window,
    forecast,
    found,
    named,
    press,
    type_into,
)
from support.explored import EVERY, explorer_page

pytestmark = pytest.mark.slow
OTHERS = open_pack(Path(__file__).with_name("other_architectures"))
FIXED = {r.id: (r, pack) for pack in (EVERY, OTHERS) for r in pack.riddles if r.is_fixed}
VERDICTS = {True: "right", False: "wrong", None: None}


def checked(name, source):
    riddle, pack = FIXED[name]
    return graded({riddle.filename: source}, name, hidden=False, pack=pack)


def at_random(name):
    riddle, draw = FIXED[name][0], np.random.default_rng(0).standard_normal
    numbers = {key: draw(shape).tolist() for key, shape in graph_of(riddle).tensors.items()}
    return checked(name, f"def {riddle.builder}():\n    return {numbers}")


def assert_judges_as_the_grader(browser, scene):
    inputs = [scene.given, *examples(scene.claim, 12)[::3]]
    script = """
        const page = document.querySelector("riddle-tensors"), { of } = page.input[0].constructor;
        const plain = ({ label, outputs, verdict }) => [label && `${label}`, outputs, verdict];
        const judged = (input) => page.claimOf(page.check).judged(page.graph, input.map(of));
        return arguments[0].map((input) => judged(input).map(plain))"""
    said = browser.execute_script(script, [list(map(str, np.ravel(own))) for own in inputs])
    for given, places in zip(inputs, said, strict=True):
        truth = follow(scene.graph, scene.weights, scene.claim, given)
        labels, outputs, verdicts = zip(*places, strict=True)
        assert np.allclose(np.ravel(outputs), truth.outputs.ravel(), rtol=1e-9, atol=1e-9)
        assert [label and float(label) for label in labels] == [
            None if label is None else float(label) for label in truth.expected
        ]
        assert list(verdicts) == [VERDICTS[right] for right in truth.right]


def weights_in(code, riddle):
    exec(code, names := {})
    numbers = names[riddle.builder]()
    assert {key: np.shape(own) for key, own in numbers.items()} == graph_of(riddle).tensors
    return {key: np.float32(own).ravel().tolist() for key, own in numbers.items()}


@pytest.mark.parametrize("name", sorted(FIXED.keys() - {"previous_token", "brackets"}))
def test_a_failure_is_drawn_explained_and_explored(opened, name):
    riddle, report = FIXED[name][0], at_random(name)
    scene = main_scene(riddle, report.attempts[name])
    typed = shlex.split(Shell().replay(riddle, scene.miss))[-1]
    assert "WRONG" in explanation(report, riddle, typed)
    assert explanation(report, riddle, scene.miss.input) == explanation(report, riddle, typed)
    assert all(key in explanation(report, riddle) for key in scene.graph.tensors)

    browser = opened(report_page(report, [riddle], Shell()))
    as_a_phone(browser)
    assert ("riddles hint" in found(browser, ".next").text) == bool(riddle.hints)
    assert found(browser, "img[alt^='Where accuracy']") and fits_the_window(browser)
    assert "wrong here" in found(browser, ".readout").text
    assert_judges_as_the_grader(browser, scene)
    assert [line["fails"] for line in forecast(browser).values()] == [True] * len(riddle.checks)
    assert weights_in(copied_code(browser), riddle) == scene.weights


@pytest.mark.parametrize(
    "offer", [o for o in EVERY.offers if o.riddle.is_fixed], ids=lambda o: o.riddle.id
)
def test_no_error_is_found_in_a_solution(opened, offer):
    riddle = offer.riddle
    weights = filled(riddle, solution(riddle)).weights
    scene = replace(FixedScene.of(riddle, None), weights=weights)
    browser = opened(explorer_page(scene))
    assert all("no error found" in line["text"] for line in forecast(browser).values())
    assert_judges_as_the_grader(browser, scene)


def test_a_matrix_is_set_kept_undone_and_copied(opened):
    browser = opened(play_page(FIXED["memory"][0]))
    assert "cannot test this: It is symmetric." in forecast(browser)["accuracy"]["text"]
    type_into(browser, "links.weight[0, 0]", "1/3")
    assert forecast(browser)["accuracy"]["fails"]
    for row, column in np.ndindex(3, 3):
        type_into(browser, f"links.weight[{row}, {column}]", "1/3")
    type_into(browser, "links.weight[1, 2]", "1/x")
    assert "so the number is still 1/3" in found(browser, ".complaint").text
    browser.refresh()
    said, report = forecast(browser), checked("memory", copied_code(browser))
    assert [check.status for check in report.checks] == ["passed", "failed"]
    assert not said["accuracy"]["fails"] and "at most 6 numbers" in said["sparse"]["text"]
    press(browser, "Undo")
    assert copied_code(browser).count("1 / 3") == 8


def test_tokens_are_changed_and_every_layer_can_be_watched(opened):
    browser = opened(play_page(FIXED["induction"][0]))
    assert "output 0 ties with output 1" in found(browser, ".readout").text
    for _ in range(6):
        press(browser, "Shorter")
    first, second = browser.find_elements("css selector", ".sequence button")
    while first.text != second.text:
        first.click()
    assert f"output {first.text} must win: wrong here" in found(browser, ".readout").text
    assert found(browser, "[data-name='h1.attention']").text.count(".5") == 2
    Select(named(browser, "Show")).select_by_index(1)
    type_into(browser, "pos.weight[1, 5]", "−7")
    assert "−7" in found(browser, "[data-name=pos]").text
    assert found(browser, "[data-name='h1.scores before the softmax']")


def test_explain_shows_the_scores_of_each_position():
    numbers = {"pos.weight": [[n, 0, 0, 0] for n in range(8)], "head.q.bias": [3, 0]}
    numbers["head.k.weight"] = [[1, 0, 0, 0], [0, 0, 0, 0]]
    report = checked("previous_token", f"def build_previous_token():\n    return {numbers}")
    said = " ".join(explanation(report, FIXED["previous_token"][0], (2, 3, 1)).split())
    assert "position token 0 1 2 0 2 - - - 1 3 0 3 - 2 1 0 3 6 head.attention" in said
    assert said.endswith("Position 2: output 0 ties with output 1; output 3 must win: WRONG")


def test_an_input_that_no_check_has_is_refused_with_the_right_form():
    with pytest.raises(InputError, match="2 to 3 of these tokens: no yes"):
        explanation(at_random("majority"), FIXED["majority"][0], "yes maybe")


@pytest.mark.parametrize("name", ["brackets", "majority", "memory", "adder"])
def test_a_target_is_drawn_without_a_network(name):
    assert len(fit_pictures(FixedScene.of(FIXED[name][0], None))) == 1


def test_numbers_that_overflow_are_still_shown(opened):
    riddle = FIXED["previous_token"][0]
    huge = {key: np.full(shape, 3e38).tolist() for key, shape in graph_of(riddle).tensors.items()}
    report = checked(riddle.id, f"def {riddle.builder}():\n    return {huge}")
    assert "WRONG" in explanation(report, riddle, "0 1")
    assert forecast(opened(report_page(report, [riddle], Shell())))["accuracy"]["fails"]


def test_a_free_form_output_that_must_win_is_judged_alike_everywhere(opened):
    riddle = OTHERS.riddle("larger")
    source = "from torch import nn\ndef build_larger():\n    return nn.Identity()"
    report = graded({riddle.filename: source}, riddle.id, hidden=False, pack=OTHERS)
    scene = main_scene(riddle, report.attempts[riddle.id])
    assert [scene.is_wrong_at(point) for point in [(1, 2), (2, 1), (2, 2)]] == [False, False, True]
    assert ["WRONG" in explanation(report, riddle, at) for at in ("1,2", "2,2")] == [False, True]
    browser = opened(report_page(report, [riddle], Shell()))
    assert "expected the largest output: wrong here" in found(browser, ".readout").text
    type_into(browser, "bias, as a number", "1/2")
    assert not forecast(browser)["accuracy"]["fails"]
