"""What goes into a hand-in, and what the student is told of it."""

import json
import zipfile

import pytest

from relu_riddles.common.errors import InputError
from relu_riddles.student.last_hand_in import losses, remember
from relu_riddles.student.submit import prepare_hand_in
from support import ROOT, SOLVED, STUBS, config, graded, min_answer, notebook, run, write
from support.saved_work import MIN, WRONG_MIN

READS = min_answer("a - K * (a - b).relu()", top="K = int(open('drive/mine/k.txt').read())")


def prepared(folder, *cells, **limits):
    return prepare_hand_in(folder, config(("min",), **limits), cells)


def test_the_session_is_added_only_if_it_has_what_the_saved_files_lack(tmp_path):
    saved = {"riddles.ipynb": notebook(MIN), "session.ipynb": notebook("mine = 1")}
    write(tmp_path, saved | {"relu_riddles-1-py3-none-any.whl": ""})
    assert prepared(tmp_path, MIN, "submit()").files.keys() == saved.keys()
    worse = prepared(tmp_path, WRONG_MIN)
    assert worse.files.keys() == {*saved, "session-2.ipynb"} and worse.report.score == 30


def test_a_session_counts_beside_many_saved_versions(tmp_path):
    write(tmp_path, {"riddles.ipynb": notebook(*(min_answer(f"a + {n}") for n in range(5)))})
    assert prepared(tmp_path, MIN).report.score == 30


def test_a_cell_that_had_to_be_run_twice_is_handed_in_twice(tmp_path):
    cells = ["K = -1", "K += 1", "K += 1", min_answer("a - K * (a - b).relu()")]
    assert prepared(tmp_path, *cells).report.score == 30


def test_a_session_with_no_builder_and_no_files_is_refused(tmp_path):
    with pytest.raises(InputError, match="No builder has been run"):
        prepared(tmp_path, STUBS["min.py"], "submit()")


@pytest.mark.parametrize("large", ["sample_data/a.csv", "film.mp4", "drive/photos/a.jpg"])
def test_of_a_folder_past_the_limit_what_the_code_names_is_handed_in(tmp_path, large):
    write(tmp_path, {"min.py": READS, "drive/mine/k.txt": "1", large: bytes(1_100_000)})
    hand_in = prepared(tmp_path, submission_mb=1)
    assert hand_in.report.score == 30 and large not in hand_in.files
    assert "were left out" in hand_in.report.notes[0]


def test_a_loss_on_one_riddle_is_told_even_if_the_total_rises(tmp_path):
    first, second = (graded({name: SOLVED[name]}) for name in ("min.py", "is_even.py"))
    assert not losses(tmp_path, first)
    remember(tmp_path, first, "noon")
    (warning,) = losses(tmp_path, second)
    assert "less on some riddles" in warning and "min had 30 points and now has 0" in warning
    assert not losses(write(tmp_path, {".riddles-last-hand-in.json": "{"}), second)


@pytest.mark.slow
def test_grade_takes_the_riddles_of_a_submit_zip(tmp_path):
    work, new, old = tmp_path / "work", tmp_path / "new.zip", tmp_path / "old.zip"
    run("riddles", "init", work, "--riddle", "distance")
    write(work, {"distance.py": (ROOT / "library" / "solutions" / "distance.py").read_text()})
    run("riddles", "submit", work, "--zip", new)
    with zipfile.ZipFile(new) as written, zipfile.ZipFile(old, "w") as earlier:
        earlier.writestr("riddles-submission.json", '{"version": 1, "student": "sample"}')
        for name in ("riddles.toml", "distance.py"):
            earlier.writestr(name, written.read(name))
    plain = write(tmp_path / "plain", {"min.py": MIN})
    lines = run("riddles", "grade", new, plain, old, "--json", "--jobs", "1").stdout.splitlines()
    lines.append(run("riddles", "check", new, "--json").stdout)
    reports = list(map(json.loads, lines))
    assert [r["checks"][0]["id"].partition(".")[0] for r in reports] == [
        *("distance", "less_than", "distance", "distance")
    ]
    assert reports[0]["score"] == reports[0]["max_score"]
