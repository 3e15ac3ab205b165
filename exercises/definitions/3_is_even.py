"""Parity, where depth beats width."""

from relu_riddles.authoring import Case, Check, Claim, Cycle, Mistake, Riddle, Training, integers


def parity(n: int, start: int, even: int = 0) -> Claim:
    return Claim(Case(integers(start, start + 2**n - 1), target=Cycle(even, 1 - even)))


SMALL = [{"n": n} for n in (2, 3, 4, 7, 12)]

RIDDLE = Riddle(
    id="is_even",
    title="Even or odd?",
    inputs=["x"],
    parameters={"n": 4, "start": 0},
    statement="""
        Build a network with one input, an integer x, whose output is the label x % 2:

            0  where x is even
            1  where x is odd

        Mind the direction: the name suggests the opposite, but even gives 0.

        The network is "right" when its output rounds to the label on all 2**n integers from
        start to start + 2**n - 1. It may do anything elsewhere. With the defaults, those are the
        integers from 0 to 15.
    """,
    checks=[
        Check(
            name="accuracy",
            points=10,
            rule="Right for n = 4 and start = 0.",
            claim=parity,
            advice="Try n = 2 on paper first: the output must go 0, 1, 0, 1.",
        ),
        Check(
            name="budget",
            points=10,
            rule="For any n from 2 to 12 and start = 0: right, with at most 2n + 3 neurons.",
            claim=parity,
            budget=lambda n, start: 2 * n + 3,
            ranges={"n": range(2, 13)},
            examples=SMALL,
            needs="accuracy",
            advice=lambda network: (
                "Each time n grows by 1 the range doubles, and you may add only two neurons."
                + " Let later layers work on what earlier ones have made." * (network.depth <= 2)
            ),
            hints=[
                "With one layer, each tooth of the zigzag costs neurons of its own. A second layer "
                "can use one tooth many times.",
                "Find one small step that turns the riddle for n into the riddle for n - 1. It may "
                "use two neurons.",
            ],
        ),
        Check(
            name="tight_budget",
            points=10,
            rule="For any n from 2 to 12 and start = 0: right, with at most n neurons.",
            claim=parity,
            budget=lambda n, start: n,
            ranges={"n": range(2, 13)},
            examples=SMALL,
            needs="accuracy",
            advice=lambda network: (
                "Each doubling of the range may cost only one neuron. The output layer is free."
                if network.has_skips
                else "Skip connections are free, and your network uses none. With them, a neuron "
                "or the output can read any earlier value."
            ),
            hints=[
                "Count the kinks in one step of your construction. Each kink needs one neuron, "
                "and all that is straight is free.",
                "relu(z) and relu(-z) have the same kink. Either can be made from the other and z.",
            ],
        ),
        Check(
            name="generalization",
            points=10,
            rule="For any n from 2 to 24 and start = 0: right.",
            claim=parity,
            ranges={"n": range(2, 25)},
            examples=[*SMALL, {"n": 17}, {"n": 24}],
            hints=[
                "For n = 24 there are 16 million integers, so the network cannot have a neuron for "
                "each. Find a step that you can repeat n times.",
                "If only large n fail, look at your weights as they are stored. float32 holds "
                "powers of two exactly, but not 1/3, and no odd number above 2**24.",
            ],
        ),
        Check(
            name="window",
            points=5,
            rule="For any n from 2 to 8 and any start within ±1,000,000: right.",
            claim=parity,
            ranges={"n": range(2, 9), "start": range(-1_000_000, 1_000_001)},
            examples=[
                {"n": 2, "start": 1},
                {"n": 3, "start": -5},
                {"n": 2, "start": -1_000_000},
                {"n": 3, "start": 1_000_000},
                {"n": 8, "start": 999_999},
            ],
            hints=[
                "Your network may work for a window that starts at 0. What free operation takes "
                "any other window there?",
                "Try start = 1 on paper. What does moving the window do to even and odd?",
                "The builder knows `start`, so it may use `%` and `if` on it. Turning the label y "
                "into its opposite costs no neuron.",
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="inverted labels",
            claim=lambda n, start: parity(n, start, even=1),
            advice="Your labels are inverted: you give 1 for even and 0 for odd. In spite of the "
            "name, the label is x % 2, so even is 0 and odd is 1.",
        ),
        Mistake(
            name="crease between two integers",
            claim=lambda n, start: Claim(Case(integers(0, 2**n - 1), target=Cycle(0, 1, 1, 0))),
            checks=["accuracy", "budget", "tight_budget", "generalization"],
            advice="Your output goes 0, 1, 1, 0, again and again. A fold does that if its crease "
            "lies between two integers, as it then lays even on odd.",
        ),
        Mistake(
            name="inverted window",
            claim=lambda n, start: parity(n, start, even=start % 2),
            checks=["window"],
            advice="Every label is the opposite where `start` is odd. The label is x % 2, and "
            "shifting x by an odd number swaps even and odd.",
        ),
    ],
    hints=[
        "The target is a zigzag with 2**n - 1 straight pieces. One layer of ReLUs adds one piece "
        "for each neuron. What could a second layer do to all the pieces of the first at once?",
        "Draw the integers from 0 to 15 on a strip of paper and fold it. Where can the crease go "
        "so that even lands on even and odd on odd? What is left to solve then?",
        "Halve the range again and again, until only two integers remain. A fold is a function "
        "with a single kink, and with a skip connection one kink takes one neuron.",
    ],
    takeaway="Width adds pieces and depth multiplies them, so n neurons can draw 2**n pieces and "
    "no more. That is also why no network of ReLUs knows parity on all the integers.",
    training=Training(
        hidden=[2, 2, 2, 2, 2],
        steps=1000,
        rate=0.01,
        seeds=6,
        spoils=False,
        lesson="Weights with zero loss exist for this very architecture: you can set them by hand. "
        "But a nearly right zigzag scores no better than a flat line, so training drifts towards "
        "the flat line, and narrow layers die on the way. What a network can compute and what "
        "training finds are two questions.",
    ),
)
