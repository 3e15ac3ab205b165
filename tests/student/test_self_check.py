"""The self-check tries many values, on an allowance of its own."""

from itertools import chain

import pytest

from relu_riddles.grading.instances import for_the_self_check
from support import PACK, SOLVED, graded, near_miss, result


def parity(line):
    return {
        "is_even.py": SOLVED["is_even.py"].replace("    return Par", f"    {line}\n    return Par")
    }


@pytest.mark.parametrize("n", [5, 13, 23])
def test_a_builder_that_is_wrong_for_one_n_does_not_pass(n):
    files = parity(f"start += n == {n}; n -= n == {n}")
    own = graded(files, "is_even", hidden=False)
    assert result(own, "is_even.generalization").counterexample.arguments["n"] == n
    assert own.score == graded(files, "is_even").score


def test_it_says_when_it_is_stricter_than_the_grade():
    own = graded(parity("start += 0 < start - 500_000 < 400_000"), "is_even", hidden=False)
    assert result(own, "is_even.window").status == "failed"
    assert "stricter" in " ".join(own.notes)


def test_special_casing_the_public_examples_does_not_fool_it():
    files = {"is_even.py": near_miss("is_even", "public_instances_only")}
    assert graded(files, hidden=False).score == graded(files).score == 10


def test_it_tries_all_of_a_short_range_and_many_of_a_long_one():
    window = list(chain(*for_the_self_check(PACK.riddle("is_even").checks[-1])))
    assert {(case["n"], case["start"] % 2) for case in window} == {
        (n, parity) for n in range(2, 9) for parity in (0, 1)
    }
    assert len({case["start"] for case in window}) > 32


@pytest.mark.slow
def test_running_out_of_time_for_extra_values_fails_nothing():
    slow = parity("import time; time.sleep(0.2 * (2 < abs(start) < 999_000 and start != -5))")
    report = graded(slow, "is_even", hidden=False, call_seconds=0.5, riddle_seconds=1)
    assert report.score == 45
    assert "no time to try all its extra values" in " ".join(report.notes)
