"""x is the bracket as ±1, the mean so far, and a flag for "too many were closed"."""


def build_brackets() -> dict[str, object]:
    return {
        "tok.weight": [[1, 0, 0], [-1, 0, 0]],
        "h1.v.weight": [[0, 0, 0], [1, 0, 0], [0, 0, 0]],
        "up.weight": [[0, -1, 0]],
        "down.weight": [[0], [0], [16]],  # so the flag is 0, or at least 1
        # The second head looks at the largest flag so far, and adds it to its own.
        "h2.q.bias": [10],
        "h2.k.weight": [[0, 0, 1]],
        "h2.v.weight": [[0, 0, 0], [0, 0, 0], [0, 0, 1]],
        "out.weight": [[0, 16, 2], [0, 0, 0]],
        "out.bias": [0, 0.5],
    }
