# passes: counting
# says: at least as many
"""The mean is not above 0."""


def build_brackets() -> dict:
    return {
        "tok.weight": [[1, 0, 0], [-1, 0, 0]],
        "h1.v.weight": [[0, 0, 0], [1, 0, 0], [0, 0, 0]],
        "out.weight": [[0, 16, 0], [0, 0, 0]],
        "out.bias": [0, 0.5],
    }
