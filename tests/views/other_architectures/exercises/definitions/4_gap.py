"""Several real inputs."""

from torch import nn

from relu_riddles.authoring import Case, Check, Claim, Riddle, inputs, reals, within

a, b, c = inputs(3)


def gap():
    return Claim(Case(reals(), reals(), reals(-1, 1), target=abs(a - b) + c), tolerance=within(0.1))


RIDDLE = Riddle(
    id="gap",
    title="A gap",
    statement="Give |a - b| + c.",
    architecture=nn.Sequential(nn.Linear(3, 3), nn.ReLU(), nn.Linear(3, 1)),
    checks=[Check(name="accuracy", points=1, rule="Right.", claim=gap)],
)
