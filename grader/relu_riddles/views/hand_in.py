"""What became of a hand-in, for a notebook's output."""

import base64
from collections.abc import Sequence
from pathlib import Path

from relu_riddles.model.riddle import Riddle
from relu_riddles.student.submit import HandIn
from relu_riddles.views.html import render
from relu_riddles.views.prompt import Prompt
from relu_riddles.views.rows import is_untouched, rows, score_of


def hand_in_page(
    hand_in: HandIn,
    riddles: Sequence[Riddle],
    prompt: Prompt,
    outcome: str,
    time: str,
    download: Path | None,
) -> str:
    """The outcome and the warnings come first. `download` is a zip to offer."""
    results = hand_in.report.by_riddle()
    sections = [
        {
            "riddle": riddle,
            "score": score_of(checks),
            "rows": [] if is_untouched(checks) else rows(riddle, checks, prompt),
        }
        for riddle in riddles
        if (checks := results.get(riddle.id))
    ]
    return render(
        "hand_in.html",
        inline=True,
        hand_in=hand_in,
        score=score_of(hand_in.report.checks),
        outcome=outcome,
        time=time,
        sections=sections,
        download=download and download.name,
        data=download and base64.b64encode(download.read_bytes()).decode(),
    )
