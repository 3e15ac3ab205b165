# passes: accuracy
# says: never compared
"""An input without a partner is dropped."""

from torch import nn


def build_max_of_many(k=4):
    class Net(nn.Module):
        def forward(self, x):
            while (pairs := x.shape[1] // 2) > 0:
                a, b = x[:, :pairs], x[:, pairs : 2 * pairs]
                x = b + (a - b).relu()
            return x

    return Net()
