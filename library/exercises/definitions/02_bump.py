"""A function that is 0 almost everywhere."""

from relu_riddles.authoring import (
    Case,
    Check,
    Claim,
    Mistake,
    Riddle,
    inputs,
    largest,
    reals,
    within,
)

(x,) = inputs(1)


def bump(centre: int, width: float, floor: int = 0) -> Claim:
    height = largest(floor, 1 - abs(x - centre) / width)
    return Claim(Case(reals(-1000, 1000), target=height), tolerance=within(0.001))


ANY = {"centre": range(-100, 101), "width": range(1, 21)}
SOME = [{"centre": (-1) ** width * 5 * width, "width": width} for width in ANY["width"]]

RIDDLE = Riddle(
    id="bump",
    title="A single bump",
    inputs=["x"],
    parameters={"centre": 0, "width": 2},
    units=["kinks"],
    statement="""
        Build a network with one input, x, whose graph is a triangle. It is 1 at the centre, falls
        in a straight line to 0 at the distance `width` on each side, and is 0 from there on.

        With centre = 0 and width = 2:

            x        -3   -2   -1    0    1    2    3
            output    0    0   0.5   1   0.5   0    0

        The network is "right" when it is within 0.001 of that for every real x from -1,000 to
        1,000.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right for centre = 0 and width = 2.",
            claim=bump,
            advice="Work out your output by hand at the three corners, and far out on each side.",
        ),
        Check(
            name="budget",
            points=5,
            rule="For any centre within ±100 and width from 1 to 20: right, with 2 neurons.",
            claim=bump,
            budget=2,
            needs="accuracy",
            ranges=ANY,
            examples=SOME,
            advice="A neuron that reads another neuron can make more than one corner.",
        ),
        Check(
            name="generalization",
            points=5,
            rule="For any centre within ±100 and width from 1 to 20: right.",
            claim=bump,
            ranges=ANY,
            examples=SOME,
            hints=[
                "Where are the three corners, and how steep are the sides? Write each with "
                "`centre` and `width`."
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="no floor",
            claim=lambda centre, width: bump(centre, width, floor=-2000),
            advice="The peak is right, but the sides keep falling. They must stop at 0.",
        ),
        Mistake(
            name="half the width",
            claim=lambda centre, width: bump(centre, width / 2),
            advice="Your bump is half as wide as it should be. `width` is the distance from the "
            "centre to one foot.",
        ),
        Mistake(
            name="centre on the wrong side",
            claim=lambda centre, width: bump(-centre, width),
            advice="Your peak is at x = -centre. Look at the sign that `centre` has in your sums.",
        ),
    ],
    hints=[
        "The graph has three corners. At each one, by how much does the slope change?",
        "One layer needs a neuron for each corner. But the two feet are mirror images of each "
        "other. What do they have in common?",
        "First compute a number that is the same at both feet. Then one more corner, in that "
        "number, makes both feet at once.",
    ],
    takeaway="Bumps can be added up to follow any curve, which is why one wide layer can "
    "approximate any continuous function. A second layer makes the same shape with fewer neurons.",
)
