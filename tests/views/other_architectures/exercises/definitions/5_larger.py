"""No architecture, but an output that must win."""

from relu_riddles.authoring import WINS, Case, Check, Claim, Riddle, integers


def larger():
    digits = [integers(0, 3)] * 2
    return Claim(Case(*digits, target=lambda a, b: int(b > a)), tolerance=WINS)


RIDDLE = Riddle(
    id="larger",
    title="Which is larger?",
    statement="The second output wins if b > a.",
    inputs=["a", "b"],
    outputs=["first", "second"],
    units=["kinks"],
    checks=[Check(name="accuracy", points=1, rule="Right.", claim=larger)],
)
