"""What a `print` or an `assert` may do while a network is captured: it cannot fail it.

An aside is run like any other code. But where it fails, or asks for a value that depends on the
input, it just ends there. So no such value ever reaches Python while the network is recorded.
"""

from collections.abc import Iterator
from contextlib import contextmanager

_capturing = False
_depth = 0


class Aside:
    """The context around one `print` or `assert` statement."""

    def __enter__(self) -> None:
        global _depth
        _depth += 1

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> bool:
        global _depth
        _depth -= 1
        return _capturing and isinstance(error, Exception)


def in_aside() -> bool:
    return _depth > 0


@contextmanager
def capturing() -> Iterator[None]:
    global _capturing
    _capturing = True
    try:
        yield
    finally:
        _capturing = False
