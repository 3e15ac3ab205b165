"""Read, compare and replace the folder of a hand-in. A link is never followed."""

import ctypes
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from relu_riddles.submission.names import MANIFEST, STAMPS

DRAFT = ".riddles-draft"
_LONGEST = 500  # a deeper path might not fit into the course's folder
_HERE, _EXCHANGE = -100, 2  # Linux's AT_FDCWD and RENAME_EXCHANGE


class Link(NamedTuple):
    target: str


# The grader gives no score where a link may hold the answer, which is right for these files too.
_UNREADABLE = Link("(could not be read)")

Files = Mapping[str, bytes | Path | Link]
Ignore = Callable[[str, list[str]], Collection[str]]


def is_work(name: str) -> bool:
    """Whether a path is part of the work. Stored digests depend on this, so it must not change."""
    parts = name.split("/")
    by_a_tool = any(part.startswith(".") or part in ("__pycache__", MANIFEST) for part in parts)
    return not by_a_tool and parts[0] not in STAMPS


def read(folder: Path, ignore: Ignore | None = None) -> Files:
    """The work in a folder. `ignore` is as for `shutil.copytree`."""
    if folder.is_symlink():
        return {"submission": Link(os.path.realpath(folder))}
    if not folder.is_dir():
        return {folder.name: folder if folder.is_file() else _UNREADABLE}
    found: dict[str, Path | Link] = {}
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            entries = list(os.scandir(folder / prefix))
        except OSError:
            found[prefix.rstrip("/") or "submission"] = _UNREADABLE
            continue
        plain = [entry.name for entry in entries if not entry.is_symlink()]
        ignored = ignore(str(folder / prefix), plain) if ignore else ()
        for entry in entries:
            if entry.name in ignored or not is_work(name := prefix + entry.name):
                continue
            if entry.is_symlink():
                found[name] = Link(os.readlink(entry))
            elif entry.is_dir() and len(os.fsencode(name)) < _LONGEST:
                pending.append(f"{name}/")
            else:
                readable = entry.is_file() and os.access(entry, os.R_OK)
                found[name] = Path(entry) if readable else _UNREADABLE
    return found


def digest(files: Files) -> str:
    whole = hashlib.sha256()
    for name, content in sorted(files.items()):
        if isinstance(content, Path):
            with open(content, "rb", opener=_without_following) as file:
                part = hashlib.file_digest(file, "sha256").hexdigest()
        elif isinstance(content, Link):
            part = f"-> {content.target}"
        else:
            part = hashlib.sha256(content).hexdigest()
        whole.update(ascii((name, part)).encode())
    return whole.hexdigest()[:32]


def make(folder: Path, shared: bool) -> None:
    """Make a folder and those above it. With `shared`, the course's group may use them."""
    if not folder.is_dir():
        make(folder.parent, shared)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o2770 if shared else 0o700)


def replace(folder: Path, files: Files, shared: bool) -> None:
    """Give a folder just these files. After a kill it has the old ones or the new ones."""
    draft = _draft_of(folder)
    make(draft, shared)
    for name, content in files.items():
        make((path := draft / name).parent, shared)
        if isinstance(content, Link):
            path.symlink_to(content.target)
            continue
        with open(path, "wb") as file:
            if isinstance(content, Path):
                with open(content, "rb", opener=_without_following) as source:
                    shutil.copyfileobj(source, file)
            else:
                file.write(content)
        if shared:
            path.chmod(0o660)
    if not os.path.lexists(folder):
        draft.rename(folder)
    elif _swapped(draft, folder):
        _delete(draft)
    else:
        folder.rename(old := draft.with_name(f"{draft.name}-old"))
        draft.rename(folder)
        _delete(old)


def remove(folder: Path) -> None:
    """Take a folder away in one step, with the student's folder above it if that is then empty."""
    if os.path.lexists(folder):
        _delete(folder.rename(_draft_of(folder)))
        if not (folder.parent.is_symlink() or any(folder.parent.iterdir())):
            folder.parent.rmdir()


def _draft_of(folder: Path) -> Path:
    """A free place beside the folder. The course's lock keeps two writers apart."""
    draft = folder.with_name(DRAFT)
    for left_over in (draft, draft.with_name(f"{draft.name}-old")):
        _delete(left_over)
    return draft


def _swapped(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and not rename(_HERE, bytes(one), _HERE, bytes(other), _EXCHANGE)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _without_following(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))
