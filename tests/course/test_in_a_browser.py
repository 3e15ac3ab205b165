"""nbgrader's buttons and our pages, in a real browser."""

import json

import pytest

from support import SOLVED, eventually, near_miss, notebook, run, write
from support.browser import as_a_phone, click, fits_the_window, found, jupyter
from support.courses import (
    by_hand,
    collect,
    exported,
    grade,
    in_course,
    pack_with_a_question,
    scores,
    worth,
)

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>\n\n![a](b) $x^2$ <script>alert(2)</script></pre> **c**"
SCRATCH = json.dumps({"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
HELPED = {
    "min.py": "from tools.nets import unused\n\n\ndef build_min():\n    return unused()\n",
    "tools/nets.py": near_miss("min", "wrong_far_out").replace("build_min", "unused")
    + "# a helper's last line\n",
}


def test_the_buttons_of_the_formgrader_and_of_the_assignment_list(course, tmp_path, browser):
    in_course(course, "init", "--assignment", "hw2", "--pack", pack_with_a_question(tmp_path))
    grade(course, "--assignment", "hw2", "--pictures")
    settings = f"c.Exchange.root = {str(course / 'exchange')!r}\n"
    settings += "c.CourseDirectory.course_id = 'course'"
    home = write(tmp_path / "home", {"nbgrader_config.py": settings})

    def press(button):
        click(browser, button)
        found(browser, ".modal-title", "Success")

    def listed():
        browser.get(teacher("formgrader/manage_submissions/hw2"))
        return [found(browser, f"td.{column}").text for column in ("status", "score")]

    def open_the_assignment_list():
        browser.get(student("lab"))
        click(browser, ".lm-MenuBar-itemLabel", "Nbgrader")
        click(browser, ".lm-Menu-itemLabel", "Assignment List")

    with jupyter(course, tmp_path / "a") as teacher, jupyter(home, tmp_path / "b") as student:
        browser.get(teacher("formgrader/manage_assignments"))
        found(browser, "td.name", "hw2")
        press("tbody tr:first-child td.assign a")
        browser.refresh()
        press("tbody tr:first-child td.release a")

        open_the_assignment_list()
        click(browser, "#released_assignments_list button", "Fetch")
        found(browser, "#fetched_assignments_list", "hw2")
        write(home / "hw2", HELPED | {"min.why.md": HOSTILE, "scratch.ipynb": SCRATCH})
        click(browser, "#fetched_assignments_list a", "hw2")
        click(browser, "#fetched_assignments_list button", "Validate")
        assert "min.tight_budget" in found(browser, ".jp-Dialog").text
        click(browser, ".jp-Dialog button")
        click(browser, "#fetched_assignments_list button", "Submit")
        found(browser, "#submitted_assignments_list", "hw2")

        browser.get(teacher("formgrader/manage_assignments"))
        press("tbody tr:first-child td.collect a")
        browser.get(teacher("formgrader/manage_submissions/hw2"))
        press("td.autograde a")
        assert (list(scores(course, "hw2").values()), scores(course)) == ([15], {})
        browser.get(teacher("formgrader/gradebook/hw2/riddles"))
        click(browser, "td.name a")
        found(browser, ".nbgrader_cell", "# a helper's last line")
        found(browser, "img[src^='data:image/png']")
        assert found(browser, ".text_cell_render pre", "onerror").text == HOSTILE
        assert not browser.find_elements("css selector", ".nbgrader_cell .text_cell_render img")
        # The page listens to a box only once it has fetched the grades, and then shows this one.
        eventually(lambda: found(browser, "#min-budget").get_attribute("placeholder") == "5")
        found(browser, "#min-budget").send_keys("2\t")
        found(browser, "#min-why").send_keys("3\t")
        eventually(lambda: list(scores(course, "hw2").values()) == [15])
        assert listed() == ["graded", "15 / 34"]

        # New work has no score, and then its manual score waits. The same answer keeps its mark.
        write(home / "hw2", worth(30))
        run(
            "nbgrader",
            "submit",
            "hw2",
            cwd=home,
            env={"JUPYTER_DATA_DIR": str(tmp_path / "b/data")},
        )
        run("nbgrader", "collect", "hw2", "--update", cwd=course)
        assert listed() == ["needs autograding", ""]
        press("td.autograde a")
        assert listed() == ["needs manual grading", "28 / 34"]
        assert list(exported(course, "hw2").values()) == [None]
        browser.get(teacher("formgrader/gradebook/hw2/riddles"))
        click(browser, "td.name a")
        found(browser, ".output_area", "The manual score 2")
        click(browser, ".mark-graded")
        found(browser, ".score-saved.glyphicon-ok")
        assert listed() == ["graded", "30 / 34"]
        press("td.release-feedback a")  # with no feedback generated before

        # The class report's links work inside JupyterLab, whose server would refuse them.
        in_course(course, "report", "--assignment", "hw2", "--html", course / "class.html")
        browser.get(teacher("lab/tree/class.html"))
        browser.switch_to.frame(found(browser, ".jp-HTMLViewer iframe"))
        click(browser, "#students a")
        found(browser, ".feedback", "hw2: 30 of 34 points")

        open_the_assignment_list()
        click(browser, "#submitted_assignments_list button", "Fetch Feedback")
        found(browser, "#submitted_assignments_list a", "view feedback")
    (page,) = home.glob("hw2/feedback/*/riddles.html")
    assert "hw2: 30 of 34 points" in page.read_text()


def test_the_class_report_and_the_feedback_on_a_phone(course, browser):
    names = "id,name\nsample-10,<script>Sample</script>\nsample-9,Sample Nine\nabsent,Sample Absent"
    in_course(course, "roster", write(course, {"roster.csv": names}) / "roster.csv")
    broken = "import torch\n\ndef build_min():\n    return undefined"
    collect(course, "sample-9", {"riddles.ipynb": notebook("x = 1", f"\n{broken}")})
    collect(course, "sample-10", {"min.py": ""})
    collect(course, "sample #1 with a rather long id@students.example.org", SOLVED)
    grade(course)
    by_hand(course, "sample-9", min_accuracy=8)
    in_course(course, "report", "--html", course / "class.html")

    as_a_phone(browser)
    browser.get((course / "class.html").as_uri())
    assert found(browser, "h2").text == "Needs your attention"
    assert "What to do: Fix the files in submitted/sample-10" in found(browser, ".box").text
    assert "Sample Absent" in found(browser, "table").text
    assert fits_the_window(browser)

    def sorted_by(title):
        click(browser, "th button", title)
        rows = browser.find_elements("css selector", "#students tbody tr")
        return [row.text.split()[0] for row in rows]

    assert sorted_by("score") == ["absent", "sample-10", "sample-9", "sample"]
    assert sorted_by("score")[:2] == ["sample", "sample-9"]
    assert sorted_by("student")[2:] == ["sample-9", "sample-10"]
    click(browser, "#students a", "sample #1")
    found(browser, ".feedback", "30 of 30")
    browser.back()
    click(browser, "#students a", "sample-9")
    found(browser, ".feedback", "8 of 30")
    assert "set by hand 8/10" in found(browser, "tr", "min.accuracy").text
    assert "cell 2, line 5" in found(browser, "tr.why", "undefined").text
    assert found(browser, "pre.code span", "undefined").text.split()[0] == "5"
    assert fits_the_window(browser) and not browser.get_log("browser")
