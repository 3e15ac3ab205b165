"""The explorer in a real browser. Its arithmetic and its forecasts are held against the grader."""

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from relu_riddles.views.explorer import SCRIPTS, explorer_data, play_page
from relu_riddles.views.html import render
from relu_riddles.views.pages import report_page
from relu_riddles.views.prompt import Shell
from relu_riddles.views.scene import Scene
from support import CLASSIC, PACK, SOLVED, graded, near_miss, run
from support.browser import as_a_phone, chromium, click, fits_the_window, found, in_the_dark

pytestmark = pytest.mark.slow
EVERY = PACK.choose(offer.riddle.id for offer in PACK.on_offer)
REFUSED = ("remainder", "stacked_in_rows")
EXPLORER = "document.querySelector('riddle-explorer')"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "page.html"

    def open_page(page):
        path.write_text(page, "utf-8")
        browser.get(path.as_uri())
        browser.execute_script(
            "for (const d of document.querySelectorAll('details')) d.open = true"
        )
        return browser

    with chromium() as browser:
        yield open_page
        assert not browser.get_log("browser")


def self_checked(riddle, source):
    return graded({riddle.filename: source}, riddle.id, hidden=False, pack=EVERY)


def explorer_alone(riddle, source):
    """The explorer of a report, without the pictures, which take long to draw."""
    attempt = self_checked(riddle, source).attempts[riddle.id]
    exhibit = attempt.failing or attempt.basic
    scene = explorer_data(Scene.of(riddle, exhibit), in_notebook=False)
    return exhibit, render("play.html", SCRIPTS, title="", inline=False, riddle=riddle, scene=scene)


def assert_scored_as_forecast(browser, riddle):
    found(browser, ".forecast:not([aria-busy]) li")
    forecast = [
        li.get_attribute("class") == "passes" for li in browser.find_elements("css selector", "li")
    ]
    report = self_checked(riddle, found(browser, ".code").text)
    assert [check.status == "passed" for check in report.checks] == forecast
    return report


@pytest.mark.parametrize("offer", EVERY.offers, ids=lambda offer: offer.riddle.id)
def test_the_page_computes_and_forecasts_as_the_grader_does(opened, offer):
    riddle, random = offer.riddle, np.random.default_rng(0)
    misses = sorted((offer.home.solutions / "near_misses" / riddle.id).glob("*.py"))
    for path in [offer.secrets[0], next(p for p in misses[::-1] if p.stem not in REFUSED)]:
        exhibit, page = explorer_alone(riddle, path.read_text())
        browser, circuit = opened(page), exhibit.circuit.unfolded
        points = random.integers(-40, 40, (50, circuit.inputs)) / 4
        script = f"return arguments[0].map((point) => {EXPLORER}.network.trace(point))"
        traces = browser.execute_script(script, points.tolist())
        assert np.allclose(traces, circuit.trace(points).T, rtol=1e-9, atol=1e-9)
        assert ("wrong here" in found(browser, ".readout").text) == bool(exhibit.counterexample)
        copied = assert_scored_as_forecast(browser, riddle)
        assert copied.checks[0].neurons in (None, circuit.neuron_count)


def tab_to(browser, name):
    for _ in range(80):
        focused = browser.switch_to.active_element
        if name == (focused.get_attribute("aria-label") or focused.text):
            return focused
        ActionChains(browser).send_keys(Keys.TAB).perform()
    raise AssertionError(f"Tab does not reach {name}")


def test_min_is_solved_from_a_blank_page_with_the_keyboard_alone(opened, tmp_path):
    riddle = PACK.riddle("min")
    run("riddles", "play", "min", "--html", tmp_path / "play.html")
    page = (tmp_path / "play.html").read_text("utf-8")
    assert not any(secret in page for secret in [*riddle.hints, riddle.takeaway, "crease"])
    browser = opened(page)
    assert assert_scored_as_forecast(browser, riddle).score == 0
    tab_to(browser, "Add a neuron").send_keys(Keys.ENTER)
    tab_to(browser, "from b").send_keys(Keys.LEFT * 4)
    tab_to(browser, "Change").send_keys(Keys.DOWN)
    tab_to(browser, "from a, as a number").send_keys("1")
    tab_to(browser, "from h1").send_keys(Keys.LEFT * 8)
    tab_to(browser, "a").send_keys(Keys.RIGHT * 7)
    assert found(browser, "[data-name=h1] .value").text == "7"
    assert assert_scored_as_forecast(browser, riddle).score == 30

    tab_to(browser, "Add a neuron").send_keys(Keys.ENTER)
    assert assert_scored_as_forecast(browser, riddle).score == 0
    tab_to(browser, "Remove this neuron").send_keys(Keys.ENTER)
    tab_to(browser, "Copy as code").send_keys(Keys.ENTER)
    assert (
        found(browser, "[role=status]", "op")
        and assert_scored_as_forecast(browser, riddle).score == 30
    )


@pytest.mark.parametrize("name", ["less_than", "sort_two", "in_triangle", "add_bits"])
def test_the_code_of_any_network_has_the_neurons_and_the_outputs_of_the_page(opened, name):
    riddle = EVERY.riddle(name)
    browser = opened(play_page(riddle))
    for text in ["Add a neuron"] * 3 + ["More state"] * riddle.is_cell:
        click(browser, "button", text)
    browser.execute_script(f"""
        const page = {EXPLORER};
        page.network.neurons.forEach((neuron, n) => neuron.kind = page.scene.kinds[n] ?? "step >");
        page.network.neurons[1].sum.fill(0);
        page.network.neurons[2].sum[0] = -0.1;
        page.network.heads[0].sum[page.network.firstNeuron] = 0;
        page.network.heads.at(-1).sum[0] = 1e21;
        page.draw();""")
    circuit = assert_scored_as_forecast(browser, riddle).attempts[name].basic.circuit
    point = [0.5] * circuit.inputs
    trace = browser.execute_script(f"return {EXPLORER}.network.trace(arguments[0])", point)
    assert np.allclose(trace, circuit.trace([point])[:, 0])


def test_a_drag_on_the_plot_moves_the_input(opened):
    browser = opened(play_page(PACK.riddle("less_than")))
    ActionChains(browser).move_to_element_with_offset(
        found(browser, ".frame"), -100, 0
    ).click().perform()
    assert float(found(browser, ".inputs [type=number]").get_attribute("value")) < 0
    assert "expected 1: wrong here" in found(browser, ".readout").text


def test_pages_fit_a_phone_and_follow_its_theme(browser, tmp_path):
    files = CLASSIC | {
        "min.py": SOLVED["min.py"],
        "less_than.py": near_miss("less_than", "fixed_threshold"),
    }
    report, training = tmp_path / "report.html", tmp_path / "train.html"
    report.write_text(report_page(graded(files, hidden=False), PACK.riddles, Shell()), "utf-8")
    run("riddles", "train", "min", "--steps", 40, "--width", 3, "--seeds", 2, "--html", training)
    as_a_phone(browser)
    for page, words in ((training, "Each run has 3 ReLUs"), (report, "Next: fix less_than")):
        for dark in (False, True):
            in_the_dark(browser, dark)
            browser.get(page.as_uri())
            browser.execute_script(
                "for (const d of document.querySelectorAll('details')) d.open = true"
            )
            body = found(browser, ".riddles", words)
            assert fits_the_window(browser) and "`" not in body.text
            assert ("(18, 18, 18" in body.value_of_css_property("background-color")) == dark
    assert found(browser, "code", "threshold") and not browser.get_log("browser")
