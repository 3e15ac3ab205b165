"""The explorer in a real browser. Its arithmetic, its words and its code are held to the grader."""

from fractions import Fraction

import numpy as np
import pytest
from msgspec.structs import replace as changed
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.ui import Select

from relu_riddles.views.explorer import play_page
from relu_riddles.views.scene import Scene
from support import IMPORTS, PACK, SOLVED, min_answer, near_miss, run
from support.browser import (
    as_a_phone,
    copied_code,
    forecast,
    found,
    named,
    press,
    type_into,
)
from support.explored import EVERY, explorer_page, self_checked, triangle

pytestmark = pytest.mark.slow
FREE_FORM = [offer for offer in EVERY.offers if not (offer.riddle.is_fixed or offer.riddle.given)]
REFUSED = ("remainder", "stacked_in_rows")
EXPLORER = "document.querySelector('riddle-explorer')"
MIN, TRIANGLE, ZIGZAG = map(EVERY.riddle, ["min", "in_triangle", "zigzag"])
BIAS = "bias, as a number"
SIDES = [("x", "width"), ("y", "height")]


def explorer_alone(riddle, report):
    attempt = report.attempts[riddle.id]
    scene = Scene.of(riddle, attempt.failing or attempt.basic)
    return scene, explorer_page(scene)


def assert_forecast_is(browser, report):
    said = forecast(browser)
    assert {check.id.name: check.status != "passed" for check in report.checks} == {
        name: line["fails"] for name, line in said.items() if "does not use" not in line["text"]
    }


def assert_scored_as_forecast(browser, riddle):
    report = self_checked(riddle, copied_code(browser))
    assert_forecast_is(browser, report)
    return report


