"""What all pictures share."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

YOURS, TARGET, WRONG, FAINT = "#1f6fb2", "#d98200", "#c62828", "#9aa3ab"

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),
    "legend.frameon": False,
}


@contextmanager
def drawing() -> Iterator[None]:
    """Draw in our own style, without the user's settings or warnings about extreme weights."""
    with (
        matplotlib.style.context(["default", _STYLE]),
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def figure(height: float) -> Figure:
    """A picture that is narrow enough for a phone. Pages put two side by side where they can."""
    return Figure(figsize=(4.4, height), layout="constrained")


def png(picture: Figure) -> str:
    """Render a figure as a PNG in base64."""
    buffer = io.BytesIO()
    picture.savefig(buffer, format="png", dpi=170, metadata={"Software": None})
    return base64.b64encode(buffer.getvalue()).decode()
