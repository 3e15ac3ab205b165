"""Draw the pictures of library.md and the README. Run it after a riddle or a plot has changed."""

import base64
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from relu_riddles.catalogue.generating import practice_variants
from relu_riddles.catalogue.pack import bundled_pack
from relu_riddles.model.report import Counterexample, GradedAttempt
from relu_riddles.views.fixed_scene import FixedScene, main_scene
from relu_riddles.views.given import weight_pictures
from relu_riddles.views.plots import fit_pictures

FOLDER = Path(__file__).parent / "riddles"


def save(name, pictures):
    """Put the pictures side by side."""
    images = [Image.open(io.BytesIO(base64.b64decode(picture))) for picture in pictures]
    size = sum(image.width for image in images), max(image.height for image in images)
    whole, left = Image.new("RGB", size, "white"), 0
    for image in images:
        whole.paste(image, (left, 0))
        left += image.width
    whole.save(FOLDER / f"{name}.png", optimize=True)


def wrong_induction(riddle):
    """An attempt that is far from an answer: each token looks at its own kind, and repeats it."""
    blank = FixedScene.of(riddle, None)
    tensors = blank.filled.arrays
    corners = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    tensors["tok.weight"][:, :3] = tensors["h2.v.weight"][:, :3] = corners
    tensors["h2.q.weight"][:, :3] = tensors["h2.k.weight"][:, :3] = 2 * np.eye(3)
    weights = {name: tensor.ravel().tolist() for name, tensor in tensors.items()}
    miss = Counterexample({}, [2, 0, 2, 1, 2, 2, 0], expected=2, got=0)
    return replace(blank, weights=weights, miss=miss)


for offer in bundled_pack().on_offer:
    riddle = offer.riddle
    if riddle.given:
        network = practice_variants(offer).network_of("sample")
        save(riddle.id, weight_pictures(riddle.with_given(network))[:1])
    else:
        save(riddle.id, fit_pictures(main_scene(riddle, GradedAttempt()))[:1])
save("induction_attempt", fit_pictures(wrong_induction(bundled_pack().riddle("induction")))[::-1])
