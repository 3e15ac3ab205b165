import json
import shlex
from fractions import Fraction

import pytest

from relu_riddles.common.errors import InputError
from relu_riddles.lab.typed_numbers import read_numbers
from relu_riddles.model.report import Counterexample
from relu_riddles.student.hints import hints
from relu_riddles.views.prompt import Notebook
from support import CLASSIC, PACK, SOLVED, STUBS, min_answer, run, write

WRONG_AT_5 = SOLVED["is_even.py"].replace("Parity(n, start)", "Parity(n - (n == 5), start)")


def test_a_check_has_hints_of_its_own():
    window = hints(PACK, "is_even.window", 2, "more")
    assert "start = 1" in window and "Still stuck? more" in window
    assert "zigzag" in hints(PACK, "is_even.accuracy", 1, "") and "zigzag" not in window
    with pytest.raises(InputError, match="Its checks are: accuracy, budget"):
        hints(PACK, "is_even.windows", 1, "")


@pytest.mark.parametrize(
    ("miss", "typed"),
    [
        (Counterexample({}, [0.5, -2.0], 0, 1), "at=[0.5, -2]"),
        (Counterexample({}, [1 / 3, 2.0], 0, 1, exact_input=["1/3", "2"]), 'at="1/3,2"'),
        (Counterexample({}, [[1], *[[0]] * 7000, [1], [1]], 0, 1), 'at="1,0*7000,1,1"'),
        (Counterexample({}, [*[[1, 0]] * 50, [1, 1]], 0, 1), 'at="(1,0)*50,1,1"'),
    ],
)
def test_a_replay_is_short_and_gives_the_very_input(miss, typed):
    assert Notebook().replay(PACK.riddle("min"), miss) == f"explain(build_min, {typed})"
    assert read_numbers(eval(typed.removeprefix("at="))) == tuple(map(Fraction, miss.as_typed))


@pytest.mark.slow
def test_the_command_under_a_counterexample_replays_it(tmp_path):
    write(tmp_path / "my work", {"is_even.py": WRONG_AT_5})
    said = run("riddles", "check", "my work", cwd=tmp_path, status=1).stdout
    command = shlex.split(said.partition("Follow this input: ")[2].splitlines()[0])
    assert command[:6] == ["riddles", "explain", "is_even", "my work", "--with", "n=5"]
    followed = run(*command, cwd=tmp_path).stdout
    assert "build_is_even(n = 5, start = 0)" in followed and followed.rstrip().endswith("WRONG")

    def replayed(value, status):
        flags = ["--with", f"n={value}", "--json"]
        return run("riddles", "check", tmp_path / "my work", *flags, status=status)

    failed = json.loads(replayed(5, 1).stdout)["checks"]
    assert [check["counterexample"]["arguments"]["n"] for check in failed] == [5] * 4
    assert [c["id"] for c in json.loads(replayed(20, 0).stdout)["checks"]] == [
        "is_even.generalization"
    ]
    assert "n from 2 to 24" in replayed(10**9, 2).stderr
    assert "whole number" in replayed("five", 2).stderr


@pytest.mark.slow
def test_a_self_check_ends_with_one_step_and_folds_the_rest(tmp_path):
    untouched = run("riddles", "check", cwd=write(tmp_path, STUBS), status=1).stdout
    assert untouched.count("not attempted") == 3
    assert untouched.splitlines()[-1].startswith("Next: write build_less_than.")

    noisy = min_answer(builder="for i in range(5000): print(i)")
    write(tmp_path, {"is_even.py": CLASSIC["is_even.py"], "min.py": noisy})
    folded = run("riddles", "check", cwd=tmp_path, status=1).stdout
    assert folded.splitlines()[-1].endswith("`riddles hint is_even.tight_budget`.")
    assert "ignore `start`" not in folded and len(folded.splitlines()) < 40
    assert "ignore `start`" in run("riddles", "check", "--all", cwd=tmp_path, status=1).stdout


@pytest.mark.slow
def test_a_builder_that_loops_gives_a_sign_of_life(tmp_path):
    limits = "version = 1\n[limits]\ncall_seconds = 2.5\n"
    write(tmp_path, {"min.py": min_answer(builder="while True: pass"), "riddles.toml": limits})
    done = run("riddles", "check", "min", cwd=tmp_path, status=1)
    assert "build_min() is still running. It will be stopped after 2.5 seconds." in done.stderr
