"""The smaller of two numbers, without comparing them."""

from typing import Any

from relu_riddles.authoring import (
    Case,
    Check,
    Claim,
    Mistake,
    Riddle,
    Training,
    below,
    inputs,
    integers,
    reals,
    within,
)

a, b = inputs(2)
GRID = [integers(-50, 49), integers(-50, 49)]


def on_the_grid(*, larger: bool = False) -> Claim:
    return Claim(
        Case(*GRID, where=[b - a], target=b if larger else a),
        Case(*GRID, where=[a - b], target=a if larger else b),
        tolerance=below(0.5),
    )


def everywhere(relative: float = 0.0001) -> Claim:
    return Claim(
        Case(reals(), reals(), where=[b - a], target=a),
        Case(reals(), reals(), where=[a - b], target=b),
        tolerance=within(relative, relative=relative),
    )


def on_too_many_neurons(network: Any) -> str:
    if network.has_skips:
        return "How many creases does the surface of min(a, b) have? Each needs only one neuron."
    return "Skip connections are free, and you use none: the output may read a and b directly."


RIDDLE = Riddle(
    id="min",
    title="The smaller of two numbers",
    inputs=["a", "b"],
    statement="""
        Build a network with two inputs, a = x[:, 0] and b = x[:, 1], whose output is

            min(a, b)

        Either may be negative. You may not compare them, and so torch.minimum(a, b) is out.
    """,
    checks=[
        Check(
            name="accuracy",
            points=10,
            rule="The error is below 0.5 on every pair of integers from -50 to 49.",
            claim=on_the_grid,
            advice="Follow that input through your network, and find the first value that is not "
            "what you meant.",
        ),
        Check(
            name="budget",
            points=5,
            rule="The network has at most 2 neurons.",
            claim=on_the_grid,
            budget=2,
            needs="accuracy",
            advice=on_too_many_neurons,
            hints=[
                "Ask of each neuron: does it bend the surface, or does it only carry a number on?",
                "relu(z) - relu(-z) is just z. The output may read a and b directly, at no cost.",
            ],
        ),
        Check(
            name="tight_budget",
            points=5,
            rule="The network has at most 1 neuron.",
            claim=on_the_grid,
            budget=1,
            needs="accuracy",
            advice=on_too_many_neurons,
            hints=[
                "Each neuron makes one crease in the surface. Do two of yours lie on one line?",
                "relu(z) and relu(-z) have the same crease. What is the difference between them?",
            ],
        ),
        Check(
            name="generalization",
            points=10,
            rule="The error is at most 0.0001 * (1 + |a| + |b|) for every pair of real numbers.",
            claim=everywhere,
            hints=[
                "Try your network by hand on inputs that are huge, and on ones that are very "
                "negative. Does a neuron switch off that you wanted to stay on?",
                "If a = b = 0, the answer is 0, and doubling both inputs doubles it. So does an "
                "exact network need any bias?",
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="max for min",
            claim=lambda: on_the_grid(larger=True),
            advice="Your network computes max(a, b), the larger of the two. Look at the signs.",
        ),
        Mistake(
            name="weights only nearly right",
            claim=lambda: everywhere(relative=0.02),
            checks=["generalization"],
            advice="Your network is close but not exact: it is off by at most 2%. "
            "`riddles explain min` shows its numbers, and any round ones that they are close to.",
        ),
        Mistake(
            name="right only in a range",
            claim=on_the_grid,
            checks=["generalization"],
            advice="Your network is right on the integers from -50 to 49. It must also be right "
            "between them, and however large the inputs are.",
        ),
        Mistake(
            name="negative inputs cut off",
            claim=lambda: Claim(
                *(
                    Case(integers(0, 49), integers(0, 49), where=[gap], target=smaller)
                    for gap, smaller in ((b - a, a), (a - b, b))
                ),
                tolerance=below(0.5),
            ),
            checks=["accuracy"],
            advice="It is right while a and b are both at least 0, and goes wrong only below that. "
            "What do your neurons do to a negative value?",
        ),
    ],
    hints=[
        "Picture min(a, b) as a surface over the (a, b) plane. It is flat but for a crease. "
        "Where does the crease run?",
        "A ReLU makes one crease, along the line where its input is 0. Which sum of a and b, "
        "with weights, is 0 all along the crease of min?",
        "Begin by guessing that one of the inputs is the answer. When is that guess wrong, and by "
        "how much? The output may use the inputs directly, as well as the neurons.",
    ],
    takeaway="A ReLU network is flat except where a neuron switches. To count the neurons that a "
    "function needs, start by counting its creases: all that is linear comes for free.",
    training=Training(
        hidden=[2],
        skips=True,
        samples=1000,
        steps=1500,
        rate=0.02,
        seeds=5,
        lesson="Gradient descent can find the crease that you would put there by hand, hidden "
        "under arbitrary scales until the weights are tidied. Whether the result holds for all "
        "real numbers depends on how close to exact those weights have come.",
    ),
)
