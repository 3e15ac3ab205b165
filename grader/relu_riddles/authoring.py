"""The public names for writing riddles and hidden checks. See docs/packs.md."""

from relu_riddles.model.claim import Case, Claim, Cycle, below, inputs, integers, reals, within
from relu_riddles.model.riddle import Check, Mistake, Riddle, Training

__all__ = [
    "Case",
    "Check",
    "Claim",
    "Cycle",
    "Mistake",
    "Riddle",
    "Training",
    "below",
    "inputs",
    "integers",
    "reals",
    "within",
]
