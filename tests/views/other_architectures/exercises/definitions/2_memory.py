"""Steps on a list of points, with several outputs and rules about the weights."""

from torch import nn

from relu_riddles.authoring import Case, Check, Claim, Riddle, points


class Memory(nn.Module):
    def __init__(self):
        super().__init__()
        self.links = nn.Linear(3, 3, bias=False)

    def forward(self, x):
        return 2 * (self.links(x) >= 0).float() - 1


def repairs():
    damaged = points([(1, 1, -1), (1, -1, 1), (-1, 1, 1)])
    symmetric = {"It is symmetric.": lambda w: (w["links.weight"] == w["links.weight"].T).all()}
    return Claim(Case(damaged, target=lambda *_: [1, 1, 1]), conditions=symmetric)


RIDDLE = Riddle(
    id="memory",
    title="Repair a pattern",
    statement="Give 1, 1, 1.",
    architecture=Memory(),
    checks=[
        Check(name="accuracy", points=1, rule="Right.", claim=repairs),
        Check(name="sparse", points=1, rule="With 6 numbers.", claim=repairs, weights=6),
    ],
)
