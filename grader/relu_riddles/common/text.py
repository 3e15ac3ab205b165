"""Numbers and other people's text, made fit to show."""

import re
from collections.abc import Mapping

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, limit: int | None = None) -> str:
    """`text` with nothing in it that could steer a terminal or fail to encode."""
    if limit is not None and len(text) > limit:
        text = text[:limit] + " …"
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    """A name, such as a file's, that is `printable` and cannot start a line of its own."""
    return re.sub("[\t\n\u2028\u2029]", "\ufffd", printable(text))


def number(value: float, digits: int = 6) -> str:
    if abs(value) < 1e16 and value == int(value):
        return str(int(value))
    return f"{value:.{digits}g}"


def counted(amount: float, noun: str) -> str:
    return f"{amount:,.12g} {noun}{'' if amount == 1 else 's'}"


def assignments(values: Mapping[str, float]) -> str:
    """Write values as `n = 4, start = 0`, with every digit that they have."""
    return ", ".join(f"{name} = {str(value).removesuffix('.0')}" for name, value in values.items())


def no_formula(text: str) -> str:
    """Text that a spreadsheet does not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def kind_of(value: object) -> str:
    """Name a value's type in a sentence: "a list", "an int" or "nothing (None)"."""
    name = type(value).__name__
    article = "an" if name[0].lower() in "aeiou" else "a"
    return "nothing (None)" if value is None else f"{article} {name}"
