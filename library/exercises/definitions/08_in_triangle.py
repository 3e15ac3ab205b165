"""A region of the plane, from straight cuts."""

from relu_riddles.authoring import Case, Check, Claim, Mistake, Riddle, inputs, reals, smallest

x, y = inputs(2)


def triangle(width: int = 4, height: int = 3) -> Claim:
    inside = (x >= 0) & (y >= 0) & (x / width + y / height <= 1)
    return Claim(Case(reals(), reals(), target=inside))


def off_the_edges() -> Claim:
    inside, gap = smallest(x, y, 1 - x / 4 - y / 3), 0.00001
    near = [reals(-100, 100), reals(-100, 100)]
    return Claim(
        Case(*near, where=[inside >= gap], target=1), Case(*near, where=[inside <= -gap], target=0)
    )


RIDDLE = Riddle(
    id="in_triangle",
    title="Is the point in the triangle?",
    inputs=["x", "y"],
    units=["steps"],
    statement="""
        Build a network whose two inputs are a point of the plane: first x, and then y. The label
        is 1 inside the triangle with the corners (0, 0), (4, 0) and (0, 3), and also on its edges.
        Everywhere else it is 0.

            (1, 1)    gives  1
            (2, 1.5)  gives  1, as it lies on an edge
            (3, 1)    gives  0

        The network is "right" when its output rounds to the label, for all real x and y.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right.",
            claim=triangle,
            advice="Draw the triangle and that point, and work out each of your steps there.",
        ),
        Check(
            name="budget",
            points=5,
            rule="Right, with at most 4 neurons, a depth of at most 2, and no skips.",
            claim=triangle,
            budget=4,
            depth=2,
            skips=False,
            needs="accuracy",
            advice="Let the first layer look at the point, and let what follows look only at that "
            "layer.",
        ),
    ],
    mistakes=[
        Mistake(
            name="wrong on an edge",
            claim=off_the_edges,
            advice="It is wrong only on an edge, or very close to one. The edges belong to the "
            "triangle, so look at your ties, or for a weight that you have rounded.",
        ),
        Mistake(
            name="x and y swapped",
            claim=lambda: triangle(width=3, height=4),
            advice="Your triangle has the corners (3, 0) and (0, 4). Look at which weight is for "
            "x.",
        ),
    ],
    hints=[
        "A step cuts the plane along a straight line. How many lines does the triangle have?",
        "Write each edge as a weighted sum of x and y, plus a bias, that is at least 0 on the "
        "triangle's side. Scale it so that all three numbers are whole.",
        "A point is in the triangle when it is on the right side of every edge. What is the sum "
        "of the first layer there, and how large can it be elsewhere?",
    ],
    takeaway="The first layer cuts the plane into cells, and the second picks some of them. Any "
    "convex shape with n edges needs at most n + 1 steps.",
)
