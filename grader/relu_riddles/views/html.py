"""Fill in the templates. A page is one file: its pictures, styles and scripts are inline."""

import base64
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2

from relu_riddles.common.text import number, printable

_TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, script: str = "", **values: object) -> str:
    """Render a template. `script` names a file beside it: the only code that the page may run."""
    code = (_TEMPLATES / script).read_text("utf-8") if script else ""
    digest = base64.b64encode(sha256(code.encode()).digest()).decode()
    return printable(
        _environment().get_template(template).render(values, script=code, digest=digest)
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    return environment
