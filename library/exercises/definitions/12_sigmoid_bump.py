"""A plateau from two sigmoids."""

# Calling a layer gives Any.
# mypy: disable-error-code="no-any-return"

from typing import TYPE_CHECKING

from relu_riddles.authoring import Case, Check, Claim, Mistake, Riddle, reals, within

if TYPE_CHECKING:
    from torch import nn


def sigmoid_bump_network() -> "nn.Module":
    import torch
    from torch import Tensor, nn

    class SigmoidBump(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.hidden = nn.Linear(1, 2)
            self.out = nn.Linear(2, 1)

        def forward(self, x: Tensor) -> Tensor:
            return self.out(torch.sigmoid(self.hidden(x)))

    return SigmoidBump()


def levels(left: int = 0, middle: int = 1, right: int | None = 0, gap: float = 0.125) -> Claim:
    """The three levels, but for `gap` on each side of 1 and of 2. None leaves one out."""
    spans = (reals(-100, 1 - gap), reals(1 + gap, 2 - gap), reals(2 + gap, 100))
    wanted = zip(spans, (left, middle, right), strict=True)
    cases = (Case(span, target=level) for span, level in wanted if level is not None)
    return Claim(*cases, tolerance=within(0.01))


RIDDLE = Riddle(
    id="sigmoid_bump",
    title="A bump from two sigmoids",
    architecture=sigmoid_bump_network,
    inputs=["x"],
    statement="""
        Make a bump that is 1 between x = 1 and x = 2, and 0 on both sides. A sigmoid cannot jump,
        so the output is not judged close to the two edges:

            x from -100  to 0.875    within 0.01 of 0
            x from 1.125 to 1.875    within 0.01 of 1
            x from 2.125 to 100      within 0.01 of 0

        That must hold for every real x in these ranges.
    """,
    checks=[
        Check(
            name="accuracy",
            points=7,
            rule="Right on all three ranges.",
            claim=levels,
            advice="Work out what each of the two sigmoids gives at that x.",
        ),
        Check(
            name="rise",
            points=3,
            rule="Right on the first two ranges.",
            claim=lambda: levels(right=None),
            advice="One sigmoid is enough here. At which x is its input 0, and how steep is it?",
        ),
    ],
    mistakes=[
        Mistake(
            name="too soft",
            claim=lambda: levels(gap=0.5),
            advice="The three levels are right away from the edges, but an edge reaches too far. "
            "See that the edges lie at 1 and 2, and make them steeper.",
        ),
        Mistake(
            name="never falls",
            claim=lambda: levels(right=1),
            advice="The output rises at 1, and stays up. Something must take it down again at 2.",
        ),
        Mistake(
            name="rises twice",
            claim=lambda: levels(right=2),
            advice="The output rises at 1, and rises again at 2, where it should fall.",
        ),
        Mistake(
            name="upside down",
            claim=lambda: levels(middle=-1),
            advice="Your bump points down. Look at the signs in `out.weight`.",
        ),
    ],
    hints=[
        "sigmoid(w*x + b) climbs from 0 to 1 around the x where w*x + b is 0. What does a larger w "
        "do, if that place stays the same?",
        "A steep sigmoid is nearly a step. Draw the bump as one step up and one step down.",
        "sigmoid(z) is within 0.01 of 0 or 1 once z is beyond ±4.6. It must get there within 0.125 "
        "of its edge.",
    ],
    takeaway="Two sigmoids make a bump, and a sum of narrow bumps can follow any curve. That is "
    "why one hidden layer can come close to every continuous function.",
)
