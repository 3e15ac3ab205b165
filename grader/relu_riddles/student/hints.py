"""A riddle's hints, as text."""

import textwrap

from relu_riddles.common.errors import InputError
from relu_riddles.model.riddle import Riddle


def hints(riddle: Riddle, level: int, more: str) -> str:
    """The hints up to `level`, mildest first. `more` is how to ask for the next one."""
    if not 1 <= level <= len(riddle.hints):
        raise InputError(f"{riddle.id} has {len(riddle.hints)} levels of hints.")
    paragraphs = [
        textwrap.fill(f"Hint {number} of {len(riddle.hints)}: {text}", 80)
        for number, text in enumerate(riddle.hints[:level], 1)
    ]
    return "\n\n".join([*paragraphs, f"Still stuck? {more}" if level < len(riddle.hints) else ""])
