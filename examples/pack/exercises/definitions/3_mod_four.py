from relu_riddles.authoring import Case, Check, Claim, Cycle, Riddle, integers


def remainder(n: int) -> Claim:
    return Claim(Case(integers(0, 2**n - 1), target=Cycle(0, 1, 2, 3)))


RIDDLE = Riddle(
    id="mod_four",
    title="The remainder after division by 4",
    inputs=["x"],
    parameters={"n": 4},
    statement="The output must round to x % 4 on the 2**n integers from 0 on.",
    checks=[
        Check(name="accuracy", points=5, rule="Right for n = 4.", claim=remainder),
        Check(
            name="budget",
            points=5,
            rule="For any n from 2 to 20: right, with at most 2n neurons.",
            claim=remainder,
            budget=lambda n: 2 * n,
            ranges={"n": range(2, 21)},
            examples=[{"n": 2}, {"n": 7}, {"n": 20}],
            needs="accuracy",
        ),
    ],
    hints=["A fold would mirror the remainders. Can you take the highest bit off instead?"],
)
