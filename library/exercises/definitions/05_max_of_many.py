"""The largest of many numbers, in few layers."""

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


def maximum(k: int, low: int = -100, used: int | None = None) -> Claim:
    case = Case(*[reals(low, 100)] * k, target=largest(*inputs(k)[:used]))
    return Claim(case, tolerance=within(0.01))


ANY = {"k": range(2, 17)}
EACH = [{"k": k} for k in ANY["k"]]

RIDDLE = Riddle(
    id="max_of_many",
    title="The largest of k numbers",
    inputs=lambda k: [f"x{i + 1}" for i in range(k)],
    parameters={"k": 4},
    units=["kinks"],
    statement="""
        Build a network with k inputs, x1 = x[:, 0] to xk = x[:, k - 1], whose output is the largest
        of them.

            (3, -8, 7, 2)  gives  7

        The network is "right" when it is within 0.01 of that, for all real inputs from -100 to 100.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right for k = 4.",
            claim=maximum,
            advice="Follow that input through your network by hand.",
        ),
        Check(
            name="budget",
            points=5,
            rule="For any k from 2 to 16: right, with at most k - 1 neurons, and a depth of at "
            "most log2(k), rounded up.",
            claim=maximum,
            budget=lambda k: k - 1,
            depth=lambda k: (k - 1).bit_length(),
            needs="accuracy",
            ranges=ANY,
            examples=EACH,
            advice="Each neuron has to put one input out of the race, and each layer half of them.",
        ),
        Check(
            name="generalization",
            points=5,
            rule="For any k from 2 to 16: right.",
            claim=maximum,
            ranges=ANY,
            examples=EACH,
            hints=["Try k = 3 and k = 5 on paper. What happens to an input that has no partner?"],
        ),
    ],
    mistakes=[
        Mistake(
            name="min for max",
            claim=lambda k: Claim(
                Case(*[reals(-100, 100)] * k, target=smallest(*inputs(k))), tolerance=within(0.01)
            ),
            advice="Your network gives the smallest of the inputs. Look at the signs.",
        ),
        Mistake(
            name="last input left out",
            claim=lambda k: maximum(k, used=k - 1),
            advice="Your network gives the largest of all inputs but the last. That one is never "
            "compared, or it is dropped on the way.",
        ),
        Mistake(
            name="negative inputs cut off",
            claim=lambda k: maximum(k, low=0),
            advice="It is right while all inputs are at least 0, and goes wrong only below that. "
            "Does a 0 take part in the race, or does a ReLU cut off a negative value?",
        ),
    ],
    hints=[
        "Solve it for two inputs first, with one neuron. Skip connections are free.",
        "The larger of two is just another number, so it can be compared again. How would a "
        "sports event find one winner among 16 players in few rounds?",
        "In each round, pair up the numbers that are left, and keep the larger of each pair. A "
        "number without a partner goes on to the next round as it is.",
    ],
    takeaway="A chain and a tree use the same k - 1 neurons, but the tree needs only log2(k) "
    "layers. Depth is the time that a network takes when all else runs in parallel.",
)
