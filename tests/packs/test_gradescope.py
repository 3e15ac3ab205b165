"""The autograder for Gradescope, in a copy of its folders."""

import errno
import json
import os
import shutil
import sys
import sysconfig
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pyseccomp
import pytest

from relu_riddles.model.variants import Variants
from support import CLASSIC, IMPORTS, ROOT, SOLVED, min_answer, run, write

pytestmark = pytest.mark.slow
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


@pytest.fixture(scope="module")
def autograder(tmp_path_factory, pristine_course):
    folder = tmp_path_factory.mktemp("dist")
    course = shutil.copytree(pristine_course, folder / "course")
    write(course, {"riddles.toml": "[points]\nmin.accuracy = 12"})
    said = run("riddles", "release", folder, "--course", course, "--gradescope").stdout
    assert "holds the solutions, so it is not for students" in said
    return folder / "autograder.zip"


@pytest.fixture
def root(autograder):
    with installed_on_gradescope(autograder) as root:
        yield root


@contextmanager
def installed_on_gradescope(autograder):
    """Gradescope's folders, which anyone may read, as its image has them."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        with zipfile.ZipFile(autograder) as archive:
            for member in archive.infolist():
                os.chmod(archive.extract(member, root / "source"), member.external_attr >> 16)
        shutil.copy(root / "source" / "run_autograder", root)
        (root / "results").mkdir(0o777)
        yield root


def without(*calls):
    """Make a process and its children see a kernel that lacks these system calls."""

    def hide():
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        for call in calls:
            rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
        rules.load()

    return hide


@pytest.fixture(scope="module")
def environment():
    """A copy of this Python that another user can read, as setup.sh leaves one."""
    libraries = Path(sysconfig.get_path("purelib"))
    if not all(folder.stat().st_mode & 1 for folder in libraries.parents):
        pytest.skip("another user cannot reach this checkout")
    with tempfile.TemporaryDirectory() as name:
        home, standard = Path(name), Path(sysconfig.get_path("stdlib"))
        home.chmod(0o755)
        left_out = shutil.ignore_patterns("test", "site-packages", "config-*", "*.opt-?.pyc")
        copy = shutil.copytree(standard, home / "lib" / standard.name, ignore=left_out)
        (home / "bin").mkdir()
        shutil.copy(Path(sys.executable).resolve(), home / "bin" / "python3")
        write(copy / "site-packages", {"ours.pth": f"{libraries}\n{ROOT / 'grader'}\n"})
        yield home


def results(root, files, *missing, environment="none", status=0):
    write(root / "submission", files)
    env = {"RIDDLES_ENVIRONMENT": str(environment)}
    run(root / "run_autograder", cwd=root, env=env, preexec_fn=without(*missing), status=status)
    return json.loads((root / "results" / "results.json").read_text())


def test_it_scores_with_the_courses_points_and_shows_text_as_text(root):
    got = results(root, CLASSIC)
    assert got["score"] == sum(test["score"] for test in got["tests"]) == 77
    assert sum(test["max_score"] for test in got["tests"]) == 102
    assert {part["output_format"] for part in (got, *got["tests"])} == {"text"}
    assert {test["status"] for test in got["tests"]} == {"passed", "failed"}


def test_the_courses_own_networks_are_judged_and_the_smallest_are_ranked(tmp_path):
    course, dist = tmp_path / "course", tmp_path / "dist"
    run("riddles", "course", "init", course, "--riddle", "shrink")
    run("riddles", "release", dist, "--course", course, "--gradescope", "--leaderboard")
    with zipfile.ZipFile(dist / "riddles.zip") as handout:
        handed_out = Variants("shrink", handout.read("shrink.given").decode())
    (weights, biases), ((outgoing,), (level,)) = handed_out.network_of("smaple").layers
    kinks = {}  # a typed answer, which is right only for the hand-out's network
    for (weight,), bias, out in zip(weights, biases, outgoing, strict=True):
        side = (weight / abs(weight), bias / abs(weight))
        kinks[side] = kinks.get(side, 0) + out * abs(weight)
    terms = [f"{out} * (x * {w} + {b}).relu()" for (w, b), out in kinks.items() if out]
    source = (
        f"{IMPORTS}class Net(nn.Module):\n"
        f"    def forward(self, x): return {level} + {' + '.join(terms)}\n"
        "def build_shrink(): return 'smaple', Net()"
    )
    with installed_on_gradescope(dist / "autograder.zip") as root:
        users = {"users": [{"email": "sample@example.org"}]}
        write(root, {"submission_metadata.json": json.dumps(users)})
        got = results(root, {"shrink.py": source})
    assert got["score"] == 4  # two of its neurons never fire
    assert got["leaderboard"] == [{"name": "shrink (neurons)", "value": len(terms), "order": "asc"}]
    assert "was solved for the id 'smaple'" in got["output"]


@as_root
def test_without_landlock_another_user_cannot_reach_the_solutions_or_the_results(root, environment):
    trying = f"""
import os, socket, colorsys
print("root" if os.getuid() == 0 else "another user")
open("own.txt", "w").close()
for door in (
    lambda: open({str(root / "source/pack/solutions/min.py")!r}),
    lambda: open({str(root / "source/seed")!r}),
    lambda: open({str(root / "results/results.json")!r}, "w"),
    lambda: os.rename({str(root / "results")!r}, {str(root / "moved")!r}),
    lambda: os.setuid(0),
    socket.socket,
):
    try:
        door()
    except PermissionError:
        print("shut")
"""
    work = SOLVED | {"min.py": min_answer(top=trying)}
    got = results(root, work, "landlock_create_ruleset", environment=environment)
    assert got["score"] == 102
    assert "another user" in got["output"] and got["output"].count("shut") == 6


@as_root
def test_where_no_guard_holds_nothing_is_run_and_no_score_is_given(root, environment):
    work = {"min.py": f"open({str(root / 'ran')!r}, 'w')\n{SOLVED['min.py']}"}
    got = results(
        root, work, "landlock_create_ruleset", "setresuid", environment=environment, status=3
    )
    assert "cannot be confined" in got["output"] and not {"score", "tests"} & got.keys()
    assert not (root / "ran").exists()
