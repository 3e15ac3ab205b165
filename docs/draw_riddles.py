"""Draw the target of each riddle, for library.md. Run it after a riddle or a plot has changed."""

import base64
from pathlib import Path

from relu_riddles.model.pack import bundled_pack
from relu_riddles.views.plots import fit_pictures
from relu_riddles.views.scene import Scene

for offer in bundled_pack().on_offer:
    picture = fit_pictures(Scene.of(offer.riddle, None))[0]
    path = Path(__file__).parent / "riddles" / f"{offer.riddle.id}.png"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(base64.b64decode(picture))
