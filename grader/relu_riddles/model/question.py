"""A question that a person marks, and a student's answer to it."""

from dataclasses import dataclass

from msgspec import Struct

from relu_riddles.common.text import counted
from relu_riddles.model.check_id import CheckId

PLACEHOLDER = "YOUR ANSWER HERE"  # nbgrader writes the same into an answer's cell
HEADING = "### Question `{}`"


@dataclass(frozen=True)
class Question:
    """A question in words: `Question("why", 3, "Why is one neuron enough?")`."""

    name: str
    points: float
    prompt: str

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or self.points < 0 or not self.prompt.strip():
            raise ValueError(f"{self.name!r} needs a plain name, points from 0 up and a prompt")


class WrittenAnswer(Struct, frozen=True):
    """What a student wrote. With a `doubt`, the answer may be in a file that cannot be read."""

    id: CheckId
    max_score: float
    prompt: str
    text: str
    doubt: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.doubt)

    @property
    def note(self) -> str:
        question = f"The question {self.id} ({counted(self.max_score, 'point')})"
        if self.is_empty:
            return (
                f"{question} has no answer. Write it under the question in the notebook and save "
                f"that, or write it into {answer_file(self.id)}."
            )
        return f"{question} is marked by a person. {self.doubt}".strip()


def answer_file(question: CheckId) -> str:
    return f"{question}.md"
