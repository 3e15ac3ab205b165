"""A network's function against its target, in the kind of picture that suits the riddle."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from relu_riddles.common.text import assignments
from relu_riddles.views.figures import drawing, png
from relu_riddles.views.fixed_scene import AnyScene, FixedScene
from relu_riddles.views.plots import curves, planes, tables, tensors
from relu_riddles.views.scene import Scene


@drawing()
def fit_pictures(scene: AnyScene, whose: str = "your network") -> list[str]:
    """With no network in the scene, they show the target alone."""
    pictures = list(
        tensors.pictures(scene, whose)
        if isinstance(scene, FixedScene)
        else _of_circuit(scene, whose)
    )
    if scene.arguments:
        pictures[0].suptitle(f"{scene.riddle.builder}({assignments(scene.arguments)})", size=10)
    return list(map(png, pictures))


def _of_circuit(scene: Scene, whose: str) -> Iterator[Figure]:
    inputs, tolerance = len(scene.inputs), scene.claim.tolerance
    if scene.claim.machine:
        return tables.trace(scene, whose)
    has_labels = tolerance.rounding or not scene.has_network
    if scene.on_bits or tolerance.kind != "error" or (inputs > 2 and has_labels):
        return tables.truth_table(scene, whose)
    if inputs == 2:
        real = not any(span.whole for case in scene.claim.cases for span in case.box)
        return (planes.regions if tolerance.rounding and real else planes.surfaces)(scene, whose)
    return (curves.along_the_line if inputs == 1 else curves.against_the_target)(scene, whose)
