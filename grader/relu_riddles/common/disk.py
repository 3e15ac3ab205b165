"""Ways to write files."""

import io
import tempfile
import zipfile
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
    # Each writer has a draft of its own, which only its owner can read until it is whole.
    descriptor, name = tempfile.mkstemp(prefix=".riddles-draft-", dir=path.parent)
    draft = Path(name)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip of the files, in which scripts can be run. The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
