"""Keep the start and the end of what a student prints, however much that is."""

import io
import os
import sys
from typing import Any, NoReturn


class AskedForInput(EOFError):
    """Student code read from the keyboard."""


class _NoKeyboard(io.TextIOBase):
    def read(self, *_: object) -> NoReturn:
        raise AskedForInput

    readline = read


class Output(io.BufferedIOBase):
    def __init__(self, keep: int) -> None:
        self.keep = keep
        self.forget()

    def forget(self) -> None:
        self.written = 0
        self._head, self._tail = b"", b""
        self._reported = 0

    def take_over(self) -> None:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        os.close(nowhere)
        sys.stdin = _NoKeyboard()
        sys.stdout = sys.stderr = io.TextIOWrapper(self, "utf-8", "replace", write_through=True)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        room = self.keep - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[max(room, len(data) - self.keep) :])[-self.keep :]
        self.written += len(data)
        return len(data)

    def news(self) -> str:
        """All that is kept, or "" if nothing was printed since the last call."""
        if self.written == self._reported:
            return ""
        self._reported = self.written
        dropped = self.written - len(self._head) - len(self._tail)
        gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")
