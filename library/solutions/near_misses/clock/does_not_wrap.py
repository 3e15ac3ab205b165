# passes: before_midnight
# says: do not go round
"""Output c is 2c(a + b) - c², which is largest for the c next to a + b."""


def build_clock() -> dict:
    return {
        "tok.weight": [[a, 0] for a in range(31)],
        "hidden.weight": [[1, 0], [1, 0], [0, 0]],
        "hidden.bias": [0.5, -0.5, 0],  # the two squares differ by 2(a + b)
        "out.weight": [[c, -c, 0] for c in range(31)],
        "out.bias": [-c * c for c in range(31)],
    }
