"""Write the students' wheel. Only what is listed here can get into it."""

import tempfile
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from relu_riddles.catalogue.generating import practice_variants
from relu_riddles.catalogue.pack import DEFINITIONS, LIBRARY, SHARED_DATA, Pack, our_packs
from relu_riddles.common.disk import write_files
from relu_riddles.model.variants import file_name
from relu_riddles.packs import FOR_THE_EXCHANGE, STAFF_ONLY
from relu_riddles.sandbox.host.libraries import PACKAGE

_FROM_THE_PACKAGE = (
    "**/*.py",
    "py.typed",
    "packs/primer/*.md",
    "packs/gradescope/*",
    "views/templates/**/*.*",
)


def package_files() -> dict[str, bytes]:
    paths = sorted(path for pattern in _FROM_THE_PACKAGE for path in PACKAGE.glob(pattern))
    return {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def write_wheel(pack: Pack, folder: Path) -> Path:
    """Write the wheel. The same contents give the same bytes, and others another version."""
    installed = metadata.distribution("relu-riddles")
    licence = installed.read_text("licenses/LICENSE") or ""
    files = package_files() | _definitions(pack) | {"LICENSE": licence.encode()}
    project = _project(installed)
    # pip skips a wheel whose version it has already.
    digest = sha256(repr((project, files)).encode()).hexdigest()[:12]
    project["version"] = f"{installed.version.partition('+')[0]}+c{digest}"
    shared = SHARED_DATA.as_posix()
    target = {"packages": [PACKAGE.name], "shared-data": {shared: shared}, "ignore-vcs": True}
    config = {"project": project, "tool": {"hatch": {"build": {"targets": {"wheel": target}}}}}
    with tempfile.TemporaryDirectory() as source:
        write_files(Path(source), files)
        (path,) = WheelBuilder(source, config=config).build(
            directory=str(folder), versions=["standard"]
        )
    return folder / Path(path).name


def _definitions(pack: Pack) -> dict[str, bytes]:
    """The chosen riddles are the wheel's default. Ours stay on offer, as for another assignment."""
    ours = [o for o in pack.on_offer if o.home in our_packs() and o not in pack.offers]
    files = {}
    for root, offers in ((SHARED_DATA, pack.offers), (SHARED_DATA / LIBRARY, ours)):
        folder = (root / DEFINITIONS).as_posix()
        for order, offer in enumerate(offers, 1):
            for path in offer.public_files:
                files[f"{folder}/{order:03}_{offer.riddle.id}{path.suffix}"] = path.read_bytes()
            if offer.riddle.given:
                practice = practice_variants(offer)
                files[f"{folder}/{file_name(offer.riddle.id)}"] = practice.text.encode()
    return files


def _project(installed: metadata.Distribution) -> dict[str, Any]:
    """The full package's description, without the libraries that only the staff need."""
    needs = [Requirement(text) for text in installed.requires or [] if "extra ==" not in text]
    return {
        "name": installed.name,
        "description": installed.metadata["Summary"],
        "license": installed.metadata["License-Expression"],
        "requires-python": installed.metadata["Requires-Python"],
        "dependencies": [str(need) for need in needs if need.name not in STAFF_ONLY],
        "optional-dependencies": {
            "exchange": [str(need) for need in needs if need.name in FOR_THE_EXCHANGE]
        },
        "scripts": {script.name: script.value for script in installed.entry_points},
    }
