"""Find the modules of a submission that an answer uses, to show them beside it."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from relu_riddles.model.program import Listing
from relu_riddles.submission.documents import Document

_LOADS_CODE = re.compile(r"import|%run|run_path|exec\(")


def helpers_of(own: Document, documents: Sequence[Document]) -> list[Listing]:
    """Each script that a document imports or runs, directly or through another."""
    found = []
    scripts = {d.path: d for d in reversed(documents) if not d.notebook and d.path != own.path}
    pending = list(own.blocks)
    while pending and scripts:
        lines = filter(_LOADS_CODE.search, pending.pop().source.splitlines())
        words = set(re.findall(r"\w+", " ".join(lines)))
        for path in sorted(path for path in scripts if _module_name(path) in words):
            (block,) = scripts.pop(path).blocks
            found.append(Listing(block.label, block.source))
            pending.append(block)
    return found


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem
