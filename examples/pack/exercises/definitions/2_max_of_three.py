from relu_riddles.authoring import Case, Check, Claim, Riddle, inputs, reals, within


def largest() -> Claim:
    """There is a case for each input, on the points where that input is the largest."""
    xs = inputs(3)
    cases = (Case(reals(), reals(), reals(), where=[x - y for y in xs], target=x) for x in xs)
    return Claim(*cases, tolerance=within(0.0001, relative=0.0001))


RIDDLE = Riddle(
    id="max_of_three",
    title="The largest of three numbers",
    inputs=["a", "b", "c"],
    statement="Build a network whose output is max(a, b, c).",
    checks=[
        Check(
            name="accuracy",
            points=6,
            rule="The error is at most 0.0001 * (1 + |a| + |b| + |c|) for all real numbers.",
            claim=largest,
        ),
        Check(
            name="budget",
            points=4,
            rule="The network has at most 2 neurons.",
            claim=largest,
            budget=2,
            needs="accuracy",
        ),
    ],
    hints=["Solve it for two numbers first."],
)
