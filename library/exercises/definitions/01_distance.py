"""Two slopes from one ReLU."""

from relu_riddles.authoring import Case, Check, Claim, Mistake, Riddle, inputs, reals, within

(x,) = inputs(1)


def distance(centre: int, sign: int = 1) -> Claim:
    return Claim(Case(reals(-1000, 1000), target=sign * abs(x - centre)), tolerance=within(0.001))


ANY = {"centre": range(-100, 101)}
SOME = [{"centre": centre} for centre in (3, 0, -7, 100, -100)]

RIDDLE = Riddle(
    id="distance",
    title="How far is x from the centre?",
    inputs=["x"],
    parameters={"centre": 3},
    units=["relu"],
    statement="""
        Build a network with one input, x, whose output is the distance from x to the centre:

            |x - centre|

        With the centre at 3, both x = 1 and x = 5 give 2. The network is "right" when it is within
        0.001 of that for every real x from -1,000 to 1,000. A ReLU is flat on one side, so you may
        not use `abs` or a leaky ReLU.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right for centre = 3.",
            claim=distance,
            advice="Work out your output by hand on each side of the centre.",
        ),
        Check(
            name="budget",
            points=5,
            rule="For any centre within ±100: right, with 1 neuron.",
            claim=distance,
            budget=1,
            needs="accuracy",
            ranges=ANY,
            examples=SOME,
            advice="The target has only one corner, and all that is straight is free.",
        ),
        Check(
            name="generalization",
            points=5,
            rule="For any centre within ±100: right.",
            claim=distance,
            ranges=ANY,
            examples=SOME,
            hints=[
                "Which number in your network says where the corner is? Compute it from `centre`."
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="centre on the wrong side",
            claim=lambda centre: distance(-centre),
            advice="Your corner is at x = -centre. Look at the sign that "
            "`centre` has in your sums.",
        ),
        Mistake(
            name="upside down",
            claim=lambda centre: distance(centre, sign=-1),
            advice="Your network gives the distance with a minus sign.",
        ),
        Mistake(
            name="one side only",
            claim=lambda centre: Claim(
                Case(reals(centre, 1000), target=x - centre), tolerance=within(0.001)
            ),
            advice="It is right from the centre upwards. Below the centre it must rise too, "
            "and just as steeply.",
        ),
    ],
    hints=[
        "Sketch the target. What is its slope to the left of the centre, and to the right?",
        "A ReLU adds nothing on one side of its corner, and changes the slope on the other side.",
        "Start from a straight line that is right on one side: a skip connection is free. By how "
        "much must the slope change at the centre?",
    ],
    takeaway="A ReLU does not draw a slope: it draws a change of slope. With a free straight line, "
    "each corner of a graph costs one neuron.",
)
