"""The explorer's data: a network, and what the checks ask of it. Its script is in templates/."""

import json
from hashlib import sha256
from typing import Any, NamedTuple

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import assignments
from relu_riddles.model.check import Check
from relu_riddles.model.given import SHOWN_BY
from relu_riddles.model.report import GradedAttempt
from relu_riddles.model.riddle import Riddle
from relu_riddles.views.explorer import circuits, tensors
from relu_riddles.views.fixed_scene import AnyScene, FixedScene, main_scene
from relu_riddles.views.html import render

_FILES = {
    "workbench": "elements fraction fields plot history workbench",
    "circuits": "network claims search code diagram plots controls explorer",
    "tensors": "graph labels tables results code controls explorer",
}
SCRIPTS = [f"{folder}/{name}.js" for folder, names in _FILES.items() for name in names.split()]
_STORAGE_FORMAT = 1  # of the states that a browser keeps


class Explorer(NamedTuple):
    """An element of a page: its name, and its data as JSON."""

    element: str
    data: str


def play_page(riddle: Riddle, inline: bool = False) -> str:
    """The explorer on a blank network."""
    if riddle.given:
        raise InputError(
            f"{riddle.id} starts from a network of your own. {SHOWN_BY.format(riddle.id)}"
        )
    if not (explorer := explorer_of(main_scene(riddle, GradedAttempt()), inline)):
        raise InputError(f"The architecture of {riddle.id} is too large for the explorer.")
    title = f"{riddle.id}: {riddle.title}"
    return render(
        "play.html", SCRIPTS, title=title, inline=inline, riddle=riddle, explorer=explorer
    )


def explorer_of(scene: AnyScene, in_notebook: bool, failed: bool = False) -> Explorer | None:
    """None if the network is too large for it. `failed` says how the scene's check came out."""
    is_fixed = isinstance(scene, FixedScene)
    kind: Any = tensors if is_fixed else circuits
    if scene.riddle.given or (own := kind.data(scene)) is None:
        return None
    riddle, arguments, setting = scene.riddle, scene.arguments, assignments(scene.arguments)
    claims: list[object] = []
    checks = []
    for check in riddle.checks:
        if riddle.tries(check, arguments) or check.name == scene.check:
            if (claim := kind.claim_data(check.claim(**arguments), scene)) not in claims:
                claims.append(claim)
            checks.append(_rules(check, scene) | {"claim": claims.index(claim)})
        else:
            checks.append({"name": check.name, "claim": None})
    start = json.dumps([setting, own["start"]["network"]])
    advice = "Paste it in the place of your builder."
    if setting:
        advice = (
            f"It is for {setting} only, so it cannot replace a builder that uses its arguments."
        )
    data = own | {
        "key": f"relu-riddles {_STORAGE_FORMAT} {riddle.id} {sha256(start.encode()).hexdigest()}",
        "checks": checks,
        "claims": claims,
        "graded": scene.has_network,
        "failedCheck": scene.check if failed else None,
        "setting": setting,
        "signature": f"{riddle.builder}({assignments(riddle.parameters).replace(' = ', '=')})",
        "prover": f"check({riddle.builder})" if in_notebook else "“riddles check”",
        "afterCopy": advice,
    }
    element = "riddle-tensors" if is_fixed else "riddle-explorer"
    return Explorer(element, json.dumps(data, separators=(",", ":")))


def _rules(check: Check, scene: AnyScene) -> dict[str, Any]:
    """What a check asks besides its targets, for the scene's arguments only."""
    arguments, defaults = scene.arguments, scene.riddle.parameters
    others = any({**defaults, **example} != arguments for example in check.examples)
    return {
        "name": check.name,
        "needs": check.needs,
        "triesOthers": others or bool(check.ranges),
        "neurons": check.neurons_allowed(arguments),
        "depth": check.depth_allowed(arguments),
        "skips": check.skips,
        "weights": check.weights,
        "conditions": " ".join(check.claim(**arguments).conditions),
    }
