# passes:
# says: odd is 1
"""It answers the riddle's name rather than its label."""

from torch import nn


class Net(nn.Module):
    def __init__(self, n, start):
        super().__init__()
        self.n, self.start = n, start

    def forward(self, x):
        s = x - self.start
        for k in range(self.n - 1, -1, -1):
            s = (s - 2**k).abs()
        return 1 - s if self.start % 2 else s


def build_is_even(n=4, start=0):
    return Net(n, start)
