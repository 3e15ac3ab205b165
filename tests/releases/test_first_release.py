"""The promises of the first release: its interface still works, and its files still open."""

import csv
import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from releases import interface
from support import SOLVED, run, write
from support.courses import append, grade, gradebook, scores

DATA = Path(__file__).parent / "first"
RECORDED = json.loads((DATA / "recorded.json").read_text())
RELEASES = ["first", "second"]
slow = pytest.mark.slow


def interface_of(release):
    return json.loads((DATA.with_name(release) / "recorded.json").read_text())["interface"]


def unpacked(name, folder):
    shutil.unpack_archive(DATA / f"{name}.zip", folder / name)
    return folder / name


@pytest.fixture
def old_course(tmp_path):
    root = unpacked("course", tmp_path)
    config = root / "nbgrader_config.py"  # as the guide says to do after moving a course
    config.write_text(config.read_text().replace("/tmp/first-release/course", str(root)))
    return root


def rows(path):
    """The class CSV without its free text, which may be worded anew."""
    table = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    return [row | {"attention": bool(row["attention"])} for row in table]


def assert_class_as_recorded(course):
    run("riddles", "course", "report", course, "--csv", course / "now.csv")
    for now, then in zip(rows(course / "now.csv"), rows(DATA / "class.csv"), strict=True):
        if then["student_id"] == "sample-unread":  # a sum of some checks is no longer a score
            then["score"] = ""
        assert then.items() <= now.items()
    with gradebook(course) as book:
        assert book.find_comment("min_answer", "riddles", "riddles", "sample-manual").comment


def assert_report_as_recorded(text, then):
    now = json.loads(text)
    assert then.keys() <= now.keys()
    assert [now[key] for key in ("version", "score", "max_score")] == [
        then[key] for key in ("version", "score", "max_score")
    ]
    for new, old in zip(now["checks"], then["checks"], strict=True):
        assert old.keys() <= new.keys()
        assert all(new[key] == old[key] for key in ("id", "status", "score", "evidence"))
        assert (old["counterexample"] or {}).keys() <= (new["counterexample"] or {}).keys()


@pytest.mark.parametrize("release", RELEASES)
def test_each_command_keeps_its_flags_and_arguments(release):
    commands = interface.commands()
    for command, then in interface_of(release)["commands"].items():
        now = commands[command]
        for name, parameter in then.items():
            assert now[name]["values"] == parameter["values"], command
        required = [{name for name, p in known.items() if p["required"]} for known in (now, then)]
        assert required[0] <= required[1], command


@pytest.mark.parametrize("release", RELEASES)
def test_each_public_function_takes_the_calls_that_it_took(release):
    def positional(parameters):
        return [(p["name"], p["kind"]) for p in parameters if "POSITIONAL" in p["kind"]]

    def required(parameters):
        return {p["name"] for p in parameters if p["required"]}

    functions = interface.functions()
    for name, then in interface_of(release)["functions"].items():
        now = functions[name]
        assert positional(now)[: len(positional(then))] == positional(then), name
        assert {p["name"] for p in then} <= {p["name"] for p in now}, name
        assert required(now) <= required(then), name


@slow
def test_a_course_opens_whole_and_regrades_to_the_same_scores(old_course):
    assert_class_as_recorded(old_course)
    assert (
        "0 attempts" in run("riddles", "course", "import", old_course, DATA / "download.zip").stdout
    )
    assert "Graded 6 submissions" in grade(old_course, "--force").stdout
    assert_class_as_recorded(old_course)


@slow
def test_a_course_is_updated_and_its_hook_still_loads(old_course):
    seed = (old_course / ".riddles" / "seed").read_text()
    run("riddles", "course", "init", old_course)
    run("riddles", "course", "import", old_course, DATA / "submit.zip")
    before = scores(old_course)
    run("nbgrader", "autograde", "riddles", "--force", cwd=old_course)
    assert scores(old_course) == before | {"sample-zip": RECORDED["hand-out"]["score"] + 5}
    assert (old_course / ".riddles" / "seed").read_text() == seed


@slow
def test_a_hand_out_and_a_submit_zip_get_the_same_report(tmp_path):
    folder = unpacked("hand-out", tmp_path)
    graded = run("riddles", "grade", folder, DATA / "submit.zip", "--json").stdout.splitlines()
    checked = run("riddles", "check", folder, "--json", status=1).stdout
    assert len(graded) == 2
    for report in [*graded, checked]:
        assert_report_as_recorded(report, RECORDED["hand-out"])


@slow
def test_a_pack_with_hidden_tests_grades_as_it_did(tmp_path):
    pack = unpacked("pack", tmp_path)
    miss = pack / "solutions" / "near_misses" / "double" / "fixed.py"
    run("riddles", "verify", "--pack", pack)
    report = run("riddles", "grade", miss, "--json", env={"RIDDLES_PACK": str(pack)}).stdout
    assert_report_as_recorded(report, RECORDED["pack"])
    env = {"RIDDLES_SUBMISSION": str(miss), "RIDDLES_UNCONFINED": "1"}
    assert "2 failed" in run("pytest", pack / "solutions", env=env, status=1).stdout


@slow
def test_a_copy_of_the_bundled_riddles_outlives_a_rewording(tmp_path):
    pack = unpacked("copied-pack", tmp_path)
    append(pack / "exercises" / "RIDDLES.md", "A sentence of an earlier release.")
    for other in pack.glob("solutions/near_misses/*/*.py"):  # they would only take time here
        if other.parts[-2:] != ("min", "classic.py"):
            other.unlink()
    miss = pack / "solutions" / "near_misses" / "min" / "classic.py"
    miss.write_text(re.sub("# says: .*", "# says: earlier words", miss.read_text()))
    for command in (["course", "init", tmp_path / "course"], ["release", tmp_path / "dist"]):
        warned = run("riddles", *command, "--pack", pack).stderr
        assert re.search("Warning: .*RIDDLES.md is out of date", warned)
        assert re.search("Warning: .*no message says 'earlier words'", warned)
    assert "earlier words" in run("riddles", "verify", "--pack", pack, status=1).stdout


@slow
def test_the_functions_for_notebooks_give_what_they_gave(tmp_path):
    script = f"""{SOLVED["min.py"]}
from relu_riddles import check, explain, train
done = check(build_min, "min", pack=None)
assert (done.score, done.max_score, done.points("min.budget")) == (30, 30, 5)
assert done.checks[0]["status"] == "passed"
assert isinstance(formula := explain(build_min), str) and "relu" in formula
train("double", 1, pack={str(unpacked("pack", tmp_path))!r})
"""
    assert "It finds the bend." in run(sys.executable, "-c", script, cwd=tmp_path).stdout


@slow
def test_the_exit_statuses_keep_their_meanings(tmp_path):
    pack = unpacked("pack", tmp_path)
    right = pack / "solutions" / "double.py"
    wrong = write(tmp_path / "wrong", {"double.py": "def build_double(cap=5): return 1"})
    env = {"RIDDLES_PACK": str(pack)}
    run("riddles", "check", right, env=env, status=0)
    run("riddles", "check", wrong, env=env, status=1)
    run("riddles", "grade", wrong, env=env, status=0)
    run("riddles", "grade", tmp_path / "missing", env=env, status=2)
    append(pack / "solutions" / "test_double.py", "    1 / 0")
    run("riddles", "grade", right, env=env, status=3)
    append(pack / "solutions" / "test_double.py", "def (")
    done = run("sh", "-c", f"riddles grade {right}", env=env | {"RIDDLES_TRACEBACK": "1"}, status=3)
    assert "Traceback" in done.stderr
