# passes:
# says: the present token itself
"""The keys of the second head read the token, and not the one before it."""

import torch

DIRECTIONS = torch.tensor([[1.0, 0], [0, 1], [-1, 0], [0, -1]])
TOKEN, POSITION, PREVIOUS = torch.eye(6).split(2)  # each reads its pair of x
SHARP, MATCH, LATER = 16, 64, 6


def build_induction() -> dict:
    return {
        "tok.weight": DIRECTIONS @ TOKEN,
        "pos.weight": torch.tensor([[p, p * p] for p in range(8)]).float() @ POSITION,
        # The score of position j is 2(p - 1) * j - j², which is highest at j = p - 1.
        "h1.q.weight": torch.tensor([[2.0 * SHARP, 0], [0, 0]]) @ POSITION,
        "h1.q.bias": [-2 * SHARP, -SHARP],
        "h1.k.weight": POSITION,
        "h1.v.weight": PREVIOUS.T @ TOKEN,
        # A match is worth more than being 7 positions later.
        "h2.q.weight": torch.cat([MATCH * TOKEN, torch.zeros(1, 6)]),
        "h2.q.bias": [0, 0, LATER],
        "h2.k.weight": torch.cat([TOKEN, POSITION[:1]]),
        "h2.v.weight": DIRECTIONS @ TOKEN,
    }
