"""The Game of Life as a convolution."""

# Calling a layer gives Any.
# mypy: disable-error-code="no-any-return"

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from relu_riddles.authoring import RIGHT_SIGN, Case, Check, Claim, Mistake, Riddle, grids

if TYPE_CHECKING:
    from torch import nn


def life_network() -> "nn.Module":
    import torch
    from torch import Tensor, nn

    class Life(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.hidden = nn.Conv2d(1, 2, 3, padding=1)
            self.out = nn.Conv2d(2, 1, 1)

        def forward(self, board: Tensor) -> Tensor:  # (batch, 1, 8, 8)
            return self.out(torch.relu(self.hidden(board)))

    return Life()


def rule(lives: Callable[[int, int], int | None]) -> Claim:
    """`lives(alive, neighbours)` says whether a cell is alive next. None is not judged."""

    def target(square: Sequence[Sequence[int]]) -> int | None:
        alive = square[1][1]
        return lives(alive, sum(map(sum, square)) - alive)

    return Claim(Case(grids(8, 8, reach=1), target=target), tolerance=RIGHT_SIGN)


RIDDLE = Riddle(
    id="life",
    title="One step of the Game of Life",
    architecture=life_network,
    statement="""
        The input is a board of 8 × 8 cells, with 1 for alive and 0 for dead. A cell's neighbours
        are the 8 cells around it, and all cells outside the board are dead. In the next step:

            a living cell stays alive if it has 2 or 3 living neighbours
            a dead cell comes alive if it has exactly 3
            every other cell is dead

        The output has a number for each cell. It must be above 0 if the cell is alive in the next
        step, and below 0 if it is dead. 0 itself is always wrong.

        A convolution uses the same weights at every cell. `hidden.weight[c, 0]` is the square of
        3 × 3 weights with which channel c reads a cell and its neighbours.
    """,
    checks=[
        Check(
            name="accuracy",
            points=7,
            rule="Right at every cell of every board.",
            claim=lambda: rule(lambda alive, n: n == 3 or (alive and n == 2)),
            advice="Count that cell's living neighbours, and work out both channels there.",
        ),
        Check(
            name="births",
            points=3,
            rule="Right at every cell that is dead now.",
            claim=lambda: rule(lambda alive, n: None if alive else n == 3),
            advice="As a function of the number of neighbours, the output must have a peak at 3.",
        ),
    ],
    mistakes=[
        Mistake(
            name="ignores the cell",
            claim=lambda: rule(lambda alive, n: n == 3),
            advice="Your cells live only with exactly 3 neighbours. A living one also survives "
            "with 2, so the cell itself must count for something.",
        ),
        Mistake(
            name="counts the cell as a neighbour",
            claim=lambda: rule(lambda alive, n: alive + n == 3),
            advice="Your cells live if the whole square holds 3, so a living cell with 3 "
            "neighbours dies. The cell itself needs another weight than its neighbours.",
        ),
        Mistake(
            name="never crowded",
            claim=lambda: rule(lambda alive, n: alive + n >= 3),
            advice="Your cells die of too few neighbours, but never of too many. The output must "
            "fall again.",
        ),
    ],
    hints=[
        "Start with dead cells. One channel can count the neighbours. Which function of that count "
        "do you need?",
        "Find one weighted sum of the 9 cells such that all cases that live lie in one interval, "
        "and all others outside it. The middle cell needs a weight of its own.",
        "Two ReLUs of that sum make a peak: one lets the output rise, and the other makes it fall.",
    ],
    takeaway="A convolution is one small rule that is used at every place. So the 512 ways to fill "
    "a square of 3 × 3 cells settle all 2^64 boards.",
)
