"""A step, made of neurons."""

from relu_riddles.authoring import (
    Case,
    Check,
    Claim,
    Mistake,
    Riddle,
    Training,
    integers,
    reals,
    within,
)


def step(threshold: int, low: int, high: int) -> Claim:
    return Claim(
        Case(integers(low, threshold - 1), target=1),
        Case(integers(threshold, high), target=0),
    )


def nearby(threshold: int) -> Claim:
    return step(threshold, threshold - 30, threshold + 29)


def far_and_wide(threshold: int) -> Claim:
    return step(threshold, -1_000_000, 1_000_000)


def sides(threshold: int) -> list[Case]:
    return [Case(reals(high=threshold - 0.5), target=1), Case(reals(low=threshold), target=0)]


def halfway_at(x: float) -> Claim:
    """A step down, which is halfway at x."""
    high, low = Case(reals(x - 20, x - 20), target=1), Case(reals(x + 20, x + 20), target=0)
    return Claim(high, Case(reals(x, x), target=0.5), low, tolerance=within(0.001))


RIDDLE = Riddle(
    id="less_than",
    title="Is x below the threshold?",
    inputs=["x"],
    parameters={"threshold": 10},
    statement="""
        Build a network with one input, x, whose output is the label

            1  where x < threshold
            0  where x >= threshold

        With the default threshold, that is the test x < 10. You may not compare x with anything:
        the weights have to do it.
    """,
    checks=[
        Check(
            name="accuracy",
            points=10,
            rule="With threshold 10, the output rounds to the label on every integer from -20 "
            "to 39.",
            claim=nearby,
            advice="Work out your output by hand at x = 9 and at x = 10.",
        ),
        Check(
            name="budget",
            points=5,
            rule="With threshold 10, the network has at most 1 neuron.",
            claim=nearby,
            budget=1,
            needs="accuracy",
            advice=lambda network: (
                "A sigmoid has the shape of a step already. What do the other neurons add to it?"
                if network.has_sigmoid
                else "Which of the allowed activations levels off on both sides?"
            ),
            hints=[
                "A ReLU levels off on one side only, so a step takes two of them.",
                "One of the allowed activations has the shape of a step all by itself.",
            ],
        ),
        Check(
            name="generalization",
            points=5,
            rule="For any threshold within ±1,000, the output rounds to the label on every "
            "integer within ±1,000,000.",
            claim=far_and_wide,
            ranges={"threshold": range(-1000, 1001)},
            examples=[{"threshold": t} for t in (0, 3, -7, 1000, -1000)],
            hints=[
                "Which of your numbers says where the step is? It must follow `threshold`.",
                "Look at your output a million to the left of the step, and a million to the "
                "right. It must stay level on both sides.",
            ],
        ),
        Check(
            name="sharpness",
            points=5,
            rule="With threshold 10, the output is within 0.01 of the label for every real "
            "x <= 9.5 and every real x >= 10.",
            claim=lambda threshold: Claim(*sides(threshold), tolerance=within(0.01)),
            advice="The whole drop from 1 to 0 has to fit between x = 9.5 and x = 10.",
            hints=[
                "This check looks between the integers too. Sketch your output from 9 to 11.",
                "No check looks between 9.5 and 10. The whole drop must lie in that gap, so where "
                "should its middle be?",
                "sigmoid(z) is within 0.01 of 0 or 1 once |z| is 5 or more. How large must the "
                "weight be, for z to get that far on both sides of the gap?",
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="threshold off by one",
            claim=lambda threshold: nearby(threshold + 1),
            advice="Your threshold is off by one: this is x <= threshold, but the threshold "
            "itself must give 0.",
        ),
        Mistake(
            name="threshold off by one",
            claim=lambda threshold: nearby(threshold - 1),
            advice="Your threshold is off by one: the step comes an integer too early, and "
            "threshold - 1 must still give 1.",
        ),
        Mistake(
            name="step centred on an edge",
            claim=lambda threshold: halfway_at(threshold),
            checks=["sharpness"],
            advice="Your step is halfway down exactly at x = 10, so it gives 0.5 there however "
            "steep it is. By x = 10 it has to be over.",
        ),
        Mistake(
            name="step centred on an edge",
            claim=lambda threshold: halfway_at(threshold - 0.5),
            checks=["sharpness"],
            advice="Your step is halfway down exactly at x = 9.5, so it gives 0.5 there however "
            "steep it is. At x = 9.5 it must not have begun.",
        ),
        Mistake(
            name="does not level off",
            claim=nearby,
            checks=["generalization"],
            advice="Your network is right near the threshold, but not far from it. The output "
            "must stay level on both sides.",
        ),
        Mistake(
            name="step too soft",
            claim=lambda threshold: Claim(*sides(threshold)),
            checks=["sharpness"],
            advice="Your output is on the right side of 0.5 everywhere, but too soft: it does not "
            "come close enough to 0 and 1.",
        ),
    ],
    hints=[
        "Sketch the target, then sketch a ReLU and a sigmoid. Which one is already a step?",
        "A neuron sees w*x + b. The sign of w decides which side is high, the size of w decides "
        "how steep the step is, and the step is centred where w*x + b is 0.",
        "A sigmoid gives 0.5 at its centre, however steep it is. Choose the centre first, at a "
        "place where no check looks. Then choose w, and let b follow from both.",
    ],
    takeaway="A neuron is a question about its input: the bias says where it asks, and the weight "
    "says how firmly it answers. It is continuous, so it needs a gap in which to change its mind.",
    training=Training(
        sigmoid=True,
        steps=8000,
        rate=0.2,
        lesson="The target jumps and a sigmoid cannot, so a steeper one is always a little better: "
        "the slope keeps growing and the loss never reaches 0. The data hold only integers, so "
        "nothing says where between 9 and 10 the step belongs, and it heads for the middle.",
    ),
)
