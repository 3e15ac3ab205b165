import torch
from torch import nn

from relu_riddles.authoring import Automaton, Case, Check, Claim, Riddle, integers


class Adder(nn.Module):
    def __init__(self):
        super().__init__()
        self.carry = nn.Linear(3, 1)
        self.digit = nn.Linear(4, 1)
        self.initial_state = torch.zeros(1)

    def forward(self, digits, state):
        seen = torch.cat([digits, state], dim=1)
        new_state = (self.carry(seen) >= 0).float()
        return self.digit(torch.cat([seen, new_state], dim=1)), new_state


def adds() -> Claim:
    column = Automaton(0, lambda carry, a, b: ((a + b + carry) % 10, (a + b + carry) // 10))
    return Claim(Case(integers(0, 9), integers(0, 9), target=column))


RIDDLE = Riddle(
    id="add_digits",
    title="Add two decimal numbers",
    architecture=Adder,
    inputs=["a", "b"],
    statement="Each call gives one digit of each number, lowest first. Give that digit of the sum.",
    checks=[Check(name="accuracy", points=5, rule="Right for numbers of any length.", claim=adds)],
    hints=["The state is the carry. When is there one, and what does it take from the digit?"],
)
