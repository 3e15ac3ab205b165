from torch import nn

from relu_riddles.authoring import RIGHT_SIGN, Case, Check, Claim, Riddle, points

PATTERNS = [(1, 1, 1, 1, -1, -1, -1, -1), (1, -1, 1, -1, 1, -1, 1, -1)]
# Each pattern as it is, and with each one of its bits flipped.
REPAIRED = {
    tuple(-bit if i == flipped else bit for i, bit in enumerate(pattern)): pattern
    for pattern in PATTERNS
    for flipped in [None, *range(8)]
}
CONDITIONS = {
    "The matrix must be symmetric.": lambda w: w["weight"] == w["weight"].T,
    "Its diagonal must be 0.": lambda w: w["weight"].diagonal() == 0,
}


def repairs() -> Claim:
    damaged = Case(points(REPAIRED), target=lambda *bits: REPAIRED[bits])
    return Claim(damaged, tolerance=RIGHT_SIGN, conditions=CONDITIONS)


RIDDLE = Riddle(
    id="hopfield",
    title="A memory for two patterns",
    architecture=nn.Linear(8, 8, bias=False),
    statement=f"The signs of the outputs must repair any one flipped bit of {PATTERNS}.",
    checks=[
        Check(name="accuracy", points=5, rule="Right, symmetric, diagonal 0.", claim=repairs),
        Check(
            name="sparse", points=2, rule="The same, with 24 weights.", claim=repairs, weights=24
        ),
    ],
    hints=["Which bits agree in both patterns? Which differ in both?"],
)
