"""What a confined child may read: Python and the installed libraries, less any secret in them."""

import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /etc/localtime
    /usr/share/zoneinfo /dev/urandom /proc/cpuinfo /sys/devices/system/cpu
"""


@cache
def import_path() -> list[Path]:
    """The entries of `sys.path` that hold libraries, rather than somebody's own files."""
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    entries = [Path(entry).resolve() for entry in sys.path if entry]
    return [
        entry
        for entry in dict.fromkeys(entries)
        if entry.is_dir()
        and (
            entry.is_relative_to(standard)
            or entry.name in ("lib-dynload", "DLLs")
            or any(entry.glob("*.dist-info"))
        )
    ]


def visible(secrets: Iterable[Path]) -> tuple[list[str], list[str]]:
    """The paths that may be read whole, and the folders that may only be listed.

    Landlock can only allow, so a folder with a secret in it is replaced by its other entries.
    """
    hidden = {secret.resolve() for secret in secrets}
    above = {parent for secret in hidden for parent in secret.parents}
    roots = [*import_path(), PACKAGE, Path(sys.base_prefix, "lib"), *map(Path, _SYSTEM.split())]
    pending = list({root.resolve() for root in roots if root.exists()})
    readable, listable = set(), set()
    while pending:
        path = pending.pop()
        if path in hidden:
            continue
        if path in above:
            listable.add(path)
            pending += (entry for entry in path.iterdir() if not entry.is_symlink())
        else:
            readable.add(path)
    outermost = (path for path in readable if readable.isdisjoint(path.parents))
    return sorted(map(str, outermost)), sorted(map(str, listable))
