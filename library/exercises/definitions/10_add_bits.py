"""Long addition, one column at a time."""

from relu_riddles.authoring import Automaton, Case, Check, Claim, Mistake, Riddle, integers


def adder(start: int = 0, carries_from: int = 2) -> Claim:
    def column(carry: int, a: int, b: int) -> tuple[int, int]:
        return (a + b + carry) % 2, int(a + b + carry >= carries_from)

    return Claim(Case(integers(0, 1), integers(0, 1), target=Automaton(start, column)))


RIDDLE = Riddle(
    id="add_bits",
    title="Add two binary numbers",
    inputs=["a", "b"],
    units=["steps"],
    statement="""
        Build a cell that adds two binary numbers of any length. Each call gives it one bit of each
        number, a = x[:, 0] and b = x[:, 1], with the lowest bits first. The label is that bit of
        their sum. For 3 + 1 = 4:

            call      1   2   3
            a         1   1   0
            b         1   0   0
            label     0   0   1

        The cell is "right" when every output rounds to its label, on sequences of every length.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right.",
            claim=adder,
            advice="Follow that sequence by hand, and write down the state after each call.",
        ),
        Check(
            name="budget",
            points=5,
            rule="Right, with at most 3 neurons.",
            claim=adder,
            budget=3,
            needs="accuracy",
            advice="The output and the new state may read the same neurons, and the inputs too.",
        ),
    ],
    mistakes=[
        Mistake(
            name="no carry",
            claim=lambda: adder(carries_from=4),
            advice="Each column is right on its own, but nothing is carried to the next one. "
            "The new state must hold the carry, and the next call must use it.",
        ),
        Mistake(
            name="starts with a carry",
            claim=lambda: adder(start=1),
            advice="Your cell computes a + b + 1: it starts with a carry. Look at its initial "
            "state.",
        ),
    ],
    hints=[
        "Add two long numbers on paper. What do you have to remember from one column to the next?",
        "Add the two bits and what you remember. Make a table: for each total, which output and "
        "which new state?",
        "Both columns of that table are staircases in the total, and each stair is one step.",
    ],
    takeaway="A cell with a few neurons handles inputs of any length, if its state holds all that "
    "the future needs to know about the past. Here that is one bit.",
)
