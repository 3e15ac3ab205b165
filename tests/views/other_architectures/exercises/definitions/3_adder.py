"""A cell with two inputs, whose output is a class."""

import torch
from torch import nn

from relu_riddles.authoring import WINS, Automaton, Case, Check, Claim, Riddle, integers


class Adder(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell, self.out = nn.GRUCell(2, 2), nn.Linear(2, 3)
        self.initial_state = torch.zeros(2)

    def forward(self, digits, state):
        state = self.cell(digits, state)
        return self.out(state), state


def adds():
    target = Automaton(0, lambda carry, a, b: divmod(a + b + carry, 3)[::-1])
    return Claim(Case(integers(0, 2), integers(0, 2), target=target), tolerance=WINS)


RIDDLE = Riddle(
    id="adder",
    title="Add in base 3",
    statement="One digit of each number in each call.",
    architecture=Adder(),
    inputs=["a", "b"],
    checks=[Check(name="accuracy", points=1, rule="Right.", claim=adds)],
)
