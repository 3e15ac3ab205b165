"""The public names for writing riddles and hidden checks. See docs/packs.md."""

from relu_riddles.model.automaton import Automaton
from relu_riddles.model.claim import Case, Claim, below, integers, reals, within
from relu_riddles.model.expression import inputs, largest, smallest
from relu_riddles.model.riddle import Check, Mistake, Riddle, Training
from relu_riddles.model.targets import Cycle

__all__ = [
    "Automaton",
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
    "largest",
    "reals",
    "smallest",
    "within",
]
