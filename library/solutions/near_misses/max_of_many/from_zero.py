# passes:
# says: only below that
"""The running maximum starts at 0."""

from torch import nn


def build_max_of_many(k=4):
    class Net(nn.Module):
        def forward(self, x):
            best = 0
            for column in range(k):
                best = best + (x[:, column] - best).relu()
            return best

    return Net()
