# passes:
# says: expected 0 but got 1
def build_strict_order():
    return {
        "hidden.weight": [[-1, 1, 0, 0], [0, -1, 1, 0], [0, 0, -1, 1]],
        "out.weight": [[1, 1, 1]],
        "out.bias": [-3],
    }
