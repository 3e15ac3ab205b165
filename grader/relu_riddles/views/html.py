"""Fill in the templates. A page is one file: its pictures, styles and scripts are inline."""

import base64
import re
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup

from relu_riddles.common.text import number, printable

_TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, scripts: Sequence[str] = (), **values: object) -> str:
    """Render a template. `scripts` name files beside it: the only code that the page may run."""
    code = _joined(tuple(scripts))
    digest = base64.b64encode(sha256(code.encode()).digest()).decode()
    return printable(
        _environment().get_template(template).render(values, script=code, digest=digest)
    )


@cache
def _joined(scripts: tuple[str, ...]) -> str:
    """One script. Each file is a block of it, and offers things to later ones in `shared`."""
    blocks = "".join(f"{{\n{(_TEMPLATES / name).read_text('utf-8')}}}\n" for name in scripts)
    return blocks and f'((shared) => {{\n"use strict";\n{blocks}}})({{}});'


def _with_code(text: str) -> Markup:
    """Text in which `code` is set in code type."""
    parts = enumerate(re.split(r"`([^`\n]+)`", text))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, with_code=_with_code)
    return environment