def assert_computes_exactly(browser, circuit):
    """The page's sums are the circuit's, weight for weight, and so are its values."""
    network = browser.execute_script(f"return JSON.parse(JSON.stringify({EXPLORER}.network))")
    forms = [*(neuron.z for neuron in circuit.neurons), *circuit.heads]
    for form, node in zip(forms, network["neurons"] + network["heads"], strict=True):
        assert list(map(Fraction, node["sum"])) == list(
            map(form.coefficient, range(len(node["sum"])))
        )
    points = np.random.default_rng(0).integers(-40, 40, (50, circuit.inputs)) / 4
    script = f"""
        const {{ network }} = {EXPLORER}, {{ of }} = network.heads[0].sum[0].constructor;
        return arguments[0].map((point) => network.trace(point.map(of)).map(Number))"""
    traces = browser.execute_script(script, points.tolist())
    assert np.allclose(traces, circuit.trace(points).T, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("offer", FREE_FORM, ids=lambda offer: offer.riddle.id)
def test_the_page_computes_and_forecasts_as_the_grader_does(opened, offer):
    riddle = offer.riddle
    misses = sorted((offer.home.solutions / "near_misses" / riddle.id).glob("*.py"))
    for path in [offer.secrets[0], next(p for p in misses[::-1] if p.stem not in REFUSED)]:
        report = self_checked(riddle, path.read_text())
        scene, page = explorer_alone(riddle, report)
        browser = opened(page)
        assert_computes_exactly(browser, scene.reading)
        assert ("wrong here" in found(browser, ".readout").text) == bool(scene.miss)
        assert_forecast_is(browser, report)
        copy = assert_scored_as_forecast(browser, riddle).attempts[riddle.id].basic.circuit
        assert changed(copy, typed=None) == changed(scene.reading, typed=None)


def tab_to(browser, name):
    script = "const e = document.activeElement; return e.ariaLabel ?? e.textContent"
    for _ in range(80):
        if browser.execute_script(script) == name:
            return browser.switch_to.active_element
        ActionChains(browser, 0).send_keys(Keys.TAB).perform()
    raise AssertionError(f"Tab does not reach {name}")


def test_min_is_solved_from_a_blank_page_with_the_keyboard_alone(opened, tmp_path):
    run("riddles", "play", "min", "--html", tmp_path / "play.html")
    page = (tmp_path / "play.html").read_text("utf-8")
    assert not any(secret in page for secret in [*MIN.hints, MIN.takeaway, "crease"])
    browser = opened(page)
    assert assert_scored_as_forecast(browser, MIN).score == 0
    tab_to(browser, "a").send_keys(Keys.RIGHT * 7)
    tab_to(browser, "Add a neuron").send_keys(Keys.ENTER)
    tab_to(browser, "from b").send_keys(Keys.LEFT * 4)
    named(browser, "Change").send_keys(Keys.DOWN)
    tab_to(browser, "from a, as a number").send_keys("1")
    tab_to(browser, "from h1").send_keys(Keys.LEFT * 8)
    assert found(browser, "[data-name=h1] .value").text == "7"
    assert assert_scored_as_forecast(browser, MIN).score == 30

    tab_to(browser, "Add a neuron").send_keys(Keys.ENTER)
    assert assert_scored_as_forecast(browser, MIN).score == 0
    tab_to(browser, "Remove this neuron").send_keys(Keys.ENTER)
    tab_to(browser, "Copy as code").send_keys(Keys.ENTER)
    assert found(browser, "[role=status]", "op")
    assert assert_scored_as_forecast(browser, MIN).score == 30
    named(browser, "bias").send_keys(Keys.RIGHT)
    assert browser.find_element("css selector", "[role=status]").text == ""


@pytest.mark.parametrize("name", ["less_than", "sort_two", "in_triangle", "add_bits"])
def test_the_code_of_any_network_has_the_neurons_and_the_weights_of_the_page(opened, name):
    riddle = EVERY.riddle(name)
    browser = opened(play_page(riddle))
    if riddle.is_cell:
        press(browser, "More state")
    browser.execute_script(f"for (const _ of [1, 2, 3]) {EXPLORER}.network.addNeuron('relu')")
    browser.execute_script(f"""
        const page = {EXPLORER}, {{ neurons, heads, firstNeuron }} = page.network;
        const {{ of }} = heads[0].sum[0].constructor;
        neurons.forEach((neuron, n) => neuron.kind = page.scene.kinds[n] ?? "step >");
        neurons[0].sum[1] = of("-0.1234567890123456789");
        neurons[1].sum.fill(of(0));
        neurons[2].sum.splice(0, 2, of("-0.1"), of("22/7"));
        heads[0].sum[firstNeuron] = of(0);
        heads.at(-1).sum[0] = of("1000000000000000000001");
        page.redraw();""")
    circuit = assert_scored_as_forecast(browser, riddle).attempts[name].basic.circuit
    assert_computes_exactly(browser, circuit)


def test_a_drag_on_the_plot_moves_the_input(opened):
    browser = opened(play_page(PACK.riddle("less_than")))
    pointer = ActionChains(browser, 0).move_to_element_with_offset(
        found(browser, ".frame"), -100, 0
    )
    pointer.click().perform()
    assert float(found(browser, ".inputs .number").get_attribute("value")) < 0
    assert "expected 1: wrong here" in found(browser, ".readout").text


def test_work_outlasts_a_reload_a_double_click_and_a_second_tab(opened):
    browser = opened(play_page(ZIGZAG))
    blank = copied_code(browser)
    press(browser, "Add a neuron")
    press(browser, "Add a neuron")
    two = copied_code(browser)
    type_into(browser, BIAS, "-12.5")
    typed = copied_code(browser)
    browser.refresh()
    assert copied_code(browser) == typed != two

    remove = found(browser, "button", "Remove this neuron")
    ActionChains(browser, 0).double_click(remove).perform()
    assert "h1 =" in copied_code(browser) and "h2" not in copied_code(browser)
    press(browser, "Start again")
    assert copied_code(browser) == blank
    address = browser.current_url
    browser.get("about:blank")
    browser.back()
    press(browser, "Undo")
    press(browser, "Undo")
    assert copied_code(browser) == typed
    named(browser, BIAS).send_keys(Keys.CONTROL, "z")  # all the typing is one change
    assert copied_code(browser) == two
    press(browser, "Redo")

    first = browser.current_window_handle
    browser.switch_to.new_window("tab")
    browser.get(address)
    type_into(browser, BIAS, "77")
    other = copied_code(browser)
    browser.close()
    browser.switch_to.window(first)
    type_into(browser, BIAS, "5")
    press(browser, "Undo")
    assert copied_code(browser) == other


def test_a_page_that_cannot_keep_the_work_says_so(opened, tmp_path):
    (tmp_path / "play.html").write_text(play_page(ZIGZAG), "utf-8")
    browser = opened('<iframe sandbox="allow-scripts" src="play.html" width=900 height=900>')
    browser.switch_to.frame(0)
    press(browser, "Add a neuron")
    assert "cannot keep your work" in found(browser, ".notice").text
    press(browser, "Undo")
    assert "h1" not in copied_code(browser)
    browser.switch_to.default_content()


def test_a_number_is_read_as_typed_or_visibly_refused(opened):
    browser = opened(play_page(ZIGZAG))
    weight = f"return String({EXPLORER}.network.heads[0].sum[0])"
    read = {
        "1/3": "1/3",
        "1,5": "1.5",
        "−1": "-1",
        " -2e-1 ": "-0.2",
        ".5 / -4": "-0.125",
        "+7.": "7",
    }
    for text, value in read.items():
        type_into(browser, BIAS, text)
        assert browser.execute_script(weight) == value
    for text in ["", "1/0", "1,500", "1 2", "1/2/3", "2x", "1e31", "1e-40"]:
        named(browser, BIAS).send_keys(Keys.ENTER)
        type_into(browser, BIAS, text)
        assert browser.execute_script(weight) == "7"
        assert found(browser, ".complaint").text.endswith("so the number is still 7.")
    field = named(browser, BIAS)
    ActionChains(browser, 0).scroll_from_origin(ScrollOrigin(field, 0, 0), 0, 60).perform()
    field.send_keys(Keys.TAB)
    assert browser.execute_script(weight) == field.get_attribute("value") == "7"


@pytest.mark.parametrize("third", ["y / 3", "torch.tensor(1 / 3) * y"])
def test_a_right_third_is_copied_as_a_right_one_and_a_near_one_is_found_wrong(opened, third):
    browser = opened(explorer_alone(TRIANGLE, self_checked(TRIANGLE, triangle(third)))[1])
    assert assert_scored_as_forecast(browser, TRIANGLE).score == 10
    Select(named(browser, "Change")).select_by_visible_text("h3")
    type_into(browser, "from y, as a number", "-0.3333333")
    assert assert_scored_as_forecast(browser, TRIANGLE).score == 0
    assert "no longer the network that was graded" in found(browser, ".notice").text


def test_a_mean_of_steps_is_not_called_wrong(opened):
    riddle = EVERY.riddle("is_sorted")
    source = f"""{IMPORTS}
def build_is_sorted(k=4):
    class Net(nn.Module):
        def forward(self, x):
            return ((x[:, 1:] >= x[:, :-1]).float().mean(dim=1) >= 1).float()
    return Net()"""
    browser = opened(explorer_alone(riddle, self_checked(riddle, source))[1])
    assert "right here" in found(browser, ".readout").text
    assert assert_scored_as_forecast(browser, riddle).all_passed


def test_only_this_network_of_a_general_builder_is_judged(opened):
    riddle = PACK.riddle("is_even")
    report = self_checked(riddle, near_miss("is_even", "classic"), {"n": 2, "start": 0})
    browser = opened(explorer_alone(riddle, report)[1])
    assert_forecast_is(browser, report)
    assert "does not use" in forecast(browser)["accuracy"]["text"]
    assert "also tries other values" in forecast(browser)["generalization"]["text"]
    press(browser, "Copy as code")
    assert "Paste" not in found(browser, "[role=status]", "cannot replace a builder").text


def test_show_where_names_the_target_scrolls_to_it_and_is_undone(opened):
    browser = opened(explorer_alone(MIN, self_checked(MIN, SOLVED["min.py"]))[1])
    as_a_phone(browser)
    type_into(browser, BIAS, "0.01")
    before = found(browser, ".readout").text
    assert [line["fails"] for line in forecast(browser).values()] == [False, False, False, True]
    named(browser, "Show where, for generalization").click()
    assert Select(named(browser, "Check")).first_selected_option.text == "generalization"
    assert "wrong here" in found(browser, ".readout").text and is_in_sight(browser, ".fit")
    assert is_in_sight(browser, ".target")
    press(browser, "Undo")
    assert Select(named(browser, "Check")).first_selected_option.text == "accuracy"
    assert found(browser, ".readout").text == before


def is_in_sight(browser, selector):
    script = """
        const { top, bottom } = document.querySelector(arguments[0]).getBoundingClientRect();
        return top > -1 && bottom < innerHeight"""
    return browser.execute_script(script, selector)


def test_sixteen_neurons_are_readable_on_a_phone(opened):
    wide = "return nn.Sequential(nn.Linear(2, 16), nn.ReLU(), nn.Linear(16, 1))"
    browser = opened(explorer_alone(MIN, self_checked(MIN, min_answer(builder=wide)))[1])
    as_a_phone(browser)
    Select(named(browser, "Change")).select_by_visible_text("output")
    named(browser, "from h16").send_keys(Keys.RIGHT)
    assert is_in_sight(browser, ".fit") and is_in_sight(browser, "[aria-label='from h16']")
    boxes = browser.execute_script(
        "return [...document.querySelectorAll('.diagram text')].map((text) => text.getBBox())"
    )
    assert len(boxes) == 2 * 19 + 16
    for n, a in enumerate(boxes):
        for b in boxes[:n]:
            gaps = (max(p[at] - q[at] - q[size] for p, q in [(a, b), (b, a)]) for at, size in SIDES)
            assert max(gaps) > -1
