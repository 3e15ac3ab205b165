"""Four pieces from two neurons."""

from relu_riddles.authoring import Case, Check, Claim, Mistake, Riddle, inputs, reals, within

(x,) = inputs(1)


def zigzag(upside_down: bool = False, teeth: int = 2) -> Claim:
    lines = [x, 2 - x, x - 2, 4 - x][: 2 * teeth]
    cases = (
        Case(reals(start, start + 1), target=1 - line if upside_down else line)
        for start, line in enumerate(lines)
    )
    return Claim(*cases, tolerance=within(0.001))


RIDDLE = Riddle(
    id="zigzag",
    title="Up, down, up, down",
    inputs=["x"],
    units=["kinks"],
    statement="""
        Build a network with one input, x, whose graph joins these points with straight lines:

            x         0   1   2   3   4
            output    0   1   0   1   0

        So x = 2.25 gives 0.25. The network is "right" when it is within 0.001 of that line for
        every real x from 0 to 4. It may do anything elsewhere.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right.",
            claim=zigzag,
            advice="Work out the slope of your network on each of the four pieces.",
        ),
        Check(
            name="budget",
            points=5,
            rule="Right, with at most 2 neurons.",
            claim=zigzag,
            budget=2,
            needs="accuracy",
            advice="The graph has three corners, so one of your neurons has to make two of them.",
        ),
    ],
    mistakes=[
        Mistake(
            name="upside down",
            claim=lambda: zigzag(upside_down=True),
            advice="Your zigzag is upside down: it must be 0 at x = 0, and 1 at x = 1.",
        ),
        Mistake(
            name="one tooth only",
            claim=lambda: zigzag(teeth=1),
            advice="The first tooth, from 0 to 2, is right. The error is in the second.",
        ),
    ],
    hints=[
        "Start with the first piece, and add a neuron at each corner to change the slope.",
        "The graph is its own mirror image. Where is the mirror?",
        "Let the first neuron fold the line at the mirror. What shape is left for the second?",
    ],
    takeaway="A neuron after a fold works on both halves at once. So neurons side by side add "
    "pieces, while neurons in a chain multiply them.",
)
