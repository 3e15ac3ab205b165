# passes: counting
# says: ever came too early
"""The second head remembers nothing."""


def build_brackets() -> dict:
    return {
        "tok.weight": [[1, 0, 0], [-1, 0, 0]],
        "h1.v.weight": [[0, 0, 0], [1, 0, 0], [0, 0, 0]],
        "up.weight": [[0, -1, 0]],
        "down.weight": [[0], [0], [16]],  # so the flag is 0, or at least 1
        "out.weight": [[0, 16, 2], [0, 0, 0]],
        "out.bias": [0, 0.5],
    }
