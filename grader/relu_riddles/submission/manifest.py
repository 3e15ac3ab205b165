"""Which riddles a zip from `riddles submit` says that it answers."""

from contextlib import suppress
from pathlib import Path

import msgspec

from relu_riddles.catalogue.pack import Pack
from relu_riddles.model.settings import SETTINGS_FILE
from relu_riddles.submission.archive import Damaged, zip_members
from relu_riddles.submission.names import MANIFEST, is_zip

_MOST_BYTES = 10**6


class _Choice(msgspec.Struct):
    riddles: list[str] = []


def riddles_of_zip(path: Path, pack: Pack) -> list[str]:
    """Those on offer that its manifest names, or else its settings. Other work names none."""
    return [name for name in _named(path) if pack.offers_riddle(name)]


def _named(path: Path) -> list[str]:
    if not (is_zip(path.name) and path.is_file()):
        return []
    with suppress(OSError, Damaged, ValueError, msgspec.DecodeError), path.open("rb") as file:
        read = {m.name: m.read for m in zip_members(file) if m.size < _MOST_BYTES}
        if MANIFEST in read:
            named = msgspec.json.decode(read[MANIFEST](), type=_Choice).riddles
            settings = read.get(SETTINGS_FILE, bytes)().decode("utf-8-sig")
            return named or msgspec.toml.decode(settings, type=_Choice).riddles
    return []
