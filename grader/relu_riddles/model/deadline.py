"""The time at which grading must stop, where the machine's owner sets a limit."""

import time
from dataclasses import dataclass
from math import inf

from relu_riddles.model.findings import Kind, Refusal


@dataclass
class Deadline:
    """`at` is a value of `time.monotonic`."""

    at: float = inf

    def require_time(self) -> None:
        if time.monotonic() > self.at:
            raise Refusal(
                "The time for grading ran out, so this check has no score.",
                "Make your builders quicker, and your networks smaller.",
                kind=Kind.TOO_COSTLY,
            )
