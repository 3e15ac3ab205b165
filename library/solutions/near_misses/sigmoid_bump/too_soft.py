# passes:
# says: make them steeper
"""The edges are in the right places, but too wide."""

STEEP = 16


def build_sigmoid_bump() -> dict:
    return {
        "hidden.weight": [[STEEP], [-STEEP]],
        "hidden.bias": [-STEEP, 2 * STEEP],
        "out.weight": [[1, 1]],
        "out.bias": [-1],
    }
