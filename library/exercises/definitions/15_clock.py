"""Modular addition with points on a circle."""

# Calling a layer gives Any.
# mypy: disable-error-code="no-any-return"

from collections.abc import Callable
from typing import TYPE_CHECKING

from relu_riddles.authoring import WINS, Case, Check, Claim, Mistake, Riddle, integers

if TYPE_CHECKING:
    from torch import nn


def clock_network() -> "nn.Module":
    from torch import Tensor, nn

    class Clock(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tok = nn.Embedding(31, 2)
            self.hidden = nn.Linear(2, 3)
            self.out = nn.Linear(3, 31)

        def forward(self, pair: Tensor) -> Tensor:  # (batch, 2): the integers a and b
            x = self.tok(pair[:, 0]) + self.tok(pair[:, 1])
            return self.out(self.hidden(x) ** 2)

    return Clock()


def winner(target: Callable[[int, int], int | None]) -> Claim:
    return Claim(Case(integers(0, 30), integers(0, 30), target=target), tolerance=WINS)


RIDDLE = Riddle(
    id="clock",
    title="Add on a clock with 31 hours",
    architecture=clock_network,
    inputs=["a", "b"],
    statement="""
        The inputs a and b are integers from 0 to 30. Each picks a row of `tok.weight`, and the two
        rows are added. The hidden layer's three numbers are then squared. Of the 31 outputs, the
        one with the number (a + b) % 31 must win: it must be larger than all the others.
    """,
    checks=[
        Check(
            name="accuracy",
            points=7,
            rule="(a + b) % 31 wins, for all a and b.",
            claim=lambda: winner(lambda a, b: (a + b) % 31),
            advice="Draw the rows of a and b as arrows. What does their sum tell you?",
        ),
        Check(
            name="before_midnight",
            points=3,
            rule="The same, wherever a + b is at most 30.",
            claim=lambda: winner(lambda a, b: a + b if a + b <= 30 else None),
            advice="Output c should be largest where a + b is nearest to c.",
        ),
    ],
    mistakes=[
        Mistake(
            name="does not wrap",
            claim=lambda: winner(lambda a, b: min(a + b, 30)),
            advice="Your sums stop at 30, and do not go round. On which shape does 30 lie next "
            "to 0?",
        ),
        Mistake(
            name="runs backwards",
            claim=lambda: winner(lambda a, b: -(a + b) % 31),
            advice="The winner is -(a + b), so your outputs go round the clock the other way than "
            "your inputs. Look at the sign of a sine.",
        ),
    ],
    hints=[
        "Put the 31 numbers evenly on a circle. In which direction does the sum of two of these "
        "arrows point?",
        "The sum (x, y) points at half the angle that you want, or just the opposite way. The "
        "point (x² - y², 2xy) has twice the angle of (x, y), in both cases.",
        "You can get 2xy from three squares. Then let each output be the dot product with its own "
        "direction on the circle.",
    ],
    takeaway="Adding angles is adding modulo a full turn. Small networks that are trained on "
    "modular addition have been found to use circles in much this way.",
)
