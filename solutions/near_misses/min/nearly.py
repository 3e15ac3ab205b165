# passes: accuracy budget tight_budget
# says: close but not exact
"""As training leaves it: the error grows with the inputs."""

from torch import nn


class Net(nn.Module):
    def forward(self, x):
        a, b = x.unbind(dim=1)
        return a - 0.998 * (a - b).relu()


def build_min():
    return Net()
