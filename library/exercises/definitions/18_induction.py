"""Two attention heads that continue a pattern."""

# Calling a layer gives Any.
# mypy: disable-error-code="no-any-return"

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from relu_riddles.authoring import WINS, Case, Check, Claim, Mistake, Riddle, sequences

if TYPE_CHECKING:
    from torch import nn


def induction_network() -> "nn.Module":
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

    class Induction(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tok = nn.Embedding(4, 6)
            self.pos = nn.Embedding(8, 6)
            self.h1 = Head(6, 2, 6)
            self.h2 = Head(6, 3, 4)

        def forward(self, tokens: Tensor) -> Tensor:  # (batch, length)
            x = self.tok(tokens) + self.pos(torch.arange(tokens.shape[1]))
            x = x + self.h1(x)
            return self.h2(x)

    return Induction()


def continues(choose: Callable[[list[int], Sequence[int]], int | None]) -> Claim:
    """`choose` is given the tokens that have followed the last one before, and names the winner."""

    def target(tokens: Sequence[int]) -> int | None:
        followers = [tokens[i + 1] for i in range(len(tokens) - 1) if tokens[i] == tokens[-1]]
        return choose(followers, tokens) if followers else None

    return Claim(Case(sequences(4, 8), target=target), tolerance=WINS)


def only_follower(followers: list[int], tokens: Sequence[int]) -> int | None:
    return followers[0] if len(followers) == 1 and tokens[0] != tokens[-1] else None


RIDDLE = Riddle(
    id="induction",
    title="Say what came next last time",
    architecture=induction_network,
    statement="""
        The input is a sequence of up to 8 tokens, each 0, 1, 2 or 3. At each position the network
        has 4 outputs, one for each token. If the token at that position has occurred before, find
        its latest earlier occurrence. The output of the token that came next there must win: it
        must be larger than the other three. Other positions are not judged.

            tokens     2   0   2   1   2   2   0
            must win   -   -   0   -   1   2   2

        Solve `previous_token` first, if you can: it is one half of this riddle.
    """,
    checks=[
        Check(
            name="accuracy",
            points=6,
            rule="Right on all sequences of up to 8 tokens.",
            claim=lambda: continues(lambda followers, _: followers[-1]),
            advice="Look at both attention patterns there. Does each head give nearly all of its "
            "attention to the position that you meant?",
        ),
        Check(
            name="one_match",
            points=4,
            rule="Right where the token has occurred just once before, and not as the first.",
            claim=lambda: continues(only_follower),
            advice="The second head must find the position whose previous token is the present "
            "one. Has the first head written that token where the second head's keys read it?",
        ),
    ],
    mistakes=[
        Mistake(
            name="repeats the token",
            claim=lambda: continues(lambda _, tokens: tokens[-1]),
            advice="The winner is the present token itself. The second head must look at the "
            "position after the earlier occurrence, and copy the token that stands there.",
        ),
        Mistake(
            name="not the latest match",
            claim=lambda: continues(only_follower),
            checks=["accuracy"],
            advice="Your network is right where only one position matches. Where several do, the "
            "latest must get the highest score. Mind position 0 too: it has no token before it, "
            "so the first head can only copy its own.",
        ),
    ],
    hints=[
        "Split the 6 numbers of x into three pairs: my token, my position, and a free pair. What "
        "should the first head write into the free pair?",
        "The first head copies the previous token. In the second head, the query is my token and "
        "the key is the previous token, so the best match is the position after an occurrence.",
        "The third number of q and k breaks ties. Let the key grow with the position, and give "
        "the query a constant through its bias. A later position must count for much, but a "
        "match for more.",
    ],
    takeaway="Two heads in a row can do what neither can alone: the first writes a note that the "
    "second one searches for. Language models learn such induction heads, and use them to repeat "
    "patterns from their context.",
)
