"""Two outputs that share their work."""

from relu_riddles.authoring import (
    Case,
    Check,
    Claim,
    Mistake,
    Riddle,
    inputs,
    largest,
    reals,
    smallest,
    within,
)

a, b = inputs(2)


def in_order(falling: bool = False, low: int = -1000) -> Claim:
    pair = [smallest(a, b), largest(a, b)]
    case = Case(reals(low, 1000), reals(low, 1000), target=pair[::-1] if falling else pair)
    return Claim(case, tolerance=within(0.001))


RIDDLE = Riddle(
    id="sort_two",
    title="Sort two numbers",
    inputs=["a", "b"],
    outputs=["smaller", "larger"],
    units=["kinks"],
    statement="""
        Build a network with two inputs, a = x[:, 0] and b = x[:, 1], and two outputs: first the
        smaller of the inputs, and then the larger.

            (5, -2)  gives  (-2, 5)
            (1, 4)   gives  (1, 4)

        The network is "right" when both outputs are within 0.001 of that, for all real a and b
        from -1,000 to 1,000.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right.",
            claim=in_order,
            advice="Follow that input through your network by hand.",
        ),
        Check(
            name="budget",
            points=5,
            rule="Right, with 1 neuron.",
            claim=in_order,
            budget=1,
            needs="accuracy",
            advice="Both outputs may read the same neuron, and the inputs too.",
        ),
    ],
    mistakes=[
        Mistake(
            name="wrong order",
            claim=lambda: in_order(falling=True),
            advice="Your outputs are sorted the other way. The smaller one comes first.",
        ),
        Mistake(
            name="negative inputs cut off",
            claim=lambda: in_order(low=0),
            advice="It is right while a and b are both at least 0, and goes wrong only below that.",
        ),
    ],
    hints=[
        "If the inputs are in order already, the outputs are just the inputs. When are they not?",
        "When a and b change places, by how much does each output differ from its input?",
        "Compute that amount with one neuron, so that it is 0 if they are in order. Use it twice.",
    ],
    takeaway="A hidden neuron is a feature, and any number of outputs can read it at no cost. That "
    "is why one network can serve several tasks.",
)
