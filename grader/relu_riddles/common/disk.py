"""Two ways to write files."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        # A zip can hold both `a` and `a/b`. Whoever needs the loser is told that it is missing.
        with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def write_whole(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Replace a file in one step: a reader sees the old or the new one, even after a kill."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(".riddles-draft")
    draft.unlink(missing_ok=True)
    draft.write_bytes(data)
    draft.chmod(mode)
    draft.replace(path)
