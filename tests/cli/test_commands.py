"""The student's commands, and `grade`."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import CLASSIC, PACK, SOLVED, environment, min_answer, run, snapshot, write
from support.courses import append
from support.saved_work import WRONG_MIN


@pytest.mark.slow
def test_init_gives_stubs_that_are_not_attempted_and_overwrites_nothing(tmp_path):
    write(tmp_path, {"min.py": SOLVED["min.py"]})
    assert "kept" in run("riddles", "init", tmp_path).stdout
    said = run("riddles", "check", cwd=tmp_path, status=1).stdout
    assert said.count("not attempted") == 2
    assert "30/100" in said and "Solved." in said


@pytest.mark.slow
def test_the_worked_examples_in_the_statement_run(tmp_path):
    run("riddles", "init", tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", (tmp_path / "RIDDLES.md").read_text(), re.S))
    check = "\nassert build_fare_with_toll()(torch.tensor([[5.0]])).item() == 10.5"
    assert "[8.]" in run(sys.executable, "-c", code + check).stdout


@pytest.mark.slow
def test_grade_prints_a_line_for_each_submission_in_order(tmp_path):
    write(tmp_path, {"min.py": min_answer(builder="print('noise')"), "broken.zip": "PK"})
    write(tmp_path / "classic", CLASSIC)
    done = run(
        "riddles", "grade", "classic", "broken.zip", "missing", "min.py", "--json", cwd=tmp_path
    )
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    found = [(r["submission"], r["score"], bool(r["attention"])) for r in reports]
    assert found == [
        ("classic", 75, False),
        ("broken.zip", 0, True),
        ("missing", 0, True),
        ("min.py", 30, False),
    ]

    classic = reports[0]
    assert (classic["version"], classic["max_score"], classic["confined"]) == (1, 100, True)
    assert {c["evidence"] for c in classic["checks"] if c["status"] == "passed"} == {"proved"}
    sharpness = classic["checks"][3]
    assert sharpness.pop("message")
    assert sharpness == {
        "id": "less_than.sharpness",
        "status": "failed",
        "score": 0,
        "max_score": 5,
        "evidence": "refuted",
        "neurons": 1,
        "mistake": "step centred on an edge",
        "counterexample": {
            "arguments": {"threshold": 10},
            "input": [10],
            "expected": 0,
            "got": 0.5,
        },
    }


@pytest.mark.slow
def test_no_result_depends_on_jobs_or_on_order(tmp_path):
    tampering = min_answer(builder="torch.relu = torch.abs; torch.manual_seed(5)")
    sources = [tampering, min_answer(), WRONG_MIN, min_answer("a", "return nn.Linear(2, 1)")] * 2
    paths = [write(tmp_path / str(i), {"min.py": source}) for i, source in enumerate(sources)]
    forwards = run("riddles", "grade", *paths, "--json", "--jobs", 1).stdout.splitlines()
    backwards = run("riddles", "grade", *paths[::-1], "--json", "--jobs", 3).stdout.splitlines()
    assert forwards == backwards[::-1]
    assert [json.loads(line)["score"] for line in forwards] == [0, 30, 0, 0] * 2


@pytest.mark.slow
@pytest.mark.parametrize(("command", "status"), [("check", 1), ("grade", 0)])
def test_no_pytest_setting_and_no_file_of_the_students_reaches_the_grader(
    tmp_path, command, status
):
    crash = "import os; os._exit(9)"
    meddling = dict.fromkeys(["conftest.py", "pytest.py", "sitecustomize.py", "z3.py"], crash)
    write(tmp_path, CLASSIC | meddling | {"pytest.ini": "[pytest]\naddopts = --collect-only"})
    env = {"PYTEST_ADDOPTS": "-k accuracy", "PYTEST_PLUGINS": "missing", "PYTHONOPTIMIZE": "1"}
    done = run("riddles", command, ".", "--json", cwd=tmp_path, env=env, status=status)
    assert json.loads(done.stdout)["score"] == 75


@pytest.mark.slow
def test_the_hidden_checks_run_under_plain_pytest(tmp_path):
    env = {"RIDDLES_SUBMISSION": str(write(tmp_path, CLASSIC))}
    done = run("pytest", PACK.solutions, "-p", "no:cacheprovider", env=env, status=1)
    assert "4 failed, 9 passed" in done.stdout


@pytest.mark.slow
def test_watch_checks_only_the_riddle_that_changed(tmp_path):
    stamped = SOLVED["is_even.py"] + "import time; print(time.time())"
    write(tmp_path, CLASSIC | {"is_even.py": stamped})
    command = ["riddles", "check", tmp_path, "--watch", "--json"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as process:
        try:
            first = json.loads(process.stdout.readline())
            write(tmp_path, {"min.py": SOLVED["min.py"]})
            second = json.loads(process.stdout.readline())
        finally:
            process.kill()
    assert (first["score"], second["score"]) == (90, 95)
    assert first["printed"]["is_even"] == second["printed"]["is_even"]


@pytest.mark.slow
def test_submit_warns_of_a_cut_off_file_and_still_writes_the_zip(tmp_path):
    work = write(tmp_path / "work", CLASSIC | {"riddles.ipynb": '{"cells": ['})
    said = run("riddles", "submit", work, "--zip", tmp_path / "w.zip").stdout
    assert "WARNING: riddles.ipynb is cut off" in said and "must still upload" in said
    assert zipfile.ZipFile(tmp_path / "w.zip").read("min.py").decode() == CLASSIC["min.py"]


@pytest.mark.slow
def test_submit_overwrites_no_other_zip(tmp_path):
    before = snapshot(write(tmp_path, SOLVED | {".photos.zip": "mine"}))
    run("riddles", "submit", "--zip", ".photos.zip", cwd=tmp_path, status=1)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("riddle", PACK.riddles, ids=lambda riddle: riddle.id)
def test_hints_come_mildest_first(riddle):
    for level in (1, 2, 3):
        said = " ".join(run("riddles", "hint", riddle.id, "--level", level).stdout.split())
        shown = re.findall(r"Hint (\d) of 3: (.*?)(?= Hint | Still stuck|$)", said)
        assert shown == [(str(i + 1), hint) for i, hint in enumerate(riddle.hints[:level])]


@pytest.mark.slow
def test_the_self_check_needs_no_pytest(tmp_path):
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run("riddles", "check", write(tmp_path, SOLVED), env=env)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "relu_riddles.grading.grade" in imported and "pytest" not in imported


@pytest.mark.slow
def test_a_fault_of_the_grader_keeps_its_traceback_out_of_the_report(tmp_path):
    for part in ("exercises", "solutions"):
        shutil.copytree(PACK.root / part, tmp_path / part)
    append(tmp_path / "solutions" / "test_min.py", "    secret_name / 0")
    work = tmp_path / "solutions" / "min.py"
    done = run(
        "riddles", "grade", work, "--pack", tmp_path, env={"TMPDIR": str(tmp_path)}, status=3
    )
    (log,) = tmp_path.glob("relu-riddles-fault-*.log")
    assert str(log) in done.stderr
    assert "secret_name / 0" in log.read_text() and "secret_name / 0" not in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("hint max", "The riddles are: less_than, min, is_even"),
        ("check", "riddles init"),
        ("check nowhere", "does not exist"),
        ("explain min", "no network to explain"),
        ("course report .", "riddles course init"),
        ("verify --pack .", "has none"),
    ],
)
def test_wrong_use_is_explained(tmp_path, arguments, words):
    done = run("riddles", *arguments.split(), cwd=tmp_path, status=2)
    assert words in done.stdout + done.stderr


@pytest.mark.parametrize("arguments", ["--help", "init", "hint min"])
def test_light_commands_import_nothing_heavy(tmp_path, arguments):
    done = run("riddles", *arguments.split(), cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "nbgrader", "numpy", "pytest", "matplotlib"}
