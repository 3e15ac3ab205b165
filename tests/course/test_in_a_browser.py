"""nbgrader's buttons and our pages, in a real browser."""

import pytest

from support import CLASSIC, SOLVED, eventually, notebook, write
from support.browser import as_a_phone, click, fits_the_window, found, jupyter
from support.courses import by_hand, collect, grade, in_course, scores

pytestmark = pytest.mark.slow

HELPED = {
    "min.py": "from tools.nets import Min\n\n\ndef build_min():\n    return Min()\n",
    "tools/nets.py": SOLVED["min.py"].replace("build_min", "unused") + "# a helper's last line\n",
}


def test_the_buttons_of_the_formgrader_and_of_the_assignment_list(course, tmp_path, browser):
    in_course(course, "init", "--assignment", "hw2")
    grade(course, "--assignment", "hw2", "--pictures")
    settings = f"c.Exchange.root = {str(course / 'exchange')!r}\n"
    settings += "c.CourseDirectory.course_id = 'course'"
    home = write(tmp_path / "home", {"nbgrader_config.py": settings})

    def press(button):
        click(browser, button)
        found(browser, ".modal-title", "Success")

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
        write(home / "hw2", CLASSIC | HELPED)
        click(browser, "#fetched_assignments_list a", "hw2")
        click(browser, "#fetched_assignments_list button", "Validate")
        assert "less_than.sharpness" in found(browser, ".jp-Dialog").text
        click(browser, ".jp-Dialog button")
        click(browser, "#fetched_assignments_list button", "Submit")
        found(browser, "#submitted_assignments_list", "hw2")

        browser.get(teacher("formgrader/manage_assignments"))
        press("tbody tr:first-child td.collect a")
        browser.get(teacher("formgrader/manage_submissions/hw2"))
        press("td.autograde a")
        assert (list(scores(course, "hw2").values()), scores(course)) == ([80], {})
        browser.get(teacher("formgrader/gradebook/hw2/riddles"))
        click(browser, "td.name a")
        found(browser, ".nbgrader_cell", "# a helper's last line")
        found(browser, "img[src^='data:image/png']")
        box = found(browser, "#min-budget")
        # The page listens to the box only once it has fetched the grades, and then shows this one.
        eventually(lambda: box.get_attribute("placeholder") == "5")
        box.send_keys("2\t")
        eventually(lambda: list(scores(course, "hw2").values()) == [77])
        for button in ("generate-feedback", "release-feedback"):
            browser.get(teacher("formgrader/manage_submissions/hw2"))
            press(f"td.{button} a")

        open_the_assignment_list()
        click(browser, "#submitted_assignments_list button", "Fetch Feedback")
        found(browser, "#submitted_assignments_list a", "view feedback")
    (page,) = home.glob("hw2/feedback/*/riddles.html")
    assert "hw2: 77 of 100 points" in page.read_text()


def test_the_class_report_and_the_feedback_on_a_phone(course, browser):
    names = "id,name\nsample-10,<script>Sample</script>\nsample-9,Sample Nine\nabsent,Sample Absent"
    in_course(course, "roster", write(course, {"roster.csv": names}) / "roster.csv")
    broken = "import torch\n\ndef build_min():\n    return undefined"
    collect(course, "sample-9", {"riddles.ipynb": notebook("x = 1", f"\n{broken}")})
    collect(course, "sample-10", SOLVED | {"min.py": ""})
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

    assert sorted_by("score") == ["absent", "sample-9", "sample-10", "sample"]
    assert sorted_by("score") == ["sample", "sample-10", "sample-9", "absent"]
    assert sorted_by("student")[2:] == ["sample-9", "sample-10"]
    click(browser, "#students a", "sample #1")
    found(browser, "h1", "100 of 100")
    browser.back()
    click(browser, "#students a", "sample-9")
    found(browser, "h1", "8 of 100")
    assert "set by hand 8/10" in found(browser, "tr", "min.accuracy").text
    assert "cell 2, line 5" in found(browser, "tr.why", "undefined").text
    assert found(browser, "pre.code span", "undefined").text.split()[0] == "5"
    assert fits_the_window(browser) and not browser.get_log("browser")
