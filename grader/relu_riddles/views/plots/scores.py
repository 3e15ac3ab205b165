"""The chart of a class's scores."""

import numpy as np

from relu_riddles.model.classroom import Classroom
from relu_riddles.views.figures import TARGET, YOURS, drawing, figure, png


@drawing()
def score_picture(classroom: Classroom) -> str:
    """How many students have each final score."""
    counts, picture = list(classroom.distribution().values()), figure(2.4)
    axes, band = picture.subplots(), classroom.total / (len(counts) - 1)
    bars = axes.bar(np.arange(len(counts)) + 0.5, counts, width=0.92, color=YOURS)
    bars[-1].set_color(TARGET)
    axes.bar_label(bars, [str(count or "") for count in counts])
    edges = range(0, len(counts) - 1, 2)
    axes.set_xticks([*edges, len(counts) - 0.5], [*(f"{e * band:g}" for e in edges), "full\nmarks"])
    axes.locator_params("y", integer=True, nbins=5)
    axes.set(xlabel="points", ylabel="students", ylim=(0, 1.15 * max(*counts, 1)))
    return png(picture)
