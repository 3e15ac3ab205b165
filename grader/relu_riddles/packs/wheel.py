"""Write the students' wheel. Only what is listed here can get into it."""

import base64
import re
from collections.abc import Iterator
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from relu_riddles.common.disk import zipped
from relu_riddles.model.pack import DEFINITIONS, LIBRARY, SHARED_DATA, Pack, our_packs
from relu_riddles.packs import FOR_THE_EXCHANGE, STAFF_ONLY
from relu_riddles.sandbox.host.libraries import PACKAGE

_NAME = "relu_riddles"
_FROM_THE_PACKAGE = (
    "**/*.py",
    "py.typed",
    "packs/primer/*.md",
    "packs/gradescope/*",
    "views/templates/**/*.*",
)
_FROM_THE_METADATA = ("Summary", "License-Expression", "Requires-Python")
_WHEEL = "Wheel-Version: 1.0\nGenerator: relu-riddles\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_SCRIPTS = "[console_scripts]\nriddles = relu_riddles.cli:main\n"


def package_files() -> dict[str, bytes]:
    paths = sorted(path for pattern in _FROM_THE_PACKAGE for path in PACKAGE.glob(pattern))
    return {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def write_wheel(pack: Pack, folder: Path) -> Path:
    """Write the wheel. The same contents give the same bytes, and others another version."""
    installed = metadata.distribution("relu-riddles")
    fields = [f"{key}: {installed.metadata[key]}" for key in _FROM_THE_METADATA]
    fields += ["Provides-Extra: exchange", *_requirements(installed.requires or [])]
    code = package_files()
    # The chosen riddles are the wheel's default. Ours stay on offer, as for another assignment.
    ours = [o for o in pack.on_offer if o.home in our_packs() and o not in pack.offers]
    riddles = {
        (root / DEFINITIONS / f"{order:03}_{offer.riddle.filename}").as_posix(): (
            offer.definition.read_bytes()
        )
        for root, offers in ((SHARED_DATA, pack.offers), (SHARED_DATA / LIBRARY, ours))
        for order, offer in enumerate(offers, 1)
    }
    # pip skips a wheel whose version it has already.
    digest = sha256(repr((fields, code, riddles)).encode()).hexdigest()[:12]
    version = f"{installed.version.partition('+')[0]}+c{digest}"
    stem = f"{_NAME}-{version}"
    header = ["Metadata-Version: 2.4", "Name: relu-riddles", f"Version: {version}", *fields, ""]
    about = {
        "METADATA": "\n".join(header),
        "WHEEL": _WHEEL,
        "entry_points.txt": _SCRIPTS,
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    files = code | {f"{stem}.data/data/{name}": data for name, data in riddles.items()}
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    lines = [f'"{name}",sha256={_hash(data)},{len(data)}' for name, data in files.items()]
    files[record] = "\n".join([*lines, f"{record},,", ""]).encode()

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}-py3-none-any.whl"
    path.write_bytes(zipped(files))
    return path


def _requirements(of_full_package: list[str]) -> Iterator[str]:
    for requirement in of_full_package:
        name = re.split(r"[^\w-]", requirement)[0]
        if name in FOR_THE_EXCHANGE:
            yield f"Requires-Dist: {requirement}; extra == 'exchange'"
        elif name not in STAFF_ONLY and "extra ==" not in requirement:
            yield f"Requires-Dist: {requirement}"


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
