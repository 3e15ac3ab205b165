# passes: two_tokens
# says: too weak
"""The right position scores highest, but two others together outvote it."""

SHARP = 0.5
DIRECTIONS = [[1, 0], [0, 1], [-1, 0], [0, -1]]


def build_previous_token() -> dict:
    return {
        "tok.weight": [[*direction, 0, 0] for direction in DIRECTIONS],
        "pos.weight": [[0, 0, p, p * p] for p in range(8)],
        # 2(p - 1) * j - j². The rest of the square is the same for all j.
        "head.q.weight": [[0, 0, 2 * SHARP, 0], [0, 0, 0, 0]],
        "head.q.bias": [-2 * SHARP, -SHARP],
        "head.k.weight": [[0, 0, 1, 0], [0, 0, 0, 1]],
        "head.v.weight": [[*direction, 0, 0] for direction in DIRECTIONS],
    }
