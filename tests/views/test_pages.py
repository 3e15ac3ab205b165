import re

import pytest

from relu_riddles.cli.workbench import train
from relu_riddles.views.pages import report_page
from relu_riddles.views.prompt import Shell
from support import CLASSIC, PACK, STUBS, graded, min_answer, near_miss
from support.browser import as_a_phone, fits_the_window, forecast, found, in_the_dark

pytestmark = pytest.mark.slow
HUGE = "return nn.Sequential(nn.Linear(2, 64), nn.ReLU(), nn.Linear(64, 1))"


def page_of(files):
    riddles = [name.removesuffix(".py") for name in files]
    return report_page(graded(files, *riddles, hidden=False), PACK.riddles, Shell())


def assert_self_contained(page, pictures, explorers):
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * pictures
    assert page.count("<riddle-explorer class") == explorers
    assert page.count("<script") == min(explorers, 1)


@pytest.mark.parametrize(
    ("files", "pictures", "explorers"),
    [
        (STUBS, 3, 0),
        ({"min.py": min_answer(builder=HUGE)}, 4, 1),
        ({"min.py": min_answer("(a.double() * 1e300).relu() * 1e300")}, 4, 0),
        ({"min.py": min_answer(builder="print('<script>'); raise ValueError('<script>')")}, 1, 0),
    ],
)
def test_a_page_is_self_contained_whatever_the_network(files, pictures, explorers):
    assert_self_contained(page_of(files), pictures, explorers)


def assert_fits_a_phone_and_follows_its_theme(browser, words):
    as_a_phone(browser)
    for dark in (False, True):
        in_the_dark(browser, dark)
        body = found(browser, ".riddles")
        text = body.get_property("innerText")
        assert words in text and "`" not in text and fits_the_window(browser)
        assert ("(18, 18, 18" in body.value_of_css_property("background-color")) == dark


def test_a_report_has_an_explorer_for_each_riddle_and_fits_a_phone(opened):
    page = page_of(CLASSIC | {"less_than.py": near_miss("less_than", "fixed_threshold")})
    assert_self_contained(page, pictures=13, explorers=3)
    browser = opened(page)
    assert forecast(browser)["generalization"]["fails"]
    assert len(browser.find_elements("css selector", "riddle-explorer .fit figure")) == 3
    assert_fits_a_phone_and_follows_its_theme(browser, "Next: fix less_than")
    assert found(browser, "code", "threshold")


def test_an_experiment_fits_a_phone(opened, tmp_path):
    page = tmp_path / "train.html"
    flags = ["--steps=40", "--width=3", "--seeds=2", f"--html={page}"]
    train(["min", *flags], standalone_mode=False)
    assert_fits_a_phone_and_follows_its_theme(opened(page.read_text("utf-8")), "has 3 ReLUs")
