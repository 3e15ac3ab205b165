"""What may be a student's id."""

import re

# It must be a folder's name on any system, a field of nbgrader's unquoted CSV, and no formula.
_UNFIT = re.compile(r"""[\x00-\x1f\x7f-\x9f\ud800-\udfff/\\:*?"<>|,+]|^[-=@. ]+|[. ]+$""")
_LONGEST = 60


def fit_id(text: str) -> str:
    """`text` without all that an id cannot hold."""
    while (fitted := _UNFIT.sub("", text[:_LONGEST])) != text:
        text = fitted
    return text


def numbered_id(name: str, number: str) -> str:
    """Make an id for a student who has no other. The number means nothing without the name."""
    return fit_id(f"{fit_id(name[:40]) or 'Participant'}_{number}")
