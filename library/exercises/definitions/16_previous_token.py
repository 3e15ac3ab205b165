"""An attention head that looks one position back."""

# Calling a layer gives Any.
# mypy: disable-error-code="no-any-return"

from typing import TYPE_CHECKING

from relu_riddles.authoring import WINS, Case, Check, Claim, Mistake, Riddle, sequences

if TYPE_CHECKING:
    from torch import nn


def previous_token_network() -> "nn.Module":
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

    class PreviousToken(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tok = nn.Embedding(4, 4)
            self.pos = nn.Embedding(8, 4)
            self.head = Head(4, 2, 4)

        def forward(self, tokens: Tensor) -> Tensor:  # (batch, length)
            return self.head(self.tok(tokens) + self.pos(torch.arange(tokens.shape[1])))

    return PreviousToken()


def copies(position: int, longest: int = 8) -> Claim:
    """The token at this position of the sequence so far wins, from the second position on."""
    so_far = sequences(4, longest)
    copied = Case(so_far, target=lambda tokens: tokens[position] if len(tokens) > 1 else None)
    return Claim(copied, tolerance=WINS)


RIDDLE = Riddle(
    id="previous_token",
    title="Look one token back",
    architecture=previous_token_network,
    statement="""
        The input is a sequence of up to 8 tokens, each 0, 1, 2 or 3. At each position the network
        has 4 outputs, one for each token. The output of the token before must win: it must be
        larger than the other three. The first position is not judged.

            tokens     2   0   3   3   1
            must win   -   2   0   3   3
    """,
    checks=[
        Check(
            name="accuracy",
            points=7,
            rule="Right on all sequences of up to 8 tokens.",
            claim=lambda: copies(-2),
            advice="Look at the attention pattern there. Which position gets the largest share, "
            "and is that share near 1?",
        ),
        Check(
            name="two_tokens",
            points=3,
            rule="Right on all sequences of 2 tokens.",
            claim=lambda: copies(-2, longest=2),
            advice="Position 1 must look at position 0, and the value there must name its token.",
        ),
    ],
    mistakes=[
        Mistake(
            name="looks at itself",
            claim=lambda: copies(-1),
            advice="Each position gives its own token. Its query must match the key of the "
            "position before it best.",
        ),
        Mistake(
            name="looks at the start",
            claim=lambda: copies(0),
            advice="Each position gives the first token. Where it looks must depend on its own "
            "position, through the query.",
        ),
    ],
    hints=[
        "Split the 4 numbers of x: two say which token it is, and two say which position. Which "
        "pair should q and k read, and which should v read?",
        "Four tokens fit into two numbers as four directions. A dot product is largest for two "
        "arrows that point the same way, so think of the positions as directions too.",
        "Put the positions on a circle. Let the key be that point, and the query the point turned "
        "back by one place. Then scale the query up, until the softmax is sharp.",
    ],
    takeaway="Queries and keys choose where to look, and values choose what to copy. A head that "
    "looks one token back is the first half of an induction circuit.",
)
