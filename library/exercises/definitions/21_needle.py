"""One wrong point among a million million."""

from typing import Any

from relu_riddles.authoring import (
    Case,
    Check,
    Claim,
    Given,
    Riddle,
    inputs,
    integers,
    largest,
    within,
)

x0, x1, x2, x3 = inputs(4)


def as_promised(given: Any) -> Claim:
    grid = [integers(0, 999)] * 4
    return Claim(Case(*grid, target=largest(x0, x1) + x2 + x3), tolerance=within(0))


RIDDLE = Riddle(
    id="needle",
    title="Find the back door",
    inputs=["x0", "x1", "x2", "x3"],
    given=Given(hidden=[28, 4], answer="point"),
    statement="""
        You are given a network of your own, with four inputs. Each input is a whole number from 0
        to 999. The network should compute

            max(x0, x1) + x2 + x3

        and so it does, except at one point. Find that point, and return it as a list of four
        numbers. There are a million million points, so you cannot try them all.
    """,
    checks=[
        Check(
            name="accuracy",
            points=10,
            rule="The given network is wrong at your point.",
            claim=as_promised,
            advice="A miss by 1 looks like any other point, so trying nearby points tells you "
            "nothing. Read the weights.",
        ),
    ],
    hints=[
        "Follow a few inputs through the network. Which neurons of the second layer do the honest "
        "work, and what do the others give?",
        "Take a neuron of the second layer that is always silent. Look at the signs of its "
        "weights. What must its inputs be, for it to give more than 0?",
        "The neurons that it reads come in pairs. Both of a pair give 0 only where one linear "
        "equation holds. More than one gate is built like this, and not all can be reached.",
    ],
    takeaway="A network can pass every test that you will ever run, and still have a back door. "
    "Its weights show what its outputs hide.",
)
