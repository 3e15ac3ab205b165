# passes: accuracy budget tight_budget generalization
# says: odd number swaps
"""It shifts the window, and forgets that an odd shift swaps the labels."""

from torch import nn


class Net(nn.Module):
    def __init__(self, n, start):
        super().__init__()
        self.n, self.start = n, start

    def forward(self, x):
        s = x - self.start
        for k in range(self.n - 1, -1, -1):
            s = 2**k - (s - 2**k).abs()
        return s


def build_is_even(n=4, start=0):
    return Net(n, start)
