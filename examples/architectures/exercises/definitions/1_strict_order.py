import torch
from torch import nn

from relu_riddles.authoring import Case, Check, Claim, Riddle, inputs, reals


class Steps(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(4, 3)
        self.out = nn.Linear(3, 1)

    def forward(self, x):
        return torch.where(self.out((self.hidden(x) >= 0).float()) >= 0, 1.0, 0.0)


def rising() -> Claim:
    a, b, c, d = inputs(4)
    return Claim(Case(*[reals()] * 4, target=(a < b) & (b < c) & (c < d)))


RIDDLE = Riddle(
    id="strict_order",
    title="Strictly rising",
    architecture=Steps,
    inputs=["a", "b", "c", "d"],
    statement="Give 1 if a < b < c < d, and 0 otherwise. Each neuron gives 1 where its sum is ≥ 0.",
    checks=[Check(name="accuracy", points=5, rule="Right for all real numbers.", claim=rising)],
    hints=["A neuron cannot test a < b. Which test can it do that says the opposite?"],
)
