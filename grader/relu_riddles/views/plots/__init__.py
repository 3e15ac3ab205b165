"""A network's function against its target, in the kind of picture that suits the riddle."""

from relu_riddles.common.text import assignments
from relu_riddles.views.figures import drawing, png
from relu_riddles.views.plots import curves, planes, tables
from relu_riddles.views.scene import Scene


@drawing()
def fit_pictures(scene: Scene, whose: str = "your network") -> list[str]:
    """With no network in the scene, they show the target alone."""
    inputs, labels = len(scene.inputs), scene.claim.tolerance.rounding
    if scene.claim.machine:
        draw = tables.trace
    elif scene.on_bits or (inputs > 2 and (labels or scene.circuit is None)):
        draw = tables.truth_table
    elif inputs == 2:
        real = not any(span.whole for case in scene.claim.cases for span in case.box)
        draw = planes.regions if labels and real else planes.surfaces
    else:
        draw = curves.along_the_line if inputs == 1 else curves.against_the_target
    pictures = list(draw(scene, whose))
    if scene.arguments:
        pictures[0].suptitle(f"{scene.riddle.builder}({assignments(scene.arguments)})", size=10)
    return list(map(png, pictures))
