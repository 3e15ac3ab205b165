"""A finite automaton, made of neurons."""

from relu_riddles.authoring import Automaton, Case, Check, Claim, Mistake, Riddle, integers


def divisible(base: int = 2) -> Claim:
    def read(remainder: int, bit: int) -> tuple[int, int]:
        remainder = (base * remainder + bit) % 3
        return int(remainder == 0), remainder

    return Claim(Case(integers(0, 1), target=Automaton(0, read)))


RIDDLE = Riddle(
    id="multiple_of_three",
    title="Is the binary number a multiple of 3?",
    inputs=["bit"],
    units=["kinks", "steps"],
    statement="""
        Build a cell that reads a binary number of any length. Each call gives it one bit, with the
        highest bit first. The label is 1 if the number so far is a multiple of 3, and otherwise 0.
        The number 0 is a multiple of 3.

            call       1   2   3   4
            bit        1   1   0   1
            so far     1   3   6  13
            label      0   1   1   0

        The cell is "right" when every output rounds to its label, on sequences of every length.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right.",
            claim=divisible,
            advice="Follow that sequence by hand, and write down the state after each call.",
        ),
        Check(
            name="budget",
            points=5,
            rule="Right, with at most 3 neurons.",
            claim=divisible,
            budget=3,
            needs="accuracy",
            advice="One number in the state can stand for more than two things.",
        ),
    ],
    mistakes=[
        Mistake(
            name="counts the ones",
            claim=lambda: divisible(base=1),
            advice="Your cell tests whether the count of ones is a multiple of 3. But each new "
            "bit also doubles the number so far.",
        ),
    ],
    hints=[
        "The number grows without end, so the cell cannot work on all of it. What is the least "
        "that it must remember?",
        "What does one more bit do to the number so far? And what does that do to its remainder?",
        "Keep the remainder as one number. After a new bit it can be too large, but only by so "
        "little that one step can bring it back.",
    ],
    takeaway="A cell with steps can be any finite automaton. What makes it right for every length "
    "is that its state keeps coming back to the same few values.",
)
