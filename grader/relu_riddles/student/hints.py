"""The hints for a riddle or for one of its checks, as text."""

import textwrap

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.errors import InputError
from relu_riddles.model.check_id import CheckId


def hints(pack: Pack, name: str, level: int, more: str) -> str:
    """The hints for "min" or "min.budget", up to `level`. `more` is how to ask for the next one."""
    named = CheckId(name.removesuffix(".py"))
    riddle, check_name = pack.riddle(named.riddle), named.name
    checks = {check.name: check for check in riddle.checks}
    if check_name and check_name not in checks:
        known = ", ".join(checks)
        raise InputError(f"{riddle.id} has no check {check_name!r}. Its checks are: {known}.")
    texts, paragraphs = riddle.hints, []
    if check_name:
        texts = checks[check_name].hints or texts
        paragraphs.append(f"{riddle.id}.{check_name} asks for this: {checks[check_name].rule}")
    if not 1 <= level <= len(texts):
        raise InputError(f"There is no hint {level} for {name}. It has {len(texts) or 'none'}.")
    paragraphs += (f"Hint {n} of {len(texts)}: {text}" for n, text in enumerate(texts[:level], 1))
    closing = [f"Still stuck? {more}"] if level < len(texts) else []
    return "\n\n".join([*(textwrap.fill(paragraph, 80) for paragraph in paragraphs), *closing])
