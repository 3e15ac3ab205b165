"""A curve from straight pieces."""

from fractions import Fraction

from relu_riddles.authoring import Case, Check, Claim, Mistake, Riddle, inputs, reals, within

(x,) = inputs(1)


def square(m: int, slack: int = 1) -> Claim:
    return Claim(Case(reals(0, 1), target=x**2), tolerance=within(Fraction(slack, 4**m)))


ANY = {"m": range(1, 11)}
EACH = [{"m": m} for m in ANY["m"]]

RIDDLE = Riddle(
    id="square",
    title="The square of x",
    inputs=["x"],
    parameters={"m": 3},
    units=["kinks"],
    statement="""
        Build a network with one input, x, whose output is close to x * x. You may not multiply x
        by itself, and a network of kinks is made of straight pieces, so it cannot be exact.

        The network is "right" when its error is at most 1 / 4**m for every real x from 0 to 1.
        With m = 3 that is 1/64, so at x = 0.5 the output may be from 15/64 to 17/64.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right for m = 3.",
            claim=square,
            advice="A straight piece is furthest from the curve in its middle, or at its ends.",
        ),
        Check(
            name="budget",
            points=5,
            rule="For any m from 1 to 10: right, with at most m neurons.",
            claim=square,
            budget=lambda m: m,
            needs="accuracy",
            ranges=ANY,
            examples=EACH,
            advice="Each further neuron has to double the number of pieces.",
        ),
        Check(
            name="generalization",
            points=5,
            rule="For any m from 1 to 10: right.",
            claim=square,
            ranges=ANY,
            examples=EACH,
            hints=[
                "Join points on the curve that are h apart. How large is the error, in terms of "
                "h? What h do you need for m?"
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="a little too coarse",
            claim=lambda m: square(m, slack=4),
            advice="You are close: the error is at most four times what is allowed. Where the "
            "corners lie on the curve, pieces of half the length have a quarter of the error.",
        ),
    ],
    hints=[
        "Start with the line from (0, 0) to (1, 1). What could you take away from it, with one "
        "neuron, so that it meets the curve at x = 0.5 too?",
        "Draw the error that is left. It has the same shape as before, twice, and smaller. By "
        "what factor?",
        "The correction is a tooth. Feed a tooth into another tooth, and count the teeth. Take "
        "each new row of teeth away from the output, with the right factor.",
    ],
    takeaway="With one layer, the error falls with the square of the number of neurons. With "
    "depth, "
    "each neuron divides it by four. So deep networks can multiply cheaply, too.",
)
