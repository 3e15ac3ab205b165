"""Balanced brackets in a small transformer."""

# Calling a layer gives Any.
# mypy: disable-error-code="no-any-return"

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from relu_riddles.authoring import WINS, Case, Check, Claim, Mistake, Riddle, sequences

if TYPE_CHECKING:
    from torch import nn


def brackets_network() -> "nn.Module":
    import torch
    from torch import Tensor, nn

    class Head(nn.Module):
        """Causal attention: each position looks at itself and at those before it."""

        def __init__(self, width: int, keys: int, values: int) -> None:
            super().__init__()
            self.q = nn.Linear(width, keys)
            self.k = nn.Linear(width, keys, bias=False)
            self.v = nn.Linear(width, values, bias=False)

        def forward(self, x: Tensor) -> Tensor:
            scores = self.q(x) @ self.k(x).transpose(1, 2)
            later = torch.ones(x.shape[1], x.shape[1]).triu(1).bool()
            return scores.masked_fill(later, -torch.inf).softmax(dim=2) @ self.v(x)

    class Brackets(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tok = nn.Embedding(2, 3)
            self.h1 = Head(3, 1, 3)
            self.up = nn.Linear(3, 1)
            self.down = nn.Linear(1, 3)
            self.h2 = Head(3, 1, 3)
            self.out = nn.Linear(3, 2)

        def forward(self, tokens: Tensor) -> Tensor:  # (batch, length)
            x = self.tok(tokens)
            x = x + self.h1(x)
            x = x + self.down(torch.relu(self.up(x)))
            x = x + self.h2(x)
            return self.out(x)

    return Brackets()


def is_even(tokens: Sequence[int]) -> bool:
    return 2 * sum(tokens) == len(tokens)


def never_dips(tokens: Sequence[int]) -> bool:
    return all(2 * closed <= length for length, closed in enumerate(accumulate(tokens), 1))


def decides(target: Callable[[Sequence[int]], bool | None]) -> Claim:
    return Claim(Case(sequences("()", 16), target=target), tolerance=WINS)


RIDDLE = Riddle(
    id="brackets",
    title="Are the brackets balanced?",
    architecture=brackets_network,
    outputs=["unbalanced", "balanced"],
    statement="""
        The input is a sequence of up to 16 brackets. Token 0 is "(" and token 1 is ")". At each
        position the network has 2 outputs. Output 1 must be the larger one if the brackets up to
        there are balanced, and output 0 if they are not.

        Brackets are balanced if there are as many "(" as ")", and no ")" has come without an open
        "(" to close.

            tokens     (   )   )   (   (   )
            must win   0   1   0   0   0   0

        This network has no embedding of the positions.
    """,
    checks=[
        Check(
            name="accuracy",
            points=7,
            rule="Right on all sequences of up to 16 brackets.",
            claim=lambda: decides(lambda tokens: is_even(tokens) and never_dips(tokens)),
            advice="Follow that sequence, and look at what each layer adds to x.",
        ),
        Check(
            name="counting",
            points=3,
            rule='Right on those in which no ")" comes without an open "(".',
            claim=lambda: decides(lambda tokens: is_even(tokens) if never_dips(tokens) else None),
            advice="Here it is enough to know whether any bracket is still open. With 16 "
            "positions to share the attention, one open bracket leaves only a small trace.",
        ),
    ],
    mistakes=[
        Mistake(
            name="only counts",
            claim=lambda: decides(is_even),
            advice='Your network says whether there are as many "(" as ")". It must also remember '
            'whether a ")" ever came too early.',
        ),
        Mistake(
            name="nothing open",
            claim=lambda: decides(lambda tokens: 2 * sum(tokens) >= len(tokens)),
            advice='Your network says "balanced" whenever there are at least as many ")" as "(". '
            "The ReLU can notice that there are too many, and the second head can remember it.",
        ),
    ],
    hints=[
        "What does a head compute if q and k are all 0?",
        'Count "(" as 1 and ")" as -1. The mean so far has the sign of the number of open '
        "brackets. Give each of the three numbers of x one job.",
        "Let the ReLU be above 0 only where the mean is negative. The second head's mean of that "
        "is 0 just if it never happened. It may be small, so give it a large weight.",
    ],
    takeaway="Attention with equal scores takes a mean, and so it can count. A layer between two "
    "heads lets the second one ask whether something ever happened.",
)
