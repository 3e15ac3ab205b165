"""Many comparisons, and one decision."""

from functools import reduce
from itertools import pairwise
from operator import and_

from relu_riddles.authoring import Case, Check, Claim, Mistake, Riddle, inputs, reals


def is_sorted(k: int, ties: bool = True, sign: int = 1) -> Claim:
    xs = [sign * x for x in inputs(k)]
    in_order = reduce(and_, (a <= b if ties else a < b for a, b in pairwise(xs)))
    return Claim(Case(*[reals()] * k, target=in_order))


ANY = {"k": range(2, 9)}
EACH = [{"k": k} for k in ANY["k"]]

RIDDLE = Riddle(
    id="is_sorted",
    title="Are the numbers in order?",
    inputs=lambda k: [f"x{i + 1}" for i in range(k)],
    parameters={"k": 4},
    units=["steps"],
    statement="""
        Build a network with k inputs, x1 = x[:, 0] to xk = x[:, k - 1]. The label is 1 where
        x1 <= x2 <= ... <= xk, and otherwise 0. Equal neighbours are in order.

            (1, 2, 2, 7)  gives  1
            (1, 3, 2, 7)  gives  0

        The network is "right" when its output rounds to the label, for all real inputs.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right for k = 4.",
            claim=is_sorted,
            advice="Work out each of your steps by hand at that input.",
        ),
        Check(
            name="budget",
            points=5,
            rule="For any k from 2 to 8: right, with at most k neurons.",
            claim=is_sorted,
            budget=lambda k: k,
            needs="accuracy",
            ranges=ANY,
            examples=EACH,
            advice="Which of your comparisons follow from the others?",
        ),
        Check(
            name="generalization",
            points=5,
            rule="For any k from 2 to 8: right.",
            claim=is_sorted,
            ranges=ANY,
            examples=EACH,
            hints=[
                "How many comparisons are there for k inputs? Does your last threshold know that?"
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="ties count as out of order",
            claim=lambda k: is_sorted(k, ties=False),
            advice="Only the ties are wrong. Equal neighbours are in order, so look at what your "
            "steps give at exactly 0.",
        ),
        Mistake(
            name="falling order",
            claim=lambda k: is_sorted(k, sign=-1),
            advice="Your network tests for falling order. The smallest number must come first.",
        ),
    ],
    hints=[
        "One step can compare two inputs. Which pairs do you need to look at?",
        "Each comparison gives 0 or 1. What is their sum when the inputs are in order, and what "
        "can it be when they are not?",
        "One more step can ask a question about that sum. Put its threshold halfway between two "
        "whole numbers, so that it has no tie.",
    ],
    takeaway="A step on a sum of steps is an AND, an OR, or anything between: only the threshold "
    "differs. So networks of steps can compute all that logic can.",
)
