"""Temporary folders: a home for each launcher, with a copy of the submission for each child."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from relu_riddles.common.disk import write_files

SPARE_ENTRIES = 2000
SPARE_BYTES = 256 * 2**20
FILE_BYTES = 64 * 2**20
HOME_PREFIX, _PREFIX = "riddles-run-", "riddles-scratch-"


def claim_home(home: Path) -> object:
    """Mark a launcher's folder as in use, for as long as the result is kept or the process lives.

    The folders that killed runs have left behind are removed.
    """
    import filelock  # it is slow to import, and this waits until torch is loading

    held = filelock.FileLock(home / "lock", thread_local=False)
    held.acquire()
    (home / "claimed").touch()
    for marker in home.parent.glob(f"{HOME_PREFIX}*/claimed"):
        other = marker.parent
        with suppress(OSError):  # a lock that is held raises one too
            if other != home and other.lstat().st_uid == home.stat().st_uid:
                filelock.FileLock(other / "lock").acquire(timeout=0).lock.release()
                remove(other)
    return held


def create(parent: Path, files: Mapping[str, bytes]) -> Path:
    scratch = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    write_files(scratch / "work", files)
    return scratch


def disk_is_full(folder: Path) -> bool:
    """Whether the disk lacks room for even one small file."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            return file.write(bytes(2**16)) < 2**16
    except OSError:
        return True


def overfull(scratch: Path, files: Mapping[str, bytes], pid: int) -> bool:
    """Whether the child has written more than it may."""
    entries = SPARE_ENTRIES + sum(1 + name.count("/") for name in files)
    room = SPARE_BYTES + sum(map(len, files.values())) - _unlinked_bytes(pid)
    pending = [str(scratch)]
    while pending and entries >= 0 and room >= 0:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries -= 1
                    room -= entry.stat(follow_symlinks=False).st_size
                    pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # locked, or nested too deep to be measured
            return True
    return entries < 0 or room < 0


def _unlinked_bytes(pid: int) -> int:
    """The size of the files that have no name any more, but that a process on Linux still holds."""
    sizes: dict[int, int] = {}
    with suppress(OSError):
        # The size of a file that is only mapped cannot be seen, so it counts as the most allowed.
        for line in Path(f"/proc/{pid}/maps").read_bytes().splitlines():
            if line.endswith(b" (deleted)") and os.fsencode(_PREFIX) in line:
                sizes[int(line.split()[4])] = FILE_BYTES
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                if (status := descriptor.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        if sys.platform != "win32":  # these two cope with locked folders and with any depth
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, folder], capture_output=True, check=False)
