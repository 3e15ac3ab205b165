# passes: accuracy generalization
# says: its depth may be at most 2
"""A chain, which is too deep."""

from torch import nn


def build_max_of_many(k=4):
    class Net(nn.Module):
        def forward(self, x):
            best = x[:, 0]
            for column in range(1, k):
                best = best + (x[:, column] - best).relu()
            return best

    return Net()
