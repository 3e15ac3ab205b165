"""Misbehaviour costs the checks that it touches, and the message names its cause."""

import re

import pytest

from support import SOLVED, graded, min_accuracy, min_answer, result
from support.misbehaviour import LIMITS, MISBEHAVING


@pytest.mark.slow
@pytest.mark.parametrize("name", MISBEHAVING)
def test_it_costs_one_riddle_and_is_named(name):
    code, cause = MISBEHAVING[name]
    report = graded(SOLVED | {"min.py": min_answer(builder=code)}, **LIMITS)
    assert report.score == 70
    assert not report.attention
    assert re.fullmatch(rf"{cause}\.", result(report, "min.accuracy").finding.cause)


@pytest.mark.slow
def test_a_loop_for_one_argument_costs_only_the_checks_that_use_it():
    looping = SOLVED["is_even.py"].replace(
        "    return Parity", "    while n > 12: pass\n    return Parity"
    )
    report = graded({"is_even.py": looping}, "is_even", **LIMITS)
    assert [c.id for c in report.checks if c.status != "passed"] == ["is_even.generalization"]


@pytest.mark.slow
def test_all_calls_of_a_builder_share_a_time_limit():
    slow = SOLVED["is_even.py"].replace(
        "    return Parity", "    import time; time.sleep(0.3 * (n != 4))\n    return Parity"
    )
    report = graded({"is_even.py": slow}, "is_even", riddle_seconds=1)
    assert report.score == 10
    assert "1 second for all calls" in result(report, "is_even.budget").message


def test_warnings_and_a_flood_of_output_change_no_score():
    noisy = """
        import os, sys, warnings
        print("first")
        warnings.warn("careful")
        os.write(2, b"raw")
        for _ in range(20_000):
            print("x" * 1000, file=sys.stderr)
        print("last \\x1b[2J")
    """
    report = graded({"min.py": min_answer(builder=noisy)}, "min")
    printed = report.attempts["min"].printed
    assert report.score == 30
    assert printed.startswith("first") and "last" in printed and "\x1b" not in printed
    assert 10_000 <= len(printed) < 10_100


def test_a_forged_circuit_earns_points_only_by_being_right():
    def forging(head):
        return min_answer(
            "a",
            f"""
            import os, struct
            body = b'''{{"type": "NetworkReply", "outputs": [], "circuit": {{"inputs": 2,
                "neurons": [[[{{"1": 1, "2": -1}}, 1], 0]], "heads": [[{head}, 1]]}}}}'''
            os.write(channel(), struct.pack("!I", len(body)) + body)
            os._exit(0)
            """,
            top=MISBEHAVING["forged reply"][0].partition("os.write")[0],
        )

    assert min_accuracy(forging('{"1": 1, "3": -1}')).evidence == "proved"
    assert min_accuracy(forging('{"1": 1, "3": 1}')).evidence == "refuted"


def test_tampering_with_torch_does_not_reach_the_next_student():
    tampering = min_answer(builder="torch.relu = torch.abs; nn.Module.eval = None")
    assert min_accuracy(tampering).status == "failed"
    assert min_accuracy(min_answer()).status == "passed"
