# passes:
# says: may be transposed
"""The first weight has a column for each output."""

STEEP = 64


def build_sigmoid_bump() -> dict:
    return {
        "hidden.weight": [[STEEP, -STEEP]],
        "hidden.bias": [-STEEP, 2 * STEEP],
        "out.weight": [[1, 1]],
        "out.bias": [-1],
    }
