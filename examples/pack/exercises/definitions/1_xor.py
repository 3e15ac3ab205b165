from relu_riddles.authoring import Case, Check, Claim, Riddle, integers


def truth_table() -> Claim:
    rows = [(a, b) for a in (0, 1) for b in (0, 1)]
    return Claim(*(Case(integers(a, a), integers(b, b), target=a ^ b) for a, b in rows))


RIDDLE = Riddle(
    id="xor",
    title="One or the other",
    inputs=["a", "b"],
    statement="Each input is 0 or 1. Give 1 where they differ, and 0 where they are equal.",
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="The output rounds to the label on all four inputs.",
            claim=truth_table,
        ),
        Check(
            name="budget",
            points=5,
            rule="The network has at most 1 neuron.",
            claim=truth_table,
            budget=1,
            needs="accuracy",
        ),
    ],
    hints=["Tabulate the label against a + b."],
)
