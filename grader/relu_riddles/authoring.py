"""The public names for writing riddles and hidden checks. See docs/packs.md."""

from relu_riddles.model.automaton import Automaton
from relu_riddles.model.check import Check, Mistake
from relu_riddles.model.claim import Case, Claim, integers, reals
from relu_riddles.model.domains import grids, points, sequences
from relu_riddles.model.expression import inputs, largest, smallest
from relu_riddles.model.given import Given
from relu_riddles.model.question import Question
from relu_riddles.model.riddle import Riddle, Training
from relu_riddles.model.targets import Cycle
from relu_riddles.model.tolerance import RIGHT_SIGN, WINS, below, within

__all__ = [
    "RIGHT_SIGN",
    "WINS",
    "Automaton",
    "Case",
    "Check",
    "Claim",
    "Cycle",
    "Given",
    "Mistake",
    "Question",
    "Riddle",
    "Training",
    "below",
    "grids",
    "inputs",
    "integers",
    "largest",
    "points",
    "reals",
    "sequences",
    "smallest",
    "within",
]
