"""One sigmoid rises at 1 and the other falls at 2. Both are up only in between."""

STEEP = 64


def build_sigmoid_bump() -> dict[str, object]:
    return {
        "hidden.weight": [[STEEP], [-STEEP]],
        "hidden.bias": [-STEEP, 2 * STEEP],
        "out.weight": [[1, 1]],
        "out.bias": [-1],
    }
