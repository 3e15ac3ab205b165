"""Thirty neurons that do the work of a few."""

from typing import Any

from relu_riddles.authoring import Case, Check, Claim, Given, Riddle, reals, within


def the_same(given: Any) -> Claim:
    return Claim(Case(reals(-20, 20), target=given), tolerance=within(0.001))


def kinks(given: Any) -> int:
    values = [given(x) for x in range(-10, 11)]
    return sum(a + c != 2 * b for a, b, c in zip(values, values[1:], values[2:], strict=False))


RIDDLE = Riddle(
    id="shrink",
    title="The same with fewer neurons",
    inputs=["x"],
    units=["kinks"],
    given=Given(hidden=[30]),
    statement="""
        You are given a network of your own, with one input and 30 ReLUs. Its graph has only 3 to
        5 corners, each at a whole number from -9 to 9. So most of its neurons are wasted.

        Build a smaller network. It is "right" when it is within 0.001 of the given one for every
        real x from -20 to 20. It may do anything elsewhere.
    """,
    checks=[
        Check(
            name="accuracy",
            points=4,
            rule="Right, with at most 20 neurons.",
            claim=the_same,
            budget=20,
            advice=lambda network: (
                "Find the x at which each neuron bends. Many of them bend at the same x."
                if network.neurons > 20
                else "Compare the two networks at x = -20, and their slopes from left to right."
            ),
        ),
        Check(
            name="budget",
            points=6,
            rule="Right, with one neuron for each corner of the given network's graph.",
            claim=the_same,
            budget=kinks,
            needs="accuracy",
            advice="Only a corner needs a neuron. All that is straight is free.",
        ),
    ],
    hints=[
        "For each of the 30 neurons, find the x at which it starts or stops giving 0.",
        "A neuron changes the slope of the output at its own x. What happens where several neurons "
        "have the same x?",
        "Write the function as a straight line, plus one term for each x at which the slope really "
        "changes.",
    ],
    takeaway="A neuron's weights say little by themselves: they can be scaled, mirrored, split or "
    "cancelled. What a network computes lies in where it bends, and by how much.",
)
