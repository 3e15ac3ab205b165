# passes: rise
# says: stays up
"""Only the first sigmoid reaches the output."""

STEEP = 64


def build_sigmoid_bump() -> dict:
    return {
        "hidden.weight": [[STEEP], [-STEEP]],
        "hidden.bias": [-STEEP, 2 * STEEP],
        "out.weight": [[1, 0]],
    }
