"""Parity in a single layer of steps."""

from relu_riddles.authoring import Case, Check, Claim, Cycle, Mistake, Riddle, inputs, integers


def by_count(k: int, *labels: int) -> Claim:
    """The label depends on how many bits are 1."""
    return Claim(Case(*[integers(0, 1)] * k, target=Cycle(*labels, of=sum(inputs(k)))))


def parity(k: int) -> Claim:
    return by_count(k, 0, 1)


ANY = {"k": range(2, 21)}
EACH = [{"k": k} for k in ANY["k"]]

RIDDLE = Riddle(
    id="parity_of_bits",
    title="Is the number of ones odd?",
    inputs=lambda k: [f"x{i + 1}" for i in range(k)],
    parameters={"k": 4},
    units=["steps"],
    statement="""
        Build a network with k inputs, each of which is 0 or 1. The label is 1 where an odd number
        of them are 1, and otherwise 0.

            (1, 0, 1, 1)  gives  1
            (1, 0, 0, 1)  gives  0

        The network is "right" when its output rounds to the label, on all 2**k inputs.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right for k = 4.",
            claim=parity,
            advice="Work out each of your steps by hand at that input.",
        ),
        Check(
            name="budget",
            points=5,
            rule="For any k from 2 to 20: right, with at most k neurons and a depth of 1.",
            claim=parity,
            budget=lambda k: k,
            depth=1,
            needs="accuracy",
            ranges=ANY,
            examples=EACH,
            advice=lambda network: (
                "Let all neurons read only the inputs. The output layer is free, and its weights "
                "may be negative."
                if network.depth > 1
                else "How many different counts of ones can k bits have?"
            ),
        ),
        Check(
            name="generalization",
            points=5,
            rule="For any k from 2 to 20: right.",
            claim=parity,
            ranges=ANY,
            examples=EACH,
            hints=[
                "There are 2**k inputs, too many for a neuron each. But how many different counts "
                "of ones are there?"
            ],
        ),
    ],
    mistakes=[
        Mistake(
            name="one step too few",
            claim=lambda k: by_count(k, *(n % 2 for n in range(k)), (k - 1) % 2),
            advice="It is wrong only when all bits are 1: nothing changes when the count reaches "
            "k.",
        ),
    ],
    hints=[
        "The order of the bits does not matter. Which one number says all that you need?",
        "Draw the label against that number. It is a staircase that goes up, down, up, down.",
        "Each stair is one step with its own threshold. Which weight must each one have in the "
        "output?",
    ],
    takeaway="No single step can compute parity, even of two bits. But one layer can compute any "
    "function of a count, with a step for each place where that function changes.",
)
