"""`explain --at` reads an input exactly, and agrees with the grader there."""

from fractions import Fraction

import numpy as np
import pytest

from relu_riddles.common.errors import InputError
from relu_riddles.lab.explaining import explanation
from relu_riddles.lab.typed_numbers import read_numbers
from support import PACK, graded
from support.explored import EVERY, triangle

THIRD, TENTH = Fraction(1, 3), Fraction(1, 10)


@pytest.mark.parametrize(
    ("given", "numbers"),
    [
        ("0.1,−3/2", [TENTH, -1.5]),
        ("[1 / 3; 1e-1]", [THIRD, TENTH]),
        ("0.3333333333333333", [Fraction(10**16 // 3, 10**16)]),
        ((1 / 3, 0.1, 1e30, True), [THIRD, TENTH, 10**30, 1]),
        ([THIRD, "3/2", np.float64(0.1), 10**30 + 1], [THIRD, 1.5, TENTH, 10**30 + 1]),
        (np.array([[1, 0], [0, 1]]), [1, 0, 0, 1]),
        ("1, 0*3, (1,0) * 2", [1, 0, 0, 0, 1, 0, 1, 0]),
    ],
)
def test_numbers_are_read_exactly(given, numbers):
    assert list(read_numbers(given)) == numbers


@pytest.mark.parametrize(
    "given", ["x=3", "1/0", "1/2/3", "1e999999999", float("nan"), "2*", "2*1.5", "0*" + "9" * 30]
)
def test_what_is_no_input_is_refused(given):
    with pytest.raises(InputError):
        read_numbers(given)


def explained(third):
    report = graded({"in_triangle.py": triangle(third)}, "in_triangle", hidden=False, pack=EVERY)
    return report, lambda at: explanation(report, EVERY.riddle("in_triangle"), at)


@pytest.mark.parametrize("third", ["0.33 * y", "0.333333333333 * y", "y / 3 - 1e-30"])
def test_a_counterexample_that_is_typed_back_fails(third):
    report, follow = explained(third)
    said = follow(",".join(typed := report.checks[0].counterexample.as_typed))
    assert said.endswith("WRONG") and f"At x = {typed[0]}, y = {typed[1]}:" in said


def test_a_tie_of_a_network_that_passes_is_right():
    report, follow = explained("torch.tensor(1 / 3) * y")
    assert report.all_passed
    assert "after rounding: right\n\nThis input is a tie" in follow("4/3,2")
    assert follow((1, 1)).endswith("right")


def test_a_long_sequence_shows_its_ends():
    offer = next(offer for offer in PACK.on_offer if offer.riddle.id == "add_bits")
    work = {"add_bits.py": offer.secrets[0].read_text()}
    said = explanation(
        graded(work, "add_bits", hidden=False, pack=EVERY), offer.riddle, "(1,0)*900"
    )
    assert len(said.splitlines()) < 80 and " 900 " in said and "WRONG" not in said
