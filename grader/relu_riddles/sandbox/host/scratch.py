"""A child's own folder. It starts as a copy of the submission."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from relu_riddles.common.disk import write_files

SPARE_ENTRIES = 2000
SPARE_BYTES = 256 * 2**20


def create(parent: Path, files: Mapping[str, bytes]) -> Path:
    scratch = Path(tempfile.mkdtemp(dir=parent))
    write_files(scratch / "work", files)
    return scratch


def overfull(scratch: Path, files: Mapping[str, bytes]) -> bool:
    entries = SPARE_ENTRIES + sum(1 + name.count("/") for name in files)
    room = SPARE_BYTES + sum(map(len, files.values()))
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


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        if sys.platform != "win32":  # these two cope with locked folders and with any depth
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, folder], capture_output=True, check=False)
