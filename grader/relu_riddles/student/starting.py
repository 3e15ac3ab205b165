"""Write the hand-out into a student's folder."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from relu_riddles.catalogue.generating import stored_variants, variants_from
from relu_riddles.catalogue.pack import Pack
from relu_riddles.model.settings import SETTINGS_FILE, Settings, read_settings
from relu_riddles.packs.handout import Handout

_CHOICE = "# The riddles that `riddles check` and `riddles submit` look for.\nversion = 1\n"


def write_handout(folder: Path, pack: Pack, wanted: Sequence[str], notebook: bool) -> Iterator[str]:
    """Write the files, and say what became of each. `wanted` riddles join those in the folder."""
    settings = read_settings(folder)
    present = [riddle.id for riddle in pack.riddles if (folder / riddle.filename).exists()]
    before = pack.choose(settings.riddles or present)
    now = pack.choose([*(settings.riddles or present), *wanted] if wanted else settings.riddles)
    untouched = [_files(before, settings, folder, had_notebook) for had_notebook in (False, True)]
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in _files(now, settings, folder, notebook).items():
        path = folder / name
        old = path.read_text("utf-8", "replace") if path.is_file() else ""
        renewed = old != text and any(old == files.get(name) for files in untouched)
        if renewed or not (path.exists() or path.is_symlink()):
            path.write_text(text, "utf-8")
            yield f"wrote {path}"
        else:
            yield f"kept  {path}, which exists"
    remembered = pack.choose(read_settings(folder).riddles).riddles
    for riddle in now.riddles:
        if riddle not in remembered:
            yield f"{SETTINGS_FILE} does not list {riddle.id}: run `riddles check {riddle.id}`."


def _files(pack: Pack, settings: Settings, folder: Path, notebook: bool) -> dict[str, str]:
    variants = variants_from(pack, seed=None) | stored_variants(pack, folder)
    files = Handout(pack.riddles, settings, variants=variants).files(stubs=True, notebook=notebook)
    if pack.chosen:
        files[SETTINGS_FILE] = f"{_CHOICE}riddles = {json.dumps(pack.chosen, ensure_ascii=False)}\n"
    return files
