"""Make the files in this folder: what users stored with the first release, commit f98fc4a.

They were made once, and are never edited. Every later version must open them whole. All the
students are samples, and their answers are model-written. To see how they came about, install
that commit, activate its environment, and run:

    python make.py CHECKOUT_OF_THAT_COMMIT OUTPUT_FOLDER
"""

import json
import shutil
import subprocess
import sys
import zipfile
from datetime import timedelta
from pathlib import Path

from nbgrader.api import Gradebook

CHECKOUT, OUTPUT = (Path(argument).resolve() for argument in sys.argv[1:])
WORK = Path("/tmp/first-release")  # a course stores the path of its exchange

DEFINITION = """\
from relu_riddles.authoring import *

(x,) = inputs(1)


def capped(cap, gain=2):
    return Claim(
        Case(reals(), where=[cap - x], target=gain * x),
        Case(reals(low=cap), target=gain * cap),
        tolerance=within(0.001, relative=0.000001),
    )


def alternating(cap):
    return Claim(Case(integers(0, 1), target=Cycle(0, 2)), tolerance=below(0.5))


RIDDLE = Riddle(
    id="double",
    title="Double, up to a cap",
    inputs=["x"],
    parameters={"cap": 5},
    statement="Give 2x up to x = cap, and stay level from there on.",
    checks=[
        Check(name="accuracy", points=5, rule="Right for all real x.", claim=capped),
        Check(name="start", points=1, rule="Right at 0 and 1.", claim=alternating, advice="Look."),
        Check(
            name="budget",
            points=5,
            rule="Right for any cap within 100, with 1 neuron.",
            claim=capped,
            budget=lambda cap: 1,
            needs="accuracy",
            ranges={"cap": range(-100, 101)},
            examples=[{"cap": -100}, {"cap": 3}],
        ),
    ],
    mistakes=[Mistake(name="not doubled", claim=lambda cap: capped(cap, 1), advice="Double it.")],
    hints=["Where is the bend?"],
    takeaway="One bend takes one neuron.",
    training=Training(lesson="It finds the bend.", hidden=[1], skips=True, samples=50, steps=20),
)
"""
ANSWER = """\
from torch import nn


class Double(nn.Module):
    def __init__(self, cap):
        super().__init__()
        self.cap = cap

    def forward(self, x):
        return 2 * x.clamp(max=self.cap)


def build_double(cap=5):
    return Double(cap)
"""
HIDDEN_TESTS = '''\
import pytest

from relu_riddles.authoring import Case, Claim, integers


@pytest.fixture
def origin():
    return Claim(Case(integers(0, 0), target=0))


@pytest.mark.check("double.budget", points=5)
def test_budget(network, rule, draw):
    for cap in [*draw(rule.ranges["cap"], count=3), *(e["cap"] for e in rule.examples)]:
        network(cap=cap).assert_passes(rule)


@pytest.mark.check("double.top", points=2)
def test_top(network, draw, origin):
    """Far to the right, the output is twice the cap."""
    for cap in draw(range(6, 100)):
        assert network(cap=cap)(1000) == 2 * cap, "The top is at the wrong height."
        assert network(cap=cap).neurons > 0
        network(cap=cap).assert_meets(origin)
'''
LATE_POLICY = """
from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""


def run(*command, cwd=WORK):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def keep(folder):
    for cache in list(folder.rglob("__pycache__")):
        shutil.rmtree(cache)
    shutil.make_archive(OUTPUT / folder.name, "zip", folder)


def answers(**near_misses):
    """The solutions, with a near miss in the place of each riddle that is named."""
    files = {}
    for riddle in ("less_than", "min", "is_even"):
        name = f"near_misses/{riddle}/{near_misses[riddle]}" if riddle in near_misses else riddle
        files[f"{riddle}.py"] = (CHECKOUT / "solutions" / f"{name}.py").read_text()
    return files


def make_hand_out_and_submit_zip():
    folder = WORK / "hand-out"
    run("riddles", "init", folder, "--notebook")
    files = answers(less_than="classic", min="carried_by_a_relu")
    notebook = json.loads((folder / "riddles.ipynb").read_text())
    (cell,) = (cell for cell in notebook["cells"] if cell["id"] == "min_answer")
    cell["source"] = files.pop("min.py")
    write(folder, files | {"riddles.ipynb": json.dumps(notebook, indent=1)})
    run("riddles", "submit", folder, "--student", "sample-zip", "--zip", OUTPUT / "submit.zip")
    keep(folder)
    return json.loads(run("riddles", "grade", folder, "--json"))


def make_packs():
    fixed = ANSWER.replace("Double(cap)", "Double(5)")
    write(
        WORK / "pack",
        {
            "exercises/definitions/1_double.py": DEFINITION,
            "solutions/double.py": ANSWER,
            "solutions/test_double.py": HIDDEN_TESTS,
            "solutions/pytest.ini": (CHECKOUT / "solutions" / "pytest.ini").read_text(),
            "solutions/near_misses/double/fixed.py": f"# passes: accuracy start\n{fixed}",
        },
    )
    assert "FAILED" not in run("riddles", "verify", "--pack", "pack")
    miss = "pack/solutions/near_misses/double/fixed.py"
    report = json.loads(run("riddles", "grade", miss, "--pack", "pack", "--json"))
    keep(WORK / "pack")
    for part in ("exercises", "solutions"):
        shutil.copytree(CHECKOUT / part, WORK / "copied-pack" / part)
    keep(WORK / "copied-pack")
    return report


def make_course():
    course = WORK / "course"
    settings = 'version = 1\n[points]\n"is_even.window" = 10\n[limits]\ncall_seconds = 20\n'
    policy = "c.AssignLatePenalties.plugin_class = 'late.Hourly'\n"
    write(course, {"riddles.toml": settings, "late.py": LATE_POLICY, "nbgrader_config.py": policy})
    run("riddles", "course", "init", course, "--due", "2027-01-31 12:00 UTC")
    run("nbgrader", "release_assignment", "riddles", cwd=course)
    collected = {
        "sample-solved": (answers(), "01-30 12:00"),
        "sample-late": (answers(min="larger"), "01-31 17:00"),
        "sample-manual": (answers(is_even="odd_start", less_than="too_soft"), "01-30 12:00"),
        "sample-unread": (answers() | {"min.py": ""}, "01-30 12:00"),
    }
    for student, (files, time) in collected.items():
        stamp = {"timestamp.txt": f"2027-{time}:00.000000 UTC"}
        write(course / "submitted" / student / "riddles", files | stamp)
    with zipfile.ZipFile(OUTPUT / "download.zip", "w") as download:
        download.writestr("samplecanvas_LATE_101_9001_min.py", answers(min="classic")["min.py"])
        moodle = "Sample Moodle_12_assignsubmission_file/is_even.py"
        download.writestr(moodle, answers(is_even="classic")["is_even.py"])
    run("riddles", "course", "import", course, OUTPUT / "download.zip")
    run("riddles", "course", "grade", course)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        where = ("riddles", "riddles", "sample-manual")
        book.find_grade("is_even-window", *where).manual_score = 4
        book.find_grade("min-accuracy", *where).extra_credit = 1.5
        book.find_comment("min_answer", *where).manual_comment = "Neat."
        book.find_submission("riddles", "sample-late").extension = timedelta(hours=2)
        book.db.commit()
    run("riddles", "course", "grade", course)
    run("riddles", "course", "report", course, "--csv", OUTPUT / "class.csv")
    keep(course)


WORK.mkdir()
recorded = {
    "hand-out": make_hand_out_and_submit_zip(),
    "pack": make_packs(),
    "interface": json.loads(
        run(sys.executable, Path(__file__).resolve().parents[1] / "interface.py")
    ),
}
make_course()
(OUTPUT / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")
shutil.rmtree(WORK)
