"""torch's own attention with two heads, a layer norm, and one output for a whole sequence."""

import torch
from torch import nn

from relu_riddles.authoring import WINS, Case, Check, Claim, Riddle, sequences


class Pooled(nn.Module):
    def __init__(self):
        super().__init__()
        self.tok = nn.Embedding(2, 2)
        self.mix = nn.MultiheadAttention(2, 2, batch_first=True)
        self.out = nn.Linear(2, 3)

    def forward(self, tokens):
        x = self.tok(tokens)
        x = torch.layer_norm(x + self.mix(x, x, x)[0], [2])
        return self.out(x.mean(dim=1))


def majority():
    ones = Case(sequences(["no", "yes"], 3, shortest=2), target=lambda own: min(sum(own), 2))
    return Claim(ones, tolerance=WINS)


RIDDLE = Riddle(
    id="majority",
    title="How many say yes?",
    statement="Count them, up to 2.",
    architecture=Pooled(),
    checks=[Check(name="accuracy", points=1, rule="Right.", claim=majority)],
)
